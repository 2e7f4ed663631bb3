"""Find what two splits have both seen."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from pathlib import Path

import numpy as np

from mmposemask.labels.check.fault import Fault
from mmposemask.labels.copies import find_copies
from mmposemask.labels.origins import SAME_MOMENT, Origin, find_origins
from mmposemask.labels.table import ImageEntry, Labels

_STRETCH_SECONDS, _STRETCH_FRAMES = 5.0, 125
_REMEDY = "pool the files and use `mmposemask data split`"


def leak_faults(
    files: Sequence[tuple[Path, Labels]], alike: Iterable[tuple[int, int]]
) -> Iterator[Fault]:
    """`alike` pairs the same pictures, by index among every file's images in turn."""
    paths = [path for path, _ in files]
    images = [image for _, labels in files for image in labels.images]
    owners = [owner for owner, (_, labels) in enumerate(files) for _ in labels.images]
    origins = find_origins(images)
    for earlier, later in dict.fromkeys(find_copies(images, origins, alike)):
        path, place = paths[owners[later]], f"image {images[later].file_name!r}"
        same = f"the same photo as {images[earlier].file_name!r}"
        if owners[earlier] == owners[later]:
            yield Fault("warning", path, place, f"duplicate: {same}")
        else:
            message = f"leak: {same} in {paths[owners[earlier]]}; {_REMEDY}"
            yield Fault("error", path, place, message)

    videos: dict[tuple[str, bool], dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, origin in enumerate(origins):
        if origin.video is not None and (origin.time, origin.number) != (None, None):
            videos[origin.video, origin.time is not None][owners[index]].append(index)
    for frames_of in videos.values():
        found: dict[frozenset[int], Fault] = {}  # the worst for each pair of files
        for other, own in permutations(frames_of, 2):
            frames = [(images[index], origins[index]) for index in frames_of[own]]
            others = [origins[index] for index in frames_of[other]]
            fault = _shared_stretch(paths[own], frames, paths[other], others)
            pair = frozenset((own, other))
            if fault and (pair not in found or found[pair].severity == "warning" != fault.severity):
                found[pair] = fault
        yield from found.values()


def _shared_stretch(
    path: Path, frames: list[tuple[ImageEntry, Origin]], other: Path, others: list[Origin]
) -> Fault | None:
    """Frames amid those of `other` are a leak, and a sure one if their times are known."""
    timed = others[0].time is not None
    own = np.array([origin.time if timed else origin.number for _, origin in frames], float)
    theirs = np.sort([-np.inf, *(each.time if timed else each.number for each in others), np.inf])
    following = np.searchsorted(theirs, own)
    gaps = np.stack([own - theirs[following - 1], theirs[following] - own])
    amid = gaps.max(axis=0) <= (_STRETCH_SECONDS if timed else _STRETCH_FRAMES)
    close = amid if amid.any() or not timed else gaps.min(axis=0) < SAME_MOMENT
    if not close.any():
        return None
    count = np.count_nonzero(close)
    place = f"image {frames[close.argmax()][0].file_name!r}"
    place += f" and {count - 1} more" if count > 1 else ""
    if not amid.any():
        return Fault("warning", path, place, f"within {SAME_MOMENT:g} s of a frame in {other}")
    stretch = f"from the same stretch of video as frames in {other}; {_REMEDY}"
    if timed:
        return Fault("error", path, place, f"leak: {stretch}")
    return Fault("warning", path, place, f"possible leak: by its number, {stretch}")
