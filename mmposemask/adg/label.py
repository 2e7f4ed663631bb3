"""Give everybody in the source frames a pose, once for each frame and model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from mmposemask.adg.sources import CONTENT, with_regions
from mmposemask.compat import STACK, require_stack
from mmposemask.inference.record import model_record
from mmposemask.labels import UNLABELLED, VISIBLE, ImageEntry, Labels, read_labels, write_labels
from mmposemask.labels.frames import read_labelled_image
from mmposemask.outputs import text_digest


def label_frames(
    frames: Labels,
    images: Path,
    models: Mapping[str, Any],
    cache: Path,
    *,
    boxes_given: bool,
    zones: Sequence[Sequence[float]],
    min_joint_score: float,
) -> Labels:
    """Poses in the boxes of `frames`, or else in the detector's.

    `models` are the arguments of `PosePipeline`, which is built only if `cache` lacks a frame, and
    `zones` are those that it blanks. A given box that gets no pose stays, as a region to ignore.
    """
    record = model_record(models, boxes_given=boxes_given)
    given = [frames[rows] if boxes_given else None for rows in frames.rows_by_image()]
    files = [
        cache / _cache_name(entry, zones, boxes, record)
        for entry, boxes in zip(frames.images, given, strict=True)
    ]
    if zones:
        _forget_other_zones(cache, files)
    jobs = zip(frames.images, given, files, strict=True)
    if lacking := [job for job in jobs if not job[2].exists()]:
        _infer(lacking, images, models, {"model_labelled": True, "model": record["pose"]})

    # Read back, so that a first run and a later one see the very same numbers.
    labels = Labels.concatenate([read_labels(file) for file in files])
    sure = labels.poses(np.arange(len(labels))).keypoint_scores >= min_joint_score
    return replace(labels, images=frames.images, visibility=np.where(sure, VISIBLE, UNLABELLED))


def _cache_name(
    frame: ImageEntry, zones: Sequence, boxes: Labels | None, record: Mapping[str, Any]
) -> str:
    given = None if boxes is None else (boxes.boxes.tolist(), boxes.is_crowd.tolist())
    parts = frame.extra[CONTENT], zones, (given, record)
    return "-".join(text_digest(repr(part)) for part in parts) + ".json"


def _forget_other_zones(cache: Path, files: Sequence[Path]) -> None:
    """Labels of these frames from before a zone was drawn hold the people in it."""
    zones_of = dict(file.name.split("-")[:2] for file in files)
    for file in cache.glob("*-*-*.json"):
        frame, zones, *_ = file.name.split("-")
        if zones_of.get(frame, zones) != zones:
            file.unlink()


def _infer(
    jobs: Sequence[tuple[ImageEntry, Labels | None, Path]],
    images: Path,
    models: Mapping[str, Any],
    info: Mapping[str, Any],
) -> None:
    require_stack(STACK)
    from mmposemask.inference.pipeline import PosePipeline

    pipeline = PosePipeline(**models)
    if jobs[0][1] is not None:
        pipeline.require_top_down("--boxes")
    inputs = (
        (
            (entry, given, file),
            read_labelled_image(str(images / entry.file_name), (entry.width, entry.height)),
            None if given is None else given.boxes[~given.is_crowd],
        )
        for entry, given, file in jobs
    )
    found = tqdm(pipeline.map(inputs), "Labelling", len(jobs), unit="frame", disable=None)
    for (entry, given, file), poses in found:
        labels = Labels.from_poses([(entry, poses)], info=info)
        if given is not None:
            labels = with_regions(labels, [_without_pose(given.boxes, poses.boxes)])
        write_labels(labels, file)


def _without_pose(given: np.ndarray, posed: np.ndarray) -> np.ndarray:
    """The given regions, and the boxes whose pose was dropped as a repeat of another."""
    kept = set(map(tuple, posed.tolist()))
    return given[[tuple(box) not in kept for box in given.astype(np.float32).tolist()]]
