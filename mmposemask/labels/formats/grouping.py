"""Put together the boxes, skeletons and single points that drawing tools keep apart."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mmposemask.boxes import box_areas
from mmposemask.errors import InputError
from mmposemask.labels.categories import names_people
from mmposemask.labels.formats.draft import Figure, box_around

LOOSE_JOINT = ""  # the label of a figure that is a single named point
_MARGIN = 0.05  # of a box's size: a joint on the body's outline often lies just outside


def assemble(shapes: Sequence[Figure]) -> list[Figure]:
    """The figures of one image. Shapes join by their group, or else by lying in a person's box."""
    boxes = [each for each in shapes if each.box]
    poses = [each for each in shapes if each.joints and each.label != LOOSE_JOINT]
    points: dict[int | str | None, list[Figure]] = defaultdict(list)
    for each in shapes:
        if each.label == LOOSE_JOINT and each.joints:
            points[each.group].append(each)
    ungrouped = _by_box(points.pop(None, []), boxes)
    poses += [_pose(group) for group in (*points.values(), *ungrouped)]

    box_of = _pair(poses, boxes)
    people = []
    for index, pose in enumerate(poses):
        box = boxes[box_of[index]] if index in box_of else Figure("person")
        people.append(replace(pose, label=pose.label or box.label, box=box.box))
    taken = set(box_of.values())
    return people + [box for index, box in enumerate(boxes) if index not in taken]


def _pose(points: Sequence[Figure]) -> Figure:
    joints = {name: joint for point in points for name, joint in point.joints.items()}
    if len(joints) < len(points):
        names = [name for point in points for name in point.joints]
        raise InputError(
            f"has {max(names, key=names.count)!r} twice for one person; "
            "give each person's shapes a group id of their own"
        )
    return replace(points[0], joints=joints)


def _by_box(points: list[Figure], boxes: Sequence[Figure]) -> list[list[Figure]]:
    """Ungrouped points, person by person."""
    boxes = [each for each in boxes if names_people(each.label)] or boxes
    if len(boxes) < 2 or not points:
        return [points] if points else []
    inside = _holds(boxes, points)
    for point, holders in zip(points, inside.sum(axis=1), strict=True):
        if holders != 1:
            raise InputError(
                f"has a point {next(iter(point.joints))!r} with no group id that lies in {holders} "
                "boxes; give each person's shapes a group id of their own"
            )
    return [[points[row] for row in np.flatnonzero(rows)] for rows in inside.T if rows.any()]


def _pair(poses: Sequence[Figure], boxes: Sequence[Figure]) -> dict[int, int]:
    """Each pose's box: the largest of its group, or the tightest free one that holds it."""
    if not poses or not boxes:
        return {}
    areas = box_areas(np.array([box.box for box in boxes]))
    largest = {boxes[index].group: int(index) for index in np.argsort(areas)}
    largest.pop(None, None)
    box_of = {
        row: largest.pop(each.group) for row, each in enumerate(poses) if each.group in largest
    }

    is_person = np.array([names_people(box.label) for box in boxes])
    unnamed = np.array([pose.label == LOOSE_JOINT and not is_person.any() for pose in poses])
    fits = _holds(boxes, poses) & (is_person | unnamed[:, None])
    rows, columns = np.nonzero(fits)
    fill = box_areas(_extents(poses))[rows] / np.maximum(areas[columns], 1)
    taken = set(box_of.values())
    for pose, box in np.column_stack([rows, columns])[np.argsort(-fill, kind="stable")].tolist():
        if pose not in box_of and box not in taken:
            box_of[pose] = box
            taken.add(box)
    return box_of


def _holds(boxes: Sequence[Figure], poses: Sequence[Figure]) -> np.ndarray:
    """(poses, boxes) bool."""
    corners, extents = np.array([each.box for each in boxes]), _extents(poses)[:, None]
    margin = _MARGIN * (corners[:, 2:] - corners[:, :2])
    low, high = corners[:, :2] - margin, corners[:, 2:] + margin
    return np.asarray(((low <= extents[..., :2]) & (extents[..., 2:] <= high)).all(axis=2))


def _extents(poses: Sequence[Figure]) -> np.ndarray:
    coordinates = (list(zip(*pose.joints.values(), strict=True)) for pose in poses)
    return np.array([box_around(xs, ys) for xs, ys, _ in coordinates])
