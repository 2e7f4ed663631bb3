import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from pycocotools import mask

from mmposemask.adg.plan import plan_crops
from mmposemask.adg.targets import Targets
from mmposemask.errors import InputError
from mmposemask.labels import write_labels
from mmposemask.labels.writer import as_document

TARGETS = Targets(
    count=600, splits=(4, 1, 1), max_people=20, mean_people=7, mean_iou=0.3, empty_share=0.05
)


def others_iou(boxes):
    return mask.iou(boxes, boxes, [0] * len(boxes)) - np.eye(len(boxes))


def measured(labels):
    """People an image, each one's highest IoU and their scales, by pycocotools from the JSON."""
    document = as_document(labels)
    boxes = {image["id"]: [] for image in document["images"]}
    for each in document["annotations"]:
        assert bool(each["iscrowd"]) == (each["num_keypoints"] == 0) == ("segmentation" in each)
        boxes[each["image_id"]] += [each["bbox"]] * (not each["iscrowd"])
    overlaps = [others_iou(own).max(axis=1) for own in boxes.values() if own]
    scales = [
        (w * h / image["width"] / image["height"]) ** 0.5
        for image in document["images"]
        for *_, w, h in boxes[image["id"]]
    ]
    return np.array([len(own) for own in boxes.values()]), np.concatenate(overlaps), scales


@pytest.fixture(scope="module")
def plan(squares):
    return plan_crops(squares, replace(TARGETS, scales=(0.1,)), seed=0)


def test_every_split_meets_the_targets(plan):
    assert not plan.misses
    for labels, images in zip(plan.splits.values(), (400, 100, 100), strict=True):
        people, overlaps, scales = measured(labels)
        assert len(people) == images and people.max() <= 20
        assert people.mean() == pytest.approx(7, rel=0.02)
        assert overlaps.mean() == pytest.approx(0.3, abs=0.01)
        assert np.mean(people == 0) == pytest.approx(0.05, abs=0.005)
        assert np.mean(np.less(scales, 0.1)) == pytest.approx(0.5, abs=0.05)


def test_splits_share_no_frame_and_crops_are_no_near_copies(plan):
    frames = [{image.extra["source"] for image in part.images} for part in plan.splits.values()]
    assert not any(one & other for one, other in combinations(frames, 2))
    images = [image for part in plan.splits.values() for image in part.images]
    assert len({image.id for image in images}) == 600
    for source in set.union(*frames):
        crops = [image.extra["crop"] for image in images if image.extra["source"] == source]
        assert others_iou(crops).max() <= 0.7001


def test_nobody_in_a_crop_is_left_as_background(plan, squares):
    labels = plan.splits["val"]
    for image, rows in zip(labels.images, labels.rows_by_image(), strict=True):
        x, y, width, height = image.extra["crop"]
        boxes = squares.boxes[squares.image_index == int(image.extra["source"][0])]
        cut = (boxes - (x, y, x, y)).clip(0, (width, height) * 2)
        for box in cut[(cut[:, 2:] - cut[:, :2]).min(axis=1) >= 1]:
            assert np.abs(labels.boxes[rows] - box).max(axis=1).min() < 1e-6


@pytest.mark.parametrize("seed", range(4))
def test_a_crops_labels_map_back_to_its_frame(squares, seed):
    rng = np.random.default_rng(seed)
    shape = dict(aspect=rng.uniform(0.5, 2), output_width=int(rng.integers(200, 900)))
    sources = replace(squares, scores=squares.ids.astype(float))  # a mark that a crop keeps
    targets = Targets(count=20, splits=(1, 0, 0), crop_width=(300, 1500), **shape)
    labels = plan_crops(sources, targets, seed).splits["train"]
    assert labels.has_pose.sum() >= 20
    for row in np.flatnonzero(labels.has_pose):
        image, own = labels.images[labels.image_index[row]], int(labels.scores[row]) - 1
        assert image.extra["source"] == squares.images[squares.image_index[own]].file_name
        corner, size = np.reshape(image.extra["crop"], (2, 2))
        pixel, truth = size / (image.width, image.height), squares.keypoints[own]
        inside = ((corner <= truth) & (truth < corner + size)).all(axis=1)
        assert (labels.visibility[row] == squares.visibility[own] * inside).all()
        kept = labels.visibility[row] > 0
        np.testing.assert_allclose(corner + labels.keypoints[row, kept] * pixel, truth[kept])
        box = squares.boxes[own].reshape(2, 2).clip(corner, corner + size)
        np.testing.assert_allclose(corner + labels.boxes[row].reshape(2, 2) * pixel, box)


def test_open_targets_are_matched_between_splits(squares):
    sparser = squares[(squares.image_index % 2 == 0) | (squares.ids % 3 > 0)]
    plan = plan_crops(sparser, Targets(count=300, splits=(4, 1, 1), max_people=30), seed=1)
    (people, overlaps, _), *others = map(measured, plan.splits.values())
    for own_people, own_overlaps, _ in others:
        assert own_people.mean() == pytest.approx(people.mean(), rel=0.02)
        assert own_overlaps.mean() == pytest.approx(overlaps.mean(), abs=0.01)


def test_a_target_out_of_reach_comes_with_a_range_that_can_be_met(squares):
    targets = Targets(count=60, splits=(1, 0, 0), crop_width=(480, 900), mean_iou=0.95)
    (miss,) = plan_crops(squares, targets, seed=0).misses
    highest = float(re.match(r"train: mean IoU 0.95 is out of reach .* to ([\d.]+) is", miss)[1])
    assert not plan_crops(squares, replace(targets, mean_iou=highest - 0.03), seed=0).misses


def test_too_many_crops_for_the_frames(squares):
    targets = Targets(count=500, splits=(1, 0, 0), crop_width=(5000, 5300))
    with pytest.raises(InputError, match="train: a count of 500 is out of reach: 6 frames give"):
        plan_crops(squares[::40], targets, seed=0)


def test_like_takes_the_targets_from_a_sample(plan, tmp_path):
    write_labels(plan.splits["val"], tmp_path / "sample.json")
    people, overlaps, scales = measured(plan.splits["val"])
    targets = Targets.combine("panda-pose", tmp_path / "sample.json", {"count": 9})
    assert (targets.count, targets.splits, targets.max_people) == (9, (83, 21, 0), people.max())
    found = targets.mean_people, targets.mean_iou, targets.empty_share, targets.scales[1]
    wanted = people.mean(), overlaps.mean(), 0.05, np.median(scales)
    assert found == pytest.approx(wanted, abs=1e-4)
