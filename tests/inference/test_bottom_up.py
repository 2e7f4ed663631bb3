"""A bottom-up model in `PosePipeline` and the commands. Known maps stand in for its training."""

import json
from importlib.util import find_spec

import numpy as np
import pytest

from mmposemask import PosePipeline
from mmposemask.cli.main import main
from mmposemask.errors import InputError
from mmposemask.labels import read_labels
from mmposemask.media import write_image, write_video
from mmposemask.media.faces import face_regions
from mmposemask.models import HigherResolutionHead
from mmposemask.seating.plan import Region, SeatPlan
from mmposemask.synthetic import render_frame

pytestmark = pytest.mark.usefixtures("offline")

# 1000 x 600 is shrunk to 426.7 x 256, in the middle of 448 x 256.
SIZE, ZOOM = (1000, 600), 256 / 600


@pytest.fixture(scope="module")
def model(shipped, build, save, tmp_path_factory):
    config = shipped("efficienthrnet-tiny_classrooms-128x128", {"model.test_cfg.flip_test": False})
    return save(build(config), config, tmp_path_factory.mktemp("bottom_up") / "model.pth")


@pytest.fixture(scope="module")
def scene():
    return render_frame(1, size=SIZE, people=4)


@pytest.fixture
def finding(monkeypatch, perfect_outputs):
    """Have the head find these joints, given in the frame's pixels."""

    def patch(keypoints, labelled):
        in_input = (keypoints - np.divide(SIZE, 2)) * ZOOM + (224, 128)
        outputs = perfect_outputs(in_input, labelled, (256, 448), sigma=1.25)
        monkeypatch.setattr(HigherResolutionHead, "forward", lambda *_: outputs)

    return patch


def test_poses_are_in_the_frames_pixels_with_no_detector(model, scene, finding):
    truth, labelled = scene.labels.keypoints, scene.labels.visibility > 0
    finding(truth, labelled)
    pipeline = PosePipeline(model)
    poses = pipeline(scene.image)
    assert pipeline.detector is None and len(poses) == 4
    poses = poses[np.linalg.norm(truth[:, None, 0] - poses.keypoints[:, 0], axis=2).argmin(1)]
    np.testing.assert_allclose(poses.keypoints[labelled], truth[labelled], atol=1)
    assert np.array_equal(poses.keypoint_scores > 0, labelled)
    assert (poses.boxes[:, None, :2] <= poses.keypoints).all()
    assert (poses.boxes[:, None, 2:] >= poses.keypoints).all()
    assert not len(PosePipeline(model, min_score=1)(scene.image))


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_an_untrained_model_finds_nobody(model, scene, precision):
    pipeline = PosePipeline(model, precision=precision, flip_test=True)
    assert pipeline(scene.image).keypoints.shape == (0, 17, 2)
    with pytest.raises(InputError, match="1000 x 20 is too long"):
        pipeline(scene.image[:20])


def test_a_pose_in_the_padding_is_dropped(model, scene, finding):
    joints = np.zeros((1, 17, 2))
    joints[0, :3] = (-14, 302), (-12, 300), (-16, 300)
    finding(joints, joints.any(axis=2))
    assert not len(PosePipeline(model)(scene.image))


def test_a_face_with_no_body_is_blurred_whole(model, scene, finding):
    joints = np.zeros((1, 17, 2))
    joints[0, :3] = (500, 320), (520, 300), (480, 300)  # of a head that is 100 pixels wide
    finding(joints, joints.any(axis=2))
    ((left, top, right, bottom),) = face_regions(PosePipeline(model)(scene.image))
    assert left <= 450 and right >= 550 and top <= 270 and bottom >= 360


def test_weak_stray_peaks_do_not_blur_the_room(model, scene, perfect_outputs, monkeypatch):
    joints = np.zeros((1, 17, 2))
    joints[0, 5:11] = (110, 100), (90, 100), (115, 120), (85, 120), (170, 140), (140, 185)
    coarse, fine, tags = perfect_outputs(joints, joints.any(axis=2), (256, 448), sigma=1.25)
    coarse[:, 9:11] *= 0.15
    fine[:, 9:11] *= 0.15
    monkeypatch.setattr(HigherResolutionHead, "forward", lambda *_: (coarse, fine, tags))
    poses = PosePipeline(model)(scene.image)
    assert (poses.keypoint_scores > 0).sum() == 6
    regions = face_regions(poses)
    assert 0 < (regions[:, 2:] - regions[:, :2]).max() < 50 / ZOOM


