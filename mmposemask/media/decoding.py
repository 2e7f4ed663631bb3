"""Decode a video from any frame on, and number what comes out."""

from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile
from pathlib import Path
from typing import TYPE_CHECKING, cast

from mmposemask.media.containers import open_video, packets, stamp_of
from mmposemask.media.timeline import Timeline

if TYPE_CHECKING:
    from av import Packet, VideoFrame


def decode_from(
    path: Path, timeline: Timeline, first: int
) -> Iterator[tuple[int, "VideoFrame | None"]]:
    """Frames with their indices, from the last key frame at or before index `first`.

    A failure to decode comes as None, with the index of the frame before it.
    """
    import av

    with open_video(path) as (container, stream):
        codec, form = stream.codec_context, container.format.name
        codec.thread_type = "AUTO"
        video: Iterator[Packet] = (p for p in packets(container) if p.stream_index == stream.index)
        # Passing over packets is exact in every container, which seeking is not.
        keys = timeline.key_stamps[timeline.key_stamps <= timeline.stamps[first]]
        if first > 0 and len(keys):
            video = dropwhile(lambda packet: stamp_of(packet) != keys[-1], video)
        # These stamp frames in the order stored, which with B-frames is not the order shown.
        counted = form in ("avi", "asf") and codec.has_b_frames
        # This decoder drops damaged frames without an error. Others drop sound, repeated ones.
        silent = codec.name == "hevc"

        index = -1
        for packet in chain(video, [None]):
            # Older torchvisions turn this on, whenever they are imported. A thread that logs damage
            # then waits for the GIL, which is held while the decoder is freed, and both hang.
            av.logging.set_level(None)
            try:
                frames = codec.decode(packet)
            except av.FFmpegError:
                yield index, None
                continue
            for frame in frames:
                due = index + 1
                if frame.pts is None or (counted and not frame.key_frame):
                    index = due
                else:
                    index = int(timeline.stamps.searchsorted(frame.pts))
                if silent and index > due:
                    yield due - 1, None
                yield index, frame
        if silent and index + 1 < len(timeline.stamps):
            yield index, None


def decode_key_frames(
    path: Path, timeline: Timeline, indices: Sequence[int]
) -> Iterator[tuple[int, "VideoFrame | None"]]:
    """The key frames with these indices, decoding no other. A failure comes as None."""
    import av

    index_of = {int(timeline.stamps[index]): index for index in indices}
    with open_video(path) as (container, stream):
        codec = stream.codec_context
        for packet in packets(container):
            if packet.stream_index == stream.index and stamp_of(packet) in index_of:
                try:
                    frames = codec.decode(packet) + codec.decode(None)
                except av.FFmpegError:
                    frames = []
                codec.flush_buffers()
                yield index_of[cast(int, stamp_of(packet))], next(iter(frames), None)
