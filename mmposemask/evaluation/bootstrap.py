"""How sure a difference between two models is: a paired bootstrap over images."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from mmposemask.errors import InputError
from mmposemask.evaluation.curves import weighted_measures
from mmposemask.evaluation.matching import ALL, Matches, match
from mmposemask.evaluation.scores import MEASURES
from mmposemask.evaluation.scoring import as_scored
from mmposemask.labels.schema import without_cycle_collection
from mmposemask.labels.table import Labels

RESAMPLES = 2000


@dataclass(frozen=True)
class Difference:
    """The second model's figure less the first's, with its 95% percentile interval."""

    first: float
    second: float
    difference: float
    low: float
    high: float


@dataclass(frozen=True)
class Comparison:
    measures: dict[str, Difference]
    images: int
    resamples: int
    model_labelled: bool

    def as_dict(self) -> dict[str, Any]:
        fields = asdict(self)
        return fields.pop("measures") | fields

    def table(self) -> str:
        lines = [f"{'':<6}{'first':>8}{'second':>8}{'change':>8}   95% interval"]
        lines += [
            f"{name:<6}{each.first:8.3f}{each.second:8.3f}{each.difference:+8.3f}"
            f"   {each.low:+.3f} to {each.high:+.3f}"
            for name, each in self.measures.items()
        ]
        lines += ["", f"Paired bootstrap: {self.resamples} resamples of {self.images} images."]
        if self.model_labelled:
            lines.append("The truth is model-labelled: these figures measure agreement with it.")
        return "\n".join(lines)


@without_cycle_collection()
def compare(
    truth: Labels,
    first: Labels | Sequence[Labels],
    second: Labels | Sequence[Labels],
    max_people: int | None = None,
    *,
    partly_labelled: bool = False,
    resamples: int = RESAMPLES,
) -> Comparison:
    """Score both as `score` does, on the same resamples of the images.

    Poses are matched once. A resample only weighs each image by the times it was drawn. A side
    may be several runs of one model: its figure is their mean, and the runs are resampled too.
    """
    sides: list[list[Matches]] = [[], []]
    joints = set()
    for side, runs in zip(sides, (first, second), strict=True):
        for run in [runs] if isinstance(runs, Labels) else runs:
            scored, poses, _ = as_scored(truth, run, max_people, partly_labelled)
            joints.add(scored.require_poses("the truth, on the predicted joints").skeleton.names)
            side.append(match(scored, poses)[ALL])
    if len(joints) > 1:
        raise InputError("the two predictions cover different joints; compare like with like")
    images, generator = len(truth.images), np.random.default_rng(0)
    draws = _resampled(images, resamples, generator)
    weights = draws[draws @ sides[0][0].people > 0]
    before, after = (_mean_measures(runs, weights, generator) for runs in sides)
    change = after - before
    columns = before[0], after[0], change[0], *np.quantile(change[1:], [0.025, 0.975], axis=0)
    rows = np.transpose(columns).tolist()
    measures = {name: Difference(*row) for name, row in zip(MEASURES, rows, strict=True)}
    return Comparison(measures, images, len(weights) - 1, bool(truth.info.get("model_labelled")))


def _resampled(count: int, resamples: int, generator: np.random.Generator) -> np.ndarray:
    """(1 + resamples, count): how often each item is drawn. The first row takes each once."""
    draws = generator.multinomial(count, np.full(count, 1 / count), resamples)
    return np.vstack([np.ones(count, int), draws])


def _mean_measures(
    runs: list[Matches], weights: np.ndarray, generator: np.random.Generator
) -> np.ndarray:
    measures = [weighted_measures(run, weights)[:, : len(MEASURES)] for run in runs]
    shares = _resampled(len(runs), len(weights) - 1, generator) / len(runs)
    return np.einsum("rs,srm->rm", shares, np.array(measures))
