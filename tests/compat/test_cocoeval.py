import json
import random

import numpy as np
import pytest

from mmposemask.compat.coco import COCO
from mmposemask.compat.cocoeval import COCOeval

JOINTS = 5
PARTS = ("keypoints", "foot_kpts", "face_kpts", "lefthand_kpts", "righthand_kpts")

# `score(...)` for each (iouType, use_area) under xtcocotools 1.14.3, which needs NumPy 1.
REFERENCE = {
    ("keypoints", True): (
        "0.305676 0.646984 0.229637 0.350217 0.217853 0.477333 0.746667 0.440000 0.488889 0.480000"
    ),
    ("keypoints", False): (
        "0.436540 0.763745 0.413013 0.441194 0.447297 0.582667 0.813333 0.586667 0.576923 0.588889"
    ),
    ("keypoints_crowd", False): (
        "0.403204 0.743471 0.366205 0.571212 0.803030 0.575758 0.463200 0.415100 0.389500"
    ),
    ("keypoints_face", True): (
        "0.361753 0.712722 0.294316 0.392229 0.375164 0.505263 0.789474 0.473684 0.518519 0.520000"
    ),
    ("keypoints_wholebody", True): (
        "0.292345 0.707819 0.198698 0.331552 0.218348 0.456579 0.789474 0.407895 0.464815 0.490000"
    ),
}


def scene():
    """Labels with ids from 0, crowds, unlabelled people and no `iscrowd`; and noisy poses."""
    rng = random.Random(0)
    images = [{"id": index, "crowdIndex": index / 10} for index in range(11)]
    labels, poses = [], []
    for number in range(88):
        x, y, side = rng.uniform(0, 900), rng.uniform(0, 500), rng.uniform(30, 200)
        shared = {"image_id": number % len(images), "category_id": 1}
        label = {**shared, "id": number, "bbox": [x, y, side, side], "area": side * side * 0.3}
        pose = {**shared, "score": rng.random(), "face_score": rng.random()}
        noise = side * rng.uniform(0, 0.08)
        for part in PARTS:
            label[part], pose[part] = [], []
            for _ in range(JOINTS):
                joint = [x + side * rng.random(), y + side * rng.random()]
                label[part] += [*joint, int(3 * rng.random()) if number % 13 else 0]
                pose[part] += [*(rng.gauss(value, noise) for value in joint), min(number % 17, 1)]
        label["num_keypoints"] = label["keypoints"][2::3].count(2)
        labels.append({**label, "iscrowd": 1} if number % 19 == 5 else label)
        poses.append(pose)
    return {"images": images, "annotations": labels, "categories": [{"id": 1}]}, poses


def score(folder, labels, poses, kind="keypoints", use_area=True):
    (folder / "labels.json").write_text(json.dumps(labels))
    (folder / "poses.json").write_text(json.dumps(poses))
    truth = COCO(str(folder / "labels.json"))
    sigmas = np.linspace(0.03, 0.1, JOINTS * (len(PARTS) if "wholebody" in kind else 1))
    scorer = COCOeval(truth, truth.loadRes(str(folder / "poses.json")), kind, sigmas, use_area)
    scorer.evaluate()
    scorer.accumulate()
    scorer.summarize()
    return scorer.stats.tolist()


@pytest.mark.parametrize(("kind", "use_area"), REFERENCE)
def test_scores_are_those_of_xtcocotools(tmp_path, kind, use_area):
    expected = [float(value) for value in REFERENCE[kind, use_area].split()]
    assert score(tmp_path, *scene(), kind, use_area) == pytest.approx(expected, abs=1e-6)


def test_perfect_poses_score_1_on_bare_labels_with_id_0(tmp_path):
    person = {"image_id": 0, "category_id": 1, "keypoints": [10, 20, 2] * JOINTS}
    label = {**person, "id": 0, "bbox": [0, 0, 50, 90]}
    labels = {"images": [{"id": 0}], "annotations": [label], "categories": [{"id": 1}]}
    assert score(tmp_path, labels, [{**person, "score": 1}])[0] == pytest.approx(1)


def test_no_poses_score_0(tmp_path):
    assert score(tmp_path, scene()[0], [])[0] == 0
