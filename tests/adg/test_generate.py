import json
import shutil
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from pycocotools.coco import COCO

from mmposemask.adg import render
from mmposemask.adg.label import label_frames
from mmposemask.adg.sources import read_sources
from mmposemask.cli.main import main
from mmposemask.labels import read_labels, write_labels
from mmposemask.labels.check import check_labels

TARGETS = "--count 30 --splits 1 1 1 --crop-width 100 400 --output-width 100 --empty-share 0.1"
WITHOUT_TORCH = (
    "import sys; from mmposemask.cli.main import main; "
    "sys.exit(main(sys.argv[1:]) or 'torch' in sys.modules)"
)


def command(classrooms, out, *options, given="--labels"):
    sources = classrooms / "images", given, classrooms / "annotations" / "val.json"
    return [str(word) for word in ("generate", *sources, "--out", out, *TARGETS.split(), *options)]


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(scope="module")
def generated(classrooms, tmp_path_factory):
    out = tmp_path_factory.mktemp("generated")
    subprocess.run([sys.executable, "-c", WITHOUT_TORCH, *command(classrooms, out)], check=True)
    return out


def test_keypoints_match_the_scenes_exact_geometry(generated, classrooms):
    source = COCO(classrooms / "annotations" / "val.json")
    frames = {image["file_name"]: image["id"] for image in source.imgs.values()}
    written = COCO(generated / "annotations" / "train.json")
    people = written.loadAnns(written.getAnnIds(iscrowd=False))
    assert len(people) >= 9
    for person in people:
        image = written.imgs[person["image_id"]]
        x, y, width, height = image["crop"]
        truth = np.array([p["keypoints"] for p in source.imgToAnns[frames[image["source"]]]])
        truth = truth.reshape(-1, 17, 3)
        exact = (truth[..., :2] - (x, y)) * (100 / width, 75 / height)
        joints = np.reshape(person["keypoints"], (17, 3))
        errors = np.abs(exact - joints[:, :2])[:, joints[:, 2] > 0].max(axis=(1, 2))
        own = errors.argmin()
        assert errors[own] < 0.01
        inside = ((exact[own] >= 0) & (exact[own] < (100, 75))).all(axis=1)
        assert (joints[:, 2] == truth[own, :, 2] * inside).all()


def test_keypoints_lie_on_the_pixels_that_they_mark(tmp_path):
    (tmp_path / "frames").mkdir()
    frame, joints = np.zeros((900, 1200, 3), np.uint8), [(520, 380), (680, 410), (590, 530)]
    for x, y in joints:
        frame[y - 12 : y + 12, x - 12 : x + 12] = 255
    cv2.imwrite(str(tmp_path / "frames" / "a.png"), frame)
    triples = [value for joint in joints for value in (*joint, 2)] + [0] * 42
    document = {
        "images": [{"id": 1, "file_name": "a.png", "width": 1200, "height": 900}],
        "annotations": [{"image_id": 1, "bbox": [500, 360, 200, 190], "keypoints": triples}],
    }
    (tmp_path / "a.json").write_text(json.dumps(document))
    paths = [str(tmp_path / "frames"), "--labels", str(tmp_path / "a.json"), "--out", str(tmp_path)]
    targets = "--count 20 --splits 1 0 0 --output-width 320"
    assert main(["generate", *paths, *targets.split()]) == 0

    labels = read_labels(tmp_path / "annotations" / "train.json")
    errors = []
    for index, points in zip(labels.image_index, labels.keypoints[:, :3], strict=True):
        grey = cv2.imread(str(tmp_path / "images" / labels.images[index].file_name), 0)
        for point in points[((points > 16) & (points < (304, 224))).all(axis=1)]:
            left, top = point.astype(int) - 14
            moments = cv2.moments(grey[top : top + 29, left : left + 29].astype(float))
            centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + (left, top)
            errors.append(np.abs(centre + 0.5 - point).max())
    assert len(errors) > 30 and max(errors) < 0.25


def test_the_splits_pass_the_check(generated):
    faults = check_labels(sorted(generated.glob("annotations/*.json")), generated / "images")
    assert not [fault for fault in faults if fault.severity == "error"]


def test_a_killed_run_resumes_to_the_same_bytes_with_other_workers(
    generated, classrooms, tmp_path, monkeypatch
):
    out = shutil.copytree(generated, tmp_path / "out")
    for path in [*out.glob("images/val_*"), *out.glob("annotations/*"), out / "report.html"]:
        path.unlink()
    (out / "images" / ".killed.partial.jpg").touch()
    decoded, read = [], render.read_image
    monkeypatch.setattr(render, "read_image", lambda path: decoded.append(path) or read(path))
    assert main(command(classrooms, out, "--workers", "5")) == 0
    assert contents(out) == contents(generated)
    assert len(decoded) == 1


