"""What a generated dataset should be like."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mmposemask.errors import InputError
from mmposemask.evaluation.distribution import Distribution
from mmposemask.labels import read_labels
from mmposemask.labels.split import DEFAULT_SPLITS, SPLITS, shares_of

MAX_COUNT = 1_000_000
CROP_WIDTHS = (480, 3840)
_MAX_WIDTH = 65_500  # JPEG's limit

PRESETS: Mapping[str, Mapping[str, Any]] = {
    "panda-pose": dict(
        count=104_000,
        splits=(83, 21, 0),
        aspect=4 / 3,
        max_people=30,
        mean_people=9.33,
        mean_iou=0.33,
        empty_share=0.04,
    )
}


@dataclass(frozen=True)
class Targets:
    """A target of None is left to the sources, and is then matched between the splits."""

    count: int = 1000
    splits: tuple[float, ...] = DEFAULT_SPLITS  # weights of `SPLITS`
    crop_width: tuple[int, int] = CROP_WIDTHS  # least and most, in the pixels of the source
    output_width: int | None = None  # wider crops are shrunk to it; none is enlarged
    aspect: float = 4 / 3
    min_people: int = 1  # in an image that is not empty
    max_people: int | None = None
    mean_people: float | None = None  # over all images, the empty ones too
    mean_iou: float | None = None
    scales: tuple[float, ...] = ()  # that part the people into equal shares
    empty_share: float = 0.0

    def __post_init__(self) -> None:
        shares_of(self.splits)
        least, most = self.crop_width
        sides = least / self.aspect, (self.output_width or least) / self.aspect
        rules = {
            f"--count must be from 1 to {MAX_COUNT:,}": 1 <= self.count <= MAX_COUNT,
            f"--crop-width needs the least first, and at most {_MAX_WIDTH:,}": least
            <= most
            <= _MAX_WIDTH,
            "--aspect leaves an image no height": min(sides) >= 1,
            "--min-people is above --max-people": self.min_people <= (self.max_people or math.inf),
            "--empty-share must be from 0 to below 1": 0 <= self.empty_share < 1,
            "--scales must rise, from above 0 to below 1": all(np.diff([0, *self.scales, 1]) > 0),
        }
        for complaint, holds in rules.items():
            if not holds:
                raise InputError(complaint)
        low, high = (
            people * (1 - self.empty_share)
            for people in (self.min_people, self.max_people or math.inf)
        )
        if self.mean_people is not None and not low - 1e-9 <= self.mean_people <= high + 1e-9:
            raise InputError(
                f"--mean-people {self.mean_people:g} is out of reach: --min-people, --max-people "
                f"and --empty-share allow {low:g} to {high:g}"
            )

    @classmethod
    def combine(cls, preset: str | None, like: Path | None, stated: Mapping[str, Any]) -> "Targets":
        """The `stated` values over those measured on `like`, over those of the `preset`."""
        values = {**(PRESETS[preset] if preset else {}), **(_like(like) if like else {}), **stated}
        if width := stated.get("output_width"):  # so that every image has that size
            values.setdefault("crop_width", (width, max(width, CROP_WIDTHS[1])))
        return cls(**values)

    def counts(self) -> dict[str, int]:
        """The images of each split that has a share."""
        ends = np.round(np.cumsum(self.splits) / sum(self.splits) * self.count).astype(int)
        counts = dict(zip(SPLITS, np.diff(ends, prepend=0).tolist(), strict=True))
        wanted = [name for name, share in zip(SPLITS, self.splits, strict=True) if share]
        if lacking := [name for name in wanted if not counts[name]]:
            raise InputError(f"--count {self.count} leaves {lacking[0]} no image; raise it")
        return {name: counts[name] for name in wanted}

    def height(self, width: np.ndarray) -> np.ndarray:
        return np.round(width / self.aspect).astype(int)


def _like(path: Path) -> dict[str, Any]:
    labels = read_labels(path)
    if labels.is_crowd.all():
        raise InputError(f"{path}: has no labels of people; export it with its annotations")
    sample = Distribution.of(labels)
    sizes = np.array([(image.width, image.height) for image in labels.images])
    return dict(
        aspect=float(np.median(sizes[:, 0] / sizes[:, 1])),
        output_width=int(np.median(sizes[:, 0])),
        min_people=int(sample.people[sample.people > 0].min()),
        max_people=int(sample.people.max()),
        mean_people=sample.mean_people,
        mean_iou=sample.mean_iou,
        scales=sample.quartiles,
        empty_share=sample.empty_share,
    )
