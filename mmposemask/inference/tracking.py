"""Give each person of a video one id from frame to frame."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import supervision as sv
from trackers import BaseIoU, BIoU, SORTTracker

from mmposemask.poses import Poses

MEMORY_SECONDS = 4.5  # how long a person can be out of sight and keep their id
_LONGEST_STEP = 1.0  # seconds; a longer step counts as this, so that sparse frames still link
_TICKS = 30  # the library's units of time in a second
_MIN_FIT = 0.15
# The match has the greatest total of fit to this power. One close fit then outweighs two loose
# ones, so a row of neighbours does not pass its ids along when one leaves and another enters.
_SHARPNESS = 4
_CLOSE = BIoU(0.2)  # overlap of boxes grown by this share on each side
_LOOSE, _LOOSE_WEIGHT = BIoU(1.0), 0.45  # for a walker, whose speed is unknown at first
_LOST_WEIGHT = 0.9  # between equal fits, the person seen in the last frame wins
# Variances of a box's four edges and of their speeds a tick, against 1 for the detector's jitter.
_START_VARIANCE = np.repeat([1, 0.1], 4)
_DRIFT_VARIANCE = np.repeat([0.01, 1e-5], 4)


class Tracker:
    """SORT, tuned for a fixed camera on a crowd that mostly sits. It looks at boxes only."""

    def __init__(self) -> None:
        self._sort = SORTTracker(
            lost_track_buffer=round(MEMORY_SECONDS * _TICKS),
            frame_rate=_TICKS,
            minimum_consecutive_frames=1,
            minimum_iou_threshold=_MIN_FIT**_SHARPNESS,
        )
        self._sort.iou = self._likeness = _Likeness(self._sort)
        self._next_id = 1
        self._time: float | None = None
        self._clock = 0.0

    @classmethod
    def resume(cls, recent: Iterable[tuple[Poses, float]], next_id: int) -> "Tracker":
        """Continue a run from its last tracked frames and their times, oldest first.

        They should span `MEMORY_SECONDS` and number at least five. `next_id` is one more than
        the highest id of the whole run.
        """
        tracker = cls()
        for poses, time in recent:
            tracker._step(poses.boxes, time, poses.track_ids)
        tracker._next_id = next_id
        return tracker

    def update(self, poses: Poses, time: float) -> Poses:
        """The same people in the same order, each with an id from 1. `time` is in seconds."""
        return replace(poses, track_ids=self._step(poses.boxes, time, None))

    def _step(self, boxes: np.ndarray, time: float, known_ids: np.ndarray | None) -> np.ndarray:
        if self._time is not None:
            if not time > self._time:
                raise ValueError(f"the frame at {time} s does not follow the one at {self._time} s")
            self._clock += min(time - self._time, _LONGEST_STEP)
        self._time = time
        boxes = boxes.astype(float)
        self._likeness.known_ids = known_ids
        tracked = self._sort.update(sv.Detections(boxes), timestamp=self._clock)

        # The library opens a track for each newcomer, in order, but would name it a frame later.
        ids = np.array(tracked.tracker_id, np.int64)
        new = ids < 0
        ids[new] = self._next_id + np.arange(new.sum()) if known_ids is None else known_ids[new]
        self._next_id += int(new.sum())
        unnamed = (track for track in self._sort.tracks if track.tracker_id < 0)
        for track, track_id in zip(unnamed, ids[new].tolist(), strict=True):
            track.tracker_id = track_id
            track.state_estimator.set_kf_covariances(
                measurement_noise=np.eye(4),
                process_noise=np.diag(_DRIFT_VARIANCE),
                state_covariance=np.diag(_START_VARIANCE),
            )
        self._likeness.remember(ids, boxes)
        return ids


class _Likeness(BaseIoU):
    """How well each track of `sort` fits each box: where it was heading, or where it last was.

    The second is for people who sit, whose boxes seem to move as someone steps in front of them.
    """

    def __init__(self, sort: SORTTracker) -> None:
        self.known_ids: np.ndarray | None = None  # while a run is replayed, these decide
        self._sort = sort
        self._last_boxes: dict[int, np.ndarray] = {}

    def remember(self, ids: np.ndarray, boxes: np.ndarray) -> None:
        known = self._last_boxes | dict(zip(ids.tolist(), boxes, strict=True))
        self._last_boxes = {t.tracker_id: known[t.tracker_id] for t in self._sort.tracks}

    def _compute(self, predicted: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        ids = [track.tracker_id for track in self._sort.tracks]
        if self.known_ids is not None:
            return np.equal.outer(ids, self.known_ids).astype(float)
        last = np.array([self._last_boxes[track_id] for track_id in ids])
        fit = np.maximum(_CLOSE.compute(predicted, boxes), _CLOSE.compute(last, boxes))
        lost = np.array([track.time_since_update > 1 for track in self._sort.tracks])
        fit[lost] *= _LOST_WEIGHT
        loose = _LOOSE_WEIGHT * _LOOSE.compute(predicted[~lost], boxes)
        fit[~lost] = np.maximum(fit[~lost], loose)
        return fit**_SHARPNESS