def test_a_panorama_is_skipped_like_any_bad_photo(model, scene, tmp_path, capsys):
    write_image(tmp_path / "in/a.png", scene.image[:20])
    write_image(tmp_path / "in/b.png", scene.image)
    assert main(["predict", str(tmp_path / "in"), f"--out={tmp_path}/out", f"--pose={model}"]) == 1
    assert "a.png: 1000 x 20 is too long" in capsys.readouterr().err
    assert [each.file_name for each in read_labels(tmp_path / "out/poses.json").images] == ["b.png"]


def test_mmposes_own_bottom_up_heads_are_refused(model):
    with pytest.raises(InputError, match="only those of configs/bottomup"):
        PosePipeline(model, pose_config="dekr_hrnet-w32_8xb10-140e_coco-512x512")


def test_a_no_consent_zone_is_blank_and_has_no_pose(model, scene, finding):
    finding(scene.labels.keypoints, scene.labels.visibility > 0)
    left, top, right, bottom = zone = scene.labels.boxes[0].astype(int)
    pipeline, seen = PosePipeline(model), []
    pipeline.seats = SeatPlan(SIZE, (Region("no-consent", "", tuple(zone)),))
    pipeline._bottom_up.network.backbone.register_forward_pre_hook(lambda _, x: seen.append(x[0]))
    other = scene.image.copy()
    other[top:bottom, left:right] = 255
    assert len(pipeline(scene.image)) == len(pipeline(other)) == 3
    assert seen[0].equal(seen[1])


def test_predict_tracks_and_generate_labels(model, scene, finding, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    finding(scene.labels.keypoints, scene.labels.visibility > 0)
    write_image(tmp_path / "frames/a.jpg", scene.image)
    with write_video(tmp_path / "lesson.mp4") as video:
        for index in range(3):
            video.write(scene.image, index / 10)
    assert main(["predict", "frames", "lesson.mp4", "--out=out", f"--pose={model}", "--draw"]) == 0
    assert len(read_labels("out/poses.json")) == 4
    assert "detector" not in json.loads((tmp_path / "out/poses.settings.json").read_text())
    last = json.loads((tmp_path / "out/lesson.poses.jsonl").read_text().splitlines()[-1])
    assert sorted(person["track_id"] for person in last["people"]) == [1, 2, 3, 4]

    crops = ["--count=2", "--splits", "100", "0", "0", "--crop-width", "300", "700", "--workers=1"]
    assert main(["generate", "frames", "--out=set", f"--pose={model}", *crops]) == 0
    assert read_labels("set/annotations/train.json").has_pose.any()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("predict images --out {out} --pose {model} --boxes {labels}", "leave --boxes out"),
        ("predict images --out {out} --pose {model} --detector mine.pth", "leave --detector out"),
        ("predict images --out {out} --pose {model} --precision int8", "is bottom-up"),
        ("generate images --out {out} --pose {model} --boxes {labels}", "leave --boxes out"),
        ("export --out {out}.onnx --pose {model}", "is bottom-up"),
        (
            "fit {labels} --val annotations/train.json --images images --out {out} --pose {model}",
            "is bottom-up",
        ),
        ("compare {model} --data . --out {out}", "bottom-up"),
    ],
)
def test_what_cannot_apply_is_one_line(
    command, message, model, classrooms, tmp_path, monkeypatch, capsys
):
    if ("int8" in command or "export" in command) and not find_spec("openvino"):
        pytest.skip("needs the extra `deploy`")
    monkeypatch.chdir(classrooms)
    names = dict(out=tmp_path / "out", model=model, labels="annotations/val.json")
    assert main([word.format(**names) for word in command.split()]) == 2
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert not list(tmp_path.rglob("poses*"))
