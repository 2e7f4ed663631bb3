"""Rank poses, and score them against labels."""

from mmposemask.evaluation.ranking import rank_poses
from mmposemask.evaluation.scores import Accuracy, JointAccuracy, Scores
from mmposemask.evaluation.scoring import score

__all__ = ["Accuracy", "JointAccuracy", "Scores", "rank_poses", "score"]
