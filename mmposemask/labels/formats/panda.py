"""Person boxes in the layout of PANDA, the gigapixel dataset."""

from typing import Any

import msgspec

from mmposemask.errors import InputError
from mmposemask.labels.formats.draft import Figure, Picture, as_coco, box_around, numbers
from mmposemask.labels.schema import Id, Side, complaints_about, convert


class _Point(msgspec.Struct):
    x: float  # in fractions of the image
    y: float


class _Rect(msgspec.Struct):
    tl: _Point
    br: _Point


class _Object(msgspec.Struct):
    category: str
    rects: dict[str, _Rect] = {}
    rect: _Rect | None = None


class _Size(msgspec.Struct):
    width: Side
    height: Side


class _Frame(msgspec.Struct):
    size: _Size = msgspec.field(name="image size")
    objects: list[_Object] = msgspec.field(name="objects list", default_factory=list)
    id: Id | None = msgspec.field(name="image id", default=None)


def is_panda(document: Any) -> bool:
    first = next(iter(document.values()), None) if isinstance(document, dict) else None
    return isinstance(first, dict) and "image size" in first


def read_panda(document: dict[str, Any]) -> dict[str, Any]:
    """Each person's full-body box; any other object is a region to ignore."""
    pictures, ids = [], []
    for name, entry in document.items():
        with complaints_about(name):
            frame = convert(entry, _Frame, "PANDA")
            figures = [_figure(each, frame.size) for each in frame.objects]
        pictures.append(Picture(name, (frame.size.width, frame.size.height), figures))
        ids.append(frame.id)
    dataset = as_coco(pictures, {})
    if len(set(ids) - {None}) == len(ids):  # detectors' results on PANDA refer to these ids
        for annotation in dataset["annotations"]:
            annotation["image_id"] = ids[annotation["image_id"] - 1]
        for image, id_ in zip(dataset["images"], ids, strict=True):
            image["id"] = id_
    return dataset


def _figure(thing: _Object, size: _Size) -> Figure:
    rect = thing.rects.get("full body") or thing.rects.get("visible body") or thing.rect
    if rect is None:
        raise InputError(f"has a {thing.category!r} with no `full body` or `rect`; mend it")
    xs = numbers(corner.x * size.width for corner in (rect.tl, rect.br))
    ys = numbers(corner.y * size.height for corner in (rect.tl, rect.br))
    return Figure("person", box_around(xs, ys), is_crowd=thing.category.strip().lower() != "person")
