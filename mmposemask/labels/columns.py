"""Turn COCO annotations into checked arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mmposemask.errors import InputError
from mmposemask.labels.schema import Annotation
from mmposemask.labels.table import ImageEntry

MAX_MAGNITUDE = 1e9  # far outside any image, and safe to square


def has_junk(values: np.ndarray, axis: int | tuple[int, ...] = ()) -> np.ndarray:
    """Whether `axis` holds NaN, infinity or a value too large to mean pixels."""
    return np.asarray(~(np.abs(values) <= MAX_MAGNITUDE).all(axis=axis))


class EntryError(InputError):
    """Names the first of the entries that share a fault, and knows where all of them stand."""

    positions: Sequence[int]
    complaint: str


@dataclass(frozen=True)
class Columns:
    """N annotations, and where each stands in its file."""

    records: Sequence[Annotation]
    positions: Sequence[int]
    list_name: str  # the JSON path of the list that holds them

    def refuse(self, faulty: np.ndarray | Sequence[bool], complaint: str) -> None:
        """Raise for the first of the `faulty` (N,) rows, if there is one."""
        rows = np.flatnonzero(faulty)
        if len(rows):
            place = f"{self.list_name}[{self.positions[rows[0]]}]"
            others = f" and {len(rows) - 1} more" if len(rows) > 1 else ""
            image_id = self.records[rows[0]].image_id
            error = EntryError(f"{place} (image id {image_id}){others}: {complaint}")
            error.positions = [self.positions[row] for row in rows.tolist()]
            error.complaint = complaint
            raise error

    def values(self, field: str) -> list[Any]:
        return [getattr(record, field) for record in self.records]

    def present(self, field: str) -> np.ndarray:
        """(N,) bool: the rows that give the field."""
        return np.array([value not in (None, []) for value in self.values(field)], bool)

    def numbers(self, field: str) -> np.ndarray:
        """(N,), NaN where the field is missing."""
        return np.array(self.values(field), float)

    def vectors(self, field: str, width: int, meaning: str) -> np.ndarray:
        """(N, width), zeros where the field is missing."""
        values = self.values(field)
        wrong = [len(value or ()) not in (0, width) for value in values]
        if any(wrong):
            found = len(values[wrong.index(True)])
            alike = [len(value or ()) == found for value in values]
            self.refuse(alike, f"`{field}` has {found} values; it needs {width} ({meaning})")
        blank = [0.0] * width
        return np.array([value or blank for value in values], float).reshape(-1, width)

    def image_index(self, images: Sequence[ImageEntry], complaint: str) -> np.ndarray:
        """(N,) into `images`."""
        index_of = {image.id: index for index, image in enumerate(images)}
        index = np.array([index_of.get(record.image_id, -1) for record in self.records], int)
        self.refuse(index < 0, complaint)
        return index

    def boxes(self) -> np.ndarray:
        """(N, 4) xyxy, zeros where there is no box."""
        xywh = self.vectors("bbox", 4, "x, y, width, height")
        self.refuse(has_junk(xywh, 1), "`bbox` is NaN or out of range; mend the box")
        self.refuse(xywh[:, 2:].min(axis=1) < 0, "`bbox` has a negative size; mend the box")
        return np.hstack([xywh[:, :2], xywh[:, :2] + xywh[:, 2:]])

    def triples(self, joints: int) -> np.ndarray:
        """(N, K, 3): x, y, and a visibility flag or a score."""
        meaning = f"x, y and a flag for each of {joints} joints"
        return self.vectors("keypoints", 3 * joints, meaning).reshape(-1, joints, 3)

    def scores(self) -> np.ndarray:
        """(N,), 1 where there is no score."""
        scores = np.where(self.present("score"), self.numbers("score"), 1.0)
        self.refuse(has_junk(scores), "`score` is NaN or out of range; mend or remove the entry")
        return scores
