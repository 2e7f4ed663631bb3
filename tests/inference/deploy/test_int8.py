import json

import numpy as np
import pytest
import torch

from mmposemask import PosePipeline
from mmposemask.cli.main import main
from mmposemask.errors import InputError
from mmposemask.inference import pipeline
from mmposemask.inference.calibration import choose_crops
from mmposemask.inference.deploy import onnx_model, quantisation
from mmposemask.inference.footage import Footage, spread_frames
from mmposemask.inference.predict.inputs import find_sources
from mmposemask.media import write_image, write_video
from mmposemask.seating.plan import NO_CONSENT, Region, SeatPlan, Thresholds, encode_plan, read_plan

pytestmark = pytest.mark.usefixtures("offline")


@pytest.fixture
def calibrations(monkeypatch):
    """The crops of each calibration."""
    seen, real = [], quantisation._quantised
    monkeypatch.setattr(
        quantisation, "_quantised", lambda model, crops: seen.append(crops) or real(model, crops)
    )
    return seen


@pytest.fixture
def lesson(room, tmp_path, monkeypatch):
    """In the working folder, a video in whose every frame the detector finds five people."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pipeline, "load_detector", lambda *_, **__: lambda _: (room[1], np.ones(5)))
    with write_video(tmp_path / "lesson.mp4") as video:
        for index in range(6):
            video.write(np.roll(room[0], 3 * index, axis=1), index / 10)
    return tmp_path / "lesson.mp4"


def test_a_pipeline_calibrates_once_it_has_met_enough_people(exported, room, calibrations):
    plain, int8 = PosePipeline(exported)(*room), PosePipeline(exported, precision="int8")
    *early, fourth, fifth = (int8(*room) for _ in range(5))
    assert [len(crops) for crops in calibrations] == [20]
    for poses in early:
        np.testing.assert_array_equal(poses.keypoints, plain.keypoints)
    np.testing.assert_array_equal(fourth.keypoints, fifth.keypoints)
    assert not np.array_equal(fourth.keypoint_scores, plain.keypoint_scores)
    np.testing.assert_allclose(fourth.keypoint_scores, plain.keypoint_scores, rtol=0.1, atol=0.1)
    np.testing.assert_array_equal(int8(room[0], room[1][2:3]).keypoints, fifth.keypoints[2:3])


def test_predict_keeps_its_model_and_resumes_to_the_same_poses(exported, lesson, calibrations):
    command = ["predict", "lesson.mp4", "--out", "out", "--precision", "int8", "--pose"]
    assert main([*command, str(exported)]) == 0
    poses = lesson.parent / "out/lesson.poses.jsonl"
    whole = poses.read_text().splitlines(keepends=True)
    poses.write_text(whole[0])
    assert main([*command, str(exported)]) == 0
    assert poses.read_text() == "".join(whole)

    assert main([*command, "out/pose.int8.onnx", "--overwrite"]) == 0
    assert poses.read_text() == "".join(whole)
    assert [len(crops) for crops in calibrations] == [30]
    with pytest.raises(InputError, match="is int8, not fp32"):
        PosePipeline("out/pose.int8.onnx", precision="fp32")

    (other := lesson.with_name("other.onnx")).write_bytes(exported.read_bytes())
    assert main([*command, str(other)]) == 2
    assert main([*command, "mistyped.pth", "--overwrite"]) == 2
    assert poses.with_name("pose.int8.onnx").exists()


def test_predict_reads_a_model_once(exported, lesson, monkeypatch):
    read, real = [], onnx_model.read_onnx
    monkeypatch.setattr(onnx_model, "read_onnx", lambda *given: read.append(1) or real(*given))
    for pose, out in (str(exported), "first"), ("first/pose.int8.onnx", "second"):
        assert (
            main(["predict", "lesson.mp4", "--precision=int8", "--pose", pose, "--out", out]) == 0
        )
    assert len(read) == 2


def test_too_few_people_run_in_float_and_export_nothing(exported, lesson, room, capsys):
    write_image(lesson.with_name("a.png"), room[0])
    int8 = ["--precision", "int8", "--pose", str(exported)]
    assert main(["predict", "a.png", "--out", "out", *int8]) == 0
    assert "too few to calibrate" in capsys.readouterr().err
    record = json.loads((lesson.parent / "out/poses.settings.json").read_text())
    assert record["precision"] == "auto"
    assert main(["export", "--calibrate", "a.png", "--out", "a.onnx", *int8]) == 2
    assert not list(lesson.parent.rglob("*.onnx"))


def test_a_calibration_that_moves_joints_leaves_no_file(exported, lesson, monkeypatch, capsys):
    real = quantisation._quantised
    monkeypatch.setattr(
        quantisation, "_quantised", lambda model, crops: real(model, crops[:1] * 0 + 120)
    )
    int8 = ["--precision", "int8", "--pose", str(exported), "--calibrate", "lesson.mp4"]
    assert main(["export", *int8, "--out", "a.onnx"]) == 2
    assert "stay where they were" in capsys.readouterr().err
    assert not list(lesson.parent.rglob("*.onnx"))


def test_no_consent_zones_are_blanked_before_calibration(exported, lesson, room, calibrations):
    seats = lesson.with_name("seats.csv")
    zone = Region(NO_CONSENT, "Ada", (0, 0, 310, 360))
    seats.write_bytes(encode_plan(SeatPlan((640, 360), (zone,), Thresholds(), "")))
    white = np.full_like(room[0], 255)
    boxes = [[300, 100, 420, 260]] * 16 + [[10, 100, 130, 260]] * 3
    PosePipeline(exported, precision="int8", seats=seats).calibrate([(white, boxes)])
    [crops] = calibrations
    assert len(crops) == 16
    assert (crops[:, :, :10] < 255).all() and (crops[:, :, -10:] == 255).all()
    write_image(lesson.with_name("small.png"), white[:99])
    footage = Footage(find_sources([lesson.with_name("small.png")], lesson.parent))
    assert not list(spread_frames(footage, read_plan(seats)))


def test_the_first_few_frames_span_the_chosen_time(tmp_path):
    with write_video(tmp_path / "a.mp4") as video:
        for index in range(200):
            video.write(np.full((32, 32, 3), index, np.uint8), index / 10)
    (tmp_path / "broken.jpg").write_bytes(b"no picture")
    footage = Footage(find_sources([tmp_path], tmp_path / "out"), start=4, end=16)
    shown = [int(image.mean()) for image, _ in spread_frames(footage, None)]
    assert 36 <= min(shown) < 46 and 154 < max(shown) <= 162
    assert np.diff([40, *sorted(shown[:4]), 160]).max() < 60


def test_calibration_reads_no_more_frames_than_it_needs():
    frames = (torch.full((40, 1), index) for index in range(9))
    assert torch.bincount(choose_crops(frames).flatten()).tolist() == [16] * 4
    assert next(frames)[0] == 4
