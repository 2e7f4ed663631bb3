"""Find the image files that labels describe, and the pixels of each person in them."""

import hashlib
from pathlib import Path

import numpy as np

from mmposemask.errors import InputError
from mmposemask.labels.table import Labels

# mmpose's augmentation pads a box by up to 1.5, widens it to 3:4, zooms out by up to 1.5,
# shifts it by up to 0.16 of its padded size, and turns it by any angle.
_PADDING, _ASPECT, _ZOOM, _SHIFT = 1.5, 3 / 4, 1.5, 0.16


def image_paths(
    labels: Labels, folder: str | Path, source: str | Path, *, every: bool = False
) -> list[str]:
    """The path of each of `labels.images`. Those that show somebody, or `every` one, must exist."""
    paths = [Path(folder, image.file_name) for image in labels.images]
    needed = paths if every else [paths[index] for index in np.unique(labels.image_index)]
    missing = [path for path in needed if not path.is_file()]
    if missing:
        raise InputError(
            f"{source}: {len(missing)} of its images are missing, such as {missing[0]}; "
            "check the image folder"
        )
    return [str(path) for path in paths]


def read_labelled_image(path: str, size: tuple[int, int] | None) -> np.ndarray:
    """The image, refused unless it has the (width, height) at which it was labelled."""
    from mmposemask.media import read_image  # loads OpenCV, which labels alone can do without

    image = read_image(path)
    height, width = image.shape[:2]
    if size and (width, height) != tuple(size):
        raise InputError(
            f"{path}: is {width} x {height}, but was labelled at {size[0]} x {size[1]}; "
            "use the images that were labelled, neither resized nor rotated"
        )
    return image


def labels_fingerprint(labels: Labels) -> str:
    """A hash of what labels say, whether they came from one file or from a folder of many."""
    digest = hashlib.sha256(repr([labels.skeleton.names, labels.images]).encode())
    for column in ("ids", "image_index", "boxes", "areas", "is_crowd", "keypoints", "visibility"):
        digest.update(getattr(labels, column).astype(float).tobytes())
    return f"sha256:{digest.hexdigest()[:16]}"


def frame_sizes(labels: Labels) -> np.ndarray:
    """(N, 2) the width and height of the image that each person is in."""
    sizes = np.array([(image.width, image.height) for image in labels.images]).reshape(-1, 2)
    return sizes[labels.image_index]


def boxes_in_frame(labels: Labels) -> np.ndarray:
    """The labelled boxes as mmpose gives them to a model: cut to the frame's outermost pixels."""
    return labels.boxes.clip(0, np.tile(frame_sizes(labels) - 1, 2))


def pixel_boxes(boxes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """(N, 4) xyxy boxes grown to whole pixels, and cut to frames of `sizes` (N, 2)."""
    grown = np.hstack([np.floor(boxes[:, :2]), np.ceil(boxes[:, 2:])])
    return grown.clip(0, np.tile(sizes, 2)).astype(int)


def has_size(boxes: np.ndarray) -> np.ndarray:
    """(N,) whether each xyxy box has both a width and a height."""
    return np.all(boxes[:, 2:] > boxes[:, :2], axis=1)


def context_boxes(boxes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The whole pixels of each frame that training can show around a person's xyxy box."""
    size = boxes[:, 2:] - boxes[:, :2]
    height = np.maximum(size[:, 1], size[:, 0] / _ASPECT)[:, None]
    reach = _PADDING * (_ZOOM * np.hypot(1, _ASPECT) / 2 * height + _SHIFT * size)
    centre = boxes[:, :2] + size / 2
    return pixel_boxes(np.hstack([centre - reach, centre + reach]), sizes)
