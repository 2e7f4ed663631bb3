"""ADG-Pose's three axes, measured on labels: crowdedness, occlusion and distance."""

from dataclasses import dataclass

import numpy as np

from mmposemask.boxes import box_areas
from mmposemask.evaluation.crowding import highest_overlaps
from mmposemask.labels import Labels
from mmposemask.labels.frames import frame_sizes


@dataclass(frozen=True, eq=False)
class Distribution:
    """Regions to ignore count nowhere."""

    people: np.ndarray  # (images,)
    overlaps: np.ndarray  # (people,) the highest IoU with another person of the image
    scales: np.ndarray  # (people,) sqrt(box area / image area)

    @classmethod
    def of(cls, labels: Labels) -> "Distribution":
        people = labels[~labels.is_crowd]
        by_image = people.rows_by_image()
        return cls(
            np.array([len(rows) for rows in by_image]),
            np.concatenate([highest_overlaps(people.boxes[rows]) for rows in by_image]),
            np.sqrt(box_areas(people.boxes) / frame_sizes(people).prod(axis=1)),
        )

    @property
    def mean_people(self) -> float:
        return float(self.people.mean())

    @property
    def mean_iou(self) -> float:
        return float(self.overlaps.mean())

    @property
    def empty_share(self) -> float:
        return float(np.mean(self.people == 0))

    @property
    def quartiles(self) -> tuple[float, ...]:
        """Of the scales; none if so many are equal that they cannot be parted in four."""
        values = np.unique(np.quantile(self.scales, [0.25, 0.5, 0.75]))
        return tuple(values.tolist()) if len(values) == 3 and values[-1] < 1 else ()
