"""Choose rows whose deviations from the targets cancel, and otherwise at random.

Of all distributions over the rows with the right means, the one of greatest entropy tilts each
row's odds by an exponential of its deviations. A draw from it is close; a few swaps make it exact.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

_RIDGE = 1e-3  # keeps the tilt finite where no choice meets the targets
_FITTED_ROWS = 50_000
_SWAPS, _TRIED, _PATIENCE = 2000, 192, 12
_CLOSE_ENOUGH = 0.1  # tolerances


def draw_priorities(deviations: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """(W,) for deviations (W, D) in tolerances: the `count` highest are such a draw."""
    share = min(count / len(deviations), 0.99)
    unit = np.sqrt(np.mean(deviations**2, axis=0)) + 1e-9
    sample = deviations[rng.permutation(len(deviations))[:_FITTED_ROWS]] / unit

    def dual(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        offset, tilt = parameters[0], parameters[1:]
        odds = offset + sample @ tilt
        chance = expit(odds) / share
        value = np.logaddexp(0, odds).mean() / share - offset + _RIDGE * tilt @ tilt / 2
        return value, np.append(chance.mean() - 1, chance @ sample / len(sample) + _RIDGE * tilt)

    start = np.append(logit(share), np.zeros(len(unit)))
    tilt = minimize(dual, start, jac=True, method="L-BFGS-B").x[1:]
    # Rounded, so that the last bits of a threaded sum cannot change the plan.
    return (deviations / unit * tilt.round(3)).sum(axis=1) + rng.logistic(size=len(deviations))


def choose(deviations: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` rows whose mean deviation is as near to 0 as can be found."""
    order = np.argsort(-draw_priorities(deviations, count, rng))
    chosen, others = order[:count], order[count:]
    error, failures = deviations[chosen].sum(axis=0), 0
    for _ in range(_SWAPS if len(others) else 0):
        if np.abs(error).max(initial=0) <= _CLOSE_ENOUGH * count or failures == _PATIENCE:
            break
        leaving, entering = (rng.integers(len(rows), size=_TRIED) for rows in (chosen, others))
        after = error - deviations[chosen[leaving], None] + deviations[others[entering]]
        costs = np.einsum("ijd,ijd->ij", after, after)
        i, j = np.unravel_index(costs.argmin(), costs.shape)
        failures = 0 if costs[i, j] < (error**2).sum() * (1 - 1e-9) else failures + 1
        if not failures:
            error = after[i, j]
            chosen[leaving[i]], others[entering[j]] = others[entering[j]], chosen[leaving[i]]
    return chosen
