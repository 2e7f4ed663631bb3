"""The one rule that scores poses and drops duplicates: that of mmpose's `CocoMetric`."""

from dataclasses import replace

import numpy as np

from mmposemask.poses import Poses

CONFIDENT_JOINT = 0.2
DUPLICATE_OKS = 0.9


def rank_poses(poses: Poses, areas: np.ndarray, *, keep_order: bool = False) -> Poses:
    """The poses of one image, best first or as they came, less any that repeats a better one.

    `poses.scores` come in as box scores, and go out times the mean score of the confident joints.
    `areas` (N,) scale the OKS between two poses. For a top-down model they are width x height of
    each crop in image pixels: the box after padding and fitting to the model's aspect ratio.
    """
    confident = poses.keypoint_scores > CONFIDENT_JOINT
    total = poses.keypoint_scores.sum(axis=1, where=confident)
    scores = poses.scores * total / np.maximum(confident.sum(axis=1, dtype=total.dtype), 1)
    order = np.argsort(scores, kind="stable")[::-1]  # of two equal scores, mmpose takes the later
    scored = replace(poses, scores=scores)
    ranked = scored[order]

    repeats = np.triu(_mutual_oks(ranked, areas[order]) > DUPLICATE_OKS, k=1)
    kept = np.ones(len(ranked), bool)
    for better in np.flatnonzero(repeats.any(axis=1)):
        if kept[better]:  # a dropped pose drops no other
            kept &= ~repeats[better]
    return scored[np.sort(order[kept])] if keep_order else ranked[kept]


def _mutual_oks(poses: Poses, areas: np.ndarray) -> np.ndarray:
    """(N, N): the OKS of each pair over all joints, at the mean of the two areas."""
    twice_area = (areas[:, None] + areas).astype(float) + np.spacing(1)
    total = np.zeros_like(twice_area)
    # Joint by joint, so that thousands of people need N x N of memory rather than N x N x K.
    for (x, y), sigma in zip(
        poses.keypoints.transpose(1, 2, 0), poses.skeleton.sigmas, strict=True
    ):
        squared = (x[:, None] - x) ** 2 + (y[:, None] - y) ** 2
        total += np.exp(-squared / (twice_area * (2 * sigma) ** 2))
    return total / len(poses.skeleton)
