"""Read and write labels."""

from mmposemask.labels.joints import select_joints
from mmposemask.labels.reader import read_labels
from mmposemask.labels.results import read_boxes, read_predictions
from mmposemask.labels.table import OCCLUDED, UNLABELLED, VISIBLE, ImageEntry, Labels
from mmposemask.labels.writer import encode_labels, write_labels, write_results

__all__ = [
    "OCCLUDED",
    "UNLABELLED",
    "VISIBLE",
    "ImageEntry",
    "Labels",
    "encode_labels",
    "read_boxes",
    "read_labels",
    "read_predictions",
    "select_joints",
    "write_labels",
    "write_results",
]
