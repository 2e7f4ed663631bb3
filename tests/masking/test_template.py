import json

import numpy as np
import pytest

from mmposemask.cli.main import main
from mmposemask.errors import InputError
from mmposemask.labels import read_labels
from mmposemask.masking.template import KeypointTemplate
from mmposemask.media import read_image


def write_people(path, counts, visibility=2):
    """People with one joint each, `counts[row, column]` of them in that block of a tall box."""
    joints = [(c, r) for (r, c), count in np.ndenumerate(counts) for _ in range(count)]
    people = [
        dict(id=i, image_id=1, category_id=1, bbox=[100, 50, 80, 160], area=5000)
        | dict(keypoints=[105 + 10 * column, 60 + 20 * row, visibility])
        for i, (column, row) in enumerate(joints, 1)
    ]
    images = [dict(id=1, file_name="a.jpg", width=400, height=400)]
    categories = [dict(id=1, name="person", keypoints=["nose"])]
    path.write_text(json.dumps(dict(images=images, annotations=people, categories=categories)))
    return path


def test_blocks_are_ranked_into_the_papers_four_levels(tmp_path):
    counts = np.random.default_rng(0).permutation(64).reshape(8, 8) + 1
    labels = read_labels(write_people(tmp_path / "labels.json", counts))
    expected = 1 + (counts > 8) * 1 + (counts > 28) + (counts > 44)
    np.testing.assert_array_equal(KeypointTemplate.from_labels(labels, "x").weights, expected)


def test_empty_blocks_get_the_lowest_weight(tmp_path):
    counts = np.zeros((8, 8), int)
    counts[6, 1] = 3
    labels = read_labels(write_people(tmp_path / "labels.json", counts))
    np.testing.assert_array_equal(KeypointTemplate.from_labels(labels, "x").weights, counts + 1)


def test_the_bundled_template_is_that_of_coco_labels(real_data):
    labels = read_labels(real_data / "coco-mini/annotations/train.json")
    computed = KeypointTemplate.from_labels(labels, "x").weights
    np.testing.assert_array_equal(KeypointTemplate.load("coco").weights, computed)


def test_the_command_writes_a_template_and_keeps_an_earlier_one(tmp_path, capsys):
    first = write_people(tmp_path / "$first$.json", np.eye(8, dtype=int))
    second = write_people(tmp_path / "second.json", 1 - np.eye(8, dtype=int))
    out = tmp_path / "template.json"
    assert main(["template", str(first), "--out", str(out)]) == 0
    assert main(["template", str(first), "--out", str(out)]) == 0
    assert main(["template", str(second), "--out", str(out)]) == 2
    assert "--overwrite" in capsys.readouterr().err
    np.testing.assert_array_equal(KeypointTemplate.load(out).weights, 1 + 3 * np.eye(8))
    assert read_image(out.with_suffix(".png")).std() > 10


def test_the_command_refuses_boxes_alone(tmp_path, capsys):
    labels = write_people(tmp_path / "boxes.json", np.eye(8, dtype=int), visibility=0)
    assert main(["template", str(labels), "--out", str(tmp_path / "t.json")]) == 2
    assert "boxes only" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_template_saved_by_an_editor(tmp_path, encoding):
    (tmp_path / "t.json").write_text('{"weights": [["1", 2],\r\n[3, 4.0]]}', encoding)
    assert KeypointTemplate.load(tmp_path / "t.json").weights.tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    "text",
    ["", "[]", *(f'{{"weights": [[1], [{row}]]}}' for row in ("1, 2", 0, "NaN", 10**400))],
    ids=lambda text: text[:24],
)
def test_a_broken_template_is_named(tmp_path, text):
    (tmp_path / "t.json").write_text(text)
    with pytest.raises(InputError, match=r"t\.json"):
        KeypointTemplate.load(tmp_path / "t.json")
