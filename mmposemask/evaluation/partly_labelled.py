"""Tell the poses of labelled people from those of people whom nobody labelled."""

import numpy as np
from hotcoco.primitives import bbox_iou

from mmposemask.labels.table import Labels, to_xywh

SAME_PERSON_IOU = 0.5


def on_labelled_people(truth: Labels, predictions: Labels, partners: np.ndarray) -> np.ndarray:
    """(M,) bool: the poses that are somebody's `partners`, or lie on a posed person's box.

    The box keeps a wrong or repeated pose of a labelled person in the count. The match keeps a
    right one whose box is drawn by another rule, such as round the joints alone.
    """
    kept = np.zeros(len(predictions), bool)
    kept[partners[truth.has_pose & (partners >= 0)]] = True
    people = truth[truth.has_pose]
    theirs, ours = to_xywh(people.boxes.astype(float)), to_xywh(predictions.boxes.astype(float))
    for rows, poses in zip(people.rows_by_image(), predictions.rows_by_image(), strict=True):
        if len(rows) and len(poses):
            overlaps = np.array(bbox_iou(ours[poses], theirs[rows], [False] * len(rows)))
            kept[poses] |= overlaps.max(axis=1) >= SAME_PERSON_IOU
    return kept
