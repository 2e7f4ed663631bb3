"""Read chosen frames of a video, with their true times."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from mmposemask.errors import InputError
from mmposemask.media.decoding import decode_from, decode_key_frames
from mmposemask.media.timeline import read_timeline

if TYPE_CHECKING:
    from av import VideoFrame

logger = logging.getLogger("mmposemask")

_SLACK = 0.001  # seconds; some containers round their timestamps to this
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


@dataclass(frozen=True, eq=False)
class Frame:
    index: int  # among all the frames in the file, from 0
    time: float  # seconds since the first of them
    image: np.ndarray  # (H, W, 3) uint8 BGR, upright and with square pixels, as players show it


class VideoReader:
    """The frames with `start` <= time < `end`; with `fps`, the first in every 1 / `fps` seconds.

    Opening reads the file's packets once, without decoding them, so that a frame has the same
    index and time however it is reached. Frames from a damaged one up to the next key frame are
    left out, and `damaged` holds their spans.
    """

    def __init__(
        self,
        path: str | Path,
        *,
        fps: float | None = None,
        start: float = 0.0,
        end: float | None = None,
    ) -> None:
        self.path = Path(path)
        self._fps, self._start, self._end = fps, start, math.inf if end is None else end
        if fps is not None and not 0 < fps < math.inf:
            raise InputError(f"--fps is {fps}; give a number above 0")
        if not 0 <= start < self._end:
            raise InputError(f"--start is {start} and --end {end}; give 0 <= start < end")
        self._timeline = read_timeline(self.path, until=self._end)
        self._first, self._stop = np.searchsorted(
            self._timeline.times + _SLACK, [start, self._end]
        ).tolist()
        if self._first == self._stop:
            raise InputError(
                f"{self.path}: has no frame from {start:g} s to {self._end:g} s (its last is at "
                f"{self._timeline.times[-1]:g} s); change --start or --end"
            )
        self._damaged = set(self._timeline.holes)

    def __len__(self) -> int:
        """The number of chosen frames, which damage may lower."""
        return len(np.unique(self._slots()[self._first : self._stop]))

    def __iter__(self) -> Iterator[Frame]:
        return self.frames()

    def frames(self, after: int | None = None) -> Iterator[Frame]:
        """The chosen frames, or only those that follow the one whose index is `after`."""
        slots, first = self._slots(), self._first
        if after is not None:
            first = max(first, int(np.searchsorted(slots, slots[after], side="right")))
        if first >= self._stop:
            return
        filled = None
        for index, decoded in self._sound_frames(first):
            if slots[index] != filled:
                filled = slots[index]
                image = _as_shown(decoded, self._timeline.size)
                yield Frame(index, float(self._timeline.times[index]), image)
        if filled is None and after is None:
            raise InputError(f"{self.path}: none of the chosen frames decodes; copy it again")

    @property
    def times(self) -> np.ndarray:
        """(F,) the time of each frame of the file, by its index."""
        return self._timeline.times

    @property
    def key_frames(self) -> np.ndarray:
        """The indices of the frames that decode on their own."""
        return np.flatnonzero(np.isin(self._timeline.stamps, self._timeline.key_stamps))

    def frames_at(self, indices: Sequence[int]) -> Iterator[Frame]:
        """The sound frames at these rising indices. If all are key frames, no other is decoded."""
        wanted = set(indices)
        found: Iterator[tuple[int, VideoFrame | None]]
        if wanted.issubset(self.key_frames.tolist()):
            found = decode_key_frames(self.path, self._timeline, indices)
        else:
            found = self._sound_frames(indices[0])
        for index, decoded in found:
            if decoded is None or decoded.is_corrupt:
                self._note_damage(index, index + 1)
            elif index in wanted:
                yield Frame(
                    index, float(self.times[index]), _as_shown(decoded, self._timeline.size)
                )
            if index >= indices[-1]:
                break

    @property
    def damaged(self) -> list[tuple[float, float]]:
        """The (start, end) seconds of the damage found so far within the chosen time, in order."""
        spans: list[tuple[float, float]] = []
        for start, end in sorted(self._damaged):
            start, end = max(start, self._start), min(end, self._end)
            if spans and start <= spans[-1][1] + _SLACK:
                spans[-1] = spans[-1][0], max(end, spans[-1][1])
            elif start < end:
                spans.append((start, end))
        return spans

    def log_damage(self) -> int:
        """Warn of each damaged span found so far, and return their number."""
        for start, end in self.damaged:
            logger.warning("%s: damaged from %.2f s to %.2f s; skipped", self.path, start, end)
        return len(self.damaged)

    def _slots(self) -> np.ndarray:
        """(F,) a rising number for each frame. One frame is chosen from those that share it."""
        times = self._timeline.times
        if self._fps is None:
            return np.arange(len(times))
        return np.floor((times + _SLACK - self._start) * self._fps)

    def _sound_frames(self, first: int) -> Iterator[tuple[int, "VideoFrame"]]:
        """The undamaged frames from index `first` on. Notes the spans of the others."""
        due, broken = first, False
        for index, decoded in decode_from(self.path, self._timeline, first):
            if decoded is None or decoded.is_corrupt or (broken and not decoded.key_frame):
                broken = True
            else:
                if broken:
                    self._note_damage(due, index)
                broken = False
                if due <= index < self._stop and not self._timeline.in_hole(index):
                    due = index + 1
                    yield index, decoded
            if index >= self._stop:
                break
        if broken:
            self._note_damage(due, self._stop)

    def _note_damage(self, first: int, stop: int) -> None:
        stop = min(stop, self._stop)
        if first < stop:
            edges = np.append(self._timeline.times, self._timeline.end)
            # Frames just before the first may be lost from the timeline too.
            start = min(edges[first], edges[first - 1] + self._timeline.step)
            self._damaged.add((float(start), float(edges[stop])))


def _as_shown(decoded: "VideoFrame", size: tuple[int, int]) -> np.ndarray:
    image: np.ndarray = decoded.to_ndarray(format="bgr24", width=size[0], height=size[1])
    if _is_mirrored(decoded):  # `rotation` is that of the x axis, so the mirror is left to y
        image = cv2.flip(image, 0)
    turns = round(decoded.rotation / 90) % 4
    return cv2.rotate(image, _TURNS[turns]) if turns else np.ascontiguousarray(image)


def _is_mirrored(decoded: "VideoFrame") -> bool:
    from av.sidedata.sidedata import SideDataContainer

    try:
        # `decoded.side_data` makes a cycle, which keeps the pixels until the next collection.
        matrix = SideDataContainer(decoded)["DISPLAYMATRIX"]  # type: ignore[call-arg]
    except (KeyError, ValueError):  # the second if PyAV is older than some other side data
        return False
    return bool(np.linalg.det(np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)[:2, :2]) < 0)
