"""Keep the people in no-consent zones out of pixels and out of lists of boxes."""

import logging
from pathlib import Path

import cv2
import numpy as np

from mmposemask.boxes import has_size, pixel_boxes
from mmposemask.seating.plan import NO_CONSENT, SeatPlan, read_plan

logger = logging.getLogger("mmposemask")

_GREY = 114
_CELLS_A_ZONE = 6  # of the blur around a zone; a face is at most half as wide as its zone


def read_zones(path: Path) -> SeatPlan:
    """A seats file that was given for its no-consent zones."""
    plan = read_plan(path)
    if not plan.names(NO_CONSENT):
        logger.warning("%s: has no no-consent zone, so nobody is blanked", path)
    return plan


def zone_record(plan: SeatPlan | None) -> list[list[float]]:
    """The no-consent zones as plain data, for the settings by which a run resumes."""
    return sorted(plan.boxes(NO_CONSENT).tolist()) if plan else []


def blank_zones(image: np.ndarray, plan: SeatPlan) -> np.ndarray:
    """A copy of `image` in which every pixel that touches a no-consent zone is grey."""
    plan.require_size(image.shape[1::-1], "the image")
    blanked = image.copy()
    for left, top, right, bottom in pixel_boxes(plan.boxes(NO_CONSENT), np.array(plan.size)):
        blanked[top:bottom, left:right] = _GREY
    return blanked


def consenting(boxes: np.ndarray, plan: SeatPlan) -> np.ndarray:
    """(N,) whether the middle of each xyxy box is outside every no-consent zone."""
    return ~plan.covers(NO_CONSENT, (boxes[:, :2] + boxes[:, 2:]) / 2)


def near_zones(boxes: np.ndarray, plan: SeatPlan) -> np.ndarray:
    """(N,) whether each xyxy box reaches into what `blur_around_zones` hides."""
    near = np.zeros(len(boxes), bool)
    for surround in _surrounds(plan):
        near |= has_size(boxes.clip(np.tile(surround[:2], 2), np.tile(surround[2:], 2)))
    return near


def blur_around_zones(image: np.ndarray, plan: SeatPlan) -> np.ndarray:
    """A copy with each no-consent zone blanked, and blurred for half its size on every side.

    Somebody who leans out of a zone has no pose, by which face blur would find them.
    """
    picture, zones = blank_zones(image, plan), plan.boxes(NO_CONSENT)
    sides = zones[:, 2:] - zones[:, :2]
    for (left, top, right, bottom), side in zip(_surrounds(plan), sides.min(axis=1), strict=True):
        patch = picture[top:bottom, left:right]
        patch[:] = coarsened(patch, side / _CELLS_A_ZONE)
    return blank_zones(picture, plan)


def coarsened(image: np.ndarray, cell: float) -> np.ndarray:
    """`image` with no detail that is smaller than `cell` pixels."""
    size = image.shape[1::-1]
    cells = [max(1, int(side / cell)) for side in size]
    return cv2.resize(cv2.resize(image, cells, interpolation=cv2.INTER_AREA), size)


def _surrounds(plan: SeatPlan) -> np.ndarray:
    zones = plan.boxes(NO_CONSENT)
    sides = zones[:, 2:] - zones[:, :2]
    return pixel_boxes(zones + np.hstack([-sides, sides]) / 2, np.array(plan.size))
