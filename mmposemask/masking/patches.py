"""The weight of each image patch: under the template (equation 1), or near a person's joints."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from mmposemask.masking.template import BLOCKS, LEVELS


def patch_weights(template: Tensor, grid: tuple[int, int], to_box: Tensor | None = None) -> Tensor:
    """Sum each block's weight times the area, in blocks, that a patch shares with it.

    `template` is (block rows, block columns) and `grid` is (patch rows, patch columns).
    `to_box` (B, 2, 3) maps a point of the image to the person's box, both as xy from 0 to 1;
    without it the image is the box. What lies outside the box has the template's lowest weight.
    The result is (B, patches), row by row, and exact for rotated and mirrored crops too.
    """
    if to_box is None:
        to_box = torch.eye(2, 3, device=template.device)[None]
    template = template.to(to_box)
    to_blocks = to_box * to_box.new_tensor(template.shape[::-1])[:, None]
    ys, xs = (torch.linspace(0, 1, n + 1).to(to_box) for n in grid)
    points = torch.stack(torch.broadcast_tensors(xs, ys[:, None], xs.new_ones(())), dim=-1)
    corners = torch.einsum("bij,rcj->brci", to_blocks, points)  # (B, rows + 1, columns + 1, 2)

    # Green's theorem turns the sum over a patch's area into a sum along its four edges.
    lowest = template.min()
    across = _edge_integrals(template - lowest, corners[:, :, :-1], corners[:, :, 1:])
    down = _edge_integrals(template - lowest, corners[:, :-1], corners[:, 1:])
    around = across[:, :-1] + down[:, :, 1:] - across[:, 1:] - down[:, :, :-1]
    area = torch.linalg.det(to_blocks[..., :2])[:, None] / (grid[0] * grid[1])  # < 0 if mirrored
    # Rounding must not take a weight below 0, where the sampler would draw it first.
    return (around.flatten(1) * area.sign()).clamp(min=0) + lowest * area.abs()


def joint_weights(joints: Tensor, grid: tuple[int, int]) -> Tensor:
    """Weigh patches by the nearest of `joints` (B, J, 2), which are xy from 0 to 1 of the image.

    A patch centred on a joint has the template's highest level. From there the weight falls to the
    lowest level along a Gaussian, whose sigma is half a block of the image's longer side.
    The result is (B, patches), row by row.
    """
    rows, columns = (torch.arange(n).to(joints) + 0.5 for n in grid)
    centres = torch.cartesian_prod(rows, columns)  # (patches, 2) yx, in patches
    offsets = centres[:, None] - (joints.flip(-1) * joints.new_tensor(grid))[:, None]
    sigma = max(grid) / BLOCKS / 2
    nearness = torch.exp(-offsets.square().sum(-1).amin(-1) / (2 * sigma**2))
    (highest, _), *_, (lowest, _) = LEVELS
    return lowest + (highest - lowest) * nearness


def _edge_integrals(blocks: Tensor, start: Tensor, end: Tensor) -> Tensor:
    """Integrate, in y along each edge (..., 2), the weight that lies to the left of the edge."""
    rows, columns = blocks.shape
    step = end - start
    # Between two block borders the integrand is linear, so the midpoint rule is exact.
    borders = torch.arange(max(rows, columns) + 1).to(start)
    crossings = ((borders - start[..., None]) / step[..., None]).flatten(-2).nan_to_num(0)
    cuts = pad(pad(crossings.clamp(0, 1).sort().values, (1, 0)), (0, 1), value=1)
    middles = (cuts[..., 1:] + cuts[..., :-1]) / 2
    x, y = (start[..., None] + step[..., None] * middles[..., None, :]).unbind(-2)

    x = x.clamp(0, columns)
    row, column = y.floor().clamp(-1, rows).long() + 1, x.long()
    blocks = pad(blocks, (0, 1, 1, 1))  # empty blocks above, below and to the right
    left = (blocks.cumsum(1) - blocks)[row, column] + blocks[row, column] * (x - column)
    return (left * cuts.diff()).sum(-1) * step[..., 1]
