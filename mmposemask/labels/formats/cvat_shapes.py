"""The shapes of CVAT's XML, in one image or along a track."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from xml.etree.ElementTree import Element

from mmposemask.errors import InputError
from mmposemask.labels.formats.draft import Box, Figure, Joint, numbers
from mmposemask.labels.formats.grouping import LOOSE_JOINT
from mmposemask.labels.schema import complaints_about
from mmposemask.labels.table import OCCLUDED, VISIBLE
from mmposemask.skeleton import joint_key


def read_shape(shape: Element, owner: Element, *, loose_points: bool) -> Figure | None:
    """A box, a skeleton or, with `loose_points`, a single point; None for any other shape.

    `owner` has the label and the group: it is the shape's track, or the shape itself.
    """
    label, group = owner.get("label", ""), owner.get("group_id")
    group = None if group == "0" else group
    if _is_set(shape, "outside") or not label:
        return None
    if shape.tag == "box":
        return Figure(label, _box(shape), group=group)
    if shape.tag == "skeleton":
        points = [each for each in shape.findall("points") if not _is_set(each, "outside")]
        joints = {joint_key(each.get("label", "")): _joint(each) for each in points}
        return Figure(label, None, joints, group)
    if shape.tag == "points" and is_loose_joint(shape, loose_points=loose_points):
        return Figure(LOOSE_JOINT, None, {joint_key(label): _joint(shape)}, group)
    return None


def is_loose_joint(points: Element, *, loose_points: bool) -> bool:
    """Whether a `points` shape outside a skeleton is a joint. One of many positions names none."""
    return loose_points and ";" not in points.get("points", "")


def read_track(track: Element, step: int, *, loose_points: bool) -> dict[int, Figure]:
    """The track's figure in each frame that shows it."""
    listed = {}
    for shape in track:
        if "frame" in shape.attrib:
            with complaints_about(f"frame {shape.get('frame')}"):
                listed[frame_of(shape)] = read_shape(shape, track, loose_points=loose_points)
    # CVAT lists every frame but the deleted ones. Other tools list keyframes alone.
    complete = track.find("*[@keyframe='0']") is not None
    shown = listed.items() if complete else _interpolated(listed, step)
    figures = {frame: figure for frame, figure in shown if figure}
    for joint_track in track.findall("track"):  # how early versions wrote a skeleton's joints
        for frame, point in read_track(joint_track, step, loose_points=True).items():
            if frame in figures:
                joints = {**figures[frame].joints, **point.joints}
                figures[frame] = replace(figures[frame], joints=joints)
    # A skeleton leaves the picture by all its joints being outside.
    return {frame: each for frame, each in figures.items() if each.box or each.joints}


def frame_of(shape: Element) -> int:
    return int(numbers([shape.get("frame")])[0])


def _interpolated(listed: Mapping[int, Figure | None], step: int) -> Iterator[tuple[int, Figure]]:
    frames = sorted(listed)
    for start, end in pairwise([*frames, *(frame + 1 for frame in frames[-1:])]):
        if first := listed[start]:
            yield start, first
            for frame in range(start + step, end, step):
                yield frame, _blend(first, listed[end] or first, (frame - start) / (end - start))


def _blend(first: Figure, last: Figure, share: float) -> Figure:
    def mix(start: float, end: float) -> float:
        return start + share * (end - start)

    if first.box and last.box:
        left, top, right, bottom = map(mix, first.box, last.box)
        return replace(first, box=(left, top, right, bottom))
    joints = {}
    for name, (x, y, flag) in first.joints.items():
        to_x, to_y, _ = last.joints.get(name, (x, y, flag))
        joints[name] = mix(x, to_x), mix(y, to_y), flag
    return replace(first, joints=joints)


def _box(shape: Element) -> Box:
    """The upright box around CVAT's, which may be turned about its centre."""
    left, top, right, bottom = numbers(shape.get(key) for key in ("xtl", "ytl", "xbr", "ybr"))
    angle = math.radians(numbers([shape.get("rotation", 0)])[0])
    cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
    x, y = (left + right) / 2, (top + bottom) / 2
    wide, high = abs(right - x), abs(bottom - y)
    wide, high = wide * cos + high * sin, wide * sin + high * cos
    return x - wide, y - high, x + wide, y + high


def _joint(point: Element) -> Joint:
    position = numbers(point.get("points", "").split(","))
    if len(position) != 2:
        raise InputError(f"has a joint at {point.get('points')!r}; give it as `x,y`")
    return position[0], position[1], OCCLUDED if _is_set(point, "occluded") else VISIBLE


def _is_set(shape: Element, flag: str) -> bool:
    return shape.get(flag, "0").strip().lower() in ("1", "true")
