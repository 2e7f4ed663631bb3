"""Recognise the same image in two files that were written from different folders."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mmposemask.errors import InputError
from mmposemask.labels.table import ImageEntry


def match_images(images: Sequence[ImageEntry], known: Sequence[ImageEntry]) -> np.ndarray:
    """For each of `images`, the index of the same image in `known`, or -1.

    Equal names match first. Of the rest, two match if one path ends with the other:
    `day1/a.jpg` is `C:/data/day1/a.jpg` and `a.jpg`, but never `day2/a.jpg`.
    """
    names = {image.file_name for image in images}
    by_name, by_ending = defaultdict(list), defaultdict(list)
    for index, image in enumerate(known):
        by_name[image.file_name].append(index)
        if image.file_name not in names:
            for ending in _endings(image.file_name):
                by_ending[ending].append(index)

    partners = np.full(len(images), -1)
    taken: set[int] = set()
    for index, image in enumerate(images):
        name = image.file_name
        shorter = [each for end in _endings(name) if end not in names for each in by_name[end]]
        candidates = by_name[name] or by_ending[name] + shorter
        if len(candidates) > 1:  # a name that was listed twice: the ids may still tell them apart
            twins = [each for each in by_name[name] if known[each].id == image.id]
            candidates = twins or candidates
        if len(candidates) > 1 or taken.intersection(candidates):
            raise InputError(f"{name!r} could be several images; keep their folders in the names")
        if candidates:
            partners[index] = candidates[0]
            taken.add(candidates[0])
    return partners


def _endings(name: str) -> list[str]:
    """`a/b/c.jpg` -> `b/c.jpg`, `c.jpg`."""
    parts = name.split("/")
    return ["/".join(parts[start:]) for start in range(1, len(parts))]
