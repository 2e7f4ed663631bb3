"""Write video that ordinary players open."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from mmposemask.outputs import whole_file

if TYPE_CHECKING:
    from av import VideoFrame
    from av.container import OutputContainer

_TICKS = 90_000  # a second
_BT709 = 1  # FFmpeg's code for that standard's matrix, primaries and transfer curve alike


class VideoWriter:
    """Takes the frames for `write_video`."""

    def __init__(self, container: "OutputContainer") -> None:
        self._container = container
        # Without B-frames, frames are stored as shown and each can carry its own duration.
        options = {"crf": "20", "preset": "veryfast", "bf": "0"}
        self._stream = container.add_stream("h264", rate=30, options=options)
        codec = self._stream.codec_context
        codec.pix_fmt = "yuv420p"
        codec.time_base = Fraction(1, _TICKS)
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        codec.thread_type = "AUTO"
        self._origin: float | None = None
        self._stamp, self._interval = -1, _TICKS // 30

    def write(self, image: np.ndarray, time: float) -> None:
        """Show a BGR `image` from `time` seconds on. The video begins at the first time given."""
        import av

        height, width = image.shape[:2]
        if height % 2 or width % 2:  # 4:2:0 colour, which players insist on, needs even sides
            image = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        if self._origin is None:
            self._origin = time
            codec = self._stream.codec_context
            codec.height, codec.width = image.shape[:2]
        stamp = round((time - self._origin) * _TICKS)
        if stamp <= self._stamp:
            raise ValueError(f"the frame at {time} s does not follow the one before")
        self._stamp, self._interval = stamp, stamp - self._stamp if stamp else self._interval
        frame = av.VideoFrame.from_ndarray(image, format="bgr24")
        frame = frame.reformat(format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG")
        frame.pts, frame.time_base = stamp, Fraction(1, _TICKS)
        self._encode(frame)

    def _encode(self, frame: "VideoFrame | None") -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._interval  # counts for the last frame only
            self._container.mux(packet)

    def _finish(self) -> None:
        if self._origin is None:
            raise ValueError("a video needs at least one frame")
        self._encode(None)


@contextmanager
def write_video(path: str | Path) -> Iterator[VideoWriter]:
    """Write an H.264 MP4, which appears only if the block succeeds. Odd sides grow by a pixel."""
    import av

    with (
        whole_file(Path(path).absolute()) as scratch,  # FFmpeg takes `a:b.mp4` for a URL
        av.open(str(scratch), "w", "mp4", options={"movflags": "+faststart"}) as container,
    ):
        writer = VideoWriter(container)
        yield writer
        writer._finish()
