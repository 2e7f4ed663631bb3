"""Turn the paths that a user names into images and videos, each with a name of its own."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import numpy as np

from mmposemask.errors import InputError
from mmposemask.inference.predict.layout import DRAWN_FOLDERS
from mmposemask.labels import ImageEntry
from mmposemask.labels.folders import files_under
from mmposemask.labels.frames import read_labelled_image
from mmposemask.media import IMAGE_SUFFIXES, VIDEO_SUFFIXES

# Photos that the reader cannot open are listed, so that they are named rather than passed over.
_REFUSED_PHOTOS = {".heic", ".heif", ".avif"}


@dataclass(frozen=True, eq=False)
class Source:
    path: Path
    name: str  # relative, with forward slashes; a video's has no suffix unless it needs one
    labelled: ImageEntry | None = None  # its entry in the labels of `--boxes`, and
    boxes: np.ndarray | None = None  # (N, 4) xyxy, of that entry's people

    @property
    def is_video(self) -> bool:
        return self.path.suffix.lower() in VIDEO_SUFFIXES

    def read_photo(self) -> np.ndarray:
        size = (self.labelled.width, self.labelled.height) if self.labelled else None
        return read_labelled_image(str(self.path), size)


def find_sources(inputs: Sequence[Path], out: Path) -> list[Source]:
    """Files, and all that is in folders at any depth, less hidden files and our own drawings.

    A name is the path within the folder given. Names that would clash grow until they differ.
    """
    drawings = [(out / folder).resolve() for folder in DRAWN_FOLDERS]
    found: dict[str, Source] = {}
    for given in inputs:
        files = [
            s for s in _listed(given) if not any(map(s.path.resolve().is_relative_to, drawings))
        ]
        if not files:
            raise InputError(f"{given}: has no image or video to read; check the path")
        for source in files:
            found.setdefault(os.path.abspath(source.path), source)  # noqa: PTH100 - links are inputs

    paths = [Path(path) for path in found]
    shared = Path(os.path.commonpath([path.parent for path in paths]))
    sources = [_without_video_suffix(source) for source in found.values()]
    longer = [
        Source(s.path, p.relative_to(shared).as_posix())
        for s, p in zip(sources, paths, strict=True)
    ]
    for choices in ([_without_video_suffix(source) for source in longer], longer, longer):
        uses = Counter(map(_file_system_key, sources))
        sources = [
            choice if uses[_file_system_key(source)] > 1 else source
            for source, choice in zip(sources, choices, strict=True)
        ]
    return sources


def _listed(given: Path) -> list[Source]:
    if given.is_dir():
        files = files_under(given, IMAGE_SUFFIXES | VIDEO_SUFFIXES | _REFUSED_PHOTOS)
        return [Source(file, file.relative_to(given).as_posix()) for file in files]
    if not given.exists():
        raise InputError(f"{given}: no such file or folder; check the path")
    return [Source(given, given.name)]


def _without_video_suffix(source: Source) -> Source:
    name = str(PurePosixPath(source.name).with_suffix(""))
    return replace(source, name=name) if source.is_video else source


def _file_system_key(source: Source) -> tuple[bool, str]:
    return source.is_video, source.name.casefold()
