"""Equation 2: draw the patches to mask."""

import numpy as np
import torch
from torch import Tensor

from mmposemask.errors import InputError

MAE_RATIO = 0.75


def sample_generator(seed: int, sample: int) -> torch.Generator:
    """One sample's own generator, so that its mask does not depend on the order of work."""
    return torch.Generator().manual_seed(int(np.random.default_rng([seed, sample]).integers(2**31)))


def sample_mask(weights: Tensor, ratio: float, generator: torch.Generator | None = None) -> Tensor:
    """Mask `ratio` of each row of `weights` (B, patches) by weighted draws without replacement.

    Every patch gets an exponential arrival time at a rate equal to its weight. The order of
    arrival has the same distribution as the paper's draw-and-remove loop, and needs no loop.
    Returns (B, patches) bool, True where masked.
    """
    if not 0 <= ratio <= 1:
        raise InputError(f"the mask ratio is {ratio}; give a share from 0 to 1")
    patches = weights.shape[-1]
    masked = patches - int(patches * (1 - ratio) + 1e-9)  # rounded as in the original MAE
    arrivals = torch.empty_like(weights).exponential_(generator=generator) / weights
    first = arrivals.topk(masked, largest=False, sorted=False).indices
    return torch.zeros_like(weights, dtype=torch.bool).scatter_(-1, first, True)
