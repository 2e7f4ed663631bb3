"""Geometry of xyxy boxes, row by row."""

import numpy as np


def area(boxes: np.ndarray) -> np.ndarray:
    """(N, 4) -> (N,); 0 for a box that is inside out."""
    return (boxes[:, 2:] - boxes[:, :2]).clip(min=0).prod(axis=1)


def intersect(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(N, 4), (N, 4) -> (N, 4), inside out where the two do not meet."""
    return np.hstack([np.maximum(a[:, :2], b[:, :2]), np.minimum(a[:, 2:], b[:, 2:])])


def iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(N, 4), (N, 4) -> (N,), for boxes with an area."""
    common = area(intersect(a, b))
    return common / (area(a) + area(b) - common)


def overlapping_pairs(boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of every two boxes that overlap, once each, by a sweep from left to right."""
    order = np.argsort(boxes[:, 0])
    after = np.arange(1, len(boxes) + 1)
    counts = np.searchsorted(boxes[order, 0], boxes[order, 2]) - after
    first = np.repeat(order, counts)
    second = order[np.arange(counts.sum()) + np.repeat(after - counts.cumsum() + counts, counts)]
    meet = (boxes[first, 1] < boxes[second, 3]) & (boxes[second, 1] < boxes[first, 3])
    return first[meet], second[meet]
