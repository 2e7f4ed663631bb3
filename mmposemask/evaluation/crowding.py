"""How much the people of an image overlap."""

import numpy as np
from hotcoco.primitives import bbox_iou

from mmposemask.labels.table import Labels, to_xywh


def highest_overlaps(boxes: np.ndarray) -> np.ndarray:
    """(N, 4) xyxy -> (N,): each box's highest IoU with another, 0 if it is alone."""
    if len(boxes) < 2:
        return np.zeros(len(boxes))
    xywh = to_xywh(boxes.astype(float))
    overlaps = np.array(bbox_iou(xywh, xywh, [False] * len(boxes)))
    np.fill_diagonal(overlaps, 0)
    return overlaps.max(axis=1)


def image_crowding(labels: Labels) -> np.ndarray:
    """For each image, the mean over its people of their highest overlap; 0 if it has nobody."""
    people = labels[~labels.is_crowd]
    overlaps = [highest_overlaps(people.boxes[rows]) for rows in people.rows_by_image()]
    return np.array([each.mean() if len(each) else 0.0 for each in overlaps])
