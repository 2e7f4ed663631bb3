"""Plan every split's crops, and their labels, without touching a pixel."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np

from mmposemask.adg.candidates import Candidates, widest_crop
from mmposemask.adg.crops import crop_labels
from mmposemask.adg.search import search
from mmposemask.adg.targets import Targets
from mmposemask.boxes import to_xywh
from mmposemask.errors import InputError
from mmposemask.evaluation.distribution import Distribution
from mmposemask.labels import ImageEntry, Labels
from mmposemask.labels.split import split_labels

logger = logging.getLogger("mmposemask")


@dataclass(frozen=True)
class Plan:
    splits: Mapping[str, Labels]  # each image has `source`, and `crop` as xywh in that frame
    method: str  # how the frames were split, in one sentence
    misses: tuple[str, ...]  # the targets that are out of reach, and what is possible


def plan_crops(sources: Labels, targets: Targets, seed: int, images: Path | None = None) -> Plan:
    """The plan that is closest to `targets`. With `images`, copies of a photo share a split.

    The largest split is planned first. Where a target is left open, the others follow its result
    as far as their frames allow.
    """
    counts = targets.counts()
    usable = np.array([widest_crop(image, targets) for image in sources.images])
    if usable.max() < targets.crop_width[0]:
        raise InputError(
            f"a crop width of {targets.crop_width[0]} is out of reach: the frames allow 1 to "
            f"{usable.max()}; lower --crop-width"
        )
    if usable.min() < targets.crop_width[0]:
        logger.warning(
            "%d frames are too small for the least --crop-width, and are left out",
            np.count_nonzero(usable < targets.crop_width[0]),
        )
        sources = sources.of_images(usable >= targets.crop_width[0])
    if (posed := len(np.unique(sources.image_index[sources.has_pose]))) < len(counts):
        raise InputError(
            f"{len(counts)} splits need as many frames with poses, as they share none, but there "
            f"are {posed}; add frames, or give a split no share, as in --splits 1 0 0"
        )
    split = split_labels(sources, images, counts, seed)

    planned: dict[str, Labels] = {}
    misses: list[str] = []
    choices, last_image, last_person = [targets], 0, 0
    for place, name in enumerate(sorted(counts, key=lambda name: -counts[name])):
        frames = _frames(split.parts[name])
        for choice in choices:
            try:
                found = search(frames, counts[name], choice, np.random.default_rng([seed, place]))
            except InputError as error:
                raise InputError(f"{name}: {error}") from error
            if not found.misses:
                break
        misses += [f"{name}: {miss}" for miss in found.misses]
        labels = _labels(frames, found.crops, targets, name, last_image + 1)
        planned[name] = replace(labels, ids=labels.ids + last_person)
        last_image, last_person = last_image + counts[name], last_person + len(labels)
        if not place and len(counts) > 1:
            choices = _following(targets, Distribution.of(labels))
    return Plan({name: planned[name] for name in counts}, split.method, tuple(misses))


def crop_windows(crops: Labels) -> np.ndarray:
    """(images, 4) where each image of a split lies in its source frame, as xyxy."""
    boxes = np.array([image.extra["crop"] for image in crops.images])
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def _frames(labels: Labels) -> list[Labels]:
    return [
        replace(labels[rows], images=(image,), image_index=np.zeros(len(rows), int))
        for image, rows in zip(labels.images, labels.rows_by_image(), strict=True)
    ]


def _following(targets: Targets, first: Distribution) -> list[Targets]:
    """Targets for a later split, from the closest match of `first` to those that were stated."""
    people = first.people[first.people > 0].mean() * (1 - targets.empty_share)
    counted = replace(targets, mean_people=targets.mean_people or float(people))
    iou = first.mean_iou if targets.mean_iou is None else targets.mean_iou
    overlapping = replace(counted, mean_iou=iou)
    scaled = replace(overlapping, scales=targets.scales or first.quartiles)
    return list(dict.fromkeys([scaled, overlapping, counted, targets]))


def _labels(
    frames: list[Labels], crops: Candidates, targets: Targets, split: str, first_id: int
) -> Labels:
    parts, ids = [], count(first_id)
    for index in np.unique(crops.frame):
        source, windows = frames[index].images[0].file_name, crops.windows[crops.frame == index]
        boxes = to_xywh(windows)
        widths = boxes[:, 2].clip(0, targets.output_width)
        sizes = np.column_stack([widths, targets.height(widths)]).tolist()
        # `video` keeps the crops of a frame together if the dataset is ever split again.
        entries = [
            ImageEntry(
                id_,
                f"{split}_{id_:07d}.jpg",
                width,
                height,
                {"source": source, "crop": crop, "video": source},
            )
            for crop, (width, height), id_ in zip(boxes.tolist(), sizes, ids, strict=False)
        ]
        parts.append(crop_labels(frames[index], windows, entries))
    return Labels.concatenate(parts)
