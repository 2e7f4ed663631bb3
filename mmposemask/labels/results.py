"""Read a model's output onto the images of the labels that it was run on."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mmposemask.boxes import body_areas, box_areas, joint_extents
from mmposemask.errors import InputError
from mmposemask.labels.coco import parse_dataset
from mmposemask.labels.columns import Columns, has_junk
from mmposemask.labels.image_names import match_images, require_same_size
from mmposemask.labels.joints import match_joints, shared_joints
from mmposemask.labels.schema import (
    Result,
    complaints_about,
    convert,
    load_json,
    without_cycle_collection,
)
from mmposemask.labels.table import UNLABELLED, VISIBLE, Labels
from mmposemask.skeleton import COCO, Skeleton

logger = logging.getLogger("mmposemask")


@without_cycle_collection()
def read_predictions(path: str | Path, truth: Labels) -> Labels:
    """Scored poses on `truth`'s images, with those of its joints that they have.

    A COCO results list is matched by image id. Unless it names its joints, 17 are taken to be
    COCO's in COCO's order, any others to be `truth`'s. A whole dataset file is matched by image
    name and joint name. A pose without a score has score 1.
    """
    with complaints_about(path):
        document = load_json(Path(path))
        if isinstance(document, list):
            return _listed_poses(_people(document, truth), truth)
        labels = parse_dataset(document, truth.skeleton)
        # A model's pose counts even if it was sure of no joint; a bare box does not.
        posed = ~labels.is_crowd & labels.keypoints.any(axis=(1, 2))
        if labels.keypoint_scores is None:
            posed &= labels.has_pose
        if len(labels) and not posed.any():
            raise InputError("has boxes only, with no keypoints; give a pose model's results")
        return _onto_images(_onto_joints(labels[posed], truth), truth, path)


def read_boxes(path: str | Path, truth: Labels) -> Labels:
    """A detector's results list as scored boxes on `truth`'s images; boxes of no size are left out.

    A lone category is taken for people whatever its id; among several, `truth`'s person id is.
    """
    with complaints_about(path):
        document = load_json(Path(path))
        if not isinstance(document, list):
            raise InputError("is not a results list; give a list of `image_id`, `bbox`, `score`")
        people = _people(document, truth)
        people.refuse(~people.present("bbox"), "has no `bbox`; give a detector's results")
        found = _found(people, truth, people.boxes())
        return found[box_areas(found.boxes) > 0]


def _people(document: list[Any], truth: Labels) -> Columns:
    records = convert(document, list[Result])
    categories = {record.category_id for record in records}
    wanted = categories.intersection(truth.category_ids) if len(categories) > 1 else categories
    if records and not wanted:
        raise InputError(
            f"has several categories, and none is the labels' person id {truth.category_ids[0]}; "
            "keep only the people"
        )
    positions = [row for row, record in enumerate(records) if record.category_id in wanted]
    return Columns([records[row] for row in positions], positions, "results")


def _found(people: Columns, truth: Labels, boxes: np.ndarray) -> Labels:
    count, joints = len(boxes), len(truth.skeleton)
    stranger = "the labels have no image with this id; give the labels that the model was run on"
    return Labels(
        skeleton=truth.skeleton,
        images=truth.images,
        image_index=people.image_index(truth.images, stranger),
        ids=np.arange(1, count + 1),
        boxes=boxes,
        areas=body_areas(boxes),
        is_crowd=np.zeros(count, bool),
        keypoints=np.zeros((count, joints, 2)),
        visibility=np.full((count, joints), UNLABELLED),
        scores=people.scores(),
        category_ids=truth.category_ids,
    )


def _listed_poses(people: Columns, truth: Labels) -> Labels:
    people.refuse(~people.present("keypoints"), "has no `keypoints`; give a pose model's results")
    skeleton = _listed_skeleton(people, truth.skeleton)
    triples = people.triples(len(skeleton))
    people.refuse(has_junk(triples, (1, 2)), "`keypoints` holds NaN or is out of range; mend it")
    keypoints, joint_scores = triples[..., :2], triples[..., 2]
    extents = joint_extents(keypoints, np.ones(joint_scores.shape, bool))
    boxes = np.where(people.present("bbox")[:, None], people.boxes(), extents)
    poses = replace(
        _found(people, truth, boxes),
        skeleton=skeleton,
        keypoints=keypoints,
        visibility=np.where(joint_scores > 0, VISIBLE, UNLABELLED),
        keypoint_scores=joint_scores,
    )
    return _onto_joints(poses, truth)


def _listed_skeleton(people: Columns, labelled: Skeleton) -> Skeleton:
    if not people.records:
        return labelled
    first = people.records[0]
    if isinstance(first, Result) and first.keypoint_names:
        return Skeleton.from_names(first.keypoint_names)
    values = len(first.keypoints or ())
    shared = set(labelled.names) & set(COCO.names)
    same_size = len(labelled) == len(COCO)
    if values != 3 * len(COCO) or not shared or (same_size and len(shared) < len(COCO)):
        return labelled
    if same_size and labelled.names != COCO.names:
        logger.warning("The labels reorder COCO's joints; the results are read in COCO's order")
    return COCO


def _onto_joints(poses: Labels, truth: Labels) -> Labels:
    return match_joints(poses, shared_joints(truth.skeleton, poses.skeleton))


def _onto_images(labels: Labels, truth: Labels, path: str | Path) -> Labels:
    partners = match_images(labels.images, truth.images)
    matched = np.count_nonzero(partners >= 0)
    if not matched:
        example = f", such as {truth.images[0].file_name!r}" if truth.images else ""
        raise InputError(f"names none of the labelled images{example}; predict on those images")
    for image, partner in zip(labels.images, partners, strict=True):
        if partner >= 0:
            require_same_size(image, truth.images[partner], "the labels")
    if matched < len(truth.images):
        missing = len(truth.images) - matched
        logger.warning("%s: lacks %d labelled images; their people count as missed", path, missing)
    moved = replace(
        labels,
        images=truth.images,
        image_index=partners[labels.image_index],
        areas=body_areas(labels.boxes),
        scores=np.ones(len(labels)) if labels.scores is None else labels.scores,
    )
    return moved[moved.image_index >= 0]
