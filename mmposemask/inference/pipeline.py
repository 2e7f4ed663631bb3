"""Frames to boxes to crops to poses to tracks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from mmposemask.errors import InputError
from mmposemask.inference.batching import BoxedFrame
from mmposemask.inference.boxes import BoxesByFrame, boxes_of_frame, given_boxes
from mmposemask.inference.calibration import Int8Estimator
from mmposemask.inference.detection import PersonDetector, load_detector
from mmposemask.inference.detection.load import check_min_score
from mmposemask.inference.estimator import PoseEstimator
from mmposemask.inference.load import load_network
from mmposemask.inference.network import PoseNetwork
from mmposemask.inference.prefetch import prefetched
from mmposemask.inference.record import DEFAULT_POSE
from mmposemask.inference.tracking import Tracker
from mmposemask.media import Frame, VideoReader, as_bgr, read_image
from mmposemask.poses import Poses
from mmposemask.seating.consent import blank_zones, consenting, read_zones

if TYPE_CHECKING:
    from mmposemask.inference.bottom_up import BottomUpEstimator
    from mmposemask.inference.deploy.runtime import OpenVinoNetwork

Key = TypeVar("Key")


class PosePipeline:
    """The pose of every person in photos and video.

    Args:
        pose: A name from mmpose's model index, a checkpoint, a URL, `hf:<hub id>` or a file
            from `mmposemask export`. The default is the published ViTPose-B. A bottom-up
            checkpoint finds people itself, and takes neither a detector nor boxes.
        pose_config: Its mmpose config, for a checkpoint that has none inside.
        detector: A name from mmdet's model index, a checkpoint or `hf:<hub id>`. The default is
            the published Cascade R-CNN ConvNeXt-S. It is loaded when it is first needed.
        detector_config: Its mmdet config, for a checkpoint that has none inside.
        min_score: The lowest score that counts as a person: the detector's, or a bottom-up pose's.
        device: Such as `cpu` or `cuda:1`; by default a GPU if there is one. ONNX and int8 pose
            models always run on the CPU.
        precision: `fp32`, `bf16`, `int8`, or `auto` for bf16 on hardware that is fast at it.
            `int8` is for the pose model. Unless you `calibrate` it, it runs as `auto` until it has
            met 16 people, and then calibrates on them.
        flip_test: Average each crop with its mirror image; by default as the config says.
        seats: A seats file. Its no-consent zones are blanked before any model sees a frame.
    """

    def __init__(
        self,
        pose: str | Path | None = None,
        *,
        pose_config: str | Path | None = None,
        detector: str | Path | None = None,
        detector_config: str | Path | None = None,
        min_score: float | None = None,
        device: str | None = None,
        precision: str = "auto",
        flip_test: bool | None = None,
        seats: str | Path | None = None,
    ) -> None:
        check_min_score(min_score)
        self.seats = None if seats is None else read_zones(Path(seats))
        self._detector = detector
        self._detector_options: dict[str, Any] = dict(
            config=detector_config,
            device=device,
            precision="auto" if precision == "int8" else precision,
            min_score=min_score,
        )
        network = load_network(pose or DEFAULT_POSE, pose_config, device, precision, flip_test)
        self.device = network.device
        self._bottom_up: BottomUpEstimator | None = None
        if isinstance(network, PoseNetwork):
            self._estimator = (
                Int8Estimator(cast("OpenVinoNetwork", network))
                if precision == "int8"
                else PoseEstimator(network)
            )
            self.skeleton, self.flip_test = self._estimator.skeleton, network.usage.flip_test
        else:
            self._bottom_up = network
            self.skeleton, self.flip_test = network.skeleton, network.flip_test
        if detector or detector_config:
            self.require_top_down("--detector")

    @cached_property
    def detector(self) -> PersonDetector | None:
        """None with a bottom-up model."""
        return None if self._bottom_up else load_detector(self._detector, **self._detector_options)

    def require_top_down(self, option: str) -> None:
        """Refuse `option`, which says where people are, if the model finds them itself."""
        if self._bottom_up:
            raise InputError(
                f"{self._bottom_up.name}: a bottom-up model finds people itself; "
                f"leave {option} out, or give a top-down pose model"
            )

    @property
    def needs_calibration(self) -> bool:
        """Whether int8 was asked for, and the model still runs in float."""
        estimator = None if self._bottom_up else self._estimator
        return isinstance(estimator, Int8Estimator) and not estimator.model.int8

    def require_size(self, size: tuple[int, int], source: str | Path) -> None:
        """Refuse a frame whose (width, height) does not suit the seats file or the model."""
        for part in (self.seats, self._bottom_up):
            if part is not None:
                part.require_size(size, source)

    def __call__(self, image: str | Path | np.ndarray, boxes: ArrayLike | None = None) -> Poses:
        """The poses in a file or a BGR array, in the order of their boxes, less duplicates.

        `boxes`, (N, 4) xyxy or (N, 5) with scores, take the place of the detector.
        """
        ((_, poses),) = self.map([(None, _pixels(image), boxes)])
        return poses

    def calibrate(
        self, frames: Iterable[tuple[str | Path | np.ndarray, ArrayLike | None]]
    ) -> bytes | None:
        """Calibrate int8 on the people of some (image, boxes or None), and run it from now on.

        Returns the model as an ONNX file's content; None, with no change, for under 16 people.
        """
        if not self.needs_calibration:
            raise InputError("nothing to calibrate: give precision='int8' and a float model, once")
        estimator = cast(Int8Estimator, self._estimator)
        estimator.calibrate(self._find_people(None, _pixels(each), boxes) for each, boxes in frames)
        return None if self.needs_calibration else estimator.model.content

    def map(
        self, frames: Iterable[tuple[Key, np.ndarray, ArrayLike | None]]
    ) -> Iterator[tuple[Key, Poses]]:
        """(key, poses) for each (key, BGR array, boxes or None), in order.

        People of several frames share a batch.
        """
        if self._bottom_up:
            for key, array, boxes in frames:
                yield key, self._from_whole_frame(self._bottom_up, array, boxes)
        else:
            yield from self._estimator.map(self._find_people(*frame) for frame in frames)

    def stream(
        self,
        video: str | Path,
        *,
        fps: float | None = None,
        start: float = 0.0,
        end: float | None = None,
        boxes: BoxesByFrame | None = None,
    ) -> Iterator[Poses]:
        """Poses with `track_ids`, `frame` and `time` for the chosen frames, in constant memory.

        `start` and `end` are in seconds. `boxes[i]` are those of the file's frame `i`; a frame
        that a mapping leaves out has nobody in it. Damaged stretches are logged and skipped.
        """
        reader = VideoReader(video, fps=fps, start=start, end=end)
        yield from self.track(reader, Tracker(), boxes)
        reader.log_damage()

    def track(
        self, frames: Iterable[Frame], tracker: Tracker, boxes: BoxesByFrame | None = None
    ) -> Iterator[Poses]:
        """As `stream`, for frames that the caller reads and a tracker that it may have resumed."""
        inputs = (
            ((frame.index, frame.time), frame.image, boxes_of_frame(frame.index, boxes))
            for frame in prefetched(frames, ahead=4)
        )
        for (index, time), poses in self.map(inputs):
            yield tracker.update(replace(poses, frame=index, time=time), time)

    def _blanked(self, array: np.ndarray) -> np.ndarray:
        image = as_bgr(array)
        self.require_size((image.shape[1], image.shape[0]), "the image")
        return blank_zones(image, self.seats) if self.seats else image

    def _from_whole_frame(
        self, estimator: "BottomUpEstimator", array: np.ndarray, boxes: ArrayLike | None
    ) -> Poses:
        if boxes is not None:
            self.require_top_down("the boxes")
        poses = estimator(self._blanked(array), self._detector_options["min_score"])
        return poses[consenting(poses.boxes, self.seats)] if self.seats else poses

    def _find_people(self, key: Any, array: np.ndarray, boxes: ArrayLike | None) -> BoxedFrame:
        image = self._blanked(array)
        if boxes is None:
            found = cast(PersonDetector, self.detector)(image)
        else:
            found = given_boxes(boxes, image)
        if self.seats:
            kept = consenting(found[0], self.seats)
            found = found[0][kept], found[1][kept]
        return BoxedFrame(key, image, *found)


def _pixels(image: str | Path | np.ndarray) -> np.ndarray:
    return image if isinstance(image, np.ndarray) else read_image(image)
