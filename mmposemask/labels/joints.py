"""Bring labels into the joint order of another skeleton."""

import logging
from dataclasses import replace

from mmposemask.errors import InputError
from mmposemask.labels.table import Labels
from mmposemask.skeleton import Skeleton, joint_key

logger = logging.getLogger("mmposemask")


def match_joints(labels: Labels, skeleton: Skeleton) -> Labels:
    """The same labels on `skeleton`, which must have as many joints, matched by name.

    Names that `skeleton` lacks are taken by position, provided that all others are in place.
    """
    names = labels.skeleton.names
    if len(names) != len(skeleton):
        raise InputError(
            f"has {len(names)} keypoints a person where {len(skeleton)} are expected; "
            "use labels and a model with the same joints"
        )
    index_of = {joint_key(name): index for index, name in enumerate(names)}
    wanted = [joint_key(name) for name in skeleton.names]
    order = [index_of.get(key, index) for index, key in enumerate(wanted)]
    missing = [name for name in skeleton.names if joint_key(name) not in index_of]
    if missing and order != sorted(set(order)):
        raise InputError(f"has no joint named {', '.join(missing)}; rename them in `categories`")
    if missing:
        logger.warning("The labels name no %s: joints are taken by position", ", ".join(missing))
    joint_scores = labels.keypoint_scores
    return replace(
        labels,
        skeleton=skeleton,
        keypoints=labels.keypoints[:, order],
        visibility=labels.visibility[:, order],
        keypoint_scores=None if joint_scores is None else joint_scores[:, order],
    )
