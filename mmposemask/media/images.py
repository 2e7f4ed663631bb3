"""The one reader and writer of images."""

from pathlib import Path

import cv2
import numpy as np

from mmposemask.errors import InputError
from mmposemask.media.image_header import ImageHeader, read_header
from mmposemask.media.suffixes import IMAGE_SUFFIXES
from mmposemask.outputs import whole_file

MAX_PIXELS = 1_000_000_000
_LARGE_PIXELS = 100_000_000  # from here on, libvips decodes in strips straight from the file
_STRIP_ROWS = 64
_JPEG_END = b"\xff\xd9"
# OpenCV's flip code that sets each EXIF orientation upright; 5 to 8 are transposed first.
_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}


def read_image(path: str | Path) -> np.ndarray:
    """The upright (H, W, 3) uint8 BGR pixels of an image file of at most `MAX_PIXELS`.

    Alpha is dropped and 16-bit values keep their high byte, as in `mmcv.imread`. It is safe
    to call from threads and from forked processes.
    """
    path = Path(path)
    header = read_header(path)
    width, height = header.size
    if width * height > MAX_PIXELS:
        raise InputError(
            f"{path}: {width} x {height} is above the limit of {MAX_PIXELS // 10**6} megapixels; "
            "scale it down or cut it into parts"
        )
    # OpenCV half-applies a TIFF's orientation and misreads its rarer layouts.
    by_libvips = header.format == "TIFF" or (
        width * height >= _LARGE_PIXELS and header.format in ("JPEG", "PNG")
    )
    image = _decode_with_libvips(path) if by_libvips else _decode_with_opencv(path, header)
    if image is None:
        raise InputError(f"{path}: the {header.format} data is truncated or damaged; copy it again")
    if header.orientation >= 5:
        image = cv2.transpose(image)
    if header.orientation in _FLIPS:
        cv2.flip(image, _FLIPS[header.orientation], dst=image)
    return image


def image_size(path: str | Path) -> tuple[int, int]:
    """The (width, height) of what `read_image` gives, from the header alone."""
    return read_header(Path(path)).size


def as_bgr(array: np.ndarray) -> np.ndarray:
    """A uint8 or uint16 array of grey, grey and alpha, BGR or BGRA, as contiguous uint8 BGR."""
    if array.dtype.kind != "u" or array.itemsize > 2:
        raise InputError(
            f"the image array is {array.dtype}, whose range is unknown; "
            "scale it to 0-255 and convert it to uint8"
        )
    channels = array[..., None] if array.ndim == 2 else array
    if channels.ndim != 3 or channels.shape[2] > 4 or channels.size == 0:
        raise InputError(
            f"the image array has shape {array.shape}; give (height, width) or "
            "(height, width, channels) with at most 4 channels"
        )
    if channels.itemsize == 2:
        channels = (channels >> 8).astype(np.uint8)
    if channels.shape[2] < 3:
        return channels[..., :1].repeat(3, axis=2)
    return np.ascontiguousarray(channels[..., :3])


def write_image(path: str | Path, image: np.ndarray) -> None:
    """Write `image` whole or not at all, in the format of the suffix and with no metadata."""
    path = Path(path)
    if path.suffix.lower() not in IMAGE_SUFFIXES:
        raise InputError(f"{path}: end the name with one of {', '.join(sorted(IMAGE_SUFFIXES))}")
    try:
        fits, encoded = cv2.imencode(path.suffix, as_bgr(image))
    except cv2.error:  # as OpenCV 4.10 says that it does not fit
        fits = False
    if not fits:
        raise InputError(f"{path}: the image is too large for this format; use .png")
    with whole_file(path) as scratch:
        scratch.write_bytes(encoded.data)


def _decode_with_opencv(path: Path, header: ImageHeader) -> np.ndarray | None:
    data = path.read_bytes()
    # Some OpenCV releases fill the missing part of a JPEG with grey and report success.
    if header.format == "JPEG" and data.rfind(_JPEG_END, header.length) < 0:
        return None
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
    return cv2.imdecode(np.frombuffer(data, np.uint8), flags)


def _decode_with_libvips(path: Path) -> np.ndarray | None:
    import pyvips

    try:
        source = pyvips.Source.new_from_file(str(path))
        stored = pyvips.Image.new_from_source(source, "", access="sequential", fail_on="error")
        if stored.format not in ("uchar", "ushort"):
            raise InputError(f"{path}: holds {stored.format} values; save it with 8 or 16 bits")
        if stored.interpretation == "cmyk":  # by OpenCV's rule, not through a printer's profile
            paper = stored.cast("uchar", shift=True).invert()
            rgb = (paper[:3] * paper[3] / 255).cast("uchar")
        else:
            rgb = stored.colourspace("srgb")[:3]
        image = np.empty((rgb.height, rgb.width, 3), np.uint8)
        # A region is computed on the calling thread. libvips' own pool would hang after a fork.
        region = pyvips.Region.new(rgb)
        for top in range(0, rgb.height, _STRIP_ROWS):
            strip = image[top : top + _STRIP_ROWS]
            pixels = np.frombuffer(region.fetch(0, top, rgb.width, len(strip)), np.uint8)
            cv2.cvtColor(pixels.reshape(strip.shape), cv2.COLOR_RGB2BGR, dst=strip)
    except pyvips.Error:
        return None
    return image
