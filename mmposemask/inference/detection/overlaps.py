"""Which xyxy boxes overlap, nest or repeat one another."""

import numpy as np
import torch

from mmposemask.boxes import box_areas

# Neighbours often overlap by more than the usual 0.5; beyond this, two boxes are one person.
NMS_IOU = 0.7


def intersect(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(N, 4), (N, 4) -> (N, 4), inside out where the two do not meet."""
    return np.hstack([np.maximum(a[:, :2], b[:, :2]), np.minimum(a[:, 2:], b[:, 2:])])


def overlapping_pairs(boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of every two boxes that overlap, once each, by a sweep from left to right."""
    order = np.argsort(boxes[:, 0])
    after = np.arange(1, len(boxes) + 1)
    counts = np.searchsorted(boxes[order, 0], boxes[order, 2]) - after
    first = np.repeat(order, counts)
    second = order[np.arange(counts.sum()) + np.repeat(after - counts.cumsum() + counts, counts)]
    meet = (boxes[first, 1] < boxes[second, 3]) & (boxes[second, 1] < boxes[first, 3])
    return first[meet], second[meet]


def nested_pairs(boxes: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    """The rows (inner, outer) of every box that has at least that share inside a larger one."""
    a, b = overlapping_pairs(boxes)
    sizes = box_areas(boxes)
    inner, outer = np.where(sizes[a] <= sizes[b], (a, b), (b, a))
    inside = box_areas(intersect(boxes[a], boxes[b])) >= share * sizes[inner]
    return inner[inside], outer[inside]


def suppress(boxes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The rows that non-maximum suppression keeps, best first."""
    from torchvision.ops import nms  # a second to import, which a run with given boxes is spared

    return nms(torch.tensor(boxes).float(), torch.tensor(scores).float(), NMS_IOU).numpy()
