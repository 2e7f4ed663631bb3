"""Tell which boxes of different windows show the same person.

Plain IoU cannot: half a person overlaps their whole box no more than a neighbour does. But two
windows agree about a person within the part of the frame that both see, and two boxes of one
window are two people.
"""

import numpy as np

from mmposemask.boxes import box_areas
from mmposemask.inference.detection.overlaps import intersect, overlapping_pairs

_SAME_IOU = 0.4
# One window may box a half-hidden person's head, and another their head and body.
_NESTED_SHARE = 0.8
_SAME_TOP = 0.25  # in heights of the smaller box
_WHOLE_BONUS = 0.02


def match(boxes: np.ndarray, windows: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Number the people of (N, 4) boxes from 0.

    `windows` (N, 4) saw the boxes, and `whole` (N,) says which boxes no seam cuts.
    """
    person = np.arange(len(boxes))
    # For each person, the row of their box in each window.
    seen = {row: {tuple(window): row} for row, window in enumerate(windows.tolist())}
    for a, b in _likely_pairs(boxes, windows, whole).tolist():
        ours, theirs = seen[person[a]], seen[person[b]]
        if ours.keys().isdisjoint(theirs):
            ours |= seen.pop(person[b])
            person[list(theirs.values())] = person[a]
    return np.unique(person, return_inverse=True)[1]


def _likely_pairs(boxes: np.ndarray, windows: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """(M, 2) rows of boxes that could be one person, the best fit first."""
    first, second = overlapping_pairs(boxes)
    shared = intersect(windows[first], windows[second])
    a, b = intersect(boxes[first], shared), intersect(boxes[second], shared)
    common = box_areas(intersect(a, b))
    fit = common / (box_areas(a) + box_areas(b) - common)
    nested = common >= _NESTED_SHARE * np.minimum(box_areas(a), box_areas(b))
    height = np.minimum(a[:, 3] - a[:, 1], b[:, 3] - b[:, 1])
    same_top = np.abs(boxes[first, 1] - boxes[second, 1]) <= _SAME_TOP * height
    likely = (fit >= _SAME_IOU) | (nested & same_top)
    # Pieces of neighbours can look alike in a narrow overlap, so fits with whole boxes go first.
    priority = fit + _WHOLE_BONUS * whole[first] + _WHOLE_BONUS * whole[second]
    order = np.argsort(-priority[likely])
    return np.column_stack([first, second])[likely][order]
