"""Estimate a person's box where the labels have only the extent of their joints."""

import logging
from dataclasses import replace

import numpy as np

from mmposemask.boxes import (
    body_areas,
    box_areas,
    centre_and_span,
    enclosing,
    joint_extents,
    sides,
    widened,
)
from mmposemask.labels.frames import frame_sizes
from mmposemask.labels.table import UNLABELLED, Labels

logger = logging.getLogger("mmposemask")

_ROUNDING = 0.05  # pixels; tools round boxes and joints apart
_EARS = ("left_ear", "right_ear")
_FACE = ("nose", "left_eye", "right_eye", *_EARS)
# Both were fitted to the boxes of COCO's people.
_MARGIN = 0.1  # of the extent's longer side
_BUST = (-1, -1, 1, 2)  # the head and shoulders, in head widths from the middle of the face


def grow_joint_boxes(labels: Labels, source: str) -> Labels:
    """Give a whole box to each person whose own ends at their joints, as CVAT's do.

    Behind a desk that is a strip across the eyes. A model would be trained and tested on crops
    that no detector gives it, and OKS would allow less than a pixel.
    """
    extents = joint_extents(labels.keypoints, labels.visibility > UNLABELLED)
    limits = np.tile(frame_sizes(labels), 2)
    gaps = np.abs(labels.boxes.clip(0, limits) - extents.clip(0, limits))
    tight = (gaps <= _ROUNDING).all(axis=1) & labels.has_pose & sides(extents).any(axis=1)
    if not tight.any():
        return labels
    logger.warning(
        "%s: the box ends at the joints for %d people; growing it to the size of a person",
        source,
        tight.sum(),
    )
    whole = enclosing(_person_boxes(labels, extents).clip(0, limits), labels.boxes)
    of_extent = tight & np.isclose(labels.areas, box_areas(labels.boxes), rtol=0.01)
    return replace(
        labels,
        boxes=np.where(tight[:, None], whole, labels.boxes),
        areas=np.where(of_extent, body_areas(whole), labels.areas),
    )


def _person_boxes(labels: Labels, extents: np.ndarray) -> np.ndarray:
    labelled = labels.visibility > UNLABELLED
    face, ears = (labelled & np.isin(labels.skeleton.keys, names) for names in (_FACE, _EARS))
    centres, spans = centre_and_span(labels.keypoints, face)
    # With no ear, the joints span about half of the head.
    widths = spans * np.where(ears.any(axis=1), 1, 2)
    busts = np.tile(centres, 2) + widths[:, None] * _BUST
    bodies = widened(extents, _MARGIN)
    return np.where(face.any(axis=1, keepdims=True), enclosing(bodies, busts), bodies)
