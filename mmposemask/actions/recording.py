"""All the poses of one video, as columns."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from tqdm import tqdm

from mmposemask.actions.body import SHOULDERS
from mmposemask.errors import InputError
from mmposemask.inference.predict.layout import POSES_SUFFIX, RECORD_SUFFIX, unfinished_mark
from mmposemask.inference.predict.lines import FORMAT, read_lines
from mmposemask.poses import Poses
from mmposemask.skeleton import COCO, Skeleton

_LONGEST_FRAME = 1.0  # seconds; after a longer one, unless that is usual, frames are missing
_COLUMNS = {
    "keypoints": (np.float32, (len(COCO), 2)),
    "keypoint_scores": (np.float32, (len(COCO),)),
    "boxes": (np.float32, (4,)),
    "scores": (np.float32, ()),
    "track_ids": (np.int32, ()),
}


@dataclass(frozen=True, eq=False)
class Recording:
    """N poses in F frames, in the order of time, with COCO's joints.

    A stretch that the file lacks counts as one long frame with nobody in it.
    """

    poses: Poses
    frames: np.ndarray  # (N,) which frame each pose is in
    edges: np.ndarray  # (F + 1,) seconds: when each frame begins, and when the last ends
    size: tuple[int, int]  # width, height

    @classmethod
    def from_frames(cls, frames: Iterable[Poses], size: tuple[int, int]) -> "Recording":
        """From at least one frame of tracked poses, as `PosePipeline.stream` gives them."""
        # A bytearray grows in place, where joining a list of arrays would need twice the memory.
        stored = {name: bytearray() for name in _COLUMNS}
        times, counts = [], []
        for poses in map(_with_coco_joints, frames):
            times.append(poses.time)
            counts.append(len(poses))
            for name, (dtype, _) in _COLUMNS.items():
                stored[name] += getattr(poses, name).astype(dtype).tobytes()
        columns: dict[str, Any] = {
            name: np.frombuffer(stored[name], dtype).reshape(-1, *shape)
            for name, (dtype, shape) in _COLUMNS.items()
        }
        edges = _edges(np.array(times, float))
        of_pose = np.searchsorted(edges, np.array(times)).astype(np.int32).repeat(counts)
        return cls(Poses(**columns), of_pose, edges, size)

    @cached_property
    def times(self) -> np.ndarray:
        """(N,) seconds."""
        return self.edges[self.frames]

    @cached_property
    def tracks(self) -> np.ndarray:
        """(N,) the track of each pose, renumbered from 0."""
        return np.unique(np.asarray(self.poses.track_ids), return_inverse=True)[1].astype(np.int32)

    @property
    def fps(self) -> float:
        return float(1 / np.median(np.diff(self.edges)))

    def every(self, seconds: float) -> np.ndarray:
        """(F,) whether each frame is the first in its stretch of so many seconds."""
        return np.diff((self.edges[:-1] + 1e-6) // seconds, prepend=-1) > 0


class Settings(msgspec.Struct):
    """The part of `predict`'s record that matters here."""

    format: int
    joints: list[str]
    size: tuple[int, int]
    no_consent_zones: list[tuple[float, float, float, float]]


def video_name(path: Path) -> str:
    if not path.name.endswith(POSES_SUFFIX) or not path.is_file():
        raise InputError(f"{path}: is no NAME{POSES_SUFFIX}; give one that `predict` wrote")
    return path.name.removesuffix(POSES_SUFFIX)


def read_recording(path: Path) -> Recording:
    """From a `NAME.poses.jsonl` that `predict` wrote."""
    settings = read_settings(path)
    if unfinished_mark(path).exists():
        raise InputError(f"{path}: `predict` has not finished it; run that again, and it resumes")
    frames = _checked_frames(path, Skeleton.from_names(settings.joints))
    return Recording.from_frames(frames, settings.size)


def read_settings(path: Path) -> Settings:
    """From the file beside those poses."""
    record = path.with_name(video_name(path) + RECORD_SUFFIX)
    try:
        settings = msgspec.json.decode(record.read_bytes(), type=Settings)
    except (FileNotFoundError, msgspec.DecodeError) as error:
        raise InputError(f"{record}: is missing or damaged; run `predict` again") from error
    if settings.format != FORMAT:
        raise InputError(f"{record}: has format {settings.format}; this release reads {FORMAT}")
    if None in Skeleton.from_names(settings.joints).indices(["left_shoulder", "right_shoulder"]):
        raise InputError(f"{record}: its joints lack the shoulders; use a model of the human body")
    return settings


def _checked_frames(path: Path, skeleton: Skeleton) -> Iterator[Poses]:
    last = -np.inf
    lines = tqdm(read_lines(path), desc=path.name, unit="frame", delay=2)
    for number, line in enumerate(lines, start=1):
        if line.time is None or line.time <= last:
            raise InputError(f"{path}: line {number} is not the next frame; run `predict` again")
        last = line.time
        try:
            if any(person.track_id is None for person in line.people):
                raise ValueError("a person has no track_id")
            yield line.poses(skeleton)
        except ValueError as error:
            raise InputError(
                f"{path}: line {number} is damaged ({error}); run `predict` again"
            ) from error
    if last == -np.inf:
        raise InputError(f"{path}: holds no frame; run `predict` again")
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        if file.read() != b"\n":
            raise InputError(f"{path}: is cut short in line {number + 1}; run `predict` again")


def _with_coco_joints(poses: Poses) -> Poses:
    """Joints are matched by name, and those that the model lacks score 0.

    These lie on a shoulder, where they add nothing to the body's size.
    """
    if poses.skeleton is COCO:
        return poses
    places = poses.skeleton.indices(COCO.names)
    present = [place is not None for place in places]
    taken = np.array([places[SHOULDERS.start] if place is None else place for place in places])
    return replace(
        poses,
        keypoints=poses.keypoints[:, taken],
        keypoint_scores=poses.keypoint_scores[:, taken] * present,
        skeleton=COCO,
    )


def _edges(times: np.ndarray) -> np.ndarray:
    steps = np.diff(times)
    step = float(np.median(steps)) if len(steps) else _LONGEST_FRAME
    before_gap = np.append(steps > max(_LONGEST_FRAME, 1.5 * step), True)
    return np.union1d(times, times[before_gap] + step)
