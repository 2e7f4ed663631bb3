"""Skeleton clips, stored as MMAction2's `PoseDataset` reads them."""

import io
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mmposemask.errors import InputError
from mmposemask.labels.schema import MAX_FILE_BYTES, complaints_about, read_limited

FORMAT = 1


@dataclass(frozen=True, eq=False)
class Clip:
    """One person through T frames, with COCO's joints. They score 0 where nobody was found."""

    name: str
    label: int
    split: str
    keypoints: np.ndarray  # (T, 17, 2)
    scores: np.ndarray  # (T, 17)
    times: np.ndarray  # (T,) seconds
    size: tuple[int, int]  # width, height


def encode_clips(clips: list[Clip], classes: list[str]) -> bytes:
    splits: dict[str, list[str]] = {}
    for clip in clips:
        splits.setdefault(clip.split, []).append(clip.name)
    annotations = [
        {
            "frame_dir": clip.name,
            "label": clip.label,
            "total_frames": len(clip.times),
            "img_shape": clip.size[::-1],
            "original_shape": clip.size[::-1],
            "keypoint": clip.keypoints[None].astype(np.float32),  # (people, T, 17, 2)
            "keypoint_score": clip.scores[None].astype(np.float32),
            "frame_times": clip.times,
        }
        for clip in clips
    ]
    stored = io.BytesIO()
    _ArrayPickler(stored, protocol=4).dump(
        {"format": FORMAT, "classes": classes, "split": splits, "annotations": annotations}
    )
    return stored.getvalue()


def read_clips(path: Path) -> tuple[list[Clip], list[str]]:
    """The clips and the names of their classes. The file cannot run code."""
    with complaints_about(path):
        content = read_limited(path, MAX_FILE_BYTES)
    try:
        stored = _ArrayUnpickler(io.BytesIO(content)).load()
        if stored["format"] != FORMAT:
            raise ValueError(f"its format is {stored['format']}, not {FORMAT}")
        split_of = {name: split for split, names in stored["split"].items() for name in names}
        clips = [
            Clip(
                each["frame_dir"],
                each["label"],
                split_of[each["frame_dir"]],
                each["keypoint"][0],
                each["keypoint_score"][0],
                each["frame_times"],
                each["img_shape"][::-1],
            )
            for each in stored["annotations"]
        ]
        return clips, stored["classes"]
    except Exception as error:  # a damaged pickle can raise almost anything
        raise InputError(
            f"{path}: is not a file of clips ({error}); make one with `mmposemask data clips`"
        ) from error


class _ArrayPickler(pickle.Pickler):
    """Stores an array as `numpy.array(list)`: what NumPy 2 itself stores, NumPy 1 cannot load."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return np.array, (value.tolist(), value.dtype.name)
        return NotImplemented


class _ArrayUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) != ("numpy", "array"):
            raise pickle.UnpicklingError(f"it would run {module}.{name}")
        return np.array
