import numpy as np
import pytest
import torch

from mmposemask.errors import InputError
from mmposemask.masking.patches import patch_weights
from mmposemask.masking.sampler import sample_generator, sample_mask

DEVICES = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]


def papers_loop(weights, count, rng):
    remaining, mask = weights.copy(), np.zeros(len(weights), bool)
    for _ in range(count):
        accumulated = remaining.cumsum()
        drawn = np.searchsorted(accumulated, rng.uniform(0, accumulated[-1]), side="right")
        mask[drawn], remaining[drawn] = True, 0
    return mask


@pytest.mark.parametrize("seed", range(4))
def test_patches_and_pairs_are_as_frequent_as_in_the_papers_loop(seed):
    rng = np.random.default_rng(seed)
    weights = rng.uniform(0.2, 4, rng.integers(4, 10)) if seed else np.ones(8)
    count = rng.integers(1, len(weights))
    looped = np.array([papers_loop(weights, count, rng) for _ in range(4_000)], float)
    batch, generator = torch.from_numpy(weights).expand(40_000, -1), torch.Generator()
    batched = sample_mask(batch, count / len(weights), generator.manual_seed(seed)).double().numpy()
    together = [masks.T @ masks / len(masks) for masks in (looped, batched)]
    np.testing.assert_allclose(*together, atol=0.03)
    assert batched[:, -1].any()  # as printed, equation 2 never draws the last patch


@pytest.mark.parametrize("seed", range(10))
def test_the_count_is_exact_and_patches_of_no_weight_come_last(seed):
    rng = np.random.default_rng(seed)
    patches, percent = int(rng.integers(1, 500)), int(rng.integers(101))
    weighty = rng.random((20, patches)) < np.linspace(0, 1, 20)[:, None]
    weights = torch.from_numpy(rng.uniform(1e-3, 4, weighty.shape) * weighty).float()
    mask = sample_mask(weights, percent / 100, sample_generator(seed, 0)).numpy()
    count = patches - patches * (100 - percent) // 100  # a repeated draw would leave fewer
    assert mask.sum(axis=1).tolist() == [count] * 20
    assert (mask & weighty).sum(axis=1).tolist() == weighty.sum(axis=1).clip(max=count).tolist()


def test_each_seed_and_sample_has_a_mask_of_its_own_and_keeps_it():
    def masks():
        generators = (sample_generator(*pair) for pair in np.ndindex(6, 6))
        return torch.cat([sample_mask(torch.ones(1, 196), 0.75, each) for each in generators])

    assert torch.equal(masks(), masks())
    assert len(masks().unique(dim=0)) == 36


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("ratio", "masked"), [(0.75, 147), (0.9, 177), (0, 0), (1, 196)])
def test_every_row_masks_the_same_count(device, ratio, masked):
    to_box = torch.eye(2, 3, device=device).expand(5, 2, 3)
    mask = sample_mask(patch_weights(torch.rand(8, 8) + 1, (14, 14), to_box), ratio)
    assert mask.device.type == device
    assert mask.sum(1).tolist() == [masked] * 5


def test_a_percentage_is_refused():
    with pytest.raises(InputError, match="from 0 to 1"):
        sample_mask(torch.ones(1, 4), 75)
