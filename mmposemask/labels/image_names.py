"""Recognise the same image in two files, or on disk, whatever folder it was named from."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mmposemask.errors import InputError
from mmposemask.labels.folders import files_under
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


def require_same_size(image: ImageEntry, known: ImageEntry, where: str) -> None:
    """Positions on a resized or rotated copy would not be comparable."""
    if (image.width, image.height) != (known.width, known.height):
        raise InputError(
            f"{image.file_name!r} is {image.width} x {image.height} here and "
            f"{known.width} x {known.height} in {where}; use the same images for both"
        )


def require_folder(images: Path | None) -> None:
    if images is not None and not images.is_dir():
        raise InputError(f"{images}: is not a folder; give the folder of the images")


def locate_images(images: Sequence[ImageEntry], folder: Path) -> tuple[ImageEntry, ...]:
    """`images`, with those that `folder` has under another spelling of their path renamed to it."""
    names = list(dict.fromkeys(image.file_name for image in images))
    lost = {name for name in names if not (folder / name).is_file()}
    found = dict(zip(names, find_images(names, folder), strict=True)) if lost else {}
    return tuple(
        replace(image, file_name=name)
        if image.file_name in lost and (name := found[image.file_name])
        else image
        for image in images
    )


def find_images(names: Sequence[str], folder: Path, *, by_stem: bool = False) -> list[str | None]:
    """The path in `folder` of each name, matched as by `match_images` but in any case.

    With `by_stem` the names have no suffix, and any image's will do.
    """
    from mmposemask.media import IMAGE_SUFFIXES  # loads OpenCV, which most readings can do without

    files = [each.relative_to(folder).as_posix() for each in files_under(folder, IMAGE_SUFFIXES)]
    spellings = [posixpath.splitext(file)[0] for file in files] if by_stem else files
    known = [ImageEntry(0, _folded(name), 1, 1) for name in spellings]
    partners = match_images([ImageEntry(1, _folded(name), 1, 1) for name in names], known)
    return [files[partner] if partner >= 0 else None for partner in partners]


def measure_images(stems: Sequence[str], folder: Path) -> list[tuple[str, tuple[int, int]]]:
    """The path in `folder` and the (width, height) of images whose labels give no size."""
    from mmposemask.media import image_size

    found = find_images(stems, folder, by_stem=True)
    if None in found:
        raise InputError(
            f"gives no image size, and {folder} has no image named {stems[found.index(None)]!r} "
            "to measure; give the folder of the images with --images"
        )
    return [(name, image_size(folder / name)) for name in found if name]


def _folded(name: str) -> str:
    """Windows ignores case, and macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", name).casefold()


def _endings(name: str) -> list[str]:
    """`a/b/c.jpg` -> `b/c.jpg`, `c.jpg`."""
    parts = name.split("/")
    return ["/".join(parts[start:]) for start in range(1, len(parts))]
