"""Collect the people of any format, and restate them as a COCO dataset."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mmposemask.errors import InputError
from mmposemask.labels.categories import names_people
from mmposemask.labels.columns import MAX_MAGNITUDE
from mmposemask.labels.table import UNLABELLED
from mmposemask.skeleton import COCO, Skeleton

Box = tuple[float, float, float, float]  # xyxy
Joint = tuple[float, float, int]  # x, y and visibility


@dataclass(frozen=True)
class Figure:
    """One labelled thing in one image. Its `label` decides whether it is a person."""

    label: str
    box: Box | None = None
    joints: Mapping[str, Joint] = field(default_factory=dict)  # by `joint_key`
    group: int | str | None = None  # shared by the shapes of one person
    is_crowd: bool = False


@dataclass(frozen=True)
class Picture:
    file_name: str
    size: tuple[int, int]
    figures: Sequence[Figure]
    extra: Mapping[str, Any] = field(default_factory=dict)


def numbers(values: Iterable[Any]) -> list[float]:
    """Coordinates, from text or numbers."""
    try:
        parsed = [float(value) for value in values]
    except (TypeError, ValueError) as error:
        raise InputError(f"has a value that is missing or no number ({error}); mend it") from None
    if not all(abs(value) <= MAX_MAGNITUDE for value in parsed):
        raise InputError("has a value that is NaN or out of range; mend it")
    return parsed


def box_around(xs: Sequence[float], ys: Sequence[float]) -> Box:
    return min(xs), min(ys), max(xs), max(ys)


def as_coco(pictures: Sequence[Picture], skeletons: Mapping[str, Skeleton]) -> dict[str, Any]:
    """The COCO dataset of `pictures`. `skeletons` has the joints of each label that has poses."""
    figures = [(id_, each) for id_, picture in enumerate(pictures, 1) for each in picture.figures]
    posed = {each.label: skeletons[each.label] for _, each in figures if each.joints}
    labels = dict.fromkeys(each.label for _, each in figures)
    category_ids = {label: id_ for id_, label in enumerate(labels, 1)}
    # A person's box without a pose is a partly labelled person, whatever the poses' label is.
    of_people = next(iter(posed.values())) if len(set(posed.values())) == 1 else None
    joints = {each: posed.get(each, of_people if names_people(each) else None) for each in labels}
    return {
        "images": [
            {"id": id_, "file_name": each.file_name, "width": each.size[0], "height": each.size[1]}
            | dict(each.extra)
            for id_, each in enumerate(pictures, 1)
        ],
        "categories": [_category(id_, label, joints[label]) for label, id_ in category_ids.items()],
        "annotations": [
            {"image_id": id_, "category_id": category_ids[each.label]}
            | _annotation(each, joints[each.label])
            for id_, each in figures
        ],
    }


def infer_skeletons(pictures: Sequence[Picture], expected: Skeleton | None) -> dict[str, Skeleton]:
    """For formats that list no joints: a known skeleton that has all those used, else just them."""
    figures = [each for picture in pictures for each in picture.figures]
    used = list({name for each in figures for name in each.joints})
    skeleton = next(
        (known for known in (expected, COCO) if known and None not in known.indices(used)), None
    )
    if skeleton is None:
        place = dict(zip(used, COCO.indices(used), strict=True))
        others = sorted(name for name in used if place[name] is None)
        others.sort(key=lambda name: len(name) if name.isdecimal() else np.inf)  # 2 before 10
        skeleton = Skeleton.from_names([name for name in COCO.names if name in place] + others)
    return {each.label: skeleton for each in figures}


def _category(id_: int, label: str, skeleton: Skeleton | None) -> dict[str, Any]:
    if skeleton is None:
        return {"id": id_, "name": label}
    limbs = [[start + 1, end + 1] for start, end in skeleton.limbs]
    return {"id": id_, "name": label, "keypoints": list(skeleton.names), "skeleton": limbs}


def _annotation(figure: Figure, skeleton: Skeleton | None) -> dict[str, Any]:
    annotation: dict[str, Any] = {"iscrowd": figure.is_crowd}
    if figure.box:
        left, top, right, bottom = figure.box
        annotation["bbox"] = [left, top, right - left, bottom - top]
    if figure.joints and skeleton:
        joints = (figure.joints.get(key, (0, 0, UNLABELLED)) for key in skeleton.keys)
        annotation["keypoints"] = [value for joint in joints for value in joint]
    return annotation
