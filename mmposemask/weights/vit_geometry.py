"""Carry a vision transformer's tensors over to another input size or patch size."""

import math
from collections.abc import Mapping
from typing import Any

from mmengine.utils import to_2tuple
from mmpretrain.models.utils import resize_pos_embed
from torch import Tensor, nn
from torch.nn.functional import interpolate

from mmposemask.errors import InputError
from mmposemask.weights.checkpoint import Checkpoint


def fit_geometry(model: nn.Module, checkpoint: Checkpoint) -> dict[str, Tensor]:
    """The checkpoint's tensors, with position tables and patch kernels in the model's shapes."""
    tensors = dict(checkpoint.tensors)
    vit: Any = getattr(model, "backbone", model)
    prefix = "" if vit is model else "backbone."
    if not hasattr(vit, "patch_resolution") or f"{prefix}pos_embed" not in tensors:
        return tensors

    class_rows = vit.num_extra_tokens
    if not class_rows:
        tensors.pop(f"{prefix}cls_token", None)
    for name in (f"{prefix}pos_embed", "neck.decoder_pos_embed"):
        if name in tensors:
            table = tensors[name]
            grid = _stored_grid(checkpoint, table.shape[1], vit.patch_resolution)
            table = table[:, -(math.prod(grid) + class_rows) :]
            if table.shape[1] == math.prod(grid) + class_rows:  # or the shape check will say so
                tensors[name] = resize_pos_embed(
                    table, grid, vit.patch_resolution, num_extra_tokens=class_rows
                )

    name = f"{prefix}patch_embed.projection.weight"
    size = vit.patch_embed.projection.kernel_size
    # Only a backbone that is about to be trained can take kernels of another size.
    if vit is model and name in tensors and tensors[name].shape[2:] != size:
        gain = math.prod(tensors[name].shape[2:]) / math.prod(size)  # same response to a colour
        tensors[name] = interpolate(tensors[name], size, mode="bicubic") * gain
    return tensors


def _stored_grid(checkpoint: Checkpoint, rows: int, wanted: tuple[int, int]) -> tuple[int, int]:
    """The patch grid that a table with `rows` rows, and perhaps a class row, was made for."""
    side = math.isqrt(rows)
    for grid in (_configured_grid(checkpoint.model.get("backbone", {})), wanted, (side, side)):
        if grid and rows - math.prod(grid) in (0, 1):
            return grid
    raise InputError(
        f"{checkpoint.source}: its position table has {rows} rows and the file does not say for "
        "which input size; use a config of the size that it was trained at"
    )


def _configured_grid(backbone: Mapping[str, Any]) -> tuple[int, int] | None:
    if "img_size" not in backbone:
        return None
    height, width = to_2tuple(backbone["img_size"])
    patch = backbone.get("patch_size", 16)
    return height // patch, width // patch
