"""The records of a COCO file, and the way from its bytes to them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from mmposemask.errors import InputError

MAX_FILE_BYTES = 2**30  # four times COCO's keypoint training file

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
    """A row of a dataset's `annotations`, or of a results list."""

    image_id: Id
    id: Id | str | None = None
    category_id: Id | None = None
    bbox: list[float] | None = None
    area: float | None = None
    iscrowd: bool | int | None = None
    keypoints: list[float | None] | None = None
    score: float | None = None
    keypoint_scores: list[float] | None = None


class Dataset(msgspec.Struct):
    images: list[Image]
    annotations: list[Annotation] | None = None
    categories: list[Category] | None = None
    info: Any = None


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Put the file's name before any complaint about its contents."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def load_json(path: Path) -> Any:
    if not path.is_file():
        raise InputError("is not a file; give the path of a COCO .json file")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"is over the limit of {MAX_FILE_BYTES >> 30} GiB; split it")
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"is not whole, valid JSON ({error}); export it again as COCO") from None


def convert(document: Any, form: type[T]) -> T:
    """Check `document` against `form`, taking "12" for 12 and 0 for false."""
    try:
        return msgspec.convert(document, form, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"is not in COCO's form ({error}); mend it or export it again") from None
