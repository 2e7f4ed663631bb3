"""COCO's precision and recall from matched poses, with any weight for each image."""

import numpy as np

from mmposemask.evaluation.matching import OKS_50, OKS_75, THRESHOLDS, Matches
from mmposemask.evaluation.scores import Accuracy

_RECALL_LEVELS = np.linspace(0, 1, 101)
_CELLS_AT_ONCE = 2_000_000


def accuracy(matches: Matches, images: np.ndarray | None = None) -> Accuracy:
    """On every image, or on those of a boolean mask alone."""
    weights = np.ones(len(matches.people), int) if images is None else images.astype(int)
    if not (people := int(weights @ matches.people)):
        return Accuracy(0)
    return Accuracy(people, *weighted_measures(matches, weights[None])[0].tolist())


def weighted_measures(matches: Matches, weights: np.ndarray) -> np.ndarray:
    """(R, 6) AP, AP50, AP75, AR, F1 and the share found, if image i counts `weights[r, i]`."""
    blocks = 1 + len(weights) * len(matches.images) // _CELLS_AT_ONCE
    people = (weights @ matches.people)[:, None]
    precision, recall = np.zeros((2, len(weights), len(THRESHOLDS)))
    for rows in np.array_split(np.arange(len(weights)), min(blocks, len(weights))):
        counts = weights[rows].astype(np.int32)[:, matches.images]
        for level, (hits, misses) in enumerate(zip(matches.hits, matches.misses, strict=True)):
            if hits.any():
                # Precision peaks only at a hit, so the curve is needed nowhere else.
                true = counts[:, hits].cumsum(axis=1)
                taken = (counts * (hits | misses)).cumsum(axis=1, dtype=np.int32)[:, hits]
                recalls = true / people[rows]
                precision[rows, level] = _average_precision(recalls, true / np.maximum(taken, 1))
                recall[rows, level] = recalls[:, -1]
    ap, ar = precision.mean(axis=1), recall.mean(axis=1)
    at_50, at_75 = precision[:, OKS_50], precision[:, OKS_75]
    return np.column_stack([ap, at_50, at_75, ar, f1(ap, ar), recall[:, OKS_50]])


def f1(ap: np.ndarray, ar: np.ndarray) -> np.ndarray:
    """The harmonic mean of AP and AR."""
    return 2 * ap * ar / np.maximum(ap + ar, np.spacing(1))


def _average_precision(recalls: np.ndarray, precisions: np.ndarray) -> np.ndarray:
    """(R,) COCO's 101-point mean under each of the (R, N) curves."""
    envelope = np.maximum.accumulate(precisions[:, ::-1], axis=1)[:, ::-1]
    places = np.array([np.searchsorted(curve, _RECALL_LEVELS) for curve in recalls])
    return np.take_along_axis(np.pad(envelope, ((0, 0), (0, 1))), places, axis=1).mean(axis=1)
