import json

import numpy as np
import pytest
import torch
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from mmposemask.engine import PersonBoxMetric

SEATS = [[20 * seat, 0, 20 * seat + 10, 30] for seat in range(300)]


def score(truth, found, **options):
    metric = PersonBoxMetric(**options)
    sample = {
        "img_id": 9,
        "instances": [{"bbox": box, "ignore_flag": 0} for box in truth],
        "pred_instances": {
            "bboxes": torch.tensor(found),
            "scores": torch.ones(len(found)) / 2,
            "labels": torch.zeros(len(found)),
        },
    }
    metric.process(None, [sample])
    return metric.compute_metrics(metric.results)


@pytest.mark.parametrize(("found", "ap", "ar"), [(300, 1, 1), (150, 51 / 101, 0.5), (0, 0, 0)])
def test_every_one_of_300_people_counts(found, ap, ar):
    assert score(SEATS, SEATS[:found]) == pytest.approx(dict(AP=ap, AP50=ap, AP75=ap, AR=ar))


def test_a_box_with_iou_two_thirds_passes_four_thresholds():
    scores = score([[0, 0, 10, 30]], [[0, 0, 10, 20]])
    assert scores == pytest.approx(dict(AP=0.4, AP50=1, AP75=0, AR=0.4))


def test_unlabelled_frames_give_a_box_file_and_no_scores(tmp_path):
    path = tmp_path / "detections" / "val.bbox.json"
    assert score([], [[5, 6, 15, 36]], box_file=str(path)) == {}
    assert json.loads(path.read_text()) == [
        {"image_id": 9, "category_id": 1, "bbox": [5, 6, 10, 30], "score": 0.5}
    ]


@pytest.mark.parametrize("seed", range(3))
def test_equals_pycocotools_among_crowd_regions(seed):
    rng = np.random.default_rng(seed)
    boxes = np.hstack([rng.uniform(0, 300, (60, 2)), rng.uniform(20, 150, (60, 2))])
    guesses = boxes * rng.normal(1, 0.04, (2, 60, 4))
    entry = {"category_id": 1, "area": 1}
    truth = [
        entry | {"id": n + 1, "image_id": n % 4, "bbox": box, "iscrowd": int(n < 5)}
        for n, box in enumerate(boxes.tolist())
    ]
    found = [
        entry | {"image_id": n % 4, "bbox": box, "score": round(rng.random(), 1)}
        for n, box in enumerate(guesses.reshape(-1, 4).tolist())
    ]
    ours = PersonBoxMetric().compute_metrics([(truth, found)])

    index = COCO()
    images = [{"id": n} for n in range(4)]
    index.dataset = {"info": {}, "images": images, "categories": [{"id": 1}], "annotations": truth}
    index.createIndex()
    stock = COCOeval(index, index.loadRes(found), "bbox")
    stock.evaluate()
    stock.accumulate()
    stock.summarize()
    assert 0 < ours["AP"] < 1
    assert list(ours.values()) == pytest.approx(stock.stats[[0, 1, 2, 8]])
