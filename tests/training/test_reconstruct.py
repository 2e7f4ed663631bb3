import json

import numpy as np
import pytest
from mmengine.registry import DATASETS, DefaultScope

from mmposemask.cli.main import main
from mmposemask.labels import read_labels
from mmposemask.media import read_image, write_image


@pytest.fixture
def run(classrooms, tiny_mae, tmp_path):
    def reconstruct(*options, data=classrooms, out=tmp_path / "out"):
        arguments = [data / "annotations/train.json", "--images", data / "images", "--out", out]
        return main(["reconstruct", *map(str, [*arguments, "--mae", tiny_mae, *options])])

    return reconstruct


def one_person(root, image, box, joint):
    """A dataset of one image in which all of a person's joints are at `joint`."""
    write_image(root / "images/a.png", image)
    (root / "annotations").mkdir()
    entry = dict(id=1, file_name="a.png", width=image.shape[1], height=image.shape[0])
    person = dict(id=1, image_id=1, category_id=1, bbox=box, keypoints=[*joint, 2] * 17)
    document = dict(images=[entry], annotations=[person], categories=[dict(id=1, name="person")])
    (root / "annotations/train.json").write_text(json.dumps(document))
    return root


def test_three_quarters_of_each_box_change_and_nothing_else(run, classrooms, tmp_path):
    assert run() == 0
    source = read_labels(classrooms / "annotations/train.json")
    made = read_labels(tmp_path / "out/annotations.json")
    assert made.ids.tolist() == source.ids.tolist()
    np.testing.assert_array_equal(made.visibility, source.visibility)
    for row, entry in enumerate(made.images):
        left, top = (source.boxes[row, :2] - made.boxes[row, :2]).round().astype(int)
        seen = source.visibility[row] > 0
        moved = source.keypoints[row, seen] - (left, top)
        np.testing.assert_allclose(made.keypoints[row, seen], moved, atol=2e-3)

        frame = read_image(classrooms / "images" / entry.extra["source"])
        original = frame[top : top + entry.height, left : left + entry.width].astype(int)
        restored = read_image(tmp_path / "out/images" / entry.file_name)
        changed = np.abs(restored - original).max(axis=2) > 25
        x1, y1, x2, y2 = made.boxes[row].astype(int)
        assert 0.5 < changed[y1:y2, x1:x2].mean() < 0.92  # JPEG smears an untrained MAE's noise
        changed[max(y1 - 2, 0) : y2 + 3, max(x1 - 2, 0) : x2 + 3] = False
        assert changed.mean() < 0.01


def test_keypoints_stay_on_their_pixels_when_a_large_person_is_scaled_down(run, tmp_path):
    image = np.zeros((1800, 1500, 3), np.uint8)
    image[995:1006, 295:306] = 255  # outside the box, so that the MAE leaves it
    assert run(data=one_person(tmp_path / "data", image, [500, 100, 600, 1600], (300, 1000))) == 0
    made = read_labels(tmp_path / "out/annotations.json")
    assert made.images[0].height == 720
    light = read_image(tmp_path / "out/images/restored_1.jpg")[:, :180].mean(axis=2)
    light[light < 20] = 0
    centre = (np.indices(light.shape) * light).sum(axis=(1, 2))[::-1] / light.sum()
    np.testing.assert_allclose(made.keypoints[0, 0], centre, atol=0.1)


@pytest.mark.filterwarnings("ignore:The metainfo config file")
def test_the_papers_augmentation_meets_no_black_border(run, shipped, tmp_path):
    white = np.full((1000, 1000, 3), 255, np.uint8)
    assert run(data=one_person(tmp_path / "data", white, [450, 450, 90, 60], (460, 460))) == 0
    path = tmp_path / "out/images/restored_1.jpg"
    assert read_image(path).size < white.size / 4
    write_image(path, np.full_like(read_image(path), 255))
    config = shipped("sidecar_vit-b_classpose-256x192")
    source = config.reconstructions | dict(data_root=str(tmp_path / "out"))
    pipeline = [step for step in config.train_pipeline if step["type"] != "RandomHalfBody"]
    with DefaultScope.overwrite_default_scope("mmpose"):
        dataset = DATASETS.build(dict(source, pipeline=pipeline))
    assert min(dataset[0]["inputs"].min() for _ in range(200)) == 255


def test_the_same_command_resumes_and_another_needs_overwrite(run, tmp_path, capsys):
    assert run("--count", 4) == 0
    first, *kept = sorted((tmp_path / "out/images").iterdir())
    lost, written = read_image(first), [path.stat().st_mtime_ns for path in kept]
    first.unlink()
    assert run("--count", 4) == 0
    assert np.abs(read_image(first).astype(int) - lost).mean() < 1
    assert [path.stat().st_mtime_ns for path in kept] == written

    assert run("--count", 2) == 2
    assert "other count" in capsys.readouterr().err
    assert run("--count", 2, "--overwrite") == 0
    assert len(list((tmp_path / "out/images").iterdir())) == 2


def test_somebody_elses_labels_are_not_replaced(run, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/annotations.json").write_text("mine")
    assert run() == 2
    assert (tmp_path / "out/annotations.json").read_text() == "mine"


def test_the_picture_has_faces_blurred_unless_asked(run, tmp_path):
    def detail_of_originals(*options):
        assert run("--count", 4, *options) == 0
        sheet = read_image(tmp_path / "out/preview.jpg").astype(int)
        return np.abs(np.diff(sheet[20 : len(sheet) // 8, 100:], axis=0)).mean()

    assert detail_of_originals() < 0.7 * detail_of_originals("--no-blur")
