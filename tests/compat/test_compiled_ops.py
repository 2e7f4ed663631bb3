"""Our stand-ins against mmcv's compiled operators, in an environment that has them."""

from importlib import import_module

import pytest
import torch

from mmposemask.compat import active_repairs, mmcv_ops
from mmposemask.compat.torchvision_ops import TorchvisionOps

pytest.importorskip("mmcv._ext", reason="needs the compiled mmcv")


def both_ways(monkeypatch, module, compute):
    compiled = compute()
    monkeypatch.setattr(import_module(f"mmcv.ops.{module}"), "ext_module", TorchvisionOps())
    return compute(), compiled


def random_boxes(count):
    corners = torch.rand(count, 2) * 120 - 20  # some reach past the image
    return torch.cat([corners, corners + torch.rand(count, 2) * 60], dim=1)


def test_they_are_not_used_there():
    assert mmcv_ops.mend not in [repair.mend for repair in active_repairs()]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("offset", [0, 1])
def test_nms_keeps_the_same_boxes(monkeypatch, seed, offset):
    from mmcv.ops import nms

    torch.manual_seed(seed)
    boxes, scores = random_boxes(500), torch.rand(500)
    ours, compiled = both_ways(monkeypatch, "nms", lambda: nms(boxes, scores, 0.5, offset)[1])
    assert ours.tolist() == compiled.tolist() and 0 < len(ours) < 500


@pytest.mark.parametrize("aligned", [False, True])
@pytest.mark.parametrize("sampling_ratio", [0, 2])
def test_roi_align_has_the_same_values_and_gradient(monkeypatch, aligned, sampling_ratio):
    from mmcv.ops import RoIAlign

    torch.manual_seed(0)
    features = torch.randn(2, 3, 25, 31, requires_grad=True)
    rois = torch.cat([torch.randint(2, (40, 1)), random_boxes(40)], dim=1)
    weights = torch.randn(40, 3, 7, 5)

    def pool():
        pooled = RoIAlign((7, 5), 0.25, sampling_ratio, aligned=aligned)(features, rois)
        return pooled, torch.autograd.grad(pooled, features, weights)

    torch.testing.assert_close(*both_ways(monkeypatch, "roi_align", pool))
