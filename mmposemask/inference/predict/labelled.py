"""Pair the photos that a user names with their boxes in a label file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mmposemask.boxes import has_size
from mmposemask.errors import InputError
from mmposemask.inference.predict.inputs import Source
from mmposemask.labels import ImageEntry, read_labels
from mmposemask.labels.frames import boxes_in_frame, labels_fingerprint
from mmposemask.labels.image_names import match_images


@dataclass(frozen=True)
class LabelledPhotos:
    photos: list[Source]  # those that the file names, each with its entry and its boxes
    faults: list[InputError]  # what the file holds besides, and cannot be used
    path: Path
    fingerprint: str


def with_boxes(sources: Sequence[Source], path: Path, inputs: Sequence[Path]) -> LabelledPhotos:
    """If `inputs`, where `sources` were found, is one folder, the file need not state sizes."""
    photos = [source for source in sources if not source.is_video]
    if not photos:
        raise InputError("--boxes is for images; for video, give boxes to PosePipeline.stream")
    whole = read_labels(path, images=inputs[0] if len(inputs) == 1 and inputs[0].is_dir() else None)
    labels = whole[~whole.is_crowd]
    if not len(labels):
        raise InputError(f"{path}: has no person's box; leave --boxes out to use the detector")
    files = [ImageEntry(i, photo.name, 0, 0) for i, photo in enumerate(photos)]
    partners = match_images(labels.images, files)
    faults = []
    if (missing := np.flatnonzero(partners < 0)).size:
        example = labels.images[missing[0]].file_name
        if len(missing) == len(partners):
            raise InputError(f"{path}: none of its images, such as {example}, is among the inputs")
        faults.append(f"{len(missing)} of its images are no input, such as {example}")

    boxes = boxes_in_frame(labels)
    usable = has_size(boxes)
    faults += [f"the box of id {each} has no size within its image" for each in labels.ids[~usable]]
    paired = [
        replace(photos[partner], labelled=image, boxes=boxes[rows[usable[rows]]])
        for image, partner, rows in zip(
            labels.images, partners, labels.rows_by_image(), strict=True
        )
        if partner >= 0
    ]
    errors = [InputError(f"{path}: {fault}") for fault in faults]
    return LabelledPhotos(paired, errors, path, labels_fingerprint(whole))
