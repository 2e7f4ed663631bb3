"""What CVAT needs to show poses for correction: a skeleton label, and COCO as it reads it."""

import json
from html import escape

import numpy as np

from mmposemask.labels.table import UNLABELLED, Labels
from mmposemask.labels.writer import as_document


def encode_cvat_annotations(labels: Labels) -> bytes:
    """The people with poses, for CVAT's "COCO Keypoints 1.0", which takes nothing but skeletons."""
    document = as_document(labels[labels.has_pose])
    for annotation in document["annotations"]:
        annotation["segmentation"] = []  # its importer requires the field
        # A model's scores would say nothing about the corrected pose.
        annotation.pop("score", None)
        annotation.pop("keypoint_scores", None)
    return json.dumps(document, separators=(",", ":")).encode()


def encode_cvat_label(labels: Labels) -> bytes:
    """The text for the Raw tab of CVAT's label editor."""
    joints = [{"name": name, "type": "points", "attributes": []} for name in labels.skeleton.names]
    label = {"name": "person", "type": "skeleton", "attributes": [], "sublabels": joints}
    return json.dumps([label | {"svg": _svg(labels)}], indent=2).encode()


def _svg(labels: Labels) -> str:
    """CVAT's template of a new skeleton: bare elements in a square of 100, with nodes from 1."""
    points = (5 + 90 * _mean_pose(labels[labels.has_pose])).round(1).tolist()
    limbs = [
        f'<line x1="{points[start][0]}" y1="{points[start][1]}" x2="{points[end][0]}" '
        f'y2="{points[end][1]}" data-type="edge" data-node-from="{start + 1}" '
        f'data-node-to="{end + 1}"></line>'
        for start, end in labels.skeleton.limbs
    ]
    joints = [
        f'<circle r="0.75" cx="{x}" cy="{y}" data-type="element node" data-element-id="{node}" '
        f'data-node-id="{node}" data-label-name="{escape(name)}"></circle>'
        for node, (name, (x, y)) in enumerate(zip(labels.skeleton.names, points, strict=True), 1)
    ]
    return "\n".join(limbs + joints)


def _mean_pose(people: Labels) -> np.ndarray:
    """(K, 2) in fractions of the box. Joints that nobody has line up along the bottom."""
    starts, sizes = people.boxes[:, None, :2], (people.boxes[:, 2:] - people.boxes[:, :2])[:, None]
    fractions = ((people.keypoints - starts) / np.maximum(sizes, 1)).clip(0, 1)
    labelled = (people.visibility > UNLABELLED)[..., None]
    counts, joints = labelled.sum(axis=0), len(people.skeleton)
    spare = np.column_stack([np.linspace(0, 1, joints), np.ones(joints)])
    return np.where(counts, (fractions * labelled).sum(axis=0) / np.maximum(counts, 1), spare)
