import json

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from pycocotools.mask import iou

from mmposemask.errors import InputError
from mmposemask.evaluation import oks, score
from mmposemask.evaluation.curves import f1
from mmposemask.labels import read_labels, read_predictions
from mmposemask.skeleton import COCO as SKELETON


def person(rng, box, flags=2):
    xy = rng.uniform(box[:2], np.add(box[:2], box[2:]), (17, 2))
    flags = np.broadcast_to(flags, 17)
    return {
        "category_id": 1,
        "bbox": list(box),
        "area": 0.6 * box[2] * box[3],
        "iscrowd": 0,
        "keypoints": (np.column_stack([xy, flags]) * (flags > 0)[:, None]).ravel().tolist(),
        "num_keypoints": int(np.count_nonzero(flags)),
    }


def dataset(frames, image_ids=None):
    image_ids = image_ids or range(1, len(frames) + 1)
    people = [
        each | {"image_id": id_}
        for id_, frame in zip(image_ids, frames, strict=True)
        for each in frame
    ]
    return {
        "info": {},
        "images": [
            {"id": id_, "file_name": f"{id_}.jpg", "width": 4000, "height": 3000}
            for id_ in image_ids
        ],
        "categories": [{"id": 1, "name": "person", "keypoints": list(SKELETON.names)}],
        "annotations": [each | {"id": number} for number, each in enumerate(people, 1)],
    }


def row_of_people(count, **options):
    rng = np.random.default_rng(0)
    return [person(rng, (90.0 * seat, 100.0, 80.0, 160.0), **options) for seat in range(count)]


def perfect(truth):
    keys = "image_id", "category_id", "keypoints"
    return [{key: each[key] for key in keys} | {"score": 0.9} for each in truth["annotations"]]


@pytest.fixture
def scored(tmp_path):
    def run(truth, predictions, max_people=None, **options):
        (tmp_path / "truth.json").write_text(json.dumps(truth))
        (tmp_path / "found.json").write_text(json.dumps(predictions))
        labels = read_labels(tmp_path / "truth.json")
        found = read_predictions(tmp_path / "found.json", labels)
        return score(labels, found, max_people, **options)

    return run


def random_scenes(seed):
    """Every size and crowding, unscored boxes, misses, repeats, false poses and tied scores."""
    rng = np.random.default_rng(seed)
    frames = []
    for spread in [150, 300, 500, 900, 3000, 3000]:
        corners, sides = rng.uniform(0, spread, (26, 2)), rng.uniform(20, 220, 26)
        boxes = np.column_stack([corners, sides * 0.7, sides]).tolist()
        flags = rng.choice(3, (26, 17), p=[0.3, 0.1, 0.6])
        flags[:4] = 0
        frames.append([person(rng, *each) for each in zip(boxes, flags, strict=True)])
        frames[-1][0]["iscrowd"] = 1
    truth = dataset([*frames, []], image_ids=[9, 3, 70, 5, 41, 12, 2])

    predictions = []
    for each in truth["annotations"]:
        for _ in range(rng.choice(3, p=[0.1, 0.7, 0.2])):
            guess = np.reshape(person(rng, each["bbox"])["keypoints"], (17, 3))
            joints = np.reshape(each["keypoints"], (17, 3))
            guess[joints[:, 2] > 0, :2] = joints[joints[:, 2] > 0, :2]
            guess[:, :2] += rng.normal(0, rng.uniform(0, 0.09) * each["bbox"][3], (17, 2))
            predictions.append(
                {
                    "image_id": each["image_id"] if rng.random() < 0.95 else 2,
                    "category_id": 1,
                    "keypoints": guess.ravel().tolist(),
                    "score": round(rng.random(), 1),
                }
            )
    return truth, predictions


@pytest.fixture(scope="module")
def crowds():
    return random_scenes(1)


def pycocotools_run(truth, predictions, max_people, image_ids=None):
    index = COCO()
    index.dataset = json.loads(json.dumps(truth))
    index.createIndex()
    stock = COCOeval(index, index.loadRes(json.loads(json.dumps(predictions))), "keypoints")
    stock.params.maxDets = [max_people]
    stock.params.areaRng = [*stock.params.areaRng, [0, 32**2]]
    stock.params.imgIds = image_ids or stock.params.imgIds
    stock.evaluate()
    stock.accumulate()
    return stock


