"""Rank poses, and score them against labels."""

from mmposemask.evaluation.ranking import rank_poses
from mmposemask.evaluation.scores import Accuracy, Scores
from mmposemask.evaluation.scoring import score

__all__ = ["Accuracy", "Scores", "rank_poses", "score"]
