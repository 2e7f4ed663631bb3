"""Measure a generated dataset from its files, and set the results beside the targets."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np

from mmposemask.adg.goals import (
    EMPTY_TOLERANCE,
    IOU_TOLERANCE,
    SCALE_TOLERANCE,
    people_tolerance,
    scale_shares,
)
from mmposemask.adg.plan import crop_windows
from mmposemask.adg.targets import Targets
from mmposemask.errors import InputError
from mmposemask.evaluation.crowding import highest_overlaps
from mmposemask.evaluation.distribution import Distribution
from mmposemask.labels import Labels
from mmposemask.media import image_size

Row = Sequence[str]


def check_images(splits: Mapping[str, Labels], folder: Path) -> None:
    """Every image is there, at the size that its labels state."""
    for image in (image for labels in splits.values() for image in labels.images):
        if image_size(folder / image.file_name) != (image.width, image.height):
            raise InputError(
                f"{folder / image.file_name}: has another size; delete it and run again"
            )


def results_table(
    splits: Mapping[str, Labels], measured: Mapping[str, Distribution], targets: Targets
) -> list[Row]:
    """A header, then a row a measure: its name, its target, and the result of each split."""
    columns = [
        list(_cells(labels, measured[name], targets, targets.counts()[name]))
        for name, labels in splits.items()
    ]
    rows = [[*cells[0][:2], *(cell[2] for cell in cells)] for cells in zip(*columns, strict=True)]
    return [["", "target", *splits], *rows]


def shared_frames(splits: Mapping[str, Labels]) -> int:
    sources = [{image.extra["source"] for image in labels.images} for labels in splits.values()]
    return len({source for one, other in combinations(sources, 2) for source in one & other})


def _cells(
    labels: Labels, got: Distribution, targets: Targets, count: int
) -> Iterator[tuple[str, str, str]]:
    """The name, target and result of each measure."""

    def mean(name: str, value: float, wanted: float | None, tolerance: float) -> tuple:
        missed = wanted is not None and abs(value - wanted) > tolerance
        return name, "" if wanted is None else f"{wanted:.3f}", f"{value:.3f}{' missed' * missed}"

    images, people = len(labels.images), got.people[got.people > 0]
    sources = np.unique([image.extra["source"] for image in labels.images], return_inverse=True)[1]
    windows = crop_windows(labels)
    likeness = max(highest_overlaps(windows[sources == each]).max() for each in np.unique(sources))

    yield "images", f"{targets.count:,}", f"{images:,}{' missed' * (images != count)}"
    yield "source frames", "", f"{sources.max() + 1:,}"
    yield "people", "", f"{people.sum():,}"
    yield "regions to ignore", "", f"{labels.is_crowd.sum():,}"
    tolerance = people_tolerance(targets.mean_people or 0, images)
    yield mean("mean people", got.mean_people, targets.mean_people, tolerance)
    allowed = f"{targets.min_people} to {targets.max_people or 'any'}"
    yield "people, where any", allowed, f"{people.min()} to {people.max()}"
    yield mean("mean IoU", got.mean_iou, targets.mean_iou, IOU_TOLERANCE)
    tolerance = max(EMPTY_TOLERANCE, 0.501 / images)
    yield mean("empty share", got.empty_share, targets.empty_share, tolerance)
    for scale, share in scale_shares(targets):
        below = float(np.mean(got.scales < scale))
        yield mean(f"share below scale {scale:.3g}", below, share, SCALE_TOLERANCE)
    yield "median scale", "", f"{np.median(got.scales):.3f}"
    widths = windows[:, 2] - windows[:, 0]
    yield "crop width", "{} to {}".format(*targets.crop_width), f"{widths.min()} to {widths.max()}"
    yield "highest IoU of two crops", "", f"{likeness:.2f}"