def test_another_result_is_replaced_only_when_asked(generated, classrooms, tmp_path, capsys):
    out = shutil.copytree(generated, tmp_path / "out")
    other = command(classrooms, out, "--count", "9", "--joints", "Left Wrist", "nose")
    assert main(other) == 2
    assert "--overwrite" in capsys.readouterr().err and contents(out) == contents(generated)
    assert main([*other, "--overwrite"]) == 0
    assert len(list(out.glob("images/*"))) == 9
    assert read_labels(out / "annotations" / "val.json").skeleton.names == ("left_wrist", "nose")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--mean-people 25 --splits 1 0 0", "mean people 25 is out of reach (about 0.9 to"),
        ("--mean-people 25 --max-people 10", "allow 0.9 to 9"),
        ("--crop-width 900 1000", "the frames allow 1 to 480"),
        ("--splits 0 0 0", "--splits needs"),
        ("--count 2", "no image"),
        ("--mean-iou nan", "nan is not from 0 to 1"),
    ],
)
def test_refusals_write_nothing(classrooms, tmp_path, capsys, options, complaint):
    assert main(command(classrooms, tmp_path, *options.split())) == 2
    assert complaint in capsys.readouterr().err and not contents(tmp_path)


def test_labels_are_cached_and_boxes_without_a_pose_stay(classrooms, narrow_vitpose, tmp_path):
    boxes = read_sources(classrooms / "annotations" / "val.json", classrooms / "images")
    models, cache = {"pose": narrow_vitpose[0]}, tmp_path / "cache"
    regions = replace(boxes, is_crowd=np.arange(len(boxes)) == 0)
    settings = dict(boxes_given=True, zones=[], min_joint_score=1e-6)
    labels = label_frames(regions, classrooms / "images", models, cache, **settings)
    assert np.allclose(np.sort(labels.boxes, axis=0), np.sort(boxes.boxes, axis=0), atol=0.01)
    assert np.allclose(labels.boxes[~labels.has_pose], boxes.boxes[:1], atol=0.01)

    write_labels(regions, tmp_path / "boxes.json")
    options = "--pose", models["pose"], "--min-joint-score", 1e-6
    words = command(classrooms, tmp_path, *options, given="--boxes")
    words[3] = str(tmp_path / "boxes.json")
    assert main(words) == 0
    again = [*words, "--seed", "1", "--overwrite"]
    subprocess.run([sys.executable, "-c", WITHOUT_TORCH, *again], check=True)
    assert read_labels(tmp_path / "annotations" / "test.json").info["model_labelled"]


def test_the_dataset_top_down_and_bottom_up(generated):
    from mmengine.registry import DefaultScope

    from mmposemask.datasets import PandaPoseDataset

    path = generated / "annotations" / "train.json"
    place = dict(ann_file=str(path), data_prefix=dict(img=str(generated / "images")))
    coco = COCO(path)
    codec = dict(type="AssociativeEmbedding", input_size=(128, 128), heatmap_size=(32, 32), sigma=2)
    training = [
        dict(type="LoadImage"),
        dict(type="BottomupRandomAffine", input_size=(128, 128), shift_prob=0, scale_prob=0),
        dict(type="RandomFlip"),
        dict(type="GenerateTarget", encoder=codec),
        dict(type="BottomupGetHeatmapMask", get_invalid=True),
        dict(type="PackPoseInputs"),
    ]
    with DefaultScope.overwrite_default_scope("mmpose"):
        assert len(PandaPoseDataset(**place)) == len(coco.getAnnIds(iscrowd=False))
        dataset = PandaPoseDataset(**place, data_mode="bottomup", pipeline=training)
        samples = [dataset[index]["data_samples"] for index in range(len(dataset))]
    assert [sample.img_id for sample in samples] == list(coco.imgs)
    people = [len(coco.getAnnIds(id_, iscrowd=False)) for id_ in coco.imgs]
    assert [len(sample.gt_instances.keypoints) for sample in samples] == [n or 1 for n in people]
    empty = [sample for sample, count in zip(samples, people, strict=True) if not count]
    assert empty and not any(sample.gt_fields.heatmaps.any() for sample in empty)
    masked = {s.img_id for s in samples if s.gt_fields.heatmap_mask.any()}
    assert masked and masked <= {each["image_id"] for each in coco.anns.values() if each["iscrowd"]}
