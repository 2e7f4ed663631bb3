"""The poses of the people in one image."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

import numpy as np

from mmposemask.skeleton import COCO, Skeleton

Table = TypeVar("Table")


def select_rows(table: Table, rows: np.ndarray | slice) -> Table:
    """A dataclass of columns, with those rows of each array in it."""
    columns = {name: v[rows] for name, v in vars(table).items() if isinstance(v, np.ndarray)}
    return replace(cast(Any, table), **columns)


@dataclass(frozen=True, eq=False)
class Poses:
    """N people with K joints each, in the pixels of the image."""

    keypoints: np.ndarray  # (N, K, 2) xy
    keypoint_scores: np.ndarray  # (N, K)
    boxes: np.ndarray  # (N, 4) xyxy
    scores: np.ndarray  # (N,)
    skeleton: Skeleton = COCO
    track_ids: np.ndarray | None = None  # (N,), in video only, as are the next two
    frame: int | None = None  # the index among all the frames of the file
    time: float | None = None  # seconds

    def __post_init__(self) -> None:
        people, joints = len(self.keypoints), len(self.skeleton)
        shapes = {
            "keypoints": (people, joints, 2),
            "keypoint_scores": (people, joints),
            "boxes": (people, 4),
            "scores": (people,),
            "track_ids": (people,),
        }
        for name, shape in shapes.items():
            array = getattr(self, name)
            if array is not None and array.shape != shape:
                raise ValueError(f"{name} has shape {array.shape}, not {shape}")

    @classmethod
    def empty(cls, skeleton: Skeleton = COCO) -> "Poses":
        joints = len(skeleton)
        shapes = (0, joints, 2), (0, joints), (0, 4), (0,)
        keypoints, keypoint_scores, boxes, scores = (np.zeros(s, np.float32) for s in shapes)
        return cls(keypoints, keypoint_scores, boxes, scores, skeleton)

    @classmethod
    def of_boxes(cls, boxes: np.ndarray, scores: np.ndarray, skeleton: Skeleton = COCO) -> "Poses":
        """People of whom only the box is known: every joint scores 0."""
        joints = np.zeros((len(boxes), len(skeleton), 3), np.float32)
        return cls(joints[..., :2], joints[..., 2], boxes, scores, skeleton)

    def __len__(self) -> int:
        return len(self.keypoints)

    def __getitem__(self, people: np.ndarray | slice) -> "Poses":
        """The people that an index array, a boolean mask or a slice selects."""
        return select_rows(self, people)

    def moved(self, shift: np.ndarray, zoom: np.ndarray) -> "Poses":
        """The same people after a shift and then a zoom of the image, both as (x, y)."""
        boxes = (self.boxes + np.tile(shift, 2)) * np.tile(zoom, 2)
        return replace(self, keypoints=(self.keypoints + shift) * zoom, boxes=boxes)
