"""Images and video in and out, drawing and face blur. Every image is (H, W, 3) uint8 BGR."""

from mmposemask.media.images import as_bgr, image_size, read_image, write_image
from mmposemask.media.suffixes import IMAGE_SUFFIXES, VIDEO_SUFFIXES

__all__ = [
    "IMAGE_SUFFIXES",
    "VIDEO_SUFFIXES",
    "as_bgr",
    "image_size",
    "read_image",
    "write_image",
]
