"""Turn the poses of a folder of clips for each class into a dataset, split by actor."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mmposemask.actions.body import body_sizes
from mmposemask.actions.places import rows_by_owner
from mmposemask.actions.recording import Recording, read_recording, video_name
from mmposemask.errors import InputError
from mmposemask.inference.predict.layout import POSES_SUFFIX
from mmposemask.labels.clips import Clip
from mmposemask.labels.folders import files_under

_TEST_SHARE, _VAL_SHARE = 1 / 4, 1 / 6


def gather_clips(
    folder: Path, actor_pattern: str, val: Sequence[str] = (), test: Sequence[str] = ()
) -> tuple[list[Clip], list[str], dict[str, str]]:
    """The clips of `folder/CLASS/NAME.poses.jsonl`, their classes, and each actor's split.

    Classes and splits depend on names alone, so they are the same for any pose model.
    """
    paths = [path for path in files_under(folder, {".jsonl"}) if path.name.endswith(POSES_SUFFIX)]
    classes = sorted({path.parent.name for path in paths})
    if len(classes) < 2 or any(path.parent == folder for path in paths):
        raise InputError(
            f"{folder}: needs CLASS/NAME{POSES_SUFFIX} for two or more classes, and none outside "
            "them; run `predict` on a folder that holds a folder of clips for each class"
        )
    actors = [_actor(path, actor_pattern) for path in paths]
    splits = split_actors(actors, val, test)
    clips = [
        main_person(
            read_recording(path),
            path.with_name(video_name(path)).relative_to(folder).as_posix(),
            classes.index(path.parent.name),
            splits[actor],
        )
        for path, actor in zip(paths, actors, strict=True)
    ]
    trained = {clip.label for clip in clips if clip.split == "train"}
    if untrained := [name for label, name in enumerate(classes) if label not in trained]:
        raise InputError(
            f"{folder}: no training actor does {untrained[0]}; name other --test-actors, or check "
            "that --actor finds the person in a clip's name"
        )
    return clips, classes, splits


def split_actors(actors: Sequence[str], val: Sequence[str], test: Sequence[str]) -> dict[str, str]:
    """Unless they are named, the last quarter by name is tested and the sixth before validated."""
    free = sorted(set(actors), key=lambda name: (len(name), name))  # person9 before person10
    count, known = len(free), f"the actors are {', '.join(free[:12])}"
    splits = {}
    for split, named in ("test", test), ("val", val):
        for actor in dict.fromkeys(name.casefold() for name in named):
            if actor not in free:
                raise InputError(
                    f"--{split}-actors: {actor} is no actor, or is named twice; {known}"
                )
            free.remove(actor)
            splits[actor] = split
    for split, share in ("test", _TEST_SHARE), ("val", _VAL_SHARE):
        if split not in splits.values():
            taken = max(1, round(share * count))
            splits |= dict.fromkeys(free[-taken:], split)
            del free[-taken:]
    if not free:
        raise InputError(f"no actor is left for training: {known}; check --actor")
    return dict.fromkeys(free, "train") | splits


def main_person(recording: Recording, name: str, label: int, split: str) -> Clip:
    """The track that is largest, surest and longest, with any that continue it before or after."""
    poses, frames = recording.poses, recording.frames
    weights = np.bincount(recording.tracks, poses.scores * body_sizes(poses.keypoints))
    tracks, count = rows_by_owner(recording.tracks, len(weights)), len(recording.edges) - 1
    joints = np.zeros((count, len(poses.skeleton), 3), np.float32)
    taken = np.zeros(count, bool)
    for rows in (tracks[track] for track in np.argsort(-weights)):
        span = slice(frames[rows[0]], frames[rows[-1]] + 1)
        if not taken[span].any():  # two who are there at once are two people
            taken[span] = True
            joints[frames[rows]] = np.dstack([poses.keypoints[rows], poses.keypoint_scores[rows]])
    times = recording.edges[:-1]
    return Clip(name, label, split, joints[..., :2], joints[..., 2], times, recording.size)


def _actor(path: Path, pattern: str) -> str:
    try:
        found = re.search(pattern, video_name(path))
    except re.error as error:
        raise InputError(f"--actor {pattern!r}: is no regular expression ({error})") from error
    if not found or not found[0]:
        raise InputError(
            f"{path}: --actor {pattern!r} finds no actor in its name; rename it, as in "
            "person01_waving, or give another pattern"
        )
    return found[0].casefold()
