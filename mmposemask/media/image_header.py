"""What an image file says about itself, read without decoding a pixel."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from PIL import (
    BmpImagePlugin,
    ExifTags,
    Image,
    JpegImagePlugin,
    PngImagePlugin,
    TiffImagePlugin,
    WebPImagePlugin,
)

from mmposemask.errors import InputError

_PARSERS = (
    JpegImagePlugin.JpegImageFile,
    PngImagePlugin.PngImageFile,
    TiffImagePlugin.TiffImageFile,
    BmpImagePlugin.BmpImageFile,
    WebPImagePlugin.WebPImageFile,
)
_LIFTED = threading.Lock()
if sys.platform != "win32":  # a fork in mid-parse would inherit a held lock and no limit
    os.register_at_fork(
        before=_LIFTED.acquire, after_in_parent=_LIFTED.release, after_in_child=_LIFTED.release
    )


@dataclass(frozen=True)
class ImageHeader:
    format: str
    size: tuple[int, int]  # upright width and height
    orientation: int  # as in EXIF: 1 is upright, 5 to 8 lie on their side
    length: int  # in bytes


def read_header(path: Path) -> ImageHeader:
    """The header of a JPEG, PNG, TIFF, BMP or WebP file, whatever its suffix."""
    try:
        with path.open("rb") as stream, _without_pixel_limit():
            header = _parse(stream)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from error
    if header is not None:
        return header
    if path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty; copy it again")
    raise InputError(
        f"{path}: not a JPEG, PNG, TIFF, BMP or WebP image, or its header is truncated; "
        "convert it or copy it again"
    )


@contextmanager
def _without_pixel_limit() -> Iterator[None]:
    """Pillow refuses the header of a large photo, by a limit that the whole process shares."""
    with _LIFTED:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _parse(stream: BinaryIO) -> ImageHeader | None:
    for parser in _PARSERS:
        stream.seek(0)
        try:
            image = parser(stream)
        except (SyntaxError, OSError, ValueError):  # Pillow's ways to say "not this format"
            continue
        length = stream.tell()
        orientation = _orientation(image)
        width, height = image.size
        if orientation >= 5 and image.format != "TIFF":  # Pillow has turned a TIFF's size
            width, height = height, width
        return ImageHeader(str(image.format), (width, height), orientation, length)
    return None


def _orientation(image: Image.Image) -> int:
    try:
        # The base method, since PNG's own decodes the whole image in search of a late tag.
        orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError):  # a broken EXIF block leaves the pixels usable
        return 1
    return int(orientation) if orientation is not None and orientation in range(1, 9) else 1
