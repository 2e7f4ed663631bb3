from dataclasses import replace

import numpy as np

from mmposemask.media import blur_faces, draw_poses
from mmposemask.poses import Poses

NOISE = np.random.default_rng(0).integers(0, 256, (600, 600, 3), np.uint8)


def arm(scale=5, wrist_score=0.9, track_id=None):
    """A level left arm: shoulder at (20, 80), elbow at (50, 80), wrist at (80, 80), times scale."""
    keypoints, scores = np.zeros((1, 17, 2)), np.zeros((1, 17))
    keypoints[0, [5, 7, 9]] = [20, 80], [50, 80], [80, 80]
    scores[0, [5, 7, 9]] = 0.9, 0.9, wrist_score
    boxes = np.array([[15.0, 20, 85, 110]])
    ids = None if track_id is None else np.array([track_id])
    return Poses(keypoints * scale, scores, boxes * scale, np.ones(1), track_ids=ids)


def ink(poses):
    picture = draw_poses(NOISE, poses, footage=False)
    return (picture != picture[-1, -1]).any(axis=2)


def test_faces_are_blurred_by_default_and_the_input_is_kept():
    image = NOISE.copy()
    np.testing.assert_array_equal(draw_poses(image, arm())[:350], blur_faces(NOISE, arm())[:350])
    np.testing.assert_array_equal(draw_poses(image, arm(), blur=False)[:350], NOISE[:350])
    np.testing.assert_array_equal(image, NOISE)


def test_nobody():
    np.testing.assert_array_equal(draw_poses(NOISE, Poses.empty()), NOISE)
    assert not ink(Poses.empty()).any()


def test_unsure_joints_and_their_limbs_are_left_out():
    assert ink(arm())[400, 100:400].all()
    unsure = ink(arm(wrist_score=0.29))
    assert unsure[400, 100:250].all()
    assert not unsure[:, 270:].any()
    assert not unsure[:380].any()


def test_lines_widen_with_the_person():
    assert ink(arm(5))[:, 175].sum() >= 2 * ink(arm(1))[:, 35].sum() > 0


def test_a_track_keeps_its_colour_and_carries_a_label():
    def colour(track_id, scale):
        return draw_poses(NOISE, arm(scale, track_id=track_id))[80 * scale, 35 * scale].tolist()

    assert colour(7, 4) == colour(7, 5) != colour(8, 5)
    assert ink(arm(track_id=7))[:100].any()


def test_joints_far_outside_the_picture():
    assert not ink(replace(arm(), keypoints=arm().keypoints + 1e12)).any()
