"""Epochs of a chosen length, so that a long pass over the data is saved on the way."""

from collections.abc import Iterator, Sized

import numpy as np
from mmengine.dataset import DefaultSampler

from mmposemask.registry import DATA_SAMPLERS


@DATA_SAMPLERS.register_module()
class RoundSampler(DefaultSampler):
    """Each epoch is the next `samples` of an endless run of shuffled passes, over all ranks."""

    def __init__(self, dataset: Sized, samples: int, seed: int | None = None) -> None:
        super().__init__(dataset, seed=seed)
        self.num_samples = -(-samples // self.world_size)

    def __iter__(self) -> Iterator[int]:
        size, length = len(self.dataset), self.num_samples * self.world_size
        first_pass, offset = divmod(self.epoch * length, size)
        passes = range(first_pass, first_pass + (offset + length) // size + 1)
        order = [np.random.default_rng([self.seed, each]).permutation(size) for each in passes]
        own = np.concatenate(order)[offset + self.rank : offset + length : self.world_size]
        return iter(own.tolist())