def assert_same(accuracy, stock, size=0):
    precision = stock.eval["precision"][:, :, 0, size, 0]
    recall = stock.eval["recall"][:, 0, size, 0]
    expected = precision.mean(), precision[0].mean(), precision[5].mean(), recall.mean(), recall[0]
    assert 0 < expected[0] < 1
    ours = accuracy.ap, accuracy.ap50, accuracy.ap75, accuracy.ar, accuracy.found
    assert ours == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_equals_pycocotools_overall_and_by_size(scored, monkeypatch, seed):
    crowds, max_people = random_scenes(seed), (20, None)[seed % 2]
    monkeypatch.setattr(oks, "_PAIRS_AT_ONCE", (1, 120, 10**6)[seed % 3])
    scores = scored(*crowds, max_people)
    stock = pycocotools_run(*crowds, max_people or 1000)
    assert_same(scores.overall, stock)
    for size, name in enumerate(["medium", "large", "small"], 1):
        assert_same(scores.breakdowns["size"][name], stock, size)
    any_size = [each for each in stock.evalImgs[: len(crowds[0]["images"])] if each]
    assert scores.excused == sum(each["dtIgnore"][0].sum() for each in any_size) > 0


def test_crowding_equals_pycocotools_on_those_images(scored, crowds):
    truth, predictions = crowds
    groups = {"sparse": [2], "crowded": [], "packed": []}
    for image in truth["images"][:-1]:
        here = [each for each in truth["annotations"] if each["image_id"] == image["id"]]
        boxes = [each["bbox"] for each in here if not each["iscrowd"]]
        overlap = (iou(boxes, boxes, [0] * len(boxes)) - np.eye(len(boxes))).max(axis=1).mean()
        groups[list(groups)[np.digitize(overlap, [0.1, 0.3])]].append(image["id"])
    by_crowding = scored(truth, predictions).breakdowns["crowding"]
    for name, image_ids in groups.items():
        assert_same(by_crowding[name], pycocotools_run(truth, predictions, 1000, image_ids))


@pytest.mark.parametrize(("name", "flag"), [("visible", 2), ("occluded", 1)])
def test_joints_equal_pycocotools_on_those_joints(scored, crowds, name, flag):
    truth, predictions = crowds
    only = json.loads(json.dumps(truth))
    for each in only["annotations"]:
        flags = [value if value == flag else 0 for value in each["keypoints"][2::3]]
        each["num_keypoints"] = int(np.count_nonzero(flags))
        if any(flags):
            each["keypoints"][2::3] = flags
    accuracy = scored(truth, predictions).breakdowns["joints"][name]
    assert_same(accuracy, pycocotools_run(only, predictions, 1000))


def test_wrong_occluded_joints_leave_the_visible_score_whole(scored):
    truth = dataset([row_of_people(5, flags=[2] * 13 + [1] * 4)])
    predictions = perfect(truth)
    for each in predictions:
        each["keypoints"] = each["keypoints"][:39] + [3000, 2000, 1] * 4
    result = scored(truth, predictions).as_dict()
    assert (result["AP_visible"], result["AP_occluded"]) == pytest.approx((1, 0))


def test_forty_perfect_poses_score_one_unless_capped(scored):
    truth = dataset([row_of_people(40)])
    assert list(scored(truth, perfect(truth)).overall.measures().values()) == pytest.approx([1] * 5)
    assert scored(truth, perfect(truth), max_people=20).overall.ar == pytest.approx(0.5)


@pytest.mark.parametrize("area", [0, None, 4000 * 3000])
def test_useless_areas_score_as_the_box_would(scored, caplog, area):
    truth = dataset([row_of_people(8)])
    predictions = perfect(truth)
    for each in predictions:
        each["keypoints"] = [value + 5 for value in each["keypoints"]]
    for each in truth["annotations"]:
        each["area"] = 0.53 * 80 * 160
    expected = pycocotools_run(truth, predictions, 20)
    for each in truth["annotations"]:
        each.pop("area") if area is None else each.update(area=area)
    assert_same(scored(truth, predictions).overall, expected)
    assert caplog.text.count("0.53") == 1


