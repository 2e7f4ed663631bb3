import json

import pytest

from mmposemask.skeleton import COCO


@pytest.fixture
def document():
    """Two people in two images, with joint j at (x + j, 100 + 2j) and a hidden nose."""

    def person(id_, image_id, x):
        keypoints = [value for j in range(17) for value in (x + j, 100 + 2 * j, 2 if j else 1)]
        return {
            "id": id_,
            "image_id": image_id,
            "category_id": 1,
            "bbox": [x - 5, 90, 40, 100],
            "area": 2500.5,
            "iscrowd": 0,
            "keypoints": keypoints,
            "num_keypoints": 17,
        }

    return {
        "info": {"description": "generated"},
        "images": [
            {"id": 7, "file_name": "day1/a.jpg", "width": 640, "height": 480, "scene": "lab"},
            {"id": 3, "file_name": "day2/a.jpg", "width": 640, "height": 480},
        ],
        "categories": [{"id": 1, "name": "person", "keypoints": list(COCO.names)}],
        "annotations": [person(11, 3, 50), person(12, 7, 300)],
    }


@pytest.fixture
def saved(tmp_path):
    def save(content, name="labels.json", encoding="utf-8"):
        path = tmp_path / name
        path.write_text(json.dumps(content), encoding=encoding)
        return path

    return save
