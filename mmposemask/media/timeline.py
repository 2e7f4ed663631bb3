"""Learn when each frame of a video is shown, without decoding any."""

from array import array
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mmposemask.errors import InputError
from mmposemask.media.containers import open_video, packets_with_losses, stamp_of

if TYPE_CHECKING:
    from av import VideoStream
    from av.container import InputContainer

_REORDERED = 4  # how far a frame is stored from where it is shown
_MISSING_TAIL = 1.0  # seconds by which a sound file may fall short of its stated length


@dataclass(frozen=True, eq=False)
class Timeline:
    """The F frames of a video in the order shown. Times are seconds from the first."""

    stamps: np.ndarray  # (F,) in the stream's own ticks
    times: np.ndarray  # (F,)
    step: float  # the usual time between frames
    end: float  # when the last frame stops showing
    key_stamps: np.ndarray  # of the frames at which decoding can begin
    holes: list[tuple[float, float]]  # spans that are lost from the container, or depend on those
    size: tuple[int, int]  # width and height in square pixels, before any rotation

    def in_hole(self, index: int) -> bool:
        return any(start <= self.times[index] < end for start, end in self.holes)


def read_timeline(path: Path, until: float) -> Timeline:
    """The timeline up to the first key frame after `until` seconds, from the packets alone."""
    stamps, key_stamps, suspects = array("q"), array("q"), array("q")
    with open_video(path) as (container, stream):
        tick = stream.time_base or Fraction(1)
        codec = stream.codec_context
        size = round(codec.width * (stream.sample_aspect_ratio or 1)), codec.height
        stated_end, reached, last_length = _stated_end(container, stream), 0.0, 0
        cut_short = False  # whether the file ends within a packet
        for packet, suspect in packets_with_losses(path, container):
            stamp, cut_short = stamp_of(packet), packet.is_corrupt
            if stamp is None:
                continue
            reached = max(reached, (stamp + (packet.duration or 0)) * float(packet.time_base))
            if suspect and stamps:
                suspects.append(stamps[-1])
            if packet.stream_index != stream.index or packet.is_discard:
                continue
            stamps.append(stamp)
            last_length = packet.duration or 0
            if packet.is_keyframe:
                key_stamps.append(stamp)
                if (stamp - key_stamps[0]) * tick > until:
                    stated_end, cut_short = reached, False
                    break
        if container.format.name == "gif":  # its frames paint over one another, whatever they claim
            del key_stamps[1:]
    if not stamps:
        raise InputError(f"{path}: holds no frames; copy it again")
    if (np.diff(key_stamps) < 0).any():
        raise InputError(
            f"{path}: its timestamps run backwards, as in joined recordings; "
            "mend them with `ffmpeg -i IN -c copy OUT.mp4`"
        )

    shown = np.unique(stamps)
    times = (shown - shown[0]) * tick.numerator / tick.denominator
    end = float(times[-1] + last_length * tick)
    key_times = np.append(times[np.searchsorted(shown, key_stamps)], end)
    step = float(np.median(np.diff(times))) if len(times) > 1 else end
    holes = _holes_near(np.searchsorted(shown, suspects), times, key_times, step)
    if cut_short or stated_end - reached > _MISSING_TAIL:
        start = float(times[np.searchsorted(shown, stamps[-1])]) if cut_short else end
        holes.append((start, end + max(0, stated_end - reached)))
    return Timeline(shown, times, step, end, np.array(key_stamps), holes, size)


def _stated_end(container: "InputContainer", stream: "VideoStream") -> float:
    """When the header says that the file ends, in seconds on the clock of its packets."""
    if container.format.name == "avi":  # FFmpeg shortens the duration of one that is cut off
        return float(stream.frames * (stream.time_base or 0))
    from_zero = container.format.name in ("asf", "flv", "matroska,webm")
    return ((container.duration or 0) + (0 if from_zero else container.start_time or 0)) / 1e6


def _holes_near(
    suspects: np.ndarray, times: np.ndarray, key_times: np.ndarray, step: float
) -> list[tuple[float, float]]:
    """From each pause close to a suspect frame up to the next key frame.

    A pause alone is only a variable frame rate.
    """
    near = suspects[:, None] + np.arange(-_REORDERED, _REORDERED + 1)
    pauses = np.intersect1d(np.flatnonzero(np.diff(times) > 1.5 * step), near)
    ends = key_times[np.searchsorted(key_times, times[pauses + 1])]
    return list(zip((times[pauses] + step).tolist(), ends.tolist(), strict=True))
