"""Merge what overlapping windows saw into one box a person."""

from collections.abc import Mapping

import numpy as np

from mmposemask.boxes import box_areas, sides
from mmposemask.inference.detection.matching import match
from mmposemask.inference.detection.network import Found
from mmposemask.inference.detection.overlaps import nested_pairs, suppress
from mmposemask.inference.detection.surplus import is_surplus
from mmposemask.inference.detection.tiles import OVERLAP, Window

_EDGE = 0.03  # a box that ends within this share of a window's side may go on beyond it
_CLOSER_BONUS = 0.03  # added to a score for each halving of the window's area
_COVERED_SHARE = 0.6
_OUTWARD = np.array([-1, -1, 1, 1])


def merge(views: Mapping[Window, Found], frame: Window) -> tuple[np.ndarray, np.ndarray]:
    """Boxes (N, 4) and scores (N,), best first. All boxes are in the pixels of the frame."""
    counts = [len(found.scores) for found in views.values()]
    boxes = np.concatenate([found.boxes for found in views.values()])
    scores = np.concatenate([found.scores for found in views.values()])
    windows = np.repeat(list(views), counts, axis=0)
    saturated = np.repeat([found.saturated for found in views.values()], counts)
    margins = _EDGE * np.tile(sides(windows), 2)
    cut = (np.abs(boxes - windows) <= margins) & (windows != frame)  # (N, 4), by side
    whole = ~cut.any(axis=1)
    person = match(boxes, windows, whole)

    merit = scores - _CLOSER_BONUS * np.log2(box_areas(windows))
    best = _best_of_each(person, merit, ~saturated, whole)
    # Someone who fits in no window reaches as far as their pieces do.
    reach = boxes * _OUTWARD - cut * margins
    outermost = np.column_stack([_best_of_each(person, side) for side in reach.T])
    edges = np.where(whole[best, None], best[:, None], outermost)
    merged, unfinished = (np.take_along_axis(each, edges, axis=0) for each in (boxes, cut))

    alone = np.bincount(person) == 1
    real = ~_is_fragment(merged, unfinished, windows[best], alone)
    # What only a saturated window saw, its closer looks did not bear out.
    real &= np.isin(person[best], person[~saturated])
    boxes, scores = merged[real], scores[_best_of_each(person, scores)][real]
    kept = suppress(boxes, scores)
    kept = kept[~is_surplus(boxes[kept])]
    return boxes[kept].astype(np.float32), scores[kept].astype(np.float32)


def _best_of_each(person: np.ndarray, *merits: np.ndarray) -> np.ndarray:
    """The row of each person with the highest merits, of which the last counts most."""
    ranked = np.lexsort(merits)[::-1]
    return ranked[np.unique(person[ranked], return_index=True)[1]]


def _is_fragment(
    boxes: np.ndarray, cut: np.ndarray, windows: np.ndarray, alone: np.ndarray
) -> np.ndarray:
    """Which boxes end at a seam, and either lie in a larger box or are denied by the next tile.

    `cut` (N, 4) is by side, and `alone` (N,) says that no other window saw the person.
    """
    in_overlap = np.tile(sides(boxes) < (OVERLAP - _EDGE) * sides(windows), 2)
    denied = alone & (cut & in_overlap).any(axis=1)
    covered = np.isin(np.arange(len(boxes)), nested_pairs(boxes, _COVERED_SHARE)[0])
    return denied | (covered & cut.any(axis=1))
