"""What every kind of top-down network offers, whichever runtime holds its weights."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import torch
from torch import Tensor

from mmposemask.inference.crops import Cropping
from mmposemask.inference.heatmaps import HeatmapCodec, decode_heatmaps
from mmposemask.inference.transfer import constant
from mmposemask.skeleton import Skeleton


@dataclass(frozen=True)
class Usage:
    """All that running a network takes besides its weights, as plain data."""

    cropping: Cropping
    skeleton: Skeleton  # of the network's output
    kept_joints: tuple[int, ...]  # those of them that are reported
    codec: HeatmapCodec | None  # None for a head that decodes in its own way
    flip_test: bool
    flip_indices: tuple[int, ...]
    shift_heatmap: bool  # move the mirrored heatmaps one pixel to the right

    def views(self, crops: Tensor) -> Tensor:
        """(N, H, W, 3) crops, followed by their mirror images if the flip test is on."""
        return torch.cat([crops, crops.flip(2)]) if self.flip_test else crops

    def joints(self, network: Callable[[Tensor], Tensor], crops: Tensor) -> tuple[Tensor, Tensor]:
        """As `PoseNetwork`, through a `network` from crops to (N, K, h, w) heatmaps."""
        assert self.codec
        heatmaps = network(self.views(crops)).contiguous()
        if self.flip_test:
            plain, mirrored = heatmaps.chunk(2)
            mirrored = mirrored.flip(-1)[:, constant(self.flip_indices, mirrored.device)]
            if self.shift_heatmap:
                mirrored = torch.cat([mirrored[..., :1], mirrored[..., :-1]], dim=-1)
            heatmaps = (plain + mirrored) / 2
        return decode_heatmaps(heatmaps, self.codec)


@runtime_checkable
class PoseNetwork(Protocol):
    usage: Usage
    device: torch.device
    pass_size: int  # how many views it best takes at once

    def __call__(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """(N, H, W, 3) uint8 BGR to joints (N, K, 2) in the crops' pixels, and scores (N, K)."""
