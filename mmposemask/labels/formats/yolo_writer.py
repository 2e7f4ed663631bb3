"""Write labels as a YOLO-pose dataset."""

import numpy as np
import yaml

from mmposemask.labels.frames import frame_sizes
from mmposemask.labels.table import UNLABELLED, Labels


def encode_yolo_labels(labels: Labels) -> list[bytes]:
    """The label file of each of `labels.images`.

    YOLO has no crowd regions, and Ultralytics drops an image with any value outside 0 to 1. So
    boxes are cut to the image, and joints outside it are left unlabelled.
    """
    people = labels[~labels.is_crowd]
    sizes = frame_sizes(people)
    boxes = (people.boxes / np.tile(sizes, 2)).clip(0, 1)
    low, high = boxes[:, :2], boxes[:, 2:]
    positions = people.keypoints / sizes[:, None]
    kept = (people.visibility > UNLABELLED) & ((positions >= 0) & (positions <= 1)).all(axis=2)
    joints = np.where(kept[..., None], np.dstack([positions, people.visibility]), 0)
    table = np.hstack([(low + high) / 2, high - low, joints.reshape(-1, 3 * len(people.skeleton))])
    line = "0" + " %.6f" * 4 + " %.6f %.6f %d" * len(people.skeleton) + "\n"
    return [
        "".join(line % tuple(row) for row in table[rows].tolist()).encode()
        for rows in people.rows_by_image()
    ]


def encode_yolo_description(labels: Labels) -> bytes:
    """The dataset's YAML file. `val` is left open: these labels are one split."""
    skeleton = labels.skeleton
    description: dict[str, object] = {
        "train": "images",
        "val": None,
        "names": {0: "person"},
        "kpt_shape": [len(skeleton), 3],
        "flip_idx": list(skeleton.flip_indices),
        "kpt_names": {0: list(skeleton.names)},
    }
    if labels.info.get("model_labelled"):
        description["info"] = {"model_labelled": True, "model": str(labels.info.get("model", ""))}
    return yaml.safe_dump(description, sort_keys=False, default_flow_style=None).encode()
