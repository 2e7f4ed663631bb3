import cv2
import numpy as np
import pytest

from mmposemask.datasets import RandomView
from mmposemask.labels.writer import as_polygons

JOINTS = np.array([[[150, 40], [180, 70], [110, 80]]], np.float32)  # middle, left, right
SWAP = [0, 2, 1]


@pytest.fixture(autouse=True)
def seeded():
    np.random.seed(0)  # noqa: NPY002 - the transform draws from the global generator


def frame(regions=()):
    """300 x 120, with joint `k` as a spot in channel `k`, and each region white."""
    image = np.zeros((120, 300, 3), np.uint8)
    for colour, joint in zip(np.eye(3) * 255, JOINTS[0].astype(int), strict=True):
        cv2.circle(image, joint.tolist(), 5, colour.tolist(), -1)
    for left, top, right, bottom in regions:
        image[top:bottom, left:right] = 255
    return dict(
        img=image,
        keypoints=JOINTS,
        keypoints_visible=np.ones((1, 3), np.float32),
        flip_indices=SWAP,
        invalid_segs=as_polygons(np.reshape(regions, (-1, 4)).astype(float)),
    )


def spots(image):
    """(3, 2): the centre of mass of each channel."""
    weights = image / image.sum(axis=(0, 1))
    return np.einsum("hwk,dhw->kd", weights, np.indices(image.shape[:2]))[:, ::-1]


def test_in_the_mirror_image_of_a_wide_frame_left_and_right_swap():
    view = RandomView((300, 120), extent=(1, 1), shift=0, degrees=0, flip=1)(frame())
    np.testing.assert_array_equal(view["img"], frame()["img"][:, ::-1])
    np.testing.assert_allclose(view["keypoints"][0], [[149, 40], [189, 80], [119, 70]])


@pytest.mark.parametrize("seed", range(6))
def test_two_flips_of_any_shape_change_nothing(seed):
    rng = np.random.default_rng(seed)
    size = rng.choice(np.arange(20, 200), 2, replace=False).tolist()
    given = dict(
        img=rng.integers(0, 256, (size[1], size[0], 3), np.uint8),
        keypoints=rng.uniform(0, np.subtract(size, 1), (4, 3, 2)).astype(np.float32),
        keypoints_visible=rng.random((4, 3)) < 0.7,
        flip_indices=SWAP,
        invalid_segs=[],
    )
    flip = RandomView(size, extent=(1, 1), shift=0, degrees=0, flip=1)
    once = flip(given)
    np.testing.assert_array_equal(once["img"], given["img"][:, ::-1])
    np.testing.assert_array_equal(once["keypoints_visible"], given["keypoints_visible"][:, SWAP])
    twice = flip(once)
    for name in ("img", "keypoints", "keypoints_visible"):
        np.testing.assert_allclose(twice[name], given[name], atol=1e-4)


@pytest.mark.parametrize("size", [(192, 96), (160, 224)])
@pytest.mark.parametrize("flip", [0, 1])
def test_joints_follow_the_pixels(size, flip):
    for _ in range(10):
        view = RandomView(size, extent=(1.3, 1.6), shift=0.05, flip=flip)(frame())
        assert view["img"].shape[1::-1] == size and view["keypoints_visible"].all()
        expected = spots(view["img"])[SWAP if flip else slice(None)]
        np.testing.assert_allclose(view["keypoints"][0], expected, atol=0.2)


def test_a_joint_out_of_view_or_unlabelled_does_not_count():
    given = frame() | dict(keypoints_visible=np.float32([[0, 1, 1]]))
    view = RandomView((70, 120), extent=(70 / 120,) * 2, shift=0, degrees=0, flip=1)(given)
    assert view["keypoints_visible"].tolist() == [[False, False, True]]


def test_overlapping_regions_follow_the_pixels():
    for _ in range(10):
        view = RandomView((192, 96), extent=(1.3, 1.6), shift=0.05)(
            frame([(60, 5, 130, 50), (90, 20, 140, 60)])
        )
        white, ignored = view["img"].min(axis=2) > 127, ~view["heatmap_mask"][0]
        assert (white & ignored).sum() > 0.85 * (white | ignored).sum()
