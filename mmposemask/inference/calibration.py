"""Calibrate int8 on the user's people. The same input always gives the same choice of them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from mmposemask.compat.stack import DEPLOY, require_stack
from mmposemask.inference.batching import BoxedFrame
from mmposemask.inference.estimator import PoseEstimator
from mmposemask.poses import Poses

if TYPE_CHECKING:
    from mmposemask.inference.deploy.onnx_model import OnnxModel
    from mmposemask.inference.deploy.runtime import OpenVinoNetwork

MIN_PEOPLE = 16
TOO_FEW = f"under {MIN_PEOPLE} people in the frames searched, too few to calibrate int8"
MAX_FRAMES = 64  # the most that are searched for people
_ENOUGH_PEOPLE, _ENOUGH_FRAMES = 64, 4


class Int8Estimator(PoseEstimator):
    """Runs a float model until it is calibrated, which it does itself on meeting enough people."""

    def __init__(self, network: "OpenVinoNetwork") -> None:
        super().__init__(network)
        self.model: OnnxModel = network.model
        self._crops_met: list[Tensor] = []
        if not self.model.int8:
            require_stack(DEPLOY)

    def calibrate(self, frames: Iterable[BoxedFrame]) -> None:
        """On the first of `frames` that suffice. With under `MIN_PEOPLE`, nothing changes."""
        self._quantise(map(self._some_crops, frames))

    def _estimate(self, frames: list[BoxedFrame]) -> list[tuple[Any, Poses, np.ndarray]]:
        if not self.model.int8:
            self._crops_met += [self._some_crops(frame) for frame in frames if len(frame.boxes)]
            self._quantise(self._crops_met)
        return super()._estimate(frames)

    def _some_crops(self, frame: BoxedFrame) -> Tensor:
        boxes = frame.boxes[_evenly(frame.boxes)]
        return self.cropping.cut(frame.image, self.cropping.windows(boxes))

    def _quantise(self, crops_by_frame: Iterable[Tensor]) -> None:
        from mmposemask.inference.deploy.quantisation import to_int8
        from mmposemask.inference.deploy.runtime import OpenVinoNetwork

        if len(crops := choose_crops(crops_by_frame)) >= MIN_PEOPLE:
            self.model, self._crops_met = to_int8(self.model, crops), []
            self.network = OpenVinoNetwork(self.model, "int8")


def _evenly(rows: np.ndarray | Tensor) -> list[int]:
    """The indices of as many evenly spaced rows as calibration can use."""
    return np.linspace(0, len(rows) - 1, min(len(rows), _ENOUGH_PEOPLE)).astype(int).tolist()


def choose_crops(frames: Iterable[Tensor]) -> Tensor:
    """From the (N, H, W, 3) crops of each frame, of which it takes no more than it needs."""
    taken: list[Tensor] = []
    for crops in frames:
        if len(crops):
            taken.append(crops)
        if len(taken) >= _ENOUGH_FRAMES and sum(map(len, taken)) >= _ENOUGH_PEOPLE:
            break
    everybody = torch.cat(taken) if taken else torch.empty(0)
    return everybody[_evenly(everybody)]
