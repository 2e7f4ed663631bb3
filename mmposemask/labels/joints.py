"""Bring labels onto the joints of another skeleton."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from mmposemask.errors import InputError
from mmposemask.labels.table import Labels
from mmposemask.skeleton import Skeleton

logger = logging.getLogger("mmposemask")


def select_joints(labels: Labels, skeleton: Skeleton) -> Labels:
    """The same people with only `skeleton`'s joints, found by name. Boxes and areas stay."""
    found = labels.skeleton.indices(skeleton.names)
    if None in found:
        raise InputError(
            f"has {len(labels.skeleton)} keypoints a person where {len(skeleton)} are expected, "
            f"and no joint named {_missing(skeleton, found)}; rename them, or use a model with "
            "the labels' joints, as `mmposemask fit` makes"
        )
    return _take(labels, skeleton, [index for index in found if index is not None])


def match_joints(labels: Labels, skeleton: Skeleton) -> Labels:
    """As `select_joints`, but unknown names are taken by position if all others are in place."""
    found = labels.skeleton.indices(skeleton.names)
    if None not in found or not labels.skeleton.lines_up_with(skeleton):
        return select_joints(labels, skeleton)
    logger.warning("The labels name no %s: joints are taken by position", _missing(skeleton, found))
    return _take(labels, skeleton, range(len(skeleton)))


def shared_joints(labelled: Skeleton, predicted: Skeleton) -> Skeleton:
    """The `labelled` joints on which a model with the `predicted` ones can be scored."""
    if predicted.lines_up_with(labelled):
        return labelled
    found = predicted.indices(labelled.names)
    shared = [joint for joint, index in enumerate(found) if index is not None]
    if not shared:
        raise InputError(
            f"the {len(predicted)} predicted joints and the {len(labelled)} labelled ones have no "
            "name in common; use labels and a model with the same joints"
        )
    return labelled.subset(shared)


def _missing(skeleton: Skeleton, found: Sequence[int | None]) -> str:
    return ", ".join(name for name, at in zip(skeleton.names, found, strict=True) if at is None)


def _take(labels: Labels, skeleton: Skeleton, joints: Sequence[int]) -> Labels:
    order, joint_scores = list(joints), labels.keypoint_scores
    return replace(
        labels,
        skeleton=skeleton,
        keypoints=labels.keypoints.take(order, axis=1),
        visibility=labels.visibility.take(order, axis=1),
        keypoint_scores=None if joint_scores is None else joint_scores.take(order, axis=1),
    )
