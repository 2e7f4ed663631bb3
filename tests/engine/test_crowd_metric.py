import json

import numpy as np
import pytest
from mmengine.evaluator import Evaluator
from mmengine.logging import MessageHub
from mmengine.registry import DefaultScope

from mmposemask.errors import InputError
from mmposemask.skeleton import COCO, Skeleton

PEOPLE = 25  # in each of three images
STOCK_NAMES = {"AP": "AP", "AP50": "AP .5", "AP75": "AP .75", "AR": "AR", "AP_large": "AP (L)"}


@pytest.fixture(autouse=True)
def mmpose_scope():
    with DefaultScope.overwrite_default_scope("mmpose"):
        yield


@pytest.fixture
def labels(tmp_path):
    rng = np.random.default_rng(0)
    annotations = []
    for number in range(3 * PEOPLE):
        corner = rng.uniform(0, 800, 2)
        joints = np.column_stack([corner + rng.uniform(0, 150, (17, 2)), np.full(17, 2)])
        annotations.append(
            {
                "id": number + 1,
                "image_id": number // PEOPLE,
                "category_id": 1,
                "bbox": [*corner, 150, 150],
                "area": 12000,
                "iscrowd": 0,
                "keypoints": joints.ravel().tolist(),
                "num_keypoints": 17,
            }
        )
    images = [{"id": n, "file_name": f"{n}.jpg", "width": 1000, "height": 1000} for n in range(3)]
    categories = [{"id": 1, "name": "person", "keypoints": list(COCO.names)}]
    path = tmp_path / "labels.json"
    path.write_text(
        json.dumps({"images": images, "annotations": annotations, "categories": categories})
    )
    return path


def stock_dataset(labels, **options):
    from mmpose.datasets import CocoDataset

    return CocoDataset(str(labels), test_mode=True, **options)


def top_down_samples(dataset, labels, noise=8.0):
    """What a model might return for each box: the pose of the nearest person, a little off."""
    rng = np.random.default_rng(1)
    people = json.loads(labels.read_text())["annotations"]
    samples = []
    for item in map(dataset.get_data_info, range(len(dataset))):
        nearest = min(people, key=lambda each: abs(each["bbox"][:2] - item["bbox"][0, :2]).sum())
        joints = np.reshape(nearest["keypoints"], (1, 17, 3))[..., :2]
        found = {
            "keypoints": joints + rng.normal(0, noise * rng.random(), joints.shape),
            "keypoint_scores": rng.random((1, 17), np.float32),
            "bboxes": item["bbox"],
            "bbox_scores": item["bbox_score"],
        }
        given = {"bbox_scales": np.array([[187.5, 250]], np.float32)}
        identity = {key: item[key] for key in ("id", "img_id")}
        samples.append({**identity, "pred_instances": found, "gt_instances": given})
    return samples


def evaluate(dataset, samples, *, stock=False, size=None, **options):
    metrics = [{"type": "mmposemask.CrowdMetric", **options}]
    evaluator = Evaluator([*metrics, {"type": "CocoMetric"}] if stock else metrics)
    evaluator.dataset_meta = dataset.metainfo
    evaluator.process(samples)
    return evaluator.evaluate(size or len(samples))


def assert_equals_stock(dataset, samples):
    result = evaluate(dataset, samples, stock=True, max_people=20)
    assert 0.05 < result["crowd/AP"] < 0.9
    for ours, stock in STOCK_NAMES.items():
        assert result[f"crowd/{ours}"] == pytest.approx(result[f"coco/{stock}"], abs=1e-6)


@pytest.mark.parametrize("indices", [None, 30])
def test_equals_stock_on_labelled_boxes(labels, indices):
    dataset = stock_dataset(labels, indices=indices)
    assert_equals_stock(dataset, top_down_samples(dataset, labels))


def test_equals_stock_on_a_detectors_repeated_boxes(labels, tmp_path):
    rng = np.random.default_rng(2)
    people = json.loads(labels.read_text())["annotations"]
    (tmp_path / "boxes.json").write_text(
        json.dumps([each | {"score": rng.random()} for each in people * 2])
    )
    dataset = stock_dataset(labels, bbox_file=str(tmp_path / "boxes.json"))
    assert_equals_stock(dataset, top_down_samples(dataset, labels, noise=14.0))


def test_equals_stock_on_whole_images(labels):
    dataset = stock_dataset(labels)
    people = [each["pred_instances"] for each in top_down_samples(dataset, labels)]
    samples = []
    for image_id, rows in enumerate([range(PEOPLE), range(PEOPLE, 2 * PEOPLE), []]):
        keys = "keypoints", "keypoint_scores"
        found = {key: np.concatenate([each[key] for each in people])[rows] for key in keys}
        samples.append({"id": [0], "img_id": image_id, "pred_instances": found, "gt_instances": {}})
    assert_equals_stock(dataset, samples)


def test_has_no_cap_and_reports_only_numbers(labels):
    dataset = stock_dataset(labels)
    result = evaluate(dataset, top_down_samples(dataset, labels, noise=0))
    assert result["crowd/AP"] == pytest.approx(1)
    assert "crowd/AP_small" not in result
    assert all(value >= 0 for value in result.values())


def test_samples_that_pad_the_last_rank_do_not_count(labels):
    dataset = stock_dataset(labels)
    samples = top_down_samples(dataset, labels)
    padding = top_down_samples(dataset, labels, noise=200)[:5]
    assert evaluate(dataset, samples + padding, size=len(samples)) == evaluate(dataset, samples)


def test_the_written_results_score_the_same(labels, tmp_path):
    from mmposemask.evaluation import score
    from mmposemask.labels import read_labels, read_predictions

    dataset = stock_dataset(labels)
    result = evaluate(dataset, top_down_samples(dataset, labels), outfile_prefix=tmp_path / "a/b")
    truth = read_labels(labels)
    again = score(truth, read_predictions(tmp_path / "a/b.keypoints.json", truth))
    assert again.overall.ap == pytest.approx(result["crowd/AP"])


def test_uses_the_datasets_sigmas(labels):

    dataset = stock_dataset(labels)
    assert Skeleton.from_metainfo(dataset.metainfo) == COCO
    dataset._metainfo["sigmas"] = dataset._metainfo["sigmas"] / 2
    assert_equals_stock(dataset, top_down_samples(dataset, labels))


def test_says_when_it_has_no_labels(labels):
    dataset = stock_dataset(labels)
    MessageHub.get_current_instance().pop_info("coco_ann_file")
    with pytest.raises(InputError, match="ann_file"):
        evaluate(dataset, [])
    assert evaluate(dataset, top_down_samples(dataset, labels), ann_file=labels)["crowd/AP"] > 0
