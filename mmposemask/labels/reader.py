"""The one reader of label files."""

from pathlib import Path

from mmposemask.labels.coco import parse_dataset, repair_areas
from mmposemask.labels.joints import match_joints
from mmposemask.labels.schema import load_json, naming
from mmposemask.labels.table import Labels
from mmposemask.skeleton import Skeleton


def read_labels(path: str | Path, skeleton: Skeleton | None = None) -> Labels:
    """The people of a COCO keypoints file, with its joints in the file's order or in `skeleton`'s.

    A file of boxes, or of images alone, reads too: callers that need poses follow with
    `Labels.require_poses`.
    """
    with naming(path):
        labels = repair_areas(parse_dataset(load_json(Path(path)), skeleton), str(path))
        return labels if skeleton is None else match_joints(labels, skeleton)
