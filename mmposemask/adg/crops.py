"""What a window shows of a frame's people. Planning and the written labels both ask here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mmposemask.boxes import box_areas
from mmposemask.labels import UNLABELLED, ImageEntry, Labels

MIN_BOX_SHARE = 0.3  # with less of the box inside, or
MIN_JOINTS = 3  # with fewer labelled joints inside, a person becomes a region to ignore
_PAIRS_AT_ONCE = 4_000_000


@dataclass(frozen=True, eq=False)
class Sightings:
    """M pairs of a window and a box that reaches into it, ordered by window."""

    window: np.ndarray  # (M,)
    row: np.ndarray  # (M,) of the frame's labels
    boxes: np.ndarray  # (M, 4) xyxy in the frame, cut to the window
    joints: np.ndarray  # (M, K) bool: labelled and inside
    is_person: np.ndarray  # (M,) bool: enough is left to train on


def sight(frame: Labels, windows: np.ndarray) -> Sightings:
    """The people of one frame in each of its (W, 4) xyxy `windows`."""
    window, row = _touching(windows.astype(np.float32), frame.boxes.astype(np.float32))
    low, high = windows[window, :2], windows[window, 2:]
    whole = frame.boxes[row]
    boxes = np.hstack([np.maximum(whole[:, :2], low), np.minimum(whole[:, 2:], high)])
    joints = (frame.visibility > UNLABELLED)[row]
    for axis in (0, 1):
        places = frame.keypoints[..., axis][row]
        joints &= (places >= low[:, axis, None]) & (places < high[:, axis, None])
    is_person = (
        ~frame.is_crowd[row]
        & (box_areas(boxes) >= MIN_BOX_SHARE * box_areas(whole))
        & (np.count_nonzero(joints, axis=1) >= min(MIN_JOINTS, len(frame.skeleton)))
    )
    return Sightings(window, row, boxes, joints, is_person)


def crop_labels(frame: Labels, windows: np.ndarray, images: Sequence[ImageEntry]) -> Labels:
    """The labels of the `images` that those windows of one frame become."""
    seen = sight(frame, windows)
    people = frame[seen.row]
    sizes = np.array([(image.width, image.height) for image in images])
    corner = windows[seen.window, :2]
    zoom = (sizes / (windows[:, 2:] - windows[:, :2]))[seen.window]
    boxes = (seen.boxes - np.tile(corner, 2)) * np.tile(zoom, 2)
    kept = seen.joints & seen.is_person[:, None]
    labels = replace(
        people,
        images=tuple(images),
        image_index=seen.window,
        boxes=boxes,
        areas=np.maximum(people.areas * box_areas(boxes) / box_areas(people.boxes), 1),
        is_crowd=~seen.is_person,
        keypoints=(people.keypoints - corner[:, None]) * zoom[:, None] * kept[..., None],
        visibility=people.visibility * kept,
        keypoint_scores=None,
    )
    is_sliver = (boxes[:, 2:] - boxes[:, :2]).min(axis=1) < 1  # no pixel shows it
    return labels[seen.is_person | ~is_sliver]


def _touching(windows: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    left, top, right, bottom = np.ascontiguousarray(boxes.T)
    step = max(1, _PAIRS_AT_ONCE // max(1, len(boxes)))
    found: list[np.ndarray] = [np.zeros(0, int)]
    for first in range(0, len(windows), step):
        x1, y1, x2, y2 = windows[first : first + step].T[..., None]
        touch = (left < x2) & (right > x1) & (top < y2) & (bottom > y1)
        found.append(np.flatnonzero(touch) + first * len(boxes))
    return np.divmod(np.concatenate(found), max(1, len(boxes)))
