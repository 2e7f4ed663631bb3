"""Rank poses, and score them against labels."""

from mmposemask.evaluation.bootstrap import Comparison, compare
from mmposemask.evaluation.ranking import rank_poses
from mmposemask.evaluation.scores import Accuracy, JointAccuracy, Scores
from mmposemask.evaluation.scoring import score

__all__ = ["Accuracy", "Comparison", "JointAccuracy", "Scores", "compare", "rank_poses", "score"]
