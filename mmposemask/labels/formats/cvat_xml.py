"""CVAT's own XML, "for images" and "for video"."""

import logging
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from mmposemask.errors import InputError
from mmposemask.labels.formats.cvat_shapes import frame_of, is_loose_joint, read_shape, read_track
from mmposemask.labels.formats.draft import Figure, Picture, as_coco, infer_skeletons, numbers
from mmposemask.labels.formats.grouping import assemble
from mmposemask.labels.formats.xml_tree import load_xml
from mmposemask.labels.image_names import find_images
from mmposemask.labels.schema import complaints_about
from mmposemask.skeleton import Skeleton

logger = logging.getLogger("mmposemask")

MAX_TRACKED_SHAPES = 2_000_000
_FRAME = re.compile(r"(.*/)?frame_\d+")  # CVAT's name for a frame of a video, with no suffix


def read_cvat_xml(path: Path, expected: Skeleton | None, images: Path | None) -> dict[str, Any]:
    root = load_xml(path)
    if root.tag != "annotations":
        raise InputError(f"is XML of <{root.tag}>, not CVAT's; export it as CVAT 1.1 or as COCO")
    loose_points = root.find("*/skeleton") is None
    pictures = _stills(root, loose_points) + _video_frames(root, loose_points)
    if images is not None:
        pictures = _with_frames_on_disk(pictures, images)
    points = root.findall("*/points")
    if unread := [each for each in points if not is_loose_joint(each, loose_points=loose_points)]:
        logger.warning(
            "%s: leaving out %d `points` shapes, which name no joint; label poses as skeletons",
            path,
            len(unread),
        )
    declared = _declared_skeletons(root)
    skeletons = infer_skeletons(pictures, expected) | declared
    for picture in pictures:
        for figure in picture.figures:
            if strangers := figure.joints.keys() - set(skeletons[figure.label].keys):
                raise InputError(
                    f"{picture.file_name}: the label {figure.label!r} has no joint "
                    f"{min(strangers)!r}; mend the name"
                )
    return as_coco(pictures, skeletons)


def _stills(root: Element, loose_points: bool) -> list[Picture]:
    entries = root.findall("image")
    by_subset = len({entry.get("subset") for entry in entries}) > 1  # as a project's folders are
    pictures = []
    for entry in entries:
        name = entry.get("name", "")
        with complaints_about(f"image {name!r}"):
            width, height = numbers([entry.get("width"), entry.get("height")])
            shapes = [read_shape(each, each, loose_points=loose_points) for each in entry]
            figures = assemble([each for each in shapes if each])
        name += ".png" if _FRAME.fullmatch(name) else ""
        name = f"{entry.get('subset')}/{name}" if by_subset else name
        pictures.append(Picture(name, (int(width), int(height)), figures))
    return pictures


def _video_frames(root: Element, loose_points: bool) -> list[Picture]:
    """The frames that show a shape, under the names that CVAT gives them on export."""
    tracks = root.findall("track")
    if not tracks:
        return []
    if len({track.get("task_id") for track in tracks}) > 1:
        raise InputError("has the tracks of several videos; export each task by itself")
    with complaints_about("<original_size>"):
        sides = (root.findtext(f"meta//original_size/{side}") for side in ("width", "height"))
        width, height = numbers(sides)
    skipping = re.search(r"step=([1-9]\d{0,8})", root.findtext("meta//frame_filter", ""))
    step = int(skipping[1]) if skipping else 1
    listed = (
        [frame_of(each) for each in track.findall("*[@frame]")] for track in root.iter("track")
    )
    if sum(max(each) - min(each) for each in listed if each) > MAX_TRACKED_SHAPES * step:
        raise InputError(f"tracks over the limit of {MAX_TRACKED_SHAPES:,} shapes; split the task")

    shapes: dict[int, list[Figure]] = defaultdict(list)
    for track in tracks:
        with complaints_about(f"track {track.get('id')}"):
            for frame, figure in read_track(track, step, loose_points=loose_points).items():
                shapes[frame].append(figure)
    video = root.findtext("meta//source") or root.findtext("meta//task/name") or "video"
    pictures = []
    for frame in sorted(shapes):
        with complaints_about(f"frame {frame}"):
            figures, extra = assemble(shapes[frame]), {"video": video, "frame": frame}
        pictures.append(Picture(f"frame_{frame:06}.png", (int(width), int(height)), figures, extra))
    return pictures


def _with_frames_on_disk(pictures: list[Picture], images: Path) -> list[Picture]:
    """The frames of a video under the suffix that they have in `images`."""
    stems = (each.file_name.removesuffix(".png") for each in pictures)
    frames = list(dict.fromkeys(filter(_FRAME.fullmatch, stems)))
    found = find_images(frames, images, by_stem=True) if frames else []
    names = {f"{stem}.png": name for stem, name in zip(frames, found, strict=True) if name}
    return [replace(each, file_name=names.get(each.file_name, each.file_name)) for each in pictures]


def _declared_skeletons(root: Element) -> dict[str, Skeleton]:
    labels = root.findall("meta//labels/label")
    joints: dict[str, dict[str, None]] = defaultdict(dict)
    for label in labels:
        if parent := label.findtext("parent"):
            joints[parent][label.findtext("name", "")] = None
    drawings = {label.findtext("name"): label.findtext("svg", "") for label in labels}
    return {
        label: Skeleton.from_names(list(names), _limbs(drawings.get(label, ""), list(names)))
        for label, names in joints.items()
    }


def _limbs(svg: str, names: list[str]) -> list[tuple[int, int]]:
    tags = [dict(re.findall(r'data-([a-z-]+)="([^"]*)"', tag)) for tag in svg.split("<")]
    joint_of = {
        tag.get("node-id"): names.index(tag["label-name"])
        for tag in tags
        if tag.get("label-name") in names
    }
    ends = [(tag["node-from"], tag.get("node-to")) for tag in tags if "node-from" in tag]
    return [(joint_of[a], joint_of[b]) for a, b in ends if a in joint_of and b in joint_of]
