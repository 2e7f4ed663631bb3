"""The images that labels describe: their files, their pixels and their sizes."""

import hashlib
from pathlib import Path

import numpy as np

from mmposemask.errors import InputError
from mmposemask.labels.table import Labels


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
