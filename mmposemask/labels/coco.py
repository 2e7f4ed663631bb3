"""From a parsed COCO dataset to `Labels`."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from mmposemask.boxes import BODY_SHARE_OF_BOX, body_areas, box_areas, joint_extents
from mmposemask.errors import InputError
from mmposemask.labels.categories import file_skeleton, person_categories
from mmposemask.labels.columns import Columns, has_junk
from mmposemask.labels.schema import Dataset, Image, convert
from mmposemask.labels.table import OCCLUDED, UNLABELLED, VISIBLE, ImageEntry, Labels
from mmposemask.skeleton import Skeleton

logger = logging.getLogger("mmposemask")


def parse_dataset(document: Any, expected: Skeleton | None) -> Labels:
    """The people of a COCO dataset, with each `area` as the file has it (NaN where it has none).

    `expected` stands in where the file does not name its joints.
    """
    if isinstance(document, list):
        raise InputError("is a results list; give a dataset with `images` and `annotations`")
    dataset = convert(document, Dataset)
    images = _images(dataset.images, document["images"])
    annotations = dataset.annotations or []
    categories = person_categories(dataset.categories or [], annotations)
    person_ids = tuple(each.id for each in categories)
    wanted = {None, *person_ids}
    positions = [row for row, each in enumerate(annotations) if each.category_id in wanted]
    people = Columns([annotations[row] for row in positions], positions, "annotations")

    joints = file_skeleton(categories[0] if categories else None, people.records, expected)
    keypoints, visibility = _joints(people, len(joints))
    boxes = people.boxes()
    unboxed = box_areas(boxes) == 0
    boxes[unboxed] = joint_extents(keypoints[unboxed], visibility[unboxed] > UNLABELLED)
    labels = Labels(
        skeleton=joints,
        images=images,
        image_index=people.image_index(images, "`images` has no such id; add the image"),
        ids=_ids(people),
        boxes=boxes,
        areas=people.numbers("area"),
        is_crowd=np.array(people.values("iscrowd"), bool),
        keypoints=keypoints,
        visibility=visibility,
        scores=people.scores() if people.present("score").any() else None,
        keypoint_scores=_keypoint_scores(people, visibility),
        info=dataset.info if isinstance(dataset.info, dict) else {},
        category_ids=person_ids or (1,),
    )
    return labels[~unboxed | labels.has_pose]  # the rest mark nothing in the image


def repair_areas(labels: Labels, source: str) -> Labels:
    """Estimate each area that is missing, 0 or the whole image: OKS would make AP 0 or 1 of it."""
    image_areas = np.array([image.width * image.height for image in labels.images], float)
    usable = (labels.areas > 0) & (labels.areas < image_areas[labels.image_index])
    if repaired := np.count_nonzero(~usable & labels.has_pose):
        logger.warning(
            "%s: `area` is missing, 0 or the whole image for %d people; using %s x the box",
            source,
            repaired,
            BODY_SHARE_OF_BOX,
        )
    return replace(labels, areas=np.where(usable, labels.areas, body_areas(labels.boxes)))


def _images(records: list[Image], raw: list[dict[str, Any]]) -> tuple[ImageEntry, ...]:
    by_id: dict[int, ImageEntry] = {}
    for position, (record, fields) in enumerate(zip(records, raw, strict=True)):
        extra = {key: value for key, value in fields.items() if key not in Image.__struct_fields__}
        name = record.file_name.replace("\\", "/")
        if "\0" in name:
            raise InputError(f"images[{position}]: no file can be named {name!r}; mend the name")
        entry = ImageEntry(record.id, name, record.width, record.height, extra)
        earlier = by_id.setdefault(record.id, entry)
        if earlier.file_name != name:
            raise InputError(
                f"images[{position}]: id {record.id} stands for both {earlier.file_name!r} and "
                f"{name!r}; give each image its own id"
            )
    return tuple(by_id.values())


def _joints(people: Columns, joints: int) -> tuple[np.ndarray, np.ndarray]:
    triples = people.triples(joints)
    keypoints, flags = triples[..., :2], triples[..., 2]
    junk = has_junk(keypoints, 2)
    people.refuse(
        np.count_nonzero(junk & (flags > 0), axis=1) > 0,
        "a labelled keypoint is NaN or out of range; mend it or set its flag to 0",
    )
    visibility = np.select([flags == OCCLUDED, flags > 0], [OCCLUDED, VISIBLE], UNLABELLED)
    return np.where(junk[..., None], 0.0, keypoints), visibility


def _ids(people: Columns) -> np.ndarray:
    """The file's ids where they are unique and positive; otherwise 1, 2, 3..."""
    ids = people.values("id")
    numbers = [int(each) if isinstance(each, str) and each.isdecimal() else each for each in ids]
    usable = {number for number in numbers if isinstance(number, int) and 0 < number < 2**63}
    return np.array(numbers, int) if len(usable) == len(ids) else np.arange(1, len(ids) + 1)


def _keypoint_scores(people: Columns, visibility: np.ndarray) -> np.ndarray | None:
    present = people.present("keypoint_scores")
    if not present.any():
        return None
    scores = people.vectors("keypoint_scores", visibility.shape[1], "one a joint")
    people.refuse(has_junk(scores, 1), "`keypoint_scores` holds NaN; mend the entry")
    return np.where(present[:, None], scores, visibility > UNLABELLED)
