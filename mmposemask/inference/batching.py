"""Let the people of several frames share a batch."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

# Frames wait for a batch to fill, up to so many or so large.
_MAX_WAITING_FRAMES = 64
_MAX_WAITING_BYTES = 200_000_000


@dataclass(frozen=True, eq=False)
class BoxedFrame:
    key: Any  # the caller's own
    image: np.ndarray  # (H, W, 3) uint8 BGR
    boxes: np.ndarray  # (N, 4) xyxy
    scores: np.ndarray  # (N,)


def in_batches(frames: Iterable[BoxedFrame], people: int) -> Iterator[list[BoxedFrame]]:
    """Runs of frames that hold at least so many people, unless they would have to wait too long."""
    waiting: list[BoxedFrame] = []
    for frame in frames:
        waiting.append(frame)
        if (
            sum(len(each.boxes) for each in waiting) >= people
            or sum(each.image.nbytes for each in waiting) >= _MAX_WAITING_BYTES
            or len(waiting) >= _MAX_WAITING_FRAMES
        ):
            yield waiting
            waiting = []
    if waiting:
        yield waiting
