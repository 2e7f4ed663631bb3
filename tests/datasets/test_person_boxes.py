import json

import pytest

from mmposemask.datasets import PersonBoxDataset
from mmposemask.errors import InputError


def dataset(root, annotations, **options):
    images = [{"id": n, "file_name": f"{n}.jpg", "width": 90, "height": 60} for n in (4, 5, 6)]
    labels = {
        "images": images,
        "annotations": [{"id": 0, "category_id": 7, **fields} for fields in annotations],
        "categories": [{"id": 7, "name": "student"}],
    }
    (root / "images").mkdir(exist_ok=True)
    (root / "labels.json").write_text(json.dumps(labels))
    return PersonBoxDataset(
        "labels.json", data_root=str(root), data_prefix={"img": "images"}, **options
    )


def test_any_category_gives_boxes_and_only_testing_keeps_empty_frames(tmp_path):
    annotations = [
        {"image_id": 5, "bbox": [10, 20, 30, 15]},
        {"image_id": 5, "bbox": [0, 0, 50, 50], "iscrowd": 1},
        {"image_id": 5, "bbox": [8, 8, 0.5, 9]},
        {"image_id": 6, "bbox": [0, 0, 50, 50], "iscrowd": 1},
    ]
    training = dataset(tmp_path, annotations)
    assert len(training) == 1
    assert training[0]["img_path"] == str(tmp_path / "images" / "5.jpg")
    assert training[0]["instances"] == [
        {"bbox": [10, 20, 40, 35], "bbox_label": 0, "ignore_flag": 0},
        {"bbox": [0, 0, 50, 50], "bbox_label": 0, "ignore_flag": 1},
    ]
    assert len(dataset(tmp_path, annotations, test_mode=True)) == 3


def test_training_without_boxes_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"labels\.json: has no person boxes"):
        dataset(tmp_path, [])
