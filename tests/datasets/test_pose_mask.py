import json

import numpy as np
import pytest
from mmcv.transforms import RandomFlip as FlipImage
from mmpose.datasets.transforms import GetBBoxCenterScale, RandomFlip, TopdownAffine

from mmposemask.datasets import PersonResizedCrop, PoseMask
from mmposemask.errors import InputError


@pytest.fixture
def corner_template(tmp_path):
    """All but a trace of the weight is on the top left quarter of the box."""
    path = tmp_path / "template.json"
    path.write_text(json.dumps({"weights": [[1e5, 1], [1, 1]]}))
    return str(path)


def masked_patches_touch_white(results, size):
    rows, columns = np.array(results["img"].shape[:2]) // size
    brightest = results["img"][..., 0].reshape(rows, size, columns, size).max(axis=(1, 3))
    return (brightest.ravel()[results["mask"] == 1] > 0).mean()


def test_defaults_mask_three_quarters_and_leave_the_image():
    results = PoseMask()({"img": np.full((224, 224, 3), 9, np.uint8)})
    assert results["mask"].shape == (196,)
    assert results["mask"].sum() == 147
    assert (results["img"] == 9).all()


def test_the_coco_template_favours_the_torso_and_the_flat_one_nothing():
    def frequencies(template):
        mask = PoseMask(template, seed=0)
        samples = ({"img": np.zeros((128, 128, 3)), "sample_idx": i} for i in range(400))
        return np.mean([mask(sample)["mask"] for sample in samples], axis=0).reshape(8, 8)

    coco = frequencies("coco")
    assert coco[1, 1:7].mean() > 0.85
    assert coco[6:, 7].mean() < 0.55
    np.testing.assert_allclose(frequencies("flat"), 0.75, atol=0.08)


def test_fill_blanks_fewer_patches():
    image = np.full((256, 192, 3), 9, np.uint8)
    results = PoseMask(fill=(1, 2, 3))({"img": image})
    assert results["mask"].sum() == 48
    blank = (results["img"] == (1, 2, 3)).all(axis=2)
    np.testing.assert_array_equal(
        blank, np.kron(results["mask"].reshape(16, 12), np.ones((16, 16)))
    )
    assert (image == 9).all()


@pytest.mark.parametrize("flip", [0.0, 1.0])
@pytest.mark.parametrize("rotation", [0, 55, -120])
@pytest.mark.parametrize("udp", [False, True])
def test_the_template_follows_a_padded_rotated_flipped_crop(corner_template, flip, rotation, udp):
    image = np.zeros((300, 400, 3), np.uint8)
    image[40:120, 60:110] = 255  # the top left quarter of the box
    results = {"img": image, "img_shape": (300, 400), "bbox": np.array([[60.0, 40, 160, 200]])}
    results |= {"keypoints": np.array([[[70.0, 50]]]), "flip_indices": [0]}
    results["keypoints_visible"] = np.ones((1, 1))
    results = RandomFlip(flip)(GetBBoxCenterScale()(results))
    results["bbox_rotation"] = np.array([rotation])
    results = TopdownAffine((192, 256), use_udp=udp)(results)
    results = PoseMask(corner_template, ratio=0.08, seed=0)(results | {"sample_idx": 0})
    assert masked_patches_touch_white(results, 16) == 1


@pytest.mark.parametrize("flip", [0.0, 1.0])
def test_the_template_follows_a_random_resized_crop(corner_template, flip):
    np.random.seed(0)  # noqa: NPY002
    image = np.zeros((200, 180, 3), np.uint8)
    image[:100, :90] = 255
    for index in range(10):
        results = {"img": image, "gt_bboxes": np.array([[0.0, 0, 180, 200]]), "sample_idx": index}
        results = FlipImage(flip)(PersonResizedCrop(224, crop_ratio_range=(0.6, 0.8))(results))
        results = PoseMask(corner_template, ratio=0.08, seed=0)(results)
        assert masked_patches_touch_white(results, 16) == 1


def test_a_seed_fixes_each_samples_mask():
    def mask(transform, index):
        return transform({"img": np.zeros((224, 224, 3)), "sample_idx": index})["mask"].tolist()

    assert mask(PoseMask(seed=0), 1) == mask(PoseMask(seed=0), 1) != mask(PoseMask(seed=0), 2)
    assert mask(PoseMask(), 1) != mask(PoseMask(), 1)


def test_an_uncropped_frame_is_refused():
    with pytest.raises(InputError, match="after the crop"):
        PoseMask()({"img": np.zeros((1080, 1920, 3))})
