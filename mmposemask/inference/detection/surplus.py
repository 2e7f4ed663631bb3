"""Find the boxes that add nobody: those around a group, or around the top of a person."""

import numpy as np

from mmposemask.boxes import box_areas, sides
from mmposemask.inference.detection.overlaps import intersect, nested_pairs

_INSIDE_SHARE = 0.85
_MEMBER_SHARE = 0.25  # of a group's box; someone smaller is a child in front, or far behind
_GROUP_FILL = 0.85
_SAME_HEAD = 0.12  # how far apart the middles of two top edges lie, in widths of the larger box
_SAME_WIDTH = 0.5


def is_surplus(boxes: np.ndarray) -> np.ndarray:
    """(N, 4) -> (N,) bool."""
    inner, outer = nested_pairs(boxes, _INSIDE_SHARE)
    surplus = _is_group(boxes, inner, outer)
    heads = np.column_stack([(boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 1]])
    width = sides(boxes)[:, 0]
    same_head = np.abs(heads[inner] - heads[outer]).max(axis=1) <= _SAME_HEAD * width[outer]
    upper_part = same_head & (width[inner] >= _SAME_WIDTH * width[outer]) & ~surplus[outer]
    surplus[inner[upper_part]] = True
    return surplus


def _is_group(boxes: np.ndarray, inner: np.ndarray, outer: np.ndarray) -> np.ndarray:
    """Which boxes are little more than the outline of two or more large boxes inside them."""
    large = box_areas(boxes[inner]) >= _MEMBER_SHARE * box_areas(boxes[outer])
    inner, outer = inner[large], outer[large]
    outline = boxes[:, [2, 3, 0, 1]]  # inside out, so that the first member replaces it
    np.minimum.at(outline[:, :2], outer, boxes[inner, :2])
    np.maximum.at(outline[:, 2:], outer, boxes[inner, 2:])
    filled = box_areas(intersect(outline, boxes)) >= _GROUP_FILL * box_areas(boxes)
    return filled & (np.bincount(outer, minlength=len(boxes)) >= 2)
