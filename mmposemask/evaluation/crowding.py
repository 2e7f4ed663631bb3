"""How much the people of an image overlap."""

import numpy as np
from hotcoco.primitives import bbox_iou

from mmposemask.boxes import to_xywh
from mmposemask.labels.table import Labels


def box_overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(N, 4), (M, 4) xyxy -> (N, M): the IoU of each pair."""
    xywh = to_xywh(first.astype(float)), to_xywh(second.astype(float))
    return np.reshape(bbox_iou(*xywh, np.zeros(len(second), bool)), (len(first), len(second)))


def highest_overlaps(boxes: np.ndarray) -> np.ndarray:
    """(N, 4) xyxy -> (N,): each box's highest IoU with another, 0 if it is alone."""
    overlaps = box_overlaps(boxes, boxes)
    np.fill_diagonal(overlaps, 0)
    return overlaps.max(axis=1, initial=0)


def image_crowding(labels: Labels) -> np.ndarray:
    """For each image, the mean over its people of their highest overlap; 0 if it has nobody."""
    people = (rows[~labels.is_crowd[rows]] for rows in labels.rows_by_image())
    overlaps = (highest_overlaps(labels.boxes[rows]) for rows in people)
    return np.array([each.mean() if len(each) else 0.0 for each in overlaps])
