"""Carry a heatmap head's weights over to another skeleton."""

from collections.abc import Mapping

import torch
from torch import Tensor

from mmposemask.skeleton import Skeleton

_JOINT_LAYERS = ("head.final_layer.", "head.sidecar_projection.")


def for_joints(tensors: Mapping[str, Tensor], own: Skeleton, wanted: Skeleton) -> dict[str, Tensor]:
    """A model's tensors with a row for each of the `wanted` joints, where they had one for `own`.

    Joints of the same name keep their weights, and the others get 0.
    """
    rows = torch.tensor([-1 if row is None else row for row in own.indices(wanted.names)])
    adapted = dict(tensors)
    for name, tensor in tensors.items():
        if name.startswith(_JOINT_LAYERS) and tensor.shape[:1] == (len(own),):
            adapted[name] = tensor[rows]
            adapted[name][rows < 0] = 0
    return adapted
