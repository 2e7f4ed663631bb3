"""Merge what overlapping windows saw into one box a person.

Suppression by IoU cannot do this: half a person overlaps their whole box no more than a neighbour
does. But two windows agree about a person within the part of the frame that they share, and two
boxes from the same window are two people.
"""

from collections.abc import Mapping

import numpy as np

from mmposemask.inference.detection.boxes import area, intersect, iou, overlapping_pairs
from mmposemask.inference.detection.network import Found
from mmposemask.inference.detection.tiles import Window

_SAME_IOU = 0.55
_EDGE = 0.01  # a box that ends within this share of a window's side may go on beyond it


def merge(views: Mapping[Window, Found], frame: Window) -> tuple[np.ndarray, np.ndarray]:
    """Boxes (N, 4) and scores (N,), best first, from boxes in the pixels of the frame."""
    boxes = np.concatenate([found.boxes for found in views.values()])
    scores = np.concatenate([found.scores for found in views.values()])
    view = np.repeat(np.arange(len(views)), [len(found.scores) for found in views.values()])
    windows = np.array(list(views))[view]
    margin = _EDGE * np.tile(windows[:, 2:] - windows[:, :2], 2)
    cut = ((np.abs(boxes - windows) <= margin) & (windows != frame)).any(axis=1)

    a, b = overlapping_pairs(boxes)
    shared = intersect(windows[a], windows[b])
    fit = iou(intersect(boxes[a], shared), intersect(boxes[b], shared))
    order = np.argsort(-fit)[: (fit > _SAME_IOU).sum()]
    person = np.arange(len(boxes))
    members = {row: {seen: row} for row, seen in enumerate(view.tolist())}
    for i, j in zip(a[order].tolist(), b[order].tolist(), strict=True):
        ours, theirs = members[person[i]], members[person[j]]
        if ours.keys().isdisjoint(theirs):
            ours |= members.pop(person[j])
            person[list(theirs.values())] = person[i]
    ranked = np.lexsort((-scores, area(windows), cut))
    best = ranked[np.unique(person[ranked], return_index=True)[1]]
    best = best[np.argsort(-scores[best])]
    return boxes[best].astype(np.float32), scores[best].astype(np.float32)
