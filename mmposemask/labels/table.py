"""Labels in memory: one row a person, whatever file they came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mmposemask.poses import Poses
from mmposemask.skeleton import Skeleton

UNLABELLED, OCCLUDED, VISIBLE = 0, 1, 2


@dataclass(frozen=True)
class ImageEntry:
    id: int
    file_name: str  # relative to the image folder, with forward slashes
    width: int
    height: int
    extra: Mapping[str, Any] = field(default_factory=dict)  # the entry's other fields


@dataclass(frozen=True, eq=False)
class Labels:
    """N people with K joints each over a set of images, in the pixels of those images."""

    skeleton: Skeleton
    images: tuple[ImageEntry, ...]
    image_index: np.ndarray  # (N,) into `images`
    ids: np.ndarray  # (N,) unique and positive
    boxes: np.ndarray  # (N, 4) xyxy
    areas: np.ndarray  # (N,)
    is_crowd: np.ndarray  # (N,) bool: a region to ignore, not one person
    keypoints: np.ndarray  # (N, K, 2)
    visibility: np.ndarray  # (N, K) of UNLABELLED, OCCLUDED, VISIBLE
    scores: np.ndarray | None = None  # (N,), where a model made the labels
    keypoint_scores: np.ndarray | None = None  # (N, K), likewise
    info: Mapping[str, Any] = field(default_factory=dict)  # COCO's `info`

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, people: np.ndarray | slice) -> "Labels":
        """The people that an index array, a boolean mask or a slice selects; every image stays."""
        columns: dict[str, Any] = {
            name: value[people]
            for name, value in vars(self).items()
            if isinstance(value, np.ndarray)
        }
        return replace(self, **columns)

    @property
    def has_pose(self) -> np.ndarray:
        """(N,) bool: single people with at least one labelled joint."""
        return ~self.is_crowd & (self.visibility > UNLABELLED).any(axis=1)

    def rows_by_image(self) -> list[np.ndarray]:
        """For each of `images`, the rows of its people."""
        order = np.argsort(self.image_index, kind="stable")
        ends = np.cumsum(np.bincount(self.image_index, minlength=len(self.images)))
        return np.split(order, ends)[:-1]

    def poses(self, rows: np.ndarray) -> Poses:
        """Those rows as poses; a labelled joint scores 1 unless a model gave it a score."""
        people = self[rows]
        labelled = (people.visibility > UNLABELLED).astype(np.float32)
        return Poses(
            people.keypoints,
            labelled if people.keypoint_scores is None else people.keypoint_scores,
            people.boxes,
            np.ones(len(people), np.float32) if people.scores is None else people.scores,
            self.skeleton,
        )
