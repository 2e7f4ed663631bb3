from dataclasses import replace

import numpy as np
import pytest

from mmposemask.media import blur_faces
from mmposemask.poses import Poses
from mmposemask.skeleton import Skeleton

# A standing person in a picture of 60 x 100 units, with the head from (24, 4) to (36, 19).
FACE_JOINTS = [[30, 13], [32.5, 11], [27.5, 11], [36, 12], [24, 12]]


def person(scale, sure):
    keypoints, scores = np.zeros((1, 17, 2), np.float32), np.zeros((1, 17))
    keypoints[0, :5], scores[0, sure] = np.multiply(FACE_JOINTS, scale), 0.9
    return Poses(keypoints, scores, np.array([[15.0, 4, 45, 98]]) * scale, np.ones(1))


def chequers(scale):
    """Black and white squares the size of an eye."""
    squares = (np.indices((50, 30)).sum(axis=0) % 2 * 255).astype(np.uint8)
    return np.kron(squares[..., None], np.ones((2 * scale, 2 * scale, 3), np.uint8))


@pytest.mark.parametrize("scale", [1, 4, 20])
@pytest.mark.parametrize("sure", [[0, 1, 2, 3, 4], [0, 1, 2], [0, 1, 3], [3, 4], [3], []])
def test_no_detail_of_the_head_is_left_at_any_scale(scale, sure):
    image = chequers(scale)
    blurred = blur_faces(image, person(scale, sure))
    assert np.ptp(blurred[4 * scale : 19 * scale, 24 * scale : 36 * scale]) < 40
    np.testing.assert_array_equal(blurred[50 * scale :], image[50 * scale :])
    np.testing.assert_array_equal(image, chequers(scale))


def test_a_skeleton_without_a_face_falls_back_on_the_box():
    hands = Skeleton(("left_wrist", "right_wrist"), (0.1, 0.1))
    poses = Poses(np.full((1, 2, 2), 50.0), np.ones((1, 2)), person(1, []).boxes, np.ones(1), hands)
    assert np.ptp(blur_faces(chequers(1), poses)[4:19, 24:36]) < 40


def test_people_at_or_beyond_the_edge():
    poses, image = person(1, [0, 1, 2]), chequers(1)
    at_edge = replace(poses, keypoints=poses.keypoints - [30, 0])
    assert np.ptp(blur_faces(image, at_edge)[4:19, :6]) < 40
    beyond = replace(poses, keypoints=poses.keypoints - 500)
    np.testing.assert_array_equal(blur_faces(image, beyond), image)
    nowhere = replace(poses, keypoints=poses.keypoints * np.nan)
    assert np.ptp(blur_faces(image, nowhere)[4:19, 24:36]) < 40


def test_a_stray_joint_does_not_blur_the_neighbourhood():
    poses, image = person(1, [0, 1, 2, 3, 4]), np.tile(chequers(1), (1, 4, 1))
    poses.keypoints[0, 1] = 70, 11
    blurred = blur_faces(image, poses)
    assert np.ptp(blurred[4:19, 24:36]) < 40
    np.testing.assert_array_equal(blurred[:, 70:], image[:, 70:])
