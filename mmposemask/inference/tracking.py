"""Give each person of a video one id from frame to frame."""

from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from mmposemask.evaluation.crowding import box_overlaps
from mmposemask.poses import Poses

_MEMORY_SECONDS = 4.5  # how long a person can be out of sight and keep their id
_LONGEST_STEP = 1.0  # seconds; a longer step counts as this, so that sparse frames still link
_MIN_FIT = 0.15
# The match has the greatest total of fit to this power. One close fit then outweighs two loose
# ones, so a row of neighbours does not pass its ids along when one leaves and another enters.
_SHARPNESS = 4
_CLOSE = 0.2  # boxes are grown by this share on each side before their overlap is taken
_LOOSE, _LOOSE_WEIGHT = 1.0, 0.45  # for a walker, whose speed is unknown at first
_LOST_WEIGHT = 0.9  # between equal fits, the person seen in the last frame wins
# Variances of a box's edge and of its speed a second, against 1 for the detector's jitter.
_START_VARIANCE = np.diag([1.0, 90.0])
_DRIFT = 8.0  # what the variance of a speed gains in a second

_TRACK = np.dtype(
    [
        ("id", np.int64),
        ("unseen", float),  # seconds
        ("last_box", float, 4),
        ("state", float, (2, 4)),  # the xyxy edges, and their speeds
        ("covariance", float, (2, 2)),  # of an edge and its speed; the same for all four
    ]
)


class Tracker:
    """SORT (Bewley et al., 2016), tuned for a fixed camera on a crowd that mostly sits.

    It looks at boxes only.
    """

    def __init__(self) -> None:
        self._tracks = np.zeros(0, _TRACK)
        self._next_id = 1
        self._time = -np.inf

    def update(self, poses: Poses, time: float) -> Poses:
        """The same people in the same order, each with an id from 1. `time` is in seconds."""
        lost = self._advance(time)
        fits = _fits(self._tracks, lost, poses.boxes)
        tracks, people = linear_sum_assignment(fits**_SHARPNESS, maximize=True)
        ids = np.zeros(len(poses), np.int64)
        ids[people] = np.where(fits[tracks, people] >= _MIN_FIT, self._tracks["id"][tracks], 0)
        ids[ids == 0] = self._next_id + np.arange(np.sum(ids == 0))
        self._observe(ids, poses.boxes)
        return replace(poses, track_ids=ids)

    def replay(self, ids: np.ndarray, boxes: np.ndarray, time: float) -> None:
        """Take in a frame that an earlier run tracked, so as to go on where that run stopped."""
        self._advance(time)
        self._observe(ids, boxes)

    def _advance(self, time: float) -> np.ndarray:
        """Kalman's prediction. Returns which of the tracks that remain the last frame lacked."""
        if not time > self._time:
            raise ValueError(f"the frame at {time} s does not follow the one at {self._time} s")
        seconds, self._time = min(time - self._time, _LONGEST_STEP), time
        tracks = self._tracks = self._tracks[self._tracks["unseen"] + seconds <= _MEMORY_SECONDS]
        lost = tracks["unseen"] > 0
        step = np.array([[1, seconds], [0, 1]])
        drift = _DRIFT * np.array([[seconds**3 / 3, seconds**2 / 2], [seconds**2 / 2, seconds]])
        tracks["unseen"] += seconds
        tracks["state"] = step @ tracks["state"]
        tracks["covariance"] = step @ tracks["covariance"] @ step.T + drift
        return lost

    def _observe(self, ids: np.ndarray, boxes: np.ndarray) -> None:
        """Kalman's correction for the ids that have a track, and a track at rest for the others."""
        tracks = self._tracks
        _, rows, known = np.intersect1d(tracks["id"], ids, return_indices=True)
        state, covariance = tracks["state"][rows], tracks["covariance"][rows]
        gain = covariance[:, :, :1] / (covariance[:, :1, :1] + 1)
        tracks["state"][rows] += gain * (boxes[known, None] - state[:, :1])
        tracks["covariance"][rows] -= gain * covariance[:, :1]
        tracks["last_box"][rows], tracks["unseen"][rows] = boxes[known], 0

        new = np.zeros(len(ids) - len(known), _TRACK)
        new["id"], new["covariance"] = np.delete(ids, known), _START_VARIANCE
        new["last_box"] = new["state"][:, 0] = np.delete(boxes, known, axis=0)
        self._tracks = np.concatenate([tracks, new])
        self._next_id = max(self._next_id, int(ids.max(initial=0)) + 1)


def _fits(tracks: np.ndarray, lost: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """(T, N): how well each track fits each box, by where it was heading or where it last was.

    The second is for people who sit, whose boxes seem to move as someone steps in front of them.
    """
    heading, last = tracks["state"][:, 0], tracks["last_box"]
    close = np.maximum(_overlaps(heading, boxes, _CLOSE), _overlaps(last, boxes, _CLOSE))
    loose = _LOOSE_WEIGHT * _overlaps(heading, boxes, _LOOSE)
    return np.where(lost[:, None], _LOST_WEIGHT * close, np.maximum(close, loose))


def _overlaps(first: np.ndarray, second: np.ndarray, growth: float) -> np.ndarray:
    """(A, B) the IoU of xyxy boxes that are grown by that share on each side."""
    a, b = (
        boxes + np.tile(boxes[:, 2:] - boxes[:, :2], 2) * growth * (-1, -1, 1, 1)
        for boxes in (first, second)
    )
    return box_overlaps(a, b)
