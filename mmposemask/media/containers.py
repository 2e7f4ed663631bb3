"""Open a local video file and read its packets."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mmposemask.errors import InputError

if TYPE_CHECKING:
    from av import Packet, VideoStream
    from av.container import InputContainer

_OPTIONS = {
    # Only containers that hold their own frames: a playlist could name any other file or host.
    "protocol_whitelist": "file",
    "format_whitelist": "asf,avi,flv,gif,matroska,mov,mpeg,mpegts",
    # Read an AVI by its index. Counting its chunks would shift every time after a damaged one.
    "fflags": "+sortdts",
}
_STRAY_BYTES = 1024  # more than Matroska's own framing puts between two packets
_TS_MOST_BYTES = 2**24  # examined between two packets
_TS_SYNC = b"G"  # the first byte of each cell of a transport stream
_TS_LAYOUTS = (0, 188), (0, 192), (4, 192)  # its offset and the cell size; camcorders use 192


@contextmanager
def open_video(path: Path) -> Iterator[tuple["InputContainer", "VideoStream"]]:
    """A local video file and its main video stream."""
    import av

    if not path.is_file():
        raise InputError(f"{path}: no such file; give the path of a local video")
    if path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty; copy it again")
    major = int(av.__version__.partition(".")[0])
    # Cameras write titles in any encoding. Before 19, PyAV refuses such a file unless told not to.
    lenient: dict[str, Any] = {"metadata_errors": "ignore"} if major < 19 else {}
    try:
        container = av.open(f"file:{path}", "r", container_options=_OPTIONS, **lenient)
    except PermissionError as error:
        raise InputError(f"{path}: {error.strerror}; make it readable") from error
    except av.FFmpegError as error:
        raise InputError(
            f"{path}: not a video, or cut off before its index; copy it again or convert it to MP4"
        ) from error
    with container:
        stream = container.streams.best("video")
        if (
            not isinstance(stream, av.VideoStream)
            or stream.codec_context is None
            or stream.disposition & av.stream.Disposition.attached_pic
        ):
            raise InputError(f"{path}: holds no video that can be decoded; convert it to H.264")
        yield container, stream


def packets(container: "InputContainer") -> Iterator["Packet"]:
    """The packets of every stream, as far as the container can be followed."""
    import av

    with suppress(av.FFmpegError):  # the timeline reports what is missing as a hole
        yield from (packet for packet in container.demux() if packet.size)


def packets_with_losses(path: Path, container: "InputContainer") -> Iterator[tuple["Packet", bool]]:
    """Each packet, and whether others may have been lost next to it.

    FFmpeg steps over damage in Matroska and transport streams in silence, so the bytes between
    packets are examined.
    """
    form, block, used = container.format.name, 0, 0
    with path.open("rb") as file:
        for packet in packets(container):
            lost = packet.is_corrupt
            if packet.pos is not None and packet.pos > block:  # packets can share a block
                if form == "matroska,webm":
                    lost |= packet.pos - block - used > _STRAY_BYTES
                elif form == "mpegts":
                    file.seek(block)
                    cells = file.read(min(packet.pos - block, _TS_MOST_BYTES))
                    lost |= all(cells[at::size].strip(_TS_SYNC) for at, size in _TS_LAYOUTS)
                block, used = packet.pos, 0
            used += packet.size
            yield packet, lost


def stamp_of(packet: "Packet") -> int | None:
    """When a packet is shown or, where the container does not say, decoded, in its own ticks."""
    return packet.dts if packet.pts is None else packet.pts
