"""Carry a heatmap head's weights over to another skeleton."""

from collections.abc import Mapping

import torch
from torch import Tensor

from mmposemask.skeleton import Skeleton

_JOINT_LAYERS = ("head.final_layer.", "head.sidecar_projection.")
_FAINT = 1e-6  # mmpose's UDP and DARK codecs decode a heatmap of zeros to NaN
_COARSE_LAYER, _AFTER_COARSE = "head.coarse_layer.", "head.deconv_layers.0.weight"


def for_joints(tensors: Mapping[str, Tensor], own: Skeleton, wanted: Skeleton) -> dict[str, Tensor]:
    """A model's tensors with a row for each of the `wanted` joints, where they had one for `own`.

    Joints of the same name keep their weights, and the others get a flat, faint heatmap.
    """
    rows = torch.tensor([-1 if row is None else row for row in own.indices(wanted.names)])
    adapted = dict(tensors)
    for name, tensor in tensors.items():
        if name.startswith(_JOINT_LAYERS) and tensor.shape[:1] == (len(own),):
            adapted[name] = _taken(tensor, rows, _FAINT if name.endswith(".bias") else 0)
    if f"{_COARSE_LAYER}bias" in tensors:
        adapted |= _bottom_up_layers(tensors, rows, len(own))
    return adapted


def _bottom_up_layers(
    tensors: Mapping[str, Tensor], rows: Tensor, joints: int
) -> dict[str, Tensor]:
    """`HigherResolutionHead` puts out heatmaps, then tags, and reads both again after features."""
    outputs = len(tensors[f"{_COARSE_LAYER}bias"])
    tags = torch.arange(joints, outputs).view(joints, -1)
    rows = torch.cat([rows, _taken(tags, rows, -1).flatten()])
    layers = {
        name: _taken(tensor, rows, 0)
        for name, tensor in tensors.items()
        if name.startswith(_COARSE_LAYER)
    }
    features, maps = tensors[_AFTER_COARSE].tensor_split([-outputs])
    return layers | {_AFTER_COARSE: torch.cat([features, _taken(maps, rows, 0)])}


def _taken(tensor: Tensor, rows: Tensor, fill: float) -> Tensor:
    """Those rows, with `fill` where one is negative."""
    taken = tensor[rows]
    taken[rows < 0] = fill
    return taken
