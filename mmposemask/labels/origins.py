"""Tell which room, video and moment each image is from, by its fields or else by its name."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from mmposemask.labels.table import ImageEntry

SAME_MOMENT = 2.0  # seconds within which seated people have hardly moved

_SUFFIX = re.compile(r"(?:_[a-z]{3,4})?\.rf\.[0-9a-f]+\.\w+$|\.\w+$", re.IGNORECASE)
_TIMED = re.compile(r"(?P<video>[^/]+)_(?P<milliseconds>\d{8,12})ms$")
_NUMBERED = re.compile(r"(?<!\d)\d{1,18}$")


@dataclass(frozen=True)
class Origin:
    room: str | None = None
    video: str | None = None  # None for a photo that belongs with no other
    time: float | None = None  # seconds into the video
    number: int | None = None  # that ends the name: a frame's index, or its place in a sample


def frame_name(video: str, time: float) -> str:
    """A file name from which `find_origins` can tell both, after a tool has dropped the fields."""
    return f"{video}_{round(time * 1000):08d}ms.jpg"


def plain_name(file_name: str) -> str:
    """The name without its suffix, or what Roboflow adds to each of its copies of a photo."""
    return _SUFFIX.sub("", file_name)


def find_origins(images: Sequence[ImageEntry]) -> list[Origin]:
    """The origin of each image.

    Where nothing states a video, it is the folder and the name before a final number, provided
    that most of those images have one size, as unrelated photos do not.
    """
    origins = [_stated(image) for image in images]
    guesses = defaultdict(list)
    for index, (image, origin) in enumerate(zip(images, origins, strict=True)):
        if origin.video is None:
            name = plain_name(image.file_name)
            video = (
                name[: name.rfind("/") + 1] if origin.number is None else _NUMBERED.sub("", name)
            )
            guesses[video].append(index)
    for video, members in guesses.items():
        sizes = Counter((images[index].width, images[index].height) for index in members)
        if max(sizes.values()) > max(1, len(members) / 2):
            for index in members:
                origins[index] = replace(origins[index], video=f"{video}*")
    return origins


def _stated(image: ImageEntry) -> Origin:
    name = plain_name(image.file_name)
    room, video = (_text(image.extra.get(key)) for key in ("room", "video"))
    time = _seconds(image.extra.get("time"))
    if timed := _TIMED.search(name):
        video = video or timed["video"]
        time = int(timed["milliseconds"]) / 1000 if time is None else time
    if room and video:  # each room's recorder may count its files from 1
        video = f"{room}/{video}"
    number = _NUMBERED.search(name)
    return Origin(room, video, time, int(number[0]) if number else None)


def _text(value: Any) -> str | None:
    return None if value in (None, "") else str(value)


def _seconds(value: Any) -> float | None:
    try:
        return float(value) if math.isfinite(float(value)) else None
    except (TypeError, ValueError, OverflowError):
        return None
