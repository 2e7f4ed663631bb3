"""Geometry of xyxy boxes, row by row."""

import numpy as np

BODY_SHARE_OF_BOX = 0.53  # mmpose's estimate of how much of a box the person fills
# mmpose's augmentation pads a box by up to 1.5, widens it to 3:4, zooms out by up to 1.5,
# shifts it by up to 0.16 of its padded size, and turns it by any angle.
_PADDING, _ASPECT, _ZOOM, _SHIFT = 1.5, 3 / 4, 1.5, 0.16


def sides(boxes: np.ndarray) -> np.ndarray:
    """(..., 4) -> (..., 2) widths and heights."""
    return boxes[..., 2:] - boxes[..., :2]


def box_areas(boxes: np.ndarray) -> np.ndarray:
    """(..., 4) -> (...); 0 for a box that is inside out."""
    width, height = np.moveaxis(sides(boxes).clip(min=0), -1, 0)
    return width * height


def body_areas(boxes: np.ndarray) -> np.ndarray:
    """(N, 4) xyxy -> (N,): the area of a person of whom only the box is known."""
    return np.maximum(BODY_SHARE_OF_BOX * box_areas(boxes), 1.0)


def to_xywh(boxes: np.ndarray) -> np.ndarray:
    """(N, 4) xyxy -> (N, 4) in COCO's form."""
    return np.hstack([boxes[:, :2], sides(boxes)])


def joint_extents(keypoints: np.ndarray, used: np.ndarray) -> np.ndarray:
    """(N, K, 2), (N, K) bool -> (N, 4) xyxy round the used joints; zeros where there is none."""
    low = keypoints.min(axis=1, where=used[..., None], initial=np.inf)
    high = keypoints.max(axis=1, where=used[..., None], initial=-np.inf)
    return np.where(used.any(axis=1, keepdims=True), np.hstack([low, high]), 0.0)


def centre_and_span(keypoints: np.ndarray, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (N, 2) middle and (N,) diagonal of `joint_extents`."""
    extents = joint_extents(keypoints, used)
    return (extents[:, :2] + extents[:, 2:]) / 2, np.linalg.norm(sides(extents), axis=1)


def widened(boxes: np.ndarray, share: np.ndarray | float) -> np.ndarray:
    """(N, 4) xyxy boxes with a margin all round, as a share of each one's longer side."""
    return boxes + share * sides(boxes).max(axis=1, keepdims=True) * (-1, -1, 1, 1)


def enclosing(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(N, 4) the least box that holds both."""
    return np.hstack([np.minimum(first, second)[:, :2], np.maximum(first, second)[:, 2:]])


def pixel_boxes(boxes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """(N, 4) xyxy boxes grown to whole pixels, and cut to frames of `sizes` (N, 2)."""
    grown = np.hstack([np.floor(boxes[:, :2]), np.ceil(boxes[:, 2:])])
    return grown.clip(0, np.tile(sizes, 2)).astype(int)


def has_size(boxes: np.ndarray) -> np.ndarray:
    """(N,) whether each xyxy box has both a width and a height."""
    return np.all(boxes[:, 2:] > boxes[:, :2], axis=1)


def context_boxes(boxes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The whole pixels of each frame that training can show around a person's xyxy box."""
    size = sides(boxes)
    height = np.maximum(size[:, 1], size[:, 0] / _ASPECT)[:, None]
    reach = _PADDING * (_ZOOM * np.hypot(1, _ASPECT) / 2 * height + _SHIFT * size)
    centre = boxes[:, :2] + size / 2
    return pixel_boxes(np.hstack([centre - reach, centre + reach]), sizes)
