"""Check the boxes that a user gives in place of a detector's."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from mmposemask.boxes import has_size
from mmposemask.errors import InputError

BoxesByFrame = Mapping[int, ArrayLike] | Sequence[ArrayLike]


def boxes_of_frame(index: int, boxes: BoxesByFrame | None) -> ArrayLike | None:
    """None if no boxes were given at all. A frame that a mapping leaves out has nobody in it."""
    if boxes is None:
        return None
    if isinstance(boxes, Mapping):
        return boxes.get(index, ())
    if index >= len(boxes):
        raise InputError(f"boxes has {len(boxes)} entries, but the video has a frame {index}")
    return boxes[index]


def given_boxes(boxes: ArrayLike, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(N, 4) xyxy boxes, or (N, 5) with scores, as boxes (N, 4) and scores (N,)."""
    try:
        rows = np.asarray(boxes, np.float32)
    except (ValueError, TypeError) as error:
        raise InputError(f"boxes must be (N, 4) or (N, 5) numbers: {error}") from error
    rows = np.atleast_2d(rows) if rows.size else np.zeros((0, 4), np.float32)
    if rows.ndim != 2 or rows.shape[1] not in (4, 5):
        raise InputError(f"boxes have shape {rows.shape}; give (N, 4) xyxy, or (N, 5) with scores")

    height, width = image.shape[:2]
    faults = {
        "is not a number": ~np.isfinite(rows).all(axis=1),
        "has no size": ~has_size(rows[:, :4]),
        f"lies outside the {width} x {height} image": ~has_size(
            rows[:, :4].clip(0, (width, height) * 2)
        ),
    }
    for fault, wrong in faults.items():
        for row in np.flatnonzero(wrong)[:1]:
            raise InputError(
                f"box {row}, {rows[row].tolist()}, {fault}; give x1, y1, x2, y2 in pixels"
            )
    return rows[:, :4], rows[:, 4] if rows.shape[1] == 5 else np.ones(len(rows), np.float32)
