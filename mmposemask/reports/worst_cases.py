"""The people whom a model gets most wrong, each drawn as labelled and as predicted."""

from pathlib import Path

import cv2
import numpy as np

from mmposemask.evaluation.joint_accuracy import joint_similarities
from mmposemask.labels import UNLABELLED, Labels
from mmposemask.labels.anonymise import anonymise
from mmposemask.labels.frames import boxes_in_frame
from mmposemask.media import draw_poses, read_image
from mmposemask.poses import Poses
from mmposemask.reports.page import Page

CASES = 9
_TILE = 240  # pixels
_MARGIN = 1.3
_SAME_BOX = 0.01  # pixels; files round their boxes


def add_worst_cases(
    page: Page, truth: Labels, predictions: Labels, images: Path, *, blur: bool
) -> None:
    """`predictions` were made from the boxes of `truth`, and lie on its images."""
    people, partners = _pairs(truth, predictions)
    labelled = (truth.visibility[people] > UNLABELLED).sum(axis=1)
    similarity = (
        joint_similarities(truth[people], predictions.keypoints[partners]).sum(axis=1) / labelled
    )
    page.paragraph(
        "Labels on the left; on the right, the joints that the model is sure of. "
        "Wrong labels tend to show up here too."
    )
    if blur:
        page.paragraph(
            "Labelled faces and all around each box are blurred. "
            "A face with no label stays sharp where it lies within the box."
        )
    for case in np.argsort(similarity)[:CASES]:
        row, entry = people[case], truth.images[truth.image_index[people[case]]]
        frame = read_image(images / entry.file_name)
        if blur:
            everyone = np.flatnonzero(truth.image_index == truth.image_index[row])
            frame = _blur_around(anonymise(frame, truth, everyone), truth.boxes[row])
        poses = truth.poses(people[[case]]), predictions.poses(partners[[case]])
        picture = np.hstack([_tile(frame, pose, truth.boxes[row]) for pose in poses])
        page.image(picture, f"OKS {similarity[case]:.2f}: id {truth.ids[row]} in {entry.file_name}")


def _pairs(truth: Labels, predictions: Labels) -> np.ndarray:
    """(2, N): the rows of posed people, and of the poses that came from their boxes."""
    boxes, pairs = boxes_in_frame(truth), []
    for own, theirs in zip(truth.rows_by_image(), predictions.rows_by_image(), strict=True):
        posed = own[truth.has_pose[own]]
        same = (np.abs(boxes[posed, None] - predictions.boxes[theirs]) <= _SAME_BOX).all(axis=2)
        mine, matched = np.nonzero(same)
        pairs.append([posed[mine], theirs[matched]])
    return np.hstack(pairs)


def _blur_around(frame: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Neighbours need not have labels, so nothing says where their faces are."""
    left, top, right, bottom = box.clip(0).astype(int)
    reach = max(right - left, bottom - top) // 3 + 1
    blurred = cv2.blur(frame, (reach, reach))
    blurred[top:bottom, left:right] = frame[top:bottom, left:right]
    return blurred


def _tile(frame: np.ndarray, pose: Poses, box: np.ndarray) -> np.ndarray:
    side = _MARGIN * (box[2:] - box[:2]).max()
    shift, zoom = side / 2 - (box[:2] + box[2:]) / 2, np.full(2, _TILE / side)
    tile = cv2.warpAffine(frame, np.column_stack([np.diag(zoom), shift * zoom]), (_TILE, _TILE))
    return draw_poses(tile, pose.moved(shift, zoom), blur=False)
