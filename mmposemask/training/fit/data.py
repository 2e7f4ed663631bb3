"""Check the user's labels, and cut them into the splits that every stage reads."""

import logging
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mmposemask.errors import InputError
from mmposemask.labels import Labels, read_labels, write_labels
from mmposemask.labels.check import check_labels
from mmposemask.labels.split import SPLITS, split_labels
from mmposemask.seating.plan import SeatPlan
from mmposemask.training.fit.consent import without_zones
from mmposemask.training.fit.job import FitJob, RunFolder

logger = logging.getLogger("mmposemask")

HELD_OUT_SHARE = 0.15  # for validation, and as much again for the test
VAL_SAMPLE = "val_sample"  # small enough to score between rounds; it is written last
_FAULTS_SHOWN = 5


def check_files(job: FitJob) -> None:
    files = [path for path in (job.labels, job.val, job.test) if path]
    errors = [fault for fault in check_labels(files, job.images) if fault.severity == "error"]
    for fault in errors[:_FAULTS_SHOWN]:
        logger.warning("%s", fault)
    if errors:
        raise InputError(f"{len(errors)} fault(s) stop training; `mmposemask data check` lists all")


def split_frames(labelled: Mapping[str, Labels], job: FitJob) -> dict[str, Labels]:
    """Each of `SPLITS`: the user's own among `labelled`, and the others cut from its `labels`."""
    # A frame with no label at all has not been labelled yet, so it is no test of a detector.
    parts = {name: labelled_frames(labels) for name, labels in labelled.items()}
    labels = parts.pop("labels")
    shares = {name: HELD_OUT_SHARE for name in ("val", "test") if name not in parts}
    method = "The splits are those that were given."
    if shares:
        shares = {"train": 1 - sum(shares.values()), **shares}
        split = split_labels(labels, job.images, shares, job.seed)
        parts, labels, method = parts | split.parts, split.parts["train"], split.method
    return parts | {"train": replace(labels, info={**labels.info, "split": method})}


def labelled_frames(labels: Labels) -> Labels:
    return labels.of_images(np.isin(np.arange(len(labels.images)), labels.image_index))


def write_splits(
    splits: Mapping[str, Labels],
    seats: SeatPlan | None,
    job: FitJob,
    folder: RunFolder,
    validation_people: int,
) -> None:
    parts = dict(splits)
    if seats:
        for name in SPLITS:
            parts[name] = without_zones(parts[name], job.images, seats, folder.blanked, name)
            if not parts[name].has_pose.any():
                raise InputError(f"{job.seats}: its zones cover all the poses of the {name} split")
    parts[VAL_SAMPLE] = _some_frames(parts["val"], validation_people, job.seed)
    for name in (*SPLITS, VAL_SAMPLE):
        write_labels(parts[name], folder.split(name))


def read_splits(folder: RunFolder) -> dict[str, Labels]:
    """A first run reads them back too, so that a resumed one sees the very same numbers."""
    splits = {name: read_labels(folder.split(name)) for name in SPLITS}
    if any(splits[name].info.get("model_labelled") for name in ("val", "test")):
        logger.warning(
            "The held-out labels are model-labelled, so the scores measure agreement with that "
            "model. Correct them in a labelling tool, or give corrected ones as --val and --test"
        )
    return splits


def _some_frames(labels: Labels, people: int, seed: int) -> Labels:
    """Whole frames, chosen at random, until they hold that many poses."""
    order = np.random.default_rng(seed).permutation(len(labels.images))
    counts = np.bincount(labels.image_index[labels.has_pose], minlength=len(order))[order]
    return labels.of_images(order.argsort() <= np.searchsorted(counts.cumsum(), people))
