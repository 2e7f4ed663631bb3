"""Frames from all over the user's photos and videos, on which to calibrate int8."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from mmposemask.errors import InputError
from mmposemask.inference.calibration import MAX_FRAMES
from mmposemask.inference.predict.inputs import Source
from mmposemask.media import VideoReader
from mmposemask.seating.plan import SeatPlan

logger = logging.getLogger("mmposemask")

_GOLDEN_RATIO = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Footage:
    sources: Sequence[Source]
    start: float = 0.0  # seconds into each video, as is the next
    end: float | None = None


def spread_frames(
    footage: Footage, seats: SeatPlan | None
) -> Iterator[tuple[np.ndarray, np.ndarray | None]]:
    """(image, boxes or None), so ordered that however few are taken, they span the footage.

    What cannot be read, or is not of the size that `seats` is for, is logged and passed over.
    """
    sources = [each for each in footage.sources if each.boxes is None or len(each.boxes)]
    each = -(-MAX_FRAMES // max(1, sum(source.is_video for source in sources)))
    places = [(s, (i + 0.5) / each) for s in sources for i in range(each if s.is_video else 1)]
    open_video = cache(partial(VideoReader, start=footage.start, end=footage.end))
    seen = set()
    for place in np.argsort(np.arange(len(places)) * _GOLDEN_RATIO % 1)[:MAX_FRAMES]:
        source, share = places[place]
        try:
            if source.is_video:
                reader = open_video(source.path)
                first, stop = reader.times.searchsorted([footage.start, footage.end or np.inf])
                index = min(int(first + share * (stop - first)), len(reader.times) - 1)
                wanted = [] if (source, index) in seen else reader.frames_at([index])
                images = [frame.image for frame in wanted]
                seen.add((source, index))
            else:
                images = [source.read_photo()]
            for image in images:
                if seats:
                    seats.require_size(image.shape[1::-1], source.path)
                yield image, source.boxes
        except InputError as error:
            logger.warning("%s", error)
