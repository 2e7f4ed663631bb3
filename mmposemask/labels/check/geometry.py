"""Find boxes and keypoints that lie where they cannot."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from mmposemask.labels.check.fault import Fault, Severity
from mmposemask.labels.frames import frame_sizes
from mmposemask.labels.table import UNLABELLED, Labels

_BLOCK = 4096  # people at a time, whose arrays stay in the cache
_ROUNDING = 1.0  # pixels
# As shares of the box's longer side:
_NEAR_BOX = 0.1  # boxes are drawn round what shows, and joints are guessed a little beyond it
_NEAR_IMAGE = 0.5  # the joints of somebody whom the frame cuts off


def geometry_faults(path: Path, labels: Labels, place_of: Callable[[int], str]) -> Iterator[Fault]:
    sizes = frame_sizes(labels)
    for first in range(0, len(labels), _BLOCK):
        block = slice(first, first + _BLOCK)
        for row, severity, message in _faults(labels[block], sizes[block]):
            yield Fault(severity, path, place_of(first + row), message)


def _faults(labels: Labels, frames: np.ndarray) -> Iterator[tuple[int, Severity, str]]:
    low, high = labels.boxes[:, :2], labels.boxes[:, 2:]
    for row in np.flatnonzero((high <= low).any(axis=1)).tolist():
        yield row, "warning", "the box has no size; draw one"
    for row in np.flatnonzero(((low > frames) | (high < 0)).any(axis=1)).tolist():
        message = "the box lies outside the {} x {} image; mend it or the image's size"
        yield row, "error", message.format(*frames[row])

    def beyond(start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """(N, K) pixels by which each labelled joint lies outside its rectangle."""
        gaps = np.maximum(start[:, None] - labels.keypoints, labels.keypoints - end[:, None])
        return np.where(labels.visibility > UNLABELLED, np.maximum(gaps[..., 0], gaps[..., 1]), 0)

    side = (high - low).max(axis=1, keepdims=True)
    off_image, off_box = beyond(np.zeros_like(frames), frames) - _ROUNDING, beyond(low, high)
    far = off_image > _NEAR_IMAGE * side
    kinds: list[tuple[Severity, str, np.ndarray]] = [
        ("error", "far outside the image; mend them or the image's size", far),
        ("warning", "outside the image", (off_image > 0) & ~far),
        ("warning", "outside the box", (off_box > _NEAR_BOX * side + _ROUNDING) & (off_image <= 0)),
    ]
    names = np.array(labels.skeleton.names)
    for severity, where, faulty in kinds:
        for row in np.flatnonzero(faulty.any(axis=1)).tolist():
            yield row, severity, f"keypoints ({', '.join(names[faulty[row]])}) lie {where}"
