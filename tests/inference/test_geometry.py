"""A bright spot goes through crops, flips and codecs, and has to come back where it was."""

import numpy as np
import pytest
import torch
from mmpose.codecs import MSRAHeatmap, UDPHeatmap
from mmpose.models.utils.tta import flip_heatmaps

from mmposemask.inference.crops import Cropping
from mmposemask.inference.heatmaps import decode_heatmaps
from mmposemask.inference.network import Usage
from mmposemask.inference.torch_network import describe_codec
from mmposemask.skeleton import COCO

SEEDS = range(8)
SIZE, SMALL = (48, 64), (24, 32)


def spots(centres, size, sigma):
    """(..., 2) xy -> (..., height, width) Gaussians."""
    ys, xs = np.mgrid[: size[1], : size[0]]
    x, y = (centres[..., axis, None, None] for axis in (0, 1))
    return np.exp(-((xs - x) ** 2 + (ys - y) ** 2) / (2 * sigma**2)).astype(np.float32)


def flipping(codec, shift=False):
    joints = tuple(range(len(COCO)))
    return Usage(Cropping(SIZE), COCO, joints, codec, True, COCO.flip_indices, shift)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("as_tensor", [False, True])
@pytest.mark.parametrize("kind", ["msra", "dark", "udp"])
def test_crop_decode_and_back(kind, as_tensor, seed):
    rng = np.random.default_rng(seed)
    frame_size, size = rng.integers(150, 400, 2), tuple(rng.integers(60, 130, 2).tolist())
    point, sides = rng.uniform(30, frame_size - 30), rng.uniform(50, 250, 2)
    corner = point - rng.uniform(0.2, 0.8, 2) * sides  # the box may reach beyond the frame
    frame = (255 * spots(point, frame_size, 7)).round().astype(np.uint8)[..., None].repeat(3, 2)

    cropping = Cropping(size, padding=rng.uniform(1, 1.5), udp=kind == "udp")
    windows = cropping.windows(np.hstack([corner, corner + sides])[None])
    crop = cropping.cut(torch.from_numpy(frame) if as_tensor else frame, windows)
    codec = (
        UDPHeatmap(size, size, sigma=2)
        if kind == "udp"
        else MSRAHeatmap(size, size, sigma=2, unbiased=kind == "dark")
    )
    joints, _ = decode_heatmaps(crop[None, ..., 0] / 255, describe_codec(codec))
    error = np.abs(cropping.to_frame(joints.numpy(), windows)[0, 0] - point)
    assert (error / (windows[0, 2:] / size)).max() < (0.6 if kind == "msra" else 0.15)


@pytest.mark.parametrize("seed", SEEDS)
def test_flipping_twice_leaves_keypoints_where_they_were(seed):
    """The network sees what a mirror shows: x reversed, and each left joint as the right one."""
    truth = np.random.default_rng(seed).uniform(10, np.subtract(SIZE, 10), (3, 17, 2))
    sides = {"left": "right", "right": "left"}
    other = ["_".join(sides.get(word, word) for word in name.split("_")) for name in COCO.names]
    mirrored = truth[:, [COCO.names.index(name) for name in other]] * (-1, 1) + (SIZE[0], 0)
    in_heatmap = np.concatenate([truth, mirrored]) / SIZE * np.subtract(SMALL, 1)
    crops = torch.randint(256, (3, *SIZE[::-1], 3), generator=torch.Generator().manual_seed(seed))

    def network(views):
        np.testing.assert_array_equal(views, np.vstack([crops, crops.numpy()[:, :, ::-1]]))
        return torch.from_numpy(spots(in_heatmap, SMALL, 2))

    joints, scores = flipping(describe_codec(UDPHeatmap(SIZE, SMALL))).joints(network, crops)
    np.testing.assert_allclose(joints, truth, atol=0.1)
    assert scores.min() > 0.9  # a half, were the two peaks apart


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("shift", [False, True])
def test_heatmaps_are_flipped_back_as_mmpose_does(shift, seed):
    heatmaps = torch.from_numpy(np.random.default_rng(seed).random((2, 17, 32, 24), np.float32))
    codec = MSRAHeatmap(SIZE, SMALL, sigma=2)
    usage = flipping(describe_codec(codec), shift)
    joints, scores = usage.joints(lambda _: heatmaps, torch.zeros(1, *SIZE[::-1], 3))
    back = flip_heatmaps(heatmaps[1:].clone(), list(COCO.flip_indices), shift_heatmap=shift)
    expected, expected_scores = codec.decode((heatmaps[0] + back[0]).numpy() / 2)
    np.testing.assert_allclose(joints, expected, atol=1e-4)
    np.testing.assert_allclose(scores, expected_scores)
