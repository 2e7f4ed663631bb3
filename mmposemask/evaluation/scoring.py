"""Score predictions against labels, as a whole and part by part."""

from dataclasses import replace

import numpy as np

from mmposemask.errors import InputError
from mmposemask.evaluation.crowding import image_crowding
from mmposemask.evaluation.curves import accuracy
from mmposemask.evaluation.joint_accuracy import joint_accuracies
from mmposemask.evaluation.matching import ALL, ANY_AREA, best_first, match
from mmposemask.evaluation.partly_labelled import on_labelled_people
from mmposemask.evaluation.scores import Scores
from mmposemask.labels.joints import match_joints, select_joints, shared_joints
from mmposemask.labels.schema import without_cycle_collection
from mmposemask.labels.table import OCCLUDED, VISIBLE, Labels

SIZES = {"small": (0.0, 32.0**2), "medium": (32.0**2, 96.0**2), "large": (96.0**2, ANY_AREA[1])}
CROWDING = {"sparse": (0.0, 0.1), "crowded": (0.1, 0.3), "packed": (0.3, np.inf)}
JOINTS = {"visible": VISIBLE, "occluded": OCCLUDED}


@without_cycle_collection()
def score(
    truth: Labels,
    predictions: Labels,
    max_people: int | None = None,
    *,
    partly_labelled: bool = False,
) -> Scores:
    """COCO's keypoint measures of `predictions` as they stand, with images matched by id.

    Every pose counts, unless `max_people` keeps only the best of each image; COCO keeps 20. With
    `partly_labelled`, poses on no labelled person are ignored. Only the joints that both the
    truth and the predictions have are scored.
    """
    labelled_joints = truth.skeleton.names
    truth, poses, ignored = as_scored(truth, predictions, max_people, partly_labelled)
    matches = match(truth, poses, SIZES, JOINTS)
    crowding = image_crowding(truth)
    breakdowns = {
        "size": {name: accuracy(matches[name]) for name in SIZES},
        "crowding": {
            name: accuracy(matches[ALL], (low <= crowding) & (crowding < high))
            for name, (low, high) in CROWDING.items()
        },
        "joints": {name: accuracy(matches[name]) for name in JOINTS},
    }
    model = str(truth.info.get("model") or "an unnamed model")
    return Scores(
        overall=accuracy(matches[ALL]),
        breakdowns=breakdowns,
        joints=joint_accuracies(truth, poses, matches[ALL].partners),
        unscored_joints=tuple(name for name in labelled_joints if name not in truth.skeleton.names),
        images=len(truth.images),
        predictions=len(predictions),
        excused=matches[ALL].excused,
        ignored=ignored,
        max_people=max_people,
        labelled_by=model if truth.info.get("model_labelled") else None,
    )


def as_scored(
    truth: Labels, predictions: Labels, max_people: int | None, partly_labelled: bool
) -> tuple[Labels, Labels, int | None]:
    """The truth on the joints to score, the poses that count, best first, and `Scores.ignored`."""
    if max_people is not None and max_people < 1:
        raise InputError(f"max_people is {max_people}; give 1 or more, or leave it out for no cap")
    if len(predictions):
        truth = select_joints(truth, shared_joints(truth.skeleton, predictions.skeleton))
    poses, ignored = best_first(_aligned(predictions, truth)), None
    if partly_labelled:
        poses = poses[on_labelled_people(truth, poses)]
        ignored = len(predictions) - len(poses)
    if max_people is not None:
        poses = poses[np.sort(np.hstack([rows[:max_people] for rows in poses.rows_by_image()]))]
    return truth, poses, ignored


def _aligned(predictions: Labels, truth: Labels) -> Labels:
    """`predictions` on the images and joints of `truth`."""
    # COCO's matching would take a NaN pose for a perfect one.
    if not np.isfinite(predictions.keypoints).all():
        raise InputError("the predicted keypoints hold NaN; check whether the model has diverged")
    index_of = {image.id: index for index, image in enumerate(truth.images)}
    if strangers := [image.id for image in predictions.images if image.id not in index_of]:
        raise InputError(f"the labels have no image with the predictions' id {strangers[0]}")
    if not len(predictions):
        return truth[:0]
    partners = np.array([index_of[image.id] for image in predictions.images])
    moved = replace(predictions, images=truth.images, image_index=partners[predictions.image_index])
    return match_joints(moved, truth.skeleton)