@pytest.mark.parametrize("ids", [[0, 1, 2], [7, 7, 7]])
def test_untidy_labels_score_one(scored, ids):
    truth = dataset([row_of_people(3)], image_ids=[0])
    truth["categories"][0].update(id=42, name="pupil")
    for each, id_ in zip(truth["annotations"], ids, strict=True):
        each.update(id=id_, category_id=42)
        del each["iscrowd"], each["num_keypoints"]
    assert scored(truth, perfect(truth)).overall.ap == pytest.approx(1)
    assert scored(truth, truth).overall.ap == pytest.approx(1)


def test_a_part_with_nobody_in_it_has_no_score(scored):
    truth = dataset([row_of_people(3)])
    scores = scored(truth, perfect(truth))
    assert scores.as_dict()["AP_small"] is scores.as_dict()["F1_occluded"] is None
    small = next(line for line in scores.table().splitlines() if "small" in line)
    assert small.split()[2:] == ["0"] + ["n/a"] * 5


def test_no_predictions_score_zero(scored):
    result = scored(dataset([row_of_people(3)]), []).as_dict()
    assert (result["AP"], result["AR"], result["F1"], result["found"]) == (0, 0, 0, 0)


def test_a_bare_box_excuses_a_pose_beside_it_and_that_is_counted(scored):
    rng = np.random.default_rng(0)
    truth = dataset([[*row_of_people(1), person(rng, (1000, 1000, 100, 100), flags=0)]])
    beside = dataset([[*row_of_people(1), person(rng, (1100, 1100, 100, 100))]])
    scores = scored(truth, perfect(beside)[::-1])
    assert (scores.overall.ap, scores.excused) == (pytest.approx(1), 1)


def test_model_labelled_truth_is_declared(scored):
    truth = dataset([row_of_people(2)])
    assert "model-labelled" not in scored(truth, perfect(truth)).table()
    truth["info"] = {"model_labelled": True, "model": "hrnet-w32"}
    scores = scored(truth, perfect(truth))
    assert "model-labelled, by hrnet-w32" in scores.table()
    assert scores.as_dict()["model_labelled"] is True


def test_nan_poses_are_refused(tmp_path):
    (tmp_path / "truth.json").write_text(json.dumps(dataset([row_of_people(2)])))
    truth, diverged = read_labels(tmp_path / "truth.json"), read_labels(tmp_path / "truth.json")
    diverged.keypoints[0] = np.nan
    with pytest.raises(InputError, match="NaN"):
        score(truth, diverged)


def test_f1_is_the_one_that_adg_pose_reports():
    assert f1(0.648, 0.696) == pytest.approx(0.671, abs=5e-4)


def test_each_joint_is_scored_and_a_missed_person_counts_against_all(scored):
    truth = dataset([row_of_people(4, flags=[2] * 16 + [0])])
    predictions = perfect(truth)[:0:-1]
    # One standard deviation of the nose's spread away, and far off for the left eye.
    moved = np.reshape(predictions[0]["keypoints"], (17, 3))
    moved[:2, 0] += [2 * 0.026 * (0.6 * 80 * 160) ** 0.5, 500]
    predictions[0]["keypoints"] = moved.ravel().tolist()
    joints = scored(truth, predictions).as_dict()["joints"]
    nose = {"labelled": 4, "correct": 0.75, "similarity": (2 + np.exp(-0.5)) / 4}
    assert joints["nose"] == pytest.approx(nose)
    assert (joints["left_eye"]["correct"], joints["right_eye"]["correct"]) == (0.5, 0.75)
    assert joints["right_ankle"] == {"labelled": 0, "correct": None, "similarity": None}


def with_joints(truth, joints, names):
    cut = json.loads(json.dumps(truth))
    cut["categories"][0]["keypoints"] = names
    for each in cut["annotations"]:
        each["keypoints"] = np.reshape(each["keypoints"], (17, 3))[joints].ravel().tolist()
    return cut


@pytest.mark.parametrize("form", [perfect, lambda whole_dataset: whole_dataset])
def test_a_model_is_scored_on_the_joints_that_both_have(scored, form):
    full = dataset([row_of_people(3)])
    truth = with_joints(full, [9, 0, 1], ["Left Wrist", "nose", "neck"])
    scores = scored(truth, form(full))
    assert (scores.overall.ap, list(scores.joints)) == (pytest.approx(1), ["left_wrist", "nose"])
    assert "lacks them: neck" in scores.table()
    with pytest.raises(InputError, match=r"17 predicted joints and the 2 labelled .* no name"):
        scored(with_joints(full, [0, 1], ["tip", "tail"]), full)


