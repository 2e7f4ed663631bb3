from dataclasses import replace

import numpy as np
import pytest

from mmposemask.errors import InputError
from mmposemask.labels import (
    read_boxes,
    read_labels,
    read_predictions,
    select_joints,
    write_results,
)


@pytest.fixture
def truth(document, saved):
    return read_labels(saved(document, "truth.json"))


def renamed(document, *names):
    for image, name in zip(document["images"], names, strict=True):
        image["file_name"] = name
    return document


def test_a_results_list_is_matched_by_id(truth, saved):
    entry = {
        "image_id": 3,
        "category_id": 0,
        "keypoints": [5, 6, 0.5] * 16 + [9, 8, 0],
        "score": 0.7,
    }
    found = read_predictions(saved([entry]), truth)
    assert (found.image_index.tolist(), found.scores.tolist()) == ([1], [0.7])
    assert found.keypoint_scores[0].tolist() == [0.5] * 16 + [0]
    assert found.boxes.tolist() == [[5, 6, 9, 8]]


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ({"image_id": 4, "keypoints": [1] * 51}, "no image with this id"),
        ({"image_id": 3, "keypoints": [1] * 42}, "42 values; it needs 51"),
        ({"image_id": 3, "keypoints": [float("nan")] * 51}, "NaN"),
        ({"image_id": 3, "bbox": [1, 2, 3, 4]}, "no `keypoints`"),
    ],
)
def test_a_bad_result_is_named(truth, saved, entry, complaint):
    with pytest.raises(InputError, match=rf"results\[0\].*{complaint}"):
        read_predictions(saved([entry]), truth)


@pytest.mark.parametrize("folder", ["", "C:\\data\\"])
def test_a_dataset_is_matched_by_name_whatever_its_ids(truth, document, saved, folder):
    swapped = renamed(document, f"{folder}day2/a.jpg", f"{folder}day1/a.jpg")
    assert read_predictions(saved(swapped), truth).image_index.tolist() == [0, 1]


def test_listed_results_are_in_cocos_order_whatever_the_labels_use(document, saved):
    document["categories"][0]["keypoints"].reverse()
    nose_first = [{"image_id": 3, "keypoints": [5, 6, 1] + [9, 9, 1] * 16}]
    found = read_predictions(saved(nose_first, "found.json"), read_labels(saved(document)))
    assert found.keypoints[0, found.skeleton.names.index("nose")].tolist() == [5, 6]


@pytest.mark.parametrize("joints", [range(16, -1, -1), range(13)])
def test_our_own_list_of_other_joints_reads_back_by_name(truth, tmp_path, joints):
    poses = select_joints(truth[truth.has_pose], truth.skeleton.subset(joints))
    write_results(replace(poses, scores=np.ones(len(poses))), tmp_path / "found.json")
    found = read_predictions(tmp_path / "found.json", truth)
    assert select_joints(found, poses.skeleton).keypoints == pytest.approx(poses.keypoints)


def test_a_missing_image_is_reported_and_a_namesake_is_not_taken(truth, document, saved, caplog):
    found = read_predictions(saved(renamed(document, "day1/a.jpg", "day3/a.jpg")), truth)
    assert found.ids.tolist() == [12]
    assert "lacks 1 labelled" in caplog.text


def test_bare_names_match_unless_they_are_ambiguous(truth, document, saved):
    bare = saved(renamed(document, "a.jpg", "b.jpg"), "bare.json")
    with pytest.raises(InputError, match="could be several images"):
        read_predictions(bare, truth)
    distinct = read_labels(saved(renamed(document, "x/b.jpg", "x/a.jpg")))
    assert read_predictions(bare, distinct).image_index.tolist() == [0, 1]


def test_predictions_on_other_images_are_refused(truth, document, saved):
    with pytest.raises(InputError, match="none of the labelled images"):
        read_predictions(saved(renamed(document, "x.jpg", "y.jpg")), truth)


def detections(*category_ids):
    return [
        {"image_id": 7, "category_id": id_, "bbox": [10 * id_, 0, 5, 8], "score": 0.5}
        for id_ in category_ids
    ]


def test_a_lone_category_of_boxes_is_people(truth, saved):
    boxes = read_boxes(saved(detections(0, 0)), truth)
    assert (boxes.boxes.tolist(), boxes.scores.tolist()) == ([[0, 0, 5, 8]] * 2, [0.5] * 2)


def test_among_several_categories_the_truth_decides(truth, document, saved):
    document["categories"][0]["id"] = 2
    for each in document["annotations"]:
        each["category_id"] = 2
    second = read_labels(saved(document, "second.json"))
    assert read_boxes(saved(detections(0, 1, 2)), second).boxes.tolist() == [[20, 0, 25, 8]]
    with pytest.raises(InputError, match="person id 1"):
        read_boxes(saved(detections(0, 2)), truth)


def test_predictions_on_resized_images_are_refused(truth, document, saved):
    document["images"][1]["width"] = 320
    with pytest.raises(InputError, match=r"'day2/a\.jpg' is 320 x 480 here and 640 x 480"):
        read_predictions(saved(document), truth)
