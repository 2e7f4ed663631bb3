"""Run the costly layers of a detector in bfloat16, and those that place boxes in float32."""

import re
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_map_only


def autocast_parts(model: nn.Module, names: str, device: torch.device) -> None:
    """Autocast the submodules whose whole name matches the pattern; they still return float32.

    Autocast over a whole detector would round coordinates to 8 bits: steps of 8 px in a tile.
    """
    for name, part in model.named_modules():
        if re.fullmatch(names, name):
            part.forward = _autocast(part.forward, device)


def _autocast(forward: Callable[..., Any], device: torch.device) -> Callable[..., Any]:
    def run(*args: Any, **kwargs: Any) -> Any:
        with torch.autocast(device.type, torch.bfloat16):
            outputs = forward(*args, **kwargs)
        return tree_map_only(Tensor, lambda x: x.float() if x.is_floating_point() else x, outputs)

    return run
