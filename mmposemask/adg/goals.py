"""The targets that planning steers by, each as a ratio of two sums over the crops."""

from dataclasses import dataclass

import numpy as np

from mmposemask.adg.candidates import Candidates
from mmposemask.adg.targets import Targets

PEOPLE_TOLERANCE = 0.02  # of the target
IOU_TOLERANCE = 0.01
EMPTY_TOLERANCE = 0.005
SCALE_TOLERANCE = 0.05  # in the share of people below a scale


@dataclass(frozen=True, eq=False)
class Goal:
    """The chosen candidates' `amounts` over their `bases`, both (W,), should come to `wanted`."""

    name: str
    wanted: float
    tolerance: float
    amounts: np.ndarray
    bases: np.ndarray

    def value(self, rows: np.ndarray) -> float:
        return float(self.amounts[rows].sum() / self.bases[rows].sum())

    def is_met(self, rows: np.ndarray, margin: float = 1.0) -> bool:
        return abs(self.value(rows) - self.wanted) <= margin * self.tolerance

    def errors_after(
        self, rows: np.ndarray, leaving: np.ndarray, entering: np.ndarray
    ) -> np.ndarray:
        """(M,) the error of `rows` in tolerances, after each one of M swaps."""
        amount, base = (
            column[rows].sum() + (column[entering] - column[leaving])
            for column in (self.amounts, self.bases)
        )
        return (amount / base - self.wanted) / self.tolerance

    def deviations(self, base: float) -> np.ndarray:
        """(W,) in tolerances, where a chosen candidate's base is about `base`."""
        return (self.amounts - self.wanted * self.bases) / (base * self.tolerance)

    def reach(self, count: int) -> tuple[float, float]:
        """The least and the most that `count` candidates give, by Dinkelbach's iteration."""
        ends = []
        for sign in (1, -1):
            value = self.wanted
            for _ in range(8):
                value = self.value(np.argsort(sign * (self.amounts - value * self.bases))[:count])
            ends.append(value)
        return ends[0], ends[1]


def people_tolerance(mean: float, images: int) -> float:
    """In a small split, the nearest whole number of people has to do."""
    return max(PEOPLE_TOLERANCE * mean, 0.501 / images)


def scale_shares(targets: Targets) -> list[tuple[float, float]]:
    """Each of the targets' scales, with the share of people who should be below it."""
    parts = len(targets.scales) + 1
    return [(scale, rank / parts) for rank, scale in enumerate(targets.scales, 1)]


def goals_for(pool: Candidates, targets: Targets, images: int, peopled: int) -> list[Goal]:
    """For choosing the `peopled` images of a split of `images` from `pool`."""
    goals = []
    if (mean := targets.mean_people) is not None:
        bases = np.full(len(pool), images / peopled)
        goals.append(Goal("mean people", mean, people_tolerance(mean, images), pool.people, bases))
    if targets.mean_iou is not None:
        goals.append(Goal("mean IoU", targets.mean_iou, IOU_TOLERANCE, pool.overlap, pool.people))
    for (scale, share), smaller in zip(scale_shares(targets), pool.smaller.T, strict=True):
        name = f"share below scale {scale:.3g}"
        goals.append(Goal(name, share, SCALE_TOLERANCE, smaller, pool.people))
    return goals
