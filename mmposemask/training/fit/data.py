"""Check the user's labels, and cut them into the splits that every stage reads."""

import logging
from dataclasses import replace

import numpy as np

from mmposemask.errors import InputError
from mmposemask.labels import Labels, read_labels, select_joints, write_labels
from mmposemask.labels.check import check_labels
from mmposemask.labels.split import split_labels
from mmposemask.training.fit.job import FitJob, RunFolder

logger = logging.getLogger("mmposemask")

HELD_OUT_SHARE = 0.15  # for validation, and as much again for the test
_FAULTS_SHOWN = 5


def prepare_splits(job: FitJob, folder: RunFolder, validation_people: int) -> dict[str, Labels]:
    """`train`, `val`, `test`, and `val_sample`, which is small enough to score between rounds."""
    names = ("train", "val", "test", "val_sample")
    if not all(folder.split(name).exists() for name in names):
        _check(job)
        parts = _split(job)
        parts["val_sample"] = _some_frames(parts["val"], validation_people, job.seed)
        for name in names:
            write_labels(parts[name], folder.split(name))
    # Read back, so that a first run and a resumed one see the very same numbers.
    splits = {name: read_labels(folder.split(name)) for name in names}
    if any(splits[name].info.get("model_labelled") for name in ("val", "test")):
        logger.warning(
            "The held-out labels are model-labelled, so the scores measure agreement with that "
            "model. Correct them in a labelling tool, or give corrected ones as --val and --test"
        )
    return splits


def _check(job: FitJob) -> None:
    files = [path for path in (job.labels, job.val, job.test) if path]
    errors = [fault for fault in check_labels(files, job.images) if fault.severity == "error"]
    for fault in errors[:_FAULTS_SHOWN]:
        logger.warning("%s", fault)
    if errors:
        raise InputError(
            f"{job.labels}: {len(errors)} fault(s) stop training; `mmposemask data check` lists all"
        )


def _split(job: FitJob) -> dict[str, Labels]:
    labels = read_labels(job.labels, images=job.images)
    skeleton = labels.require_poses(job.labels).skeleton
    if job.upper_body:
        skeleton = skeleton.upper_body()
    labels = select_joints(labels, skeleton).require_poses(job.labels)
    own = {
        name: read_labels(path, skeleton, images=job.images).require_poses(path)
        for name, path in (("val", job.val), ("test", job.test))
        if path
    }
    shares = {name: HELD_OUT_SHARE for name in ("val", "test") if name not in own}
    if not shares:
        parts, method = {"train": labels}, "The splits are those that were given."
    else:
        split = split_labels(
            labels, job.images, {"train": 1 - sum(shares.values()), **shares}, job.seed
        )
        parts, method = split.parts, split.method
    parts["train"] = replace(parts["train"], info={**parts["train"].info, "split": method})
    return parts | own


def _some_frames(labels: Labels, people: int, seed: int) -> Labels:
    """Whole frames, chosen at random, until they hold that many poses."""
    order = np.random.default_rng(seed).permutation(len(labels.images))
    counts = np.bincount(labels.image_index[labels.has_pose], minlength=len(order))[order]
    return labels.of_images(order.argsort() <= np.searchsorted(counts.cumsum(), people))
