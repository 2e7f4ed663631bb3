"""Blur the face of everyone whom labels mark."""

from dataclasses import replace

import numpy as np

from mmposemask.labels.table import Labels
from mmposemask.media import blur_faces


def anonymise(image: np.ndarray, labels: Labels, rows: np.ndarray) -> np.ndarray:
    """A copy of `image` with the faces of those rows blurred, and crowd regions blurred whole."""
    crowds = rows[labels.is_crowd[rows]]
    strips = [_strips(box, image.shape[0]) for box in labels.boxes[crowds]]
    blank = labels.poses(np.repeat(crowds, [len(each) for each in strips]))
    regions = replace(
        blank,
        boxes=np.vstack([np.zeros((0, 4)), *strips]),
        keypoint_scores=np.zeros_like(blank.keypoint_scores),
    )
    return blur_faces(blur_faces(image, labels.poses(rows[~labels.is_crowd[rows]])), regions)


def _strips(box: np.ndarray, image_height: int) -> np.ndarray:
    """(M, 4): `box` cut into parts no higher than wide, which `blur_faces` covers entirely."""
    left, top, right, bottom = box
    top, bottom = np.clip([top, bottom], 0, image_height)
    edges = np.linspace(top, bottom, int(np.ceil((bottom - top) / max(right - left, 1))) + 1)
    return np.column_stack(np.broadcast_arrays(left, edges[:-1], right, edges[1:]))
