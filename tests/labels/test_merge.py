import csv
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest

from mmposemask.cli.main import main
from mmposemask.errors import InputError
from mmposemask.labels import read_labels
from mmposemask.labels.merge import merge_labels
from mmposemask.synthetic import render_frame


@pytest.fixture(scope="module")
def truth():
    labels = render_frame(0, size=(960, 540), people=30).labels
    return labels[labels.has_pose]


def test_a_crowd_in_any_order_is_matched_and_averaged(truth):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(3, *truth.keypoints.shape)) * 0.02 * truth.areas[:, None, None] ** 0.5
    orders = [np.arange(len(truth)), *(rng.permutation(len(truth)) for _ in range(2))]
    files = {
        name: replace(truth, keypoints=truth.keypoints + error)[order]
        for name, error, order in zip("abc", noise, orders, strict=True)
    }
    merged = merge_labels(files).labels
    labelled = truth.visibility > 0
    expected = truth.keypoints + noise.mean(axis=0)
    np.testing.assert_allclose(merged.keypoints[labelled], expected[labelled])
    np.testing.assert_array_equal(merged.visibility, truth.visibility)


def test_two_neighbours_who_were_each_labelled_once_stay_apart(document, saved):
    person = read_labels(saved(document))[:1]
    beside = replace(person, boxes=person.boxes + np.array([13, 0, 13, 0]))
    beside = replace(beside, keypoints=person.keypoints + np.array([25, 0]))
    merged = merge_labels({"a": person, "b": beside})
    assert [each.detail for each in merged.disagreements] == [
        "labelled only in a",
        "labelled only in b",
    ]


def test_visibility_goes_by_majority(document, saved):
    person = read_labels(saved(document))[:1]
    votes = np.full((3, 1, 17), 2)
    votes[:, 0, :4] = np.transpose([(2, 2, 1), (1, 1, 2), (0, 0, 2), (0, 2, 2)])
    files = {
        name: replace(person, visibility=flags, keypoints=person.keypoints * (flags > 0)[..., None])
        for name, flags in zip("abc", votes, strict=True)
    }
    merged = merge_labels(files)
    assert merged.labels.visibility[0, :5].tolist() == [2, 1, 0, 2, 2]
    np.testing.assert_allclose(merged.labels.keypoints[0, 3], person.keypoints[0, 3])
    assert [each.kind for each in merged.disagreements] == ["visibility"] * 4
    assert merged.disagreements[0].detail == "visible in a, visible in b, occluded in c"


def test_a_frame_that_somebody_left_undone_is_no_disagreement(document, saved):
    labels = read_labels(saved(document))
    merged = merge_labels({"a": labels, "b": labels[:1]})
    assert (len(merged.labels), merged.disagreements) == (2, [])


def test_images_of_two_sizes_are_refused(truth):
    halved = replace(truth, images=(replace(truth.images[0], width=480),))
    with pytest.raises(InputError, match=r"b: .* is 480 x 540 here"):
        merge_labels({"a": truth, "b": halved})


def test_the_command_matches_images_by_name_and_keeps_names_as_text(document, saved, tmp_path):
    document["images"][1]["file_name"] = "=1+1 é.jpg"
    other = deepcopy(document)
    for image, person in zip(other["images"], reversed(other["annotations"]), strict=True):
        image["id"] = person["image_id"] = 10 - image["id"]
        image["file_name"] = f"C:\\work\\{image['file_name']}"
    other["annotations"][0]["keypoints"][27] += 40
    paths = [str(saved(document, "a.json")), str(saved(other, "b.json"))]
    assert main(["data", "merge", *paths, "--out", str(tmp_path / "merged.json")]) == 0
    assert len(read_labels(tmp_path / "merged.json")) == 2
    with (tmp_path / "merged.disagreements.csv").open(encoding="utf-8-sig", newline="") as file:
        (_, row) = csv.reader(file)
    assert row == ["'=1+1 é.jpg", "2", "position", "left_wrist", "79.0", "118.0", "40 pixels apart"]
    assert main(["data", "merge", *paths, "--out", paths[0], "--overwrite"]) == 2
