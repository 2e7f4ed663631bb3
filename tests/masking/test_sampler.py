import numpy as np
import pytest
import torch

from mmposemask.errors import InputError
from mmposemask.masking.patches import patch_weights
from mmposemask.masking.sampler import sample_mask

DEVICES = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]


def papers_loop(weights, count, rng):
    remaining, mask = weights.copy(), np.zeros(len(weights), bool)
    for _ in range(count):
        accumulated = remaining.cumsum()
        drawn = np.searchsorted(accumulated, rng.uniform(0, accumulated[-1]), side="right")
        mask[drawn], remaining[drawn] = True, 0
    return mask


def test_patches_and_pairs_are_as_frequent_as_in_the_papers_loop():
    weights, rng = np.array([4, 1, 3, 2, 1, 1, 2, 4.0]), np.random.default_rng(0)
    looped = np.array([papers_loop(weights, 6, rng) for _ in range(12_000)], float)
    batch = torch.from_numpy(weights).expand(60_000, -1)
    batched = sample_mask(batch, 0.75, torch.Generator().manual_seed(0)).double().numpy()
    together = [masks.T @ masks / len(masks) for masks in (looped, batched)]
    np.testing.assert_allclose(*together, atol=0.02)
    assert batched[:, -1].mean() > 0.9  # as printed, equation 2 never draws the last patch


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
