"""Tell the poses of labelled people from those of people whom nobody labelled."""

import numpy as np

from mmposemask.evaluation.crowding import box_overlaps
from mmposemask.evaluation.matching import ALL, match
from mmposemask.labels.table import Labels

SAME_PERSON_IOU = 0.5


def on_labelled_people(truth: Labels, poses: Labels) -> np.ndarray:
    """(M,) bool: the `poses`, which come best first, that match a posed person or their box.

    The box keeps a wrong or repeated pose of a labelled person in the count. The match keeps a
    right one whose box is drawn by another rule, such as round the joints alone.
    """
    kept = match(truth, poses)[ALL].partners >= 0
    people = truth[truth.has_pose]
    for theirs, ours in zip(people.rows_by_image(), poses.rows_by_image(), strict=True):
        overlaps = box_overlaps(poses.boxes[ours], people.boxes[theirs])
        kept[ours] |= (overlaps >= SAME_PERSON_IOU).any(axis=1)
    return kept
