"""Write labels as a COCO keypoints dataset, or poses as COCO results."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mmposemask.boxes import to_xywh
from mmposemask.labels.schema import without_cycle_collection
from mmposemask.labels.table import UNLABELLED, Labels
from mmposemask.outputs import write_result
from mmposemask.skeleton import COCO

_PERSON = 1  # the only category id that every stock mmpose path accepts


@without_cycle_collection()
def write_labels(labels: Labels, path: str | Path, *, overwrite: bool = True) -> None:
    """Write the dataset whole. Without `overwrite`, a file that holds something else is refused."""
    write_result(Path(path), encode_labels(labels), overwrite=overwrite)


def write_results(predictions: Labels, path: str | Path) -> None:
    """Write poses as a COCO results list, where each joint's third value is its score."""
    poses = predictions.poses(np.arange(len(predictions)))
    triples = np.dstack([poses.keypoints, poses.keypoint_scores])
    columns = {
        "image_id": _image_ids(predictions),
        "category_id": np.full(len(poses), _PERSON),
        "bbox": to_xywh(poses.boxes),
        "keypoints": triples.reshape(-1, 3 * len(poses.skeleton)),
        "score": poses.scores,
    }
    if poses.skeleton.names != COCO.names:
        columns["keypoint_names"] = np.tile(np.array(poses.skeleton.names, object), (len(poses), 1))
    write_result(Path(path), json.dumps(to_records(columns)).encode(), overwrite=True)


def to_records(columns: Mapping[str, np.ndarray]) -> list[dict[str, Any]]:
    """Arrays of N rows each -> N dictionaries of plain Python values."""
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def as_polygons(boxes: np.ndarray) -> list[list[list[float]]]:
    """(N, 4) xyxy -> the COCO `segmentation` of each box."""
    return _rounded(boxes[:, None, [0, 1, 2, 1, 2, 3, 0, 3]], 3).tolist()


def encode_labels(labels: Labels) -> bytes:
    """The JSON of `labels`, with positions to a thousandth of a pixel."""
    return json.dumps(as_document(labels), separators=(",", ":")).encode()


def as_document(labels: Labels) -> dict[str, Any]:
    category = {
        "id": _PERSON,
        "name": "person",
        "supercategory": "person",
        "keypoints": labels.skeleton.names,
        "skeleton": [[start + 1, end + 1] for start, end in labels.skeleton.limbs],
    }
    images = [
        {"id": each.id, "file_name": each.file_name, "width": each.width, "height": each.height}
        | dict(each.extra)
        for each in labels.images
    ]
    return {
        "info": dict(labels.info),
        "categories": [category],
        "images": images,
        "annotations": _annotations(labels),
    }


def _annotations(labels: Labels) -> list[dict[str, Any]]:
    triples = np.empty((len(labels), 3 * len(labels.skeleton)), object)  # flags stay integers
    triples[:, 0::3], triples[:, 1::3] = _rounded(labels.keypoints, 3).transpose(2, 0, 1)
    triples[:, 2::3] = labels.visibility.astype(int)
    columns = {
        "id": labels.ids,
        "image_id": _image_ids(labels),
        "category_id": np.full(len(labels), _PERSON),
        "bbox": _rounded(to_xywh(labels.boxes), 3),
        "area": _rounded(labels.areas, 3),
        "iscrowd": labels.is_crowd.astype(int),
        "keypoints": triples,
        "num_keypoints": (labels.visibility > UNLABELLED).sum(axis=1),
    }
    if labels.scores is not None:
        columns["score"] = _rounded(labels.scores, 8)
    if labels.keypoint_scores is not None:
        columns["keypoint_scores"] = _rounded(labels.keypoint_scores, 4)
    annotations = to_records(columns)

    # mmpose's bottom-up training masks out these regions by their `segmentation` alone.
    regions = np.flatnonzero(~labels.has_pose)
    for row, polygons in zip(regions, as_polygons(labels.boxes[regions]), strict=True):
        annotations[row]["segmentation"] = polygons
    return annotations


def _image_ids(labels: Labels) -> np.ndarray:
    return np.array([image.id for image in labels.images], int)[labels.image_index]


def _rounded(values: np.ndarray, decimals: int) -> np.ndarray:
    return values.astype(float).round(decimals)
