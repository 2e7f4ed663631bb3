import numpy as np
import pytest

from mmposemask.datasets import RoundSampler


@pytest.mark.parametrize("samples", [4, 10, 26])
def test_rounds_on_two_ranks_add_up_to_whole_shuffled_passes(monkeypatch, samples):
    def rounds(rank):
        monkeypatch.setattr("mmengine.dataset.sampler.get_dist_info", lambda: (rank, 2))
        sampler = RoundSampler(range(10), samples, seed=3)
        assert len(sampler) == samples // 2
        return [index for epoch in range(5) for index in (sampler.set_epoch(epoch) or sampler)]

    passes = np.column_stack([rounds(0), rounds(1)]).reshape(-1, 10)
    assert (np.sort(passes) == np.arange(10)).all()
    assert passes[0].tolist() != passes[1].tolist()
