"""The state of one `predict` run."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mmposemask.errors import InputError
from mmposemask.inference.pipeline import PosePipeline
from mmposemask.inference.predict.layout import BLURRED, SKELETONS, UNBLURRED
from mmposemask.media import draw_poses
from mmposemask.poses import Poses
from mmposemask.seating.consent import blank_zones, blur_around_zones
from mmposemask.seating.plan import SeatPlan

logger = logging.getLogger("mmposemask")


@dataclass(frozen=True)
class Selection:
    """Which frames of a video to take, as `VideoReader` does."""

    fps: float | None = None
    start: float = 0.0
    end: float | None = None


@dataclass(frozen=True)
class Drawing:
    blur: bool = True
    footage: bool = True

    @property
    def folder(self) -> str:
        return SKELETONS if not self.footage else BLURRED if self.blur else UNBLURRED

    def __call__(self, image: np.ndarray, poses: Poses, seats: SeatPlan | None) -> np.ndarray:
        if seats:
            image = (blur_around_zones if self.blur else blank_zones)(image, seats)
        return draw_poses(image, poses, blur=self.blur, footage=self.footage)


@dataclass
class Run:
    """What the jobs for images and for video share, and what they have to report."""

    pipeline: PosePipeline
    out: Path
    record: dict[str, Any]  # the model and settings; a run resumes only if they are the same
    drawing: Drawing | None = None
    overwrite: bool = False
    written: list[str] = field(default_factory=list)  # a line for each result
    faults: int = 0

    def frame_size(self, image: np.ndarray, source: Path) -> tuple[int, int]:
        """(width, height). A frame that the pipeline cannot take is refused."""
        height, width = image.shape[:2]
        self.pipeline.require_size((width, height), source)
        return width, height

    def skip(self, error: InputError) -> None:
        """Name an input, or a part of one, that could not be used, and carry on."""
        self.faults += 1
        logger.warning("%s", error)
