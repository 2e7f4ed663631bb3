"""`generate --seats`: what happens inside a no-consent zone changes nothing that is written."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mmposemask.cli.main import main
from mmposemask.labels import read_labels, write_labels
from mmposemask.media import write_image
from mmposemask.seating.plan import Region, SeatPlan, encode_plan
from mmposemask.synthetic import render_frame

SIZE = 640, 360
TARGETS = "--count 12 --splits 1 0 0 --crop-width 120 300"


@pytest.fixture
def zone(tmp_path, monkeypatch):
    """Folders `a` and `b` hold one frame, and differ in the first pupil's pixels and pose alone."""
    monkeypatch.chdir(tmp_path)
    scene = render_frame(2, size=SIZE, people=7)
    left, top, right, bottom = box = tuple(scene.labels.boxes[0].astype(int).tolist())
    Path("seats.csv").write_bytes(encode_plan(SeatPlan(SIZE, (Region("no-consent", "", box),))))
    labels = replace(scene.labels, images=(replace(scene.labels.images[0], file_name="0.png"),))
    for name in "ab":
        write_image(f"{name}/0.png", scene.image)
        write_labels(labels, f"{name}/labels.json")
        scene.image[top:bottom, left:right] = 255
        labels.keypoints[0] += 1
        labels.boxes[0] += (1, 1, -1, -1)
    return np.array(box)


def generate(name, given, *options):
    words = name, given, f"{name}/labels.json", "--out", f"{name}_out", *TARGETS.split(), *options
    return main(["generate", *words])


def written(out):
    paths = [path for path in Path(out).rglob("*.*") if path.parent.name != "cache"]
    return {p.relative_to(out): p.read_bytes() for p in paths if p.name != "generate.json"}


def test_given_poses(zone):
    assert [generate(name, "--labels", "--seats=seats.csv") for name in "ab"] == [0, 0]
    assert written("a_out") == written("b_out")

    labels = read_labels("a_out/annotations/train.json")
    crops = np.array([image.extra["crop"] for image in labels.images])
    joints = (labels.keypoints + crops[labels.image_index, None, :2])[labels.visibility > 0]
    assert not ((zone[:2] < joints) & (joints < zone[2:])).all(axis=1).any()
    cut = (zone - np.tile(crops[:, :2], 2)).clip(0, np.tile(crops[:, 2:], 2))
    touching = np.flatnonzero((cut[:, 2:] - cut[:, :2]).min(axis=1) > 4)
    assert len(touching)
    page = Path("a_out/report.html").read_text()
    for index in touching:
        regions = labels.boxes[labels.is_crowd & (labels.image_index == index)]
        assert cut[index].tolist() in regions.tolist()
        assert labels.images[index].file_name not in page
    assert "train_00000" in page


def test_a_models_poses_and_those_cached_before_the_zone_was_drawn(zone, narrow_vitpose, capsys):
    model = "--boxes", "--pose", narrow_vitpose[0], "--min-joint-score", "1e-6"
    assert generate("a", *model) == 0
    assert generate("a", *model, "--seats=seats.csv") == 2
    assert "other no_consent_zones" in capsys.readouterr().err
    assert [generate(name, *model, "--seats=seats.csv", "--overwrite") for name in "ab"] == [0, 0]
    assert written("a_out") == written("b_out")
    (cached,) = Path("a_out/cache").iterdir()
    assert len(read_labels(cached)) == len(read_labels("a/labels.json")) - 1


def test_frames_of_another_size_are_refused(zone, capsys):
    Path("seats.csv").write_bytes(encode_plan(SeatPlan((1280, 720))))
    assert generate("a", "--labels", "--seats=seats.csv") == 2
    error = capsys.readouterr().err
    assert "has no no-consent zone" in error and "0.png: is 640 x 360, but seats.csv" in error
    assert not Path("a_out").exists()
