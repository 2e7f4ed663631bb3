"""Poses as JSON lines, a frame a line, written as they come."""

import os
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np

from mmposemask.errors import InputError
from mmposemask.outputs import naming
from mmposemask.poses import Poses
from mmposemask.skeleton import Skeleton

FORMAT = 1


class Person(msgspec.Struct, omit_defaults=True, kw_only=True):
    track_id: int | None = None
    score: float
    box: list[float]  # xyxy
    keypoints: list[list[float]]
    keypoint_scores: list[float]


class Photo(msgspec.Struct):
    name: str
    fingerprint: str
    id: int | None  # from the user's labels
    width: int
    height: int


class Line(msgspec.Struct, omit_defaults=True, kw_only=True):
    """A frame of a video has `frame` and `time`; a photo has `photo`."""

    frame: int | None = None
    time: float | None = None
    photo: Photo | None = None
    people: list[Person]

    @classmethod
    def of(cls, poses: Poses, photo: Photo | None = None) -> "Line":
        columns = (
            [None] * len(poses) if poses.track_ids is None else poses.track_ids.tolist(),
            *(
                values.astype(float).round(decimals).tolist()
                for values, decimals in (
                    (poses.scores, 6),
                    (poses.boxes, 2),
                    (poses.keypoints, 2),
                    (poses.keypoint_scores, 4),
                )
            ),
        )
        people = [
            Person(track_id=track, score=score, box=box, keypoints=joints, keypoint_scores=scores)
            for track, score, box, joints, scores in zip(*columns, strict=True)
        ]
        return cls(frame=poses.frame, time=poses.time, photo=photo, people=people)

    def poses(self, skeleton: Skeleton) -> Poses:
        def column(name: str, *shape: int) -> np.ndarray:
            return np.array([getattr(p, name) for p in self.people], float).reshape(-1, *shape)

        return Poses(
            column("keypoints", len(skeleton), 2),
            column("keypoint_scores", len(skeleton)),
            column("box", 4),
            column("score"),
            skeleton,
            None if self.photo else column("track_id").astype(int),
            self.frame,
            self.time,
        )


def read_lines(path: Path) -> Iterator[Line]:
    """The whole lines of a file, if it exists. A last one that a kill cut short is left out."""
    if not path.exists():
        return
    decoder = msgspec.json.Decoder(Line)
    with path.open("rb") as file:
        for number, text in enumerate(file, start=1):
            if text.endswith(b"\n"):
                try:
                    yield decoder.decode(text)
                except msgspec.DecodeError as error:
                    raise damaged_line(path, number, error) from error


def damaged_line(path: Path, number: int, cause: object) -> InputError:
    return InputError(f"{path}: line {number} is damaged ({cause}); use `predict --overwrite`")


def append_line(path: Path, line: Line) -> None:
    """Add a whole line, in place of any torn one. A failed write leaves the file as it was."""
    with naming(path), path.open("a+b", buffering=0) as file:
        end = _end_of_last_line(file.fileno())
        file.truncate(end)
        text = memoryview(msgspec.json.encode(line) + b"\n")
        try:
            while text:
                text = text[file.write(text) :]
        except BaseException:
            file.truncate(end)
            raise


def _end_of_last_line(descriptor: int) -> int:
    end = os.lseek(descriptor, 0, os.SEEK_END)
    while end:
        start = os.lseek(descriptor, max(0, end - 4096), os.SEEK_SET)
        if newline := os.read(descriptor, end - start).rfind(b"\n") + 1:
            return start + newline
        end = start
    return 0
