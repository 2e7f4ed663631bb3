from dataclasses import replace

import numpy as np
import pytest

from mmposemask.evaluation import rank_poses
from mmposemask.poses import Poses


def poses_at(keypoints, scores):
    count = len(keypoints)
    return Poses(keypoints, np.ones((count, 17)), np.zeros((count, 4)), np.asarray(scores))


def test_score_is_box_score_times_mean_of_confident_joints():
    joint_scores = np.array([[0.9] * 2 + [0.6] + [0.2] * 14, [0.1] * 17])
    poses = poses_at(np.arange(2)[:, None, None] * np.full((17, 2), 500.0), [0.5, 1.0])
    ranked = rank_poses(replace(poses, keypoint_scores=joint_scores), np.full(2, 100.0))
    assert ranked.scores == pytest.approx([0.4, 0.0])


def test_suppression_equals_stock():
    from mmpose.evaluation.functional import oks_nms  # after mmposemask has repaired its imports

    rng = np.random.default_rng(0)
    keypoints = rng.uniform(0, 200, (6, 17, 2)).repeat(15, axis=0) + rng.normal(0, 3.5, (90, 17, 2))
    poses, areas = poses_at(keypoints, rng.random(90)), rng.uniform(1e4, 4e4, 90)
    records = [
        {"keypoints": np.column_stack([xy, np.ones(17)]), "score": score, "area": area}
        for xy, score, area in zip(keypoints, poses.scores, areas, strict=True)
    ]
    kept = oks_nms(records, 0.9)
    assert 15 < len(kept) < 75
    np.testing.assert_array_equal(rank_poses(poses, areas).keypoints, keypoints[kept])


def test_nobody_stays_nobody():
    assert len(rank_poses(Poses.empty(), np.zeros(0))) == 0


def test_of_equal_scores_the_later_comes_first():
    keypoints = np.arange(2)[:, None, None] * np.full((17, 2), 500.0)
    ranked = rank_poses(poses_at(keypoints, [0.0, 0.0]), np.full(2, 100.0))
    np.testing.assert_array_equal(ranked.keypoints, keypoints[::-1])
