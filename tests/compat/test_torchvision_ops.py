from importlib import import_module
from importlib.util import find_spec

import pytest
import torch
import torchvision

pytestmark = pytest.mark.skipif(bool(find_spec("mmcv._ext")), reason="mmcv is compiled")


@pytest.fixture
def ops():
    return import_module("mmcv.ops")


@pytest.mark.parametrize(("offset", "kept"), [(0, [1, 0, 2]), (1, [1, 2])])
def test_nms_keeps_the_best_first_and_honours_the_offset(ops, offset, kept):
    # The first two overlap by 1/3, or by 1/2 where a box includes its last pixel.
    boxes = torch.tensor([[0.0, 0, 2, 2], [1, 0, 3, 2], [9, 9, 12, 12]])
    _, indices = ops.nms(boxes, torch.tensor([0.8, 0.9, 0.1]), 0.4, offset)
    assert indices.tolist() == kept


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_roi_align_of_a_ramp_gives_the_centres_of_its_bins(ops, dtype):
    x_of_pixel = (torch.arange(16) + 0.5).expand(1, 1, 16, 16).to(dtype)
    pooled = ops.RoIAlign((1, 4), spatial_scale=0.5)(
        x_of_pixel, torch.tensor([[0.0, 4, 4, 20, 20]])
    )
    assert pooled.flatten().tolist() == [3, 5, 7, 9]


@pytest.mark.parametrize("aligned", [False, True])
def test_roi_align_has_the_gradient_of_torchvision(ops, aligned):
    features = torch.randn(2, 3, 9, 14, requires_grad=True)
    rois = torch.tensor([[1.0, 2, 3, 21, 15], [0, 0.5, 1, 9, 7]])
    weights = torch.randn(2, 3, 2, 3)
    ours = ops.RoIAlign((2, 3), 0.5, 2, aligned=aligned)(features, rois)
    theirs = torchvision.ops.roi_align(features, rois, (2, 3), 0.5, 2, aligned)
    torch.testing.assert_close(
        torch.autograd.grad(ours, features, weights), torch.autograd.grad(theirs, features, weights)
    )


def test_other_operators_name_the_package_that_they_need(ops):
    with pytest.raises(NotImplementedError, match=r"softnms .* mim install mmcv"):
        ops.soft_nms(torch.tensor([[0.0, 0, 2, 2]]), torch.ones(1))
    with pytest.raises(NotImplementedError, match=r"'max'.* mim install mmcv"):
        ops.RoIAlign(2, pool_mode="max")(torch.ones(1, 1, 4, 4), torch.tensor([[0.0, 0, 0, 2, 2]]))
