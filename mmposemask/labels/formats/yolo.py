"""YOLO-pose: a line a person, with the class, the box and the joints in fractions of the image."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mmposemask.errors import InputError
from mmposemask.labels.formats.draft import Figure, Picture, as_coco, numbers
from mmposemask.labels.formats.yolo_layout import Description, find_layout
from mmposemask.labels.image_names import measure_images
from mmposemask.labels.schema import complaints_about, read_text
from mmposemask.labels.table import OCCLUDED, UNLABELLED, VISIBLE
from mmposemask.skeleton import COCO, Skeleton

_BOX = 5  # values before the joints: class, centre and size
_SURE = 0.5  # YOLO's own threshold, where a model wrote confidences in place of flags
_MAX_FRACTION = 2.5  # a joint may lie outside the image, but this far it is in pixels

Line = list[float]


def read_yolo(source: Path, expected: Skeleton | None, images: Path | None) -> dict[str, Any]:
    layout = find_layout(source)
    places = {file: "" if file == source.absolute() else file for file in layout.files}
    files = {}
    for file, place in places.items():
        with complaints_about(place):
            files[file] = _lines(file)
    usual = expected or COCO
    every_line = [line for lines in files.values() for line in lines.values()]
    joints, per_joint = layout.description.kpt_shape or _guess_shape(every_line, len(usual))
    skeleton = _skeleton(layout.description, joints, usual)
    listed = layout.description.names
    classes = listed if isinstance(listed, dict) else dict(enumerate(listed))

    pictures = []
    measured = measure_images(list(layout.files.values()), images or layout.images)
    for (file, lines), (name, size) in zip(files.items(), measured, strict=True):
        figures = []
        for number, line in lines.items():
            with complaints_about(places[file]), complaints_about(f"line {number}"):
                label = str(classes.get(int(line[0]), int(line[0])))
                figures.append(_figure(label, line, size, skeleton, per_joint))
        pictures.append(Picture(name, size, figures))
    labels = {figure.label for picture in pictures for figure in picture.figures}
    return as_coco(pictures, dict.fromkeys(labels, skeleton)) | {"info": layout.description.info}


def _lines(file: Path) -> dict[int, Line]:
    lines = {}
    for number, text in enumerate(read_text(file).splitlines(), 1):
        if values := text.partition("#")[0].split():
            with complaints_about(f"line {number}"):
                lines[number] = numbers(values)
    return lines


def _guess_shape(lines: Sequence[Line], usual: int) -> tuple[int, int]:
    """The number of joints, and of values for each."""
    counts = [len(line) - _BOX for line in lines if len(line) > _BOX]
    if not counts:
        return usual, 3
    count = max(set(counts), key=counts.count)
    thirds = {each for line in lines if len(line) == _BOX + count for each in line[_BOX + 2 :: 3]}
    if count % 3 == 0 and (thirds <= {UNLABELLED, OCCLUDED, VISIBLE} or count == 3 * usual):
        return count // 3, 3
    if count == 2 * usual:
        return usual, 2
    raise InputError(
        f"has {count} values after each box, and does not say how many joints they are; "
        "give the dataset's YAML file, with `kpt_shape: [joints, 2 or 3]`"
    )


def _skeleton(description: Description, joints: int, usual: Skeleton) -> Skeleton:
    names = next(iter(description.kpt_names.values()), None)
    if names and len(names) != joints:
        raise InputError(f"has {len(names)} `kpt_names` for {joints} joints; mend the YAML file")
    known = next((each for each in (usual, COCO) if len(each) == joints), None)
    if known and not names:
        # Exporters that know no pairs flip each joint to itself, which says nothing of the order.
        if tuple(description.flip_idx or ()) not in ((), tuple(range(joints)), known.flip_indices):
            raise InputError(
                f"names no joints, and its `flip_idx` shows that they are not {known.names[0]} to "
                f"{known.names[-1]} in that order; add `kpt_names: {{0: [...]}}` to the YAML file"
            )
        return known
    return Skeleton.from_names([str(name) for name in names or range(1, joints + 1)])


def _figure(
    label: str, line: Line, size: tuple[int, int], skeleton: Skeleton, per_joint: int
) -> Figure:
    needed = _BOX + per_joint * len(skeleton)
    if len(line) not in (_BOX, needed):
        raise InputError(f"has {len(line)} values; it needs {needed}, or {_BOX} for a box alone")
    joints = np.reshape(line[_BOX:], (-1, per_joint))
    if per_joint == 2:
        flags = np.where((joints >= 0).all(axis=1) & joints.any(axis=1), VISIBLE, UNLABELLED)
    elif (joints[:, 2] % 1).any():
        flags = np.where(joints[:, 2] >= _SURE, VISIBLE, UNLABELLED)
    else:
        flags = joints[:, 2].clip(UNLABELLED, VISIBLE).astype(int)
    if max(*line[1:_BOX], joints[flags > 0, :2].max(initial=0)) > _MAX_FRACTION:
        raise InputError("has positions in pixels; YOLO's are fractions of the image, from 0 to 1")
    x, y, width, height = (value * side for value, side in zip(line[1:_BOX], size * 2, strict=True))
    if min(width, height) < 0:
        raise InputError("has a box of negative size; mend it")
    placed = zip(skeleton.keys, (joints[:, :2] * size).tolist(), flags.tolist(), strict=False)
    return Figure(
        label,
        (x - width / 2, y - height / 2, x + width / 2, y + height / 2),
        {key: (*position, flag) for key, position, flag in placed if flag},
    )
