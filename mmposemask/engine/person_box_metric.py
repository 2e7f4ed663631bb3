"""Score a person detector, and write its boxes for the pose configs."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hotcoco import COCO, COCOeval
from mmengine.evaluator import BaseMetric

from mmposemask.outputs import write_result
from mmposemask.registry import METRICS

Box = dict[str, Any]

PERSON = 1  # mmpose drops the boxes of any other category from a `bbox_file`
_IOU_50, _IOU_75 = 0, 5  # among COCO's ten thresholds


@METRICS.register_module()
class PersonBoxMetric(BaseMetric):
    """COCO's box AP and AR over every detection; MMDetection's mAP stops at 100 an image.

    The truth is each sample's `instances`, which `PackDetInputs` must list in its `meta_keys`.
    Frames without labels give a box file and no scores.

    Args:
        box_file: Where to write the detections as a COCO results list.
    """

    default_prefix = "person"

    def __init__(self, box_file: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.box_file = box_file

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        for sample in data_samples:
            image_id, predicted = sample["img_id"], sample["pred_instances"]
            truth = [
                _coco_box(image_id, person["bbox"], iscrowd=person["ignore_flag"])
                for person in sample["instances"]
            ]
            people = predicted["labels"] == 0  # a fine-tuned COCO model keeps its other classes
            boxes, scores = (predicted[key][people].tolist() for key in ("bboxes", "scores"))
            found = [
                _coco_box(image_id, box, score=score)
                for box, score in zip(boxes, scores, strict=True)
            ]
            self.results.append((truth, found))

    def compute_metrics(self, results: list[tuple[list[Box], list[Box]]]) -> dict[str, float]:
        truth = [box for boxes, _ in results for box in boxes]
        found = [box for _, boxes in results for box in boxes]
        if self.box_file is not None:
            write_result(Path(self.box_file), json.dumps(found).encode(), overwrite=True)
        return {} if all(box["iscrowd"] for box in truth) else _score(truth, found)


def _coco_box(image_id: int, xyxy: Sequence[float], **fields: float) -> Box:
    left, top, right, bottom = xyxy
    xywh = [left, top, right - left, bottom - top]
    return {"image_id": image_id, "category_id": PERSON, "bbox": xywh, **fields}


def _index(boxes: list[Box], image_ids: set[int]) -> COCO:
    annotations = [
        {**box, "id": number, "area": box["bbox"][2] * box["bbox"][3]}
        for number, box in enumerate(boxes, start=1)
    ]
    images = [{"id": image_id, "width": 0, "height": 0} for image_id in image_ids]
    categories = [{"id": PERSON, "name": "person"}]
    return COCO({"images": images, "categories": categories, "annotations": annotations})


def _score(truth: list[Box], found: list[Box]) -> dict[str, float]:
    image_ids = {box["image_id"] for box in (*truth, *found)}
    scorer = COCOeval(_index(truth, image_ids), _index(found, image_ids), "bbox")
    scorer.params.max_dets = [max(len(found), 1)]
    scorer.evaluate()
    scorer.accumulate()
    curves = scorer.eval or {}
    precision = curves["precision"][..., 0, :]  # all sizes together: (IoU threshold, recall, 1, 1)
    return {
        "AP": float(precision.mean()),
        "AP50": float(precision[_IOU_50].mean()),
        "AP75": float(precision[_IOU_75].mean()),
        "AR": float(curves["recall"][..., 0, :].mean()),
    }
