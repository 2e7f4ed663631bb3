import numpy as np
import pytest
import shapely
import torch

from mmposemask.masking.patches import joint_weights, patch_weights
from mmposemask.masking.template import KeypointTemplate

COCO = torch.from_numpy(KeypointTemplate.load("coco").weights)


def by_polygons(template, grid, to_box):
    """Equation 1 as printed: clip each patch against each block."""
    blocks = [(shapely.box(x, y, x + 1, y + 1), w) for (y, x), w in np.ndenumerate(template)]
    weights = []
    for row, column in np.ndindex(grid):
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) + np.array([column, row])
        corners = (corners / grid[::-1]) @ to_box[:, :2].T + to_box[:, 2]
        patch = shapely.Polygon(corners * template.shape[::-1])
        shared = np.array([patch.intersection(block).area for block, _ in blocks])
        outside = patch.area - shared.sum()
        weights.append(shared @ [w for _, w in blocks] + outside * template.min())
    return weights


def test_the_papers_example():
    template = torch.ones(8, 8)
    template[:, 2:] = 2
    # One patch, a block high, from 0.7 to 2.44 blocks across: 1.3 of weight 1 and 0.44 of 2.
    to_box = torch.tensor([[[1.74, 0, 0.7], [0, 1, 0]]]) / 8
    assert patch_weights(template, (1, 1), to_box).item() == pytest.approx(2.18)


@pytest.mark.parametrize("grid", [(14, 14), (16, 12), (8, 8), (3, 5)])
def test_any_grid_over_the_box(grid):
    expected = by_polygons(COCO.numpy(), grid, np.eye(2, 3))
    np.testing.assert_allclose(patch_weights(COCO, grid)[0], expected, atol=1e-4)


def test_padded_rotated_and_mirrored_crops_in_one_batch():
    to_box = np.eye(2, 3) + np.random.default_rng(0).normal(0, 0.7, (8, 2, 3))
    assert set(np.sign(np.linalg.det(to_box[..., :2]))) == {-1, 1}
    template = COCO[:, :5]
    expected = [by_polygons(template.numpy(), (6, 4), affine) for affine in to_box]
    weights = patch_weights(template, (6, 4), torch.from_numpy(to_box))
    np.testing.assert_allclose(weights, expected, atol=1e-5)


def test_a_flat_template_weighs_all_patches_alike_outside_the_box_too():
    to_box = torch.tensor([[[2.0, 1.0, -1.0], [-1.0, 2.0, 0.0]]])
    assert len(patch_weights(torch.ones(8, 8), (16, 12), to_box).unique()) == 1


def test_rounding_gives_no_patch_a_negative_weight():
    template = torch.ones(8, 8)
    template[2:5, 1:3] = 1e9
    to_box = torch.from_numpy(np.eye(2, 3) + np.random.default_rng(0).normal(0, 0.2, (8, 2, 3)))
    assert patch_weights(template, (14, 14), to_box.float()).min() > 0


def test_joint_weights_fall_from_four_to_one_in_circles_on_a_tall_image():
    joints = torch.rand(2, 3, 2, generator=torch.Generator().manual_seed(0))
    joints[0, 0] = torch.tensor([2.5 / 12, 5.5 / 16])  # the centre of row 5, column 2
    weights = joint_weights(joints, (16, 12)).view(2, 16, 12)
    assert (weights[0, 5, 2], weights.min()) == pytest.approx((4, 1))
    for sample, row, column in np.ndindex(2, 16, 12):
        centre = (16 * column + 8, 16 * row + 8)  # in a 192 x 256 crop, where sigma is 16 px
        pixels = np.linalg.norm(joints[sample].numpy() * (192, 256) - centre, axis=1).min()
        expected = 1 + 3 * np.exp(-0.5 * (pixels / 16) ** 2)
        assert weights[sample, row, column] == pytest.approx(expected, abs=1e-4)
