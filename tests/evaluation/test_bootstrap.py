import json
from dataclasses import replace

import numpy as np
import pytest

from mmposemask.boxes import body_areas
from mmposemask.cli.main import main
from mmposemask.evaluation import compare, score
from mmposemask.evaluation.curves import weighted_measures
from mmposemask.evaluation.matching import ALL, match
from mmposemask.evaluation.scoring import as_scored
from mmposemask.labels import ImageEntry, Labels, write_labels, write_results
from mmposemask.skeleton import COCO

IMAGES = 12


@pytest.fixture(scope="module")
def truth():
    rng = np.random.default_rng(0)
    corners = rng.uniform(0, 900, (60, 2))
    boxes = np.hstack([corners, corners + 100])
    ids = rng.permutation(IMAGES).tolist()
    return Labels(
        skeleton=COCO,
        images=tuple(ImageEntry(id_, f"{id_}.jpg", 1000, 1000) for id_ in ids),
        image_index=rng.integers(IMAGES - 1, size=60),
        ids=np.arange(1, 61),
        boxes=boxes,
        areas=body_areas(boxes),
        is_crowd=rng.random(60) < 0.1,
        keypoints=corners[:, None] + rng.uniform(0, 100, (60, 17, 2)),
        visibility=np.full((60, 17), 2),
    )


def noisy(truth, pixels):
    rng = np.random.default_rng(pixels)
    noise = rng.normal(0, pixels, truth.keypoints.shape) * rng.uniform(0, 2, (len(truth), 1, 1))
    return replace(truth, keypoints=truth.keypoints + noise, scores=rng.random(len(truth)))


@pytest.mark.parametrize("max_people", [None, 3])
def test_weighing_images_equals_scoring_a_resampled_dataset(truth, max_people):
    found = noisy(truth, 6)
    drawn = np.random.default_rng(1).integers(IMAGES, size=IMAGES)
    resampled = [
        Labels.concatenate([labels.of_images(np.arange(IMAGES) == index) for index in drawn])
        for labels in (truth, found)
    ]
    matches = match(*as_scored(truth, found, max_people, False)[:2])[ALL]
    (measures,) = weighted_measures(matches, np.bincount(drawn, minlength=IMAGES)[None])
    expected = score(*resampled, max_people).overall.measures()
    assert measures[:5] == pytest.approx([*expected.values()])


def test_the_interval_is_paired(truth):
    same = compare(truth, noisy(truth, 6), noisy(truth, 6), resamples=100).measures["AP"]
    assert 0 < same.first < 1 and same.low == same.high == 0


def test_no_predictions_score_nothing(truth):
    assert compare(truth, truth[:0], truth, resamples=10).measures["AR"].difference == 1


def test_evaluate_compares_two_files(truth, tmp_path, capsys):
    files = [tmp_path / name for name in ("truth.json", "rough.json", "fine.json")]
    write_labels(truth, files[0])
    write_results(noisy(truth, 9), files[1])
    write_results(noisy(truth, 2), files[2])
    assert main(["evaluate", *map(str, files), "--json"]) == 0
    ap = json.loads(capsys.readouterr().out)["AP"]
    assert ap["first"] == pytest.approx(score(truth, noisy(truth, 9)).overall.ap)
    assert 0 < ap["low"] < ap["difference"] < ap["high"]


def test_several_runs_count_by_their_mean_and_their_spread_widens_the_interval(truth):
    def change(side):
        return compare(truth, base, side, resamples=200).measures["AP"]

    base, runs = noisy(truth, 5), [noisy(truth, pixels) for pixels in (2, 5, 12)]
    spread, alike = change(runs), change([base] * 3)
    assert spread.second == pytest.approx(np.mean([score(truth, run).overall.ap for run in runs]))
    assert (alike.low, alike.high) == pytest.approx((0, 0))
    assert spread.high - spread.low > max(each.high - each.low for each in map(change, runs))
