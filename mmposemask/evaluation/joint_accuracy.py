"""How well each joint is placed."""

import numpy as np

from mmposemask.evaluation.oks import joint_similarity
from mmposemask.evaluation.scores import JointAccuracy
from mmposemask.labels.table import UNLABELLED, Labels

CORRECT_SIMILARITY = 0.5


def joint_similarities(truth: Labels, keypoints: np.ndarray) -> np.ndarray:
    """(N, K) the terms that OKS averages, for a pose of each person; 0 for an unlabelled joint."""
    squared = ((keypoints - truth.keypoints) ** 2).sum(axis=2)
    similarities = joint_similarity(squared, truth.areas, truth.skeleton.sigmas)
    return similarities * (truth.visibility > UNLABELLED)


def joint_accuracies(
    truth: Labels, poses: Labels, partners: np.ndarray
) -> dict[str, JointAccuracy]:
    """By joint name. `partners` (M,) has the row of the person whom each pose hits, or -1."""
    labelled = (truth.visibility > UNLABELLED) & truth.has_pose[:, None]
    hits = partners >= 0
    similarities = joint_similarities(truth[partners[hits]], poses.keypoints[hits])
    correct = (similarities >= CORRECT_SIMILARITY).sum(axis=0).tolist()
    totals, counts = similarities.sum(axis=0).tolist(), labelled.sum(axis=0).tolist()
    return {
        name: JointAccuracy(count, right / count, total / count) if count else JointAccuracy(0)
        for name, count, right, total in zip(
            truth.skeleton.names, counts, correct, totals, strict=True
        )
    }
