"""What every kind of detection network offers, and the rules that they share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from torch import Tensor

from mmposemask.errors import InputError
from mmposemask.labels.categories import names_people

# A network fills up well before its last query: DETR, with 100, finds no more than 30 people.
_PEOPLE_SHARE, _OBJECTS_SHARE = 0.25, 0.9


@dataclass(frozen=True, eq=False)
class Found:
    """The people of one pass."""

    boxes: np.ndarray  # (N, 4) xyxy, in the pixels of the image given
    scores: np.ndarray  # (N,)
    saturated: bool = False  # so many objects that the network may have had no room for more


@dataclass(frozen=True)
class Selection:
    """Which of a network's objects to keep, and when they are too many for one pass."""

    labels: list[int]  # those that mean a person
    min_score: float
    plausible_score: float  # a crowd lowers all scores, so it shows best in the doubtful boxes

    @property
    def lowest_score(self) -> float:
        """The network need report nothing below this."""
        return min(self.min_score, self.plausible_score)

    def __call__(
        self, boxes: np.ndarray, scores: np.ndarray, labels: np.ndarray, room: int
    ) -> Found:
        """Select from the objects of a network that has room for that many."""
        people, plausible = np.isin(labels, self.labels), scores >= self.plausible_score
        saturated = (
            np.sum(plausible & people) >= _PEOPLE_SHARE * room
            or np.sum(plausible) >= _OBJECTS_SHARE * room
        )
        kept = people & (scores >= self.min_score)
        return Found(boxes[kept], scores[kept], bool(saturated))


class Network(Protocol):
    input_size: tuple[int, int]  # the longer and shorter side that it resizes an image to fit

    def __call__(self, image: np.ndarray) -> Found:
        """One pass over (H, W, 3) uint8 BGR pixels."""


def measure_input_size(prepare: Callable[[np.ndarray], Tensor]) -> tuple[int, int]:
    """Try a network's preprocessing, since configs have a dozen ways to state a size."""
    wide, square = (prepare(np.zeros((*size, 3), np.uint8)) for size in ((256, 2048), (1024, 1024)))
    return max(wide.shape[-2:]), min(square.shape[-2:])


def person_labels(names: Mapping[int, str], source: str) -> list[int]:
    """The labels that mean a person. A model with one class is taken to find people."""
    labels = [label for label, name in names.items() if names_people(name)]
    if not labels and len(names) != 1:
        shown = ", ".join(list(names.values())[:5])
        raise InputError(
            f"{source}: none of its {len(names)} classes ({shown}) is named person; "
            "use a detector of people, or give their class that name in its config"
        )
    return labels or list(names)