def test_partly_labelled_frames_ignore_other_people_but_not_a_wrong_pose(scored):
    everyone = dataset([row_of_people(6)])
    truth = everyone | {"annotations": everyone["annotations"][4:]}
    predictions = perfect(everyone)
    predictions[4]["bbox"] = [0, 0, 3000, 3000]  # a right pose needs no box to count
    assert scored(truth, predictions).overall.ap == pytest.approx(1 / 3)
    scores = scored(truth, predictions, partly_labelled=True)
    assert (scores.overall.ap, scores.ignored) == (pytest.approx(1), 4)
    wrong = predictions[0] | {"bbox": truth["annotations"][0]["bbox"], "score": 1}
    scores = scored(truth, [wrong, *predictions], partly_labelled=True)
    assert scores.overall.ap == pytest.approx(2 / 3)


@pytest.mark.parametrize("seed", range(3))
def test_scores_depend_on_no_order_or_id(scored, crowds, seed):
    rng = np.random.default_rng(seed)
    truth, predictions = crowds[0], [each | {"score": rng.random()} for each in crowds[1]]
    # Of two unscored boxes that fit a pose equally, COCO takes the later.
    truth = truth | {"annotations": [one for one in truth["annotations"] if one["num_keypoints"]]}
    order = rng.permutation(17)
    other = with_joints(truth, order, [SKELETON.names[joint] for joint in order])
    for each in other["images"]:
        each["id"] = -each["id"]
    for each in other["annotations"]:
        each.update(id=0, image_id=-each["image_id"])
    moved = [each | {"image_id": -each["image_id"]} for each in predictions]
    for entries in other["images"], other["annotations"], moved:
        rng.shuffle(entries)
    assert scored(other, moved).measures() == pytest.approx(scored(truth, predictions).measures())


def test_mmposes_own_result_file_scores_as_mmpose_does(scored, crowds, tmp_path):
    from mmpose.evaluation import CocoMetric

    (tmp_path / "stock.json").write_text(json.dumps(crowds[0]))
    stock, prefix = CocoMetric(str(tmp_path / "stock.json")), str(tmp_path / "stock")
    stock._dataset_meta = {"num_keypoints": 17, "sigmas": np.array(SKELETON.sigmas)}
    poses = {
        row: [each | {"img_id": each["image_id"], "bbox": np.array([5.0, 5, 60, 60])}]
        for row, each in enumerate(crowds[1])
    }
    stock.results2json(poses, prefix)
    expected = dict(stock._do_python_keypoint_eval(prefix))
    results = json.loads((tmp_path / "stock.keypoints.json").read_text())
    ours = scored(crowds[0], results, 20).measures()
    names = {"AP": "AP", "AR": "AR", "AP_medium": "AP (M)", "AP_large": "AP (L)"}
    assert [ours[name] for name in names] == pytest.approx([expected[n] for n in names.values()])


@pytest.mark.parametrize("seed", range(12))
def test_equals_pycocotools_where_many_poses_contend_for_each_person(scored, seed):
    """Near-copies and exact copies of one pose, with OKS on a threshold and crowds with joints."""
    rng = np.random.default_rng(seed)
    base = rng.uniform(100, 200, (17, 2))

    def joints(flags):
        xy = base + rng.choice([0, 3, 8]) * rng.normal(size=(17, 2))
        xy[rng.random(17) < 0.1] += 1000
        return np.column_stack([xy, flags]).ravel().tolist()

    def somebody():
        flags = 2 * (rng.permutation(17) < rng.choice([0, 1, 2, 4, 17]))
        fields = {"keypoints": joints(flags), "iscrowd": int(rng.random() < 0.1)}
        box = (*rng.uniform(0, 200, 2), *rng.uniform(20, 200, 2))
        return person(rng, box, flags) | fields

    truth = dataset([[somebody() for _ in range(count)] for count in (14, 0, 1, 9, 5)])
    predictions = [
        {"image_id": id_, "category_id": 1, "keypoints": joints(np.ones(17)), "score": tenths / 10}
        for id_, tenths in rng.integers(1, 5, (40, 2)).tolist()
    ]
    scores, stock = scored(truth, predictions), pycocotools_run(truth, predictions, 1000)
    assert_same(scores.overall, stock)
    assert_same(scores.breakdowns["size"]["medium"], stock, 1)
