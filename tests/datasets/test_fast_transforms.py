import cv2
import numpy as np
import pytest
from mmpose.datasets import transforms as stock
from scipy.ndimage import map_coordinates

from mmposemask.datasets import LoadPersonRegion, TopdownAffine
from mmposemask.skeleton import COCO


@pytest.fixture(params=range(8))
def person(request, tmp_path):
    """Somebody anywhere in a frame of any shape, whose blue and green are each pixel's x and y."""
    rng = np.random.default_rng(request.param)
    size = rng.integers(120, 256, 2)
    ys, xs = np.indices(size[::-1])
    cv2.imwrite(path := str(tmp_path / "frame.png"), np.uint8(np.dstack([xs, ys, 0 * xs])))
    extent = rng.uniform(15, 50, 2)
    corner = rng.uniform(1, size - extent - 2)
    return {
        "img_path": path,
        "bbox": np.float32([[*corner, *corner + extent]]),
        "keypoints": np.float32(corner + extent * rng.uniform(0.25, 0.75, (1, 17, 2))),
        "keypoints_visible": np.float32(rng.random((1, 17)) < 0.7),
        "flip_indices": list(COCO.flip_indices),
        "bbox_rotation": rng.uniform(-180, 180, 1),
    }


def cropped(person, flips, use_udp):
    results = stock.GetBBoxCenterScale()(LoadPersonRegion(cache_gb=0)(dict(person)))
    for direction in flips:
        results = stock.RandomFlip(1.0, direction)(results)
    return TopdownAffine((48, 64), use_udp)(results)


@pytest.mark.parametrize("use_udp", [True, False])
def test_the_pixel_under_each_joint_of_a_crop_leads_back_to_its_label(person, use_udp):
    for flips in ([], ["horizontal"], ["vertical"], ["diagonal"]):
        results = cropped(person, flips, use_udp)
        where = results["transformed_keypoints"][0].T[::-1]
        back = [map_coordinates(results["img"][..., c], where, float, order=1) for c in (0, 1)]
        order = person["flip_indices"] if flips in (["horizontal"], ["vertical"]) else range(17)
        np.testing.assert_allclose(np.transpose(back), person["keypoints"][0, order], atol=0.6)


@pytest.mark.parametrize("direction", ["horizontal", "vertical"])
def test_flipping_twice_changes_nothing(person, direction):
    plain, twice = (cropped(person, flips, True) for flips in ([], [direction] * 2))
    for key in ("transformed_keypoints", "keypoints_visible", "bbox"):
        np.testing.assert_allclose(twice[key], plain[key], atol=1e-3)
    assert np.median(cv2.absdiff(twice["img"], plain["img"]).max(axis=2)) == 0
