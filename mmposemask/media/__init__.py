"""Images and video in and out, drawing and face blur. Every image is (H, W, 3) uint8 BGR."""

from mmposemask.media.drawing import draw_poses
from mmposemask.media.faces import blur_faces
from mmposemask.media.images import as_bgr, image_size, read_image, write_image
from mmposemask.media.sheets import contact_sheet
from mmposemask.media.suffixes import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from mmposemask.media.video import Frame, VideoReader
from mmposemask.media.video_writer import VideoWriter, write_video

__all__ = [
    "IMAGE_SUFFIXES",
    "VIDEO_SUFFIXES",
    "Frame",
    "VideoReader",
    "VideoWriter",
    "as_bgr",
    "blur_faces",
    "contact_sheet",
    "draw_poses",
    "image_size",
    "read_image",
    "write_image",
    "write_video",
]
