import json
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from PIL import Image

from mmposemask.cli.main import main
from mmposemask.labels import read_labels
from mmposemask.skeleton import COCO


@pytest.fixture
def document():
    """A model's pose, a box alone and a tall crowd region, in one image."""
    joints = [value for j in range(17) for value in (20 + j, 20 + 4 * j, (2, 1, 0)[j % 3])]
    pose = {"keypoints": joints, "area": 2000, "score": 0.5, "keypoint_scores": [0.9] * 17}
    image = {"id": 4, "file_name": "a.png", "width": 200, "height": 160, "room": "4b"}
    return {
        "info": {"model_labelled": True, "model": "tiny"},
        "images": [image],
        "annotations": [
            {"image_id": 4, "bbox": [10, 10, 40, 90]} | pose,
            {"image_id": 4, "bbox": [90, 10, 30, 90]},
            {"image_id": 4, "bbox": [160, 10, 20, 130], "iscrowd": 1},
        ],
    }


@pytest.fixture
def convert(document, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photos").mkdir()
    noise = np.random.default_rng(0).integers(0, 256, (160, 200, 3), np.uint8)
    Image.fromarray(noise).save("photos/a.png")

    def run(arguments):
        (tmp_path / "in.json").write_text(json.dumps(document))
        return main(["data", "convert", "in.json", *arguments.split()])

    return run


def test_the_upper_body_keeps_everything_but_the_legs(convert):
    assert convert("out.json --upper-body") == 0
    before, after = read_labels("in.json"), read_labels("out.json")
    assert after.skeleton.names == COCO.names[:13]
    assert (after.images, after.info) == (before.images, before.info)
    assert after.keypoints.tolist() == before.keypoints[:, :13].tolist()


def test_yolo_comes_back_the_same(convert, tmp_path):
    assert convert("yolo --to yolo --images photos") == 0
    first, _ = (tmp_path / "yolo/labels/a.txt").read_text().splitlines()
    assert first.startswith("0 0.150000 0.343750 0.200000 0.562500 0.100000 0.125000 2 ")
    assert yaml.safe_load((tmp_path / "yolo/data.yaml").read_text())["flip_idx"][:3] == [0, 2, 1]
    before, after = read_labels("in.json")[:2], read_labels("yolo")
    labelled = before.visibility > 0
    assert (after.info, after.visibility.tolist()) == (before.info, before.visibility.tolist())
    np.testing.assert_allclose(after.keypoints[labelled], before.keypoints[labelled], atol=1e-3)
    np.testing.assert_allclose(after.boxes, before.boxes, atol=1e-3)


def test_everyone_is_blurred_and_crowds_from_top_to_bottom(convert):
    assert convert("out.json --images photos --blur-faces") == 0
    before, after = (np.array(Image.open(f"{each}/a.png")) for each in ("photos", "out_images"))
    for x, y in (20, 22), (105, 20), (170, 15), (170, 75), (170, 134):
        assert after[y - 4 : y + 4, x - 4 : x + 4].std() < before.std() / 4
    assert (after[145:] == before[145:]).all()


@pytest.mark.parametrize("name", ["../../a.png", "/etc/a.png", "C:\\x\\..\\..\\..\\a.png"])
@pytest.mark.parametrize("options", ["", "--images photos --blur-faces"])
def test_names_cannot_lead_outside(convert, document, tmp_path, name, options):
    document["images"][0]["file_name"] = name
    assert convert(f"deep/er/yolo --to yolo {options}") == 0
    written = [each for each in (tmp_path / "deep").rglob("a.*")]
    assert len(written) == 1 + bool(options)
    assert all(each.relative_to(tmp_path / "deep/er/yolo").parent.name for each in written)


@pytest.mark.parametrize(
    "out", ["out.json", "out.json --images photos --blur-faces", "y --to yolo"]
)
def test_only_another_result_needs_overwrite(convert, document, out):
    assert (convert(out), convert(out)) == (0, 0)
    document["annotations"].pop(1)
    assert (convert(out), convert(f"{out} --overwrite"), convert(out)) == (2, 0, 0)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("in.json --overwrite", "is an input"),
        ("x.json --images x_images --blur-faces --overwrite", "is an input"),
        ("out.json --blur-faces", "--images"),
        ("out.json --to yolo", "name a folder"),
    ],
)
def test_a_mistake_is_one_line(convert, tmp_path, capsys, arguments, complaint):
    (tmp_path / "photos").rename("x_images")
    assert convert(arguments) == 2
    assert complaint in capsys.readouterr().err.splitlines()[-1]
    assert (tmp_path / "x_images/a.png").exists()


def test_an_export_without_labels_is_refused(convert, document, capsys):
    document["annotations"] = []
    assert convert("out.json") == 2
    assert "has no labels" in capsys.readouterr().err


def test_cvats_label_draws_every_joint_and_limb(convert, tmp_path):
    assert convert("out.json --to cvat") == 0
    (label,) = json.loads((tmp_path / "out.cvat-label.txt").read_text())
    svg = ElementTree.fromstring(f"<svg>{label['svg']}</svg>")
    nodes = {each.get("data-node-id"): each.get("data-label-name") for each in svg.iter("circle")}
    assert tuple(nodes.values()) == tuple(each["name"] for each in label["sublabels"]) == COCO.names
    ends = [(each.get("data-node-from"), each.get("data-node-to")) for each in svg.iter("line")]
    assert ("left_elbow", "left_wrist") in [(nodes[start], nodes[end]) for start, end in ends]


def test_poses_come_back_from_datumaro_without_the_models_mark(convert, tmp_path):
    datumaro = pytest.importorskip("datumaro")
    upload = "annotations/default.json"  # where CVAT puts an upload, for Datumaro to read
    assert convert(f"{upload} --to cvat") == 0
    (tmp_path / "photos").rename("images")
    dataset = datumaro.Dataset.import_from(str(tmp_path / upload), "coco_person_keypoints")
    dataset.export("export", "coco_person_keypoints")
    before, after = read_labels("in.json")[:1], read_labels("export")
    assert (after.skeleton, after.info.get("model_labelled"), after.scores) == (COCO, None, None)
    assert after.keypoints.tolist() == before.keypoints.tolist()
    assert after.visibility.tolist() == before.visibility.tolist()


def test_it_needs_neither_torch_nor_opencv(convert):
    convert("out.json")
    command = ["-X", "importtime", "-m", "mmposemask", "data", "convert", "in.json", "out.json"]
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "msgspec" in imported
    assert not {"torch", "mmengine", "cv2"} & imported


def test_the_users_own_images_beside_our_labels_are_never_deleted(convert, tmp_path, capsys):
    assert convert("yolo --to yolo") == 0
    (tmp_path / "yolo/images").mkdir()
    (tmp_path / "yolo/images/mine.jpg").touch()
    assert convert("yolo --to yolo --images photos --overwrite") == 2
    assert "is not ours" in capsys.readouterr().err
    assert (tmp_path / "yolo/images/mine.jpg").exists()
