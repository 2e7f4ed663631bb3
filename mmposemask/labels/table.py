"""Labels in memory: one row a person, whatever file they came from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from mmposemask.boxes import body_areas
from mmposemask.errors import InputError
from mmposemask.poses import Poses, select_rows
from mmposemask.skeleton import COCO, Skeleton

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
    category_ids: tuple[int, ...] = (1,)  # the ids that people had in the file

    @classmethod
    def from_poses(
        cls,
        frames: Iterable[tuple[ImageEntry, Poses]],
        *,
        min_joint_score: float = 0.3,
        info: Mapping[str, Any] | None = None,
    ) -> "Labels":
        """A model's poses as labels. A joint below `min_joint_score` stays, but is UNLABELLED."""
        pairs = list(frames)
        poses = [found for _, found in pairs] or [Poses.empty(COCO)]
        boxes = np.concatenate([found.boxes for found in poses])
        keypoint_scores = np.concatenate([found.keypoint_scores for found in poses])
        return cls(
            skeleton=poses[0].skeleton,
            images=tuple(image for image, _ in pairs),
            image_index=np.repeat(np.arange(len(poses)), [len(found) for found in poses]),
            ids=np.arange(1, len(boxes) + 1),
            boxes=boxes,
            areas=body_areas(boxes),
            is_crowd=np.zeros(len(boxes), bool),
            keypoints=np.concatenate([found.keypoints for found in poses]),
            visibility=np.where(keypoint_scores >= min_joint_score, VISIBLE, UNLABELLED),
            scores=np.concatenate([found.scores for found in poses]),
            keypoint_scores=keypoint_scores,
            info=info or {},
        )

    @classmethod
    def concatenate(cls, parts: Sequence["Labels"]) -> "Labels":
        """The images and people of one or more parts with the same joints, in order.

        People are numbered anew from 1, and so are images if their ids collide. In `info` the
        earlier part wins, but the whole is model-labelled if any part is.
        """
        if len({part.skeleton.names for part in parts}) != 1:
            raise ValueError("concatenate needs at least one part, and the same joints in all")

        def column(name: str, tables: Sequence[Labels | Poses] = parts) -> np.ndarray:
            return np.concatenate([getattr(table, name) for table in tables])

        images = [image for part in parts for image in part.images]
        if len({image.id for image in images}) < len(images):
            images = [replace(image, id=number) for number, image in enumerate(images, 1)]
        sizes = [len(part) for part in parts]
        first_images = np.cumsum([0] + [len(part.images) for part in parts[:-1]])
        info = {key: value for part in reversed(parts) for key, value in part.info.items()}
        if any(part.info.get("model_labelled") for part in parts):
            info["model_labelled"] = True
        poses = [part.poses(np.arange(len(part))) for part in parts]
        scored = any(part.scores is not None for part in parts)
        joints_scored = any(part.keypoint_scores is not None for part in parts)
        return cls(
            skeleton=parts[0].skeleton,
            images=tuple(images),
            image_index=column("image_index") + np.repeat(first_images, sizes),
            ids=np.arange(1, sum(sizes) + 1),
            boxes=column("boxes"),
            areas=column("areas"),
            is_crowd=column("is_crowd"),
            keypoints=column("keypoints"),
            visibility=column("visibility"),
            scores=column("scores", poses) if scored else None,
            keypoint_scores=column("keypoint_scores", poses) if joints_scored else None,
            info=info,
        )

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, people: np.ndarray | slice) -> "Labels":
        """The people that an index array, a boolean mask or a slice selects; every image stays."""
        return select_rows(self, people)

    @property
    def has_pose(self) -> np.ndarray:
        """(N,) bool: single people with at least one labelled joint."""
        return ~self.is_crowd & (self.visibility > UNLABELLED).any(axis=1)

    def require_poses(self, source: str | Path) -> "Labels":
        """These labels, or an error that names `source` if nobody in them has a pose."""
        if not len(self):
            raise InputError(f"{source}: has no labels of people; export it with its annotations")
        if not self.has_pose.any():
            raise InputError(
                f"{source}: has boxes only, with no labelled keypoints; "
                "export it as COCO keypoints, or label some poses"
            )
        return self

    def of_images(self, chosen: np.ndarray) -> "Labels":
        """Only the images that a boolean mask selects, with their people."""
        people = self[chosen[self.image_index]]
        images = tuple(self.images[index] for index in np.flatnonzero(chosen))
        return replace(people, images=images, image_index=(chosen.cumsum() - 1)[people.image_index])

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
