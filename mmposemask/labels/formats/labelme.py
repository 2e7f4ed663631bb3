"""Labelme's JSON, one file an image, which X-AnyLabeling writes too."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any

import msgspec

from mmposemask.errors import InputError
from mmposemask.labels.formats.draft import (
    Figure,
    Picture,
    as_coco,
    box_around,
    infer_skeletons,
    numbers,
)
from mmposemask.labels.formats.grouping import LOOSE_JOINT, assemble
from mmposemask.labels.image_names import measure_images
from mmposemask.labels.schema import Side, complaints_about, convert
from mmposemask.labels.table import OCCLUDED, VISIBLE
from mmposemask.skeleton import Skeleton, joint_key

_OUTLINES = ("rectangle", "rotation", "polygon", "")


class _Shape(msgspec.Struct):
    label: Annotated[str, msgspec.Meta(min_length=1)] | int
    points: list[tuple[float, float]]
    shape_type: str | None = None
    group_id: int | str | None = None
    flags: dict[str, Any] | None = None
    difficult: bool | None = None  # X-AnyLabeling's mark of an occluded joint


class _File(msgspec.Struct, rename="camel"):
    shapes: list[_Shape]
    image_path: Annotated[str, msgspec.Meta(min_length=1)]
    image_width: Side | None = None
    image_height: Side | None = None


def is_labelme(document: Any) -> bool:
    return isinstance(document, dict) and "shapes" in document


def read_labelme(
    documents: Mapping[Path, Any], source: Path, expected: Skeleton | None, images: Path | None
) -> dict[str, Any]:
    """The parsed files of `source`, which is one of them or their folder."""
    root = source if source.is_dir() else source.parent
    pictures = []
    for path, document in documents.items():
        with complaints_about("" if path == source else path.relative_to(root)):
            file = convert(document, _File, "Labelme")
            name = _image_name(path.parent.relative_to(root), file.image_path)
            if file.image_width and file.image_height:
                size = file.image_width, file.image_height
            else:
                ((name, size),) = measure_images([posixpath.splitext(name)[0]], images or root)
            pictures.append(Picture(name, size, assemble(_shapes(file))))
    return as_coco(pictures, infer_skeletons(pictures, expected))


def _image_name(folder: Path, image_path: str) -> str:
    """Labelme gives the way from the JSON to the image. Of a way out, only the end still holds."""
    way = PureWindowsPath(image_path)
    return (folder / (way.name if way.anchor or ".." in way.parts else way.as_posix())).as_posix()


def _shapes(file: _File) -> list[Figure]:
    figures = []
    outlines: dict[tuple[str, str | None, int], list[tuple[float, float]]] = defaultdict(list)
    for position, shape in enumerate(file.shapes):
        # A single position is a joint, whatever `shape_type` says, which old files lack.
        is_joint = len(shape.points) == 1
        if not is_joint and (shape.shape_type or "").strip().lower() not in _OUTLINES:
            continue
        with complaints_about(f"shapes[{position}]"):
            if not shape.points:
                raise InputError("has no points; remove it")
            xs, ys = map(numbers, zip(*shape.points, strict=True))
        group = None if shape.group_id in (None, "") else str(shape.group_id)
        if is_joint:
            hidden = shape.difficult or (shape.flags or {}).get("occluded") in (True, "true")
            joint = xs[0], ys[0], OCCLUDED if hidden else VISIBLE
            figures.append(Figure(LOOSE_JOINT, None, {joint_key(str(shape.label)): joint}, group))
        else:  # as in Labelme, the shapes of one label and group are the parts of one outline
            outlines[str(shape.label), group, 0 if group else position] += shape.points
    return figures + [
        Figure(label, box_around(*zip(*points, strict=True)), group=group)
        for (label, group, _), points in outlines.items()
    ]
