"""The records of a COCO file, and the way from any label file's bytes to records."""

import gc
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from mmposemask.errors import InputError

MAX_FILE_BYTES = 2**30  # four times COCO's keypoint training file
MAX_TEXT_BYTES = 2**24  # one image's YOLO labels, or a list of images

T = TypeVar("T")
Id = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]
Side = Annotated[int, msgspec.Meta(gt=0, le=2**24)]


class Image(msgspec.Struct):
    id: Id
    file_name: Annotated[str, msgspec.Meta(min_length=1)]
    width: Side
    height: Side


class Category(msgspec.Struct):
    id: Id
    name: str = ""
    keypoints: list[str | int] | None = None
    skeleton: list[list[int | str]] | None = None


class Annotation(msgspec.Struct, gc=False):
    """A row of a dataset's `annotations`."""

    image_id: Id
    id: Id | str | None = None
    category_id: Id | None = None
    bbox: list[float] | None = None
    area: float | None = None
    iscrowd: bool | int | None = None
    keypoints: list[float | None] | None = None
    score: float | None = None
    keypoint_scores: list[float] | None = None


class Result(Annotation):
    keypoint_names: list[str] | None = None  # ours, where the joints are not COCO's


class Dataset(msgspec.Struct):
    images: list[Image]
    annotations: list[Annotation] | None = None
    categories: list[Category] | None = None
    info: Any = None


@contextmanager
def complaints_about(place: str | Path) -> Iterator[None]:
    """Put the file's name, or a place in it, before any complaint about its contents."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from None


@contextmanager
def without_cycle_collection() -> Iterator[None]:
    """Records are millions of lists and no cycles, which the collector would keep scanning."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def read_limited(path: Path, limit: int) -> bytes:
    if not path.is_file():
        raise InputError("is not a file; check the path")
    if path.stat().st_size > limit:
        size = f"{limit >> 30} GiB" if limit >> 30 else f"{limit >> 20} MiB"
        raise InputError(f"is over the limit of {size}; split it")
    return path.read_bytes()


def read_text(path: Path) -> str:
    try:
        return read_limited(path, MAX_TEXT_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("is not UTF-8 text; save it as UTF-8") from None


def load_json(path: Path) -> Any:
    content = read_limited(path, MAX_FILE_BYTES)
    try:
        return json.loads(content)
    except RecursionError:
        raise InputError("is nested many hundreds of levels deep; export it again") from None
    except ValueError as error:
        raise InputError(f"is not whole, valid JSON ({error}); export it again") from None


def convert(document: Any, form: type[T], tool: str = "COCO") -> T:
    """Check `document` against `tool`'s `form`, taking "12" for 12 and 0 for false."""
    try:
        return msgspec.convert(document, form, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"is not in {tool}'s form ({error}); mend it or export it again") from None
