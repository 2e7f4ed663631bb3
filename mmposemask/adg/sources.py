"""The source frames, with any boxes or poses that the user has for them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mmposemask.boxes import has_size
from mmposemask.errors import InputError
from mmposemask.labels import ImageEntry, Labels, read_labels
from mmposemask.labels.folders import files_under
from mmposemask.labels.frames import frame_sizes, image_paths
from mmposemask.media import IMAGE_SUFFIXES, image_size
from mmposemask.outputs import fingerprint
from mmposemask.poses import Poses
from mmposemask.seating.consent import consenting
from mmposemask.seating.plan import NO_CONSENT, SeatPlan

CONTENT = "fingerprint"  # the field of each frame's entry that stands for its pixels


def read_sources(path: Path, images: Path) -> Labels:
    """A file of boxes or poses on the frames in `images`, with each box cut to its frame."""
    labels = read_labels(path, images=images)
    if not len(labels):
        raise InputError(f"{path}: has no labels of people; export it with its annotations")
    labels = labels.of_images(np.bincount(labels.image_index, minlength=len(labels.images)) > 0)
    for entry, file in zip(labels.images, image_paths(labels, images, path), strict=True):
        if (size := image_size(file)) != (entry.width, entry.height):
            raise InputError(
                f"{file}: is {size[0]} x {size[1]}, but {path} has it at "
                f"{entry.width} x {entry.height}; use the images that were labelled"
            )
    boxes = labels.boxes.clip(0, np.tile(frame_sizes(labels), 2))
    entries = tuple(_identified(entry, images) for entry in labels.images)
    return replace(labels, images=entries, boxes=boxes)[has_size(boxes)]


def list_frames(images: Path, leave_out: Path) -> Labels:
    """The photos in a folder at any depth, less those under `leave_out`, with nobody in them."""
    found = files_under(images, IMAGE_SUFFIXES)
    files = [file for file in found if not file.resolve().is_relative_to(leave_out.resolve())]
    if not files:
        raise InputError(f"{images}: has no image to read; check the path")
    entries = (
        ImageEntry(number, file.relative_to(images).as_posix(), *image_size(file))
        for number, file in enumerate(files, 1)
    )
    return Labels.from_poses((_identified(entry, images), Poses.empty()) for entry in entries)


def outside_zones(labels: Labels, seats: SeatPlan) -> Labels:
    """Less the people in no-consent zones, and the joints with which others reach into one."""
    for entry in labels.images:
        seats.require_size((entry.width, entry.height), entry.file_name)
    labels = labels[consenting(labels.boxes, seats)]
    hidden = seats.covers(NO_CONSENT, labels.keypoints.reshape(-1, 2))
    return replace(labels, visibility=labels.visibility * ~hidden.reshape(labels.visibility.shape))


def with_regions(labels: Labels, regions: Sequence[np.ndarray]) -> Labels:
    """With regions to ignore: for each of its images, (R, 4) xyxy."""
    boxed = (Poses.of_boxes(boxes, np.zeros(len(boxes)), labels.skeleton) for boxes in regions)
    added = Labels.from_poses(zip(labels.images, boxed, strict=True))
    added = replace(added, is_crowd=~added.is_crowd, scores=None, keypoint_scores=None)
    both = Labels.concatenate([labels, added])
    return replace(both, images=labels.images, image_index=both.image_index % len(regions))


def _identified(entry: ImageEntry, images: Path) -> ImageEntry:
    return replace(entry, extra={**entry.extra, CONTENT: fingerprint(images / entry.file_name)})
