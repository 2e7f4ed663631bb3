"""`mmposemask predict`, with a detector that finds the same three boxes in every frame."""

import json
import shutil

import numpy as np
import pyarrow.csv
import pyarrow.parquet
import pytest
from pycocotools.coco import COCO

from mmposemask import PosePipeline
from mmposemask.cli.main import main
from mmposemask.inference import pipeline
from mmposemask.media import VideoReader, read_image, write_image, write_video

BOXES = np.array([[20, 30, 70, 120], [120, 40, 170, 130], [220, 30, 280, 140]], np.float32)


class Detector:
    def __init__(self):
        self.calls, self.interrupt_at, self.images = 0, None, []

    def __call__(self, image):
        self.calls += 1
        self.images.append(image)
        if self.calls == self.interrupt_at:
            raise KeyboardInterrupt
        return BOXES, np.array([0.9, 0.8, 0.7], np.float32)


@pytest.fixture
def detector(monkeypatch):
    monkeypatch.setattr(pipeline, "load_detector", lambda *_, **__: found)
    return (found := Detector())


@pytest.fixture
def predict(narrow_vitpose, detector, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, out="out"):
        model = ["--pose", narrow_vitpose[0], "--precision", "fp32", "--device", "cpu"]
        return main(["predict", *map(str, arguments), "--out", out, *model])

    return run


@pytest.fixture
def photos(room, tmp_path):
    def write(*names):
        for shift, name in enumerate(names):
            write_image(tmp_path / name, np.roll(room[0], 40 * shift, axis=1)[100:280, :320])

    return write


@pytest.fixture
def video(room, tmp_path):
    def write(name, frames=12):
        with write_video(tmp_path / name) as file:
            for index in range(frames):
                file.write(np.roll(room[0], index, axis=1)[100:280, :320], index / 10)

    return write


def names(path="out/poses.json"):
    return [image["file_name"] for image in COCO(path).dataset["images"]]


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_folder_becomes_a_model_labelled_dataset(predict, photos, narrow_vitpose, tmp_path):
    photos("in/a.jpg", "in/día 2/B.PNG", "in/.thumbnails/a.jpg")
    (tmp_path / "in/notes.txt").write_text("")
    assert predict("in") == 0
    dataset = COCO("out/poses.json").dataset
    assert names() == ["a.jpg", "día 2/B.PNG"]
    assert dataset["info"]["model_labelled"] is True
    assert dataset["info"]["model"].startswith("model.pth sha256:")
    expected = PosePipeline(narrow_vitpose[0], precision="fp32")("in/a.jpg", BOXES)
    first = dataset["annotations"][0]
    np.testing.assert_allclose(
        np.reshape(first["keypoints"], (17, 3))[:, :2], expected.keypoints[0], atol=0.02
    )
    np.testing.assert_allclose(first["keypoint_scores"], expected.keypoint_scores[0], atol=1e-3)
    assert first["score"] == pytest.approx(0.9 * expected.scores[0], abs=1e-4)


def test_unreadable_files_are_named_and_the_rest_is_finished(predict, photos, tmp_path, capsys):
    photos("in/a.jpg", "in/cut.jpg", "in/z.jpg")
    (tmp_path / "in/cut.jpg").write_bytes((tmp_path / "in/cut.jpg").read_bytes()[:3000])
    for name in ("empty.mp4", "phone.HEIC"):
        (tmp_path / "in" / name).touch()
    assert predict("in") == 1
    errors = capsys.readouterr().err
    assert all(name in errors for name in ("cut.jpg", "empty.mp4", "phone.HEIC"))
    assert names() == ["a.jpg", "z.jpg"]
    assert predict("in/cut.jpg", out="other") == predict("absent.jpg", out="other") == 2


def test_a_name_that_is_not_text_is_skipped_and_a_table_keeps_up(predict, photos, tmp_path):
    photos("in/a.jpg")
    assert predict("in", "--table", "csv") == 0
    for name in (b"in/b\xe9.jpg", b"in/c.jpg"):
        shutil.copy(b"in/a.jpg", name)
    assert predict("in") == 1
    assert names() == ["a.jpg", "c.jpg"]
    assert set(pyarrow.csv.read_csv("out/poses.csv")["source"].to_pylist()) == {"a.jpg", "c.jpg"}


def test_inputs_of_the_same_name_stay_apart(predict, photos, video, tmp_path):
    photos("x/a.jpg", "y/a.jpg", "y/a.jpeg", "y/b.jpg")
    for name in ("x/v.mp4", "y/v.mp4", "y/v.mov", "y/w[1].mp4"):
        video(name, 2)
    assert predict("x", "y", "y/b.jpg", "--draw") == 0
    assert names() == ["x/a.jpg", "a.jpeg", "y/a.jpg", "b.jpg"]
    written = {p.relative_to(tmp_path / "out").as_posix() for p in tmp_path.rglob("*.poses.jsonl")}
    assert written == {f"{name}.poses.jsonl" for name in ("x/v", "y/v.mp4", "y/v.mov", "w[1]")}
    assert len([p for p in (tmp_path / "out/drawn").rglob("*") if p.is_file()]) == 8


def test_given_boxes_keep_their_image_ids_and_evaluate_reads_the_result(
    predict, detector, classrooms, capsys
):
    labels = classrooms / "annotations/val.json"
    assert predict(classrooms / "images", "--boxes", labels) == 0
    truth, ours = COCO(labels), COCO("out/poses.json")
    assert {i: e["file_name"] for i, e in ours.imgs.items()} == {
        i: e["file_name"] for i, e in truth.imgs.items()
    }
    assert len(ours.anns) == len(truth.anns)
    assert detector.calls == 0
    capsys.readouterr()
    assert main(["evaluate", "out/poses.json", "out/poses.json", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["AP"] == pytest.approx(1)


def test_a_bad_given_box_is_named_and_gets_no_pose(predict, photos, tmp_path, capsys):
    photos("a.jpg")
    boxes = [[10, 10, 50, 90], [400, 10, 50, 90]]
    document = dict(
        images=[dict(id=7, file_name="../../a.jpg", width=320, height=180)],
        annotations=[dict(id=i, image_id=7, category_id=1, bbox=b) for i, b in enumerate(boxes, 1)],
        categories=[dict(id=1, name="person")],
    )
    (tmp_path / "boxes.json").write_text(json.dumps(document))
    assert predict("a.jpg", "--boxes", "boxes.json", "--draw") == 1
    assert "the box of id 2 has no size" in capsys.readouterr().err
    assert len(COCO("out/poses.json").anns) == 1
    assert (tmp_path / "out/drawn/a.jpg").exists()


def test_ctrl_c_leaves_a_valid_dataset_and_the_same_command_resumes(predict, photos, detector):
    photos(*(f"in/{index}.jpg" for index in range(6)))
    assert predict("in", out="whole") == 0
    detector.calls, detector.interrupt_at = 0, 5
    assert predict("in") == 130
    assert names() == [f"{index}.jpg" for index in range(4)]
    assert predict("in") == 0
    assert detector.calls == 5 + 2
    assert COCO("out/poses.json").dataset == COCO("whole/poses.json").dataset


def test_no_other_result_is_replaced_unasked(predict, photos, tmp_path, capsys):
    photos("in/a.jpg", "other/b.jpg")
    assert predict("in", "--draw") == 0
    result = tmp_path / "out/poses.json"
    before = result.read_text()
    assert predict("other") == predict("in", "--no-flip-test") == 2
    shutil.copy("other/b.jpg", "in/a.jpg")
    assert predict("in") == 2
    assert result.read_text() == before

    assert predict("other", "--overwrite") == 0
    assert not (tmp_path / "out/drawn/a.jpg").exists()
    result.write_text("corrected in a labelling tool")
    assert predict("other") == 2
    assert "was edited" in capsys.readouterr().err
    assert result.read_text() == "corrected in a labelling tool"


def test_drawing_later_needs_no_inference_and_skips_its_own_pictures(predict, photos, detector):
    photos("a.png")
    assert predict(".", out=".") == 0
    for style in (["--draw"], ["--draw", "--no-blur"], ["--skeletons"]):
        assert predict(".", *style, out=".") == 0
    assert detector.calls == 1
    original = read_image("a.png")
    blurred, sharp, bare = (
        (read_image(f"{folder}/a.png") != original).any(axis=2).mean()
        for folder in ("drawn", "drawn-unblurred", "skeletons")
    )
    assert 0 < sharp < 0.2 < blurred < bare


def test_a_video_has_a_line_for_each_chosen_frame(predict, video, tmp_path):
    video("lesson.mp4")
    assert predict("lesson.mp4", "--fps", 5, "--start", "0:00.2", "--end", 1, "--draw") == 0
    frames = lines(tmp_path / "out/lesson.poses.jsonl")
    assert [(line["frame"], line["time"]) for line in frames] == [(i, i / 10) for i in (2, 4, 6, 8)]
    assert [person["track_id"] for person in frames[-1]["people"]] == [1, 2, 3]
    assert np.shape(frames[0]["people"][0]["keypoints"]) == (17, 2)
    settings = json.loads((tmp_path / "out/lesson.poses.settings.json").read_text())
    assert (settings["fps"], settings["joints"][0], settings["format"]) == (5, "nose", 1)
    times = [frame.time for frame in VideoReader(tmp_path / "out/drawn/lesson.mp4")]
    assert times == pytest.approx([0, 0.2, 0.4, 0.6])


def test_damage_is_reported_and_the_rest_is_processed(predict, video, tmp_path, capsys):
    video("lesson.mp4", 600)
    data = bytearray((tmp_path / "lesson.mp4").read_bytes())
    tenth = len(data) // 10
    data[5 * tenth : 6 * tenth] = bytes(tenth)
    (tmp_path / "lesson.mp4").write_bytes(data)
    assert predict("lesson.mp4", "--fps", 0.2, "--draw") == 1
    assert "lesson.mp4: damaged from" in capsys.readouterr().err
    times = [line["time"] for line in lines(tmp_path / "out/lesson.poses.jsonl")]
    assert (times[0], times[-1]) == (0, 55)
    assert len(list(VideoReader(tmp_path / "out/drawn/lesson.mp4"))) == len(times) < 12


def test_a_video_resumes_after_ctrl_c_and_after_a_torn_line(
    predict, video, detector, tmp_path, capsys
):
    video("lesson.mp4")
    assert predict("lesson.mp4", out="whole") == 0
    detector.calls, detector.interrupt_at = 0, 7
    assert predict("lesson.mp4") == 130
    result = tmp_path / "out/lesson.poses.jsonl"
    assert len(lines(result)) == 6
    assert main(["actions", str(result), "--out", "postures"]) == 2
    assert "has not finished" in capsys.readouterr().err
    result.write_bytes(result.read_bytes()[:-100])
    assert predict("lesson.mp4") == 0
    assert main(["actions", str(result), "--out", "postures"]) == 0
    assert detector.calls == 7 + 7
    for ours, whole in zip(
        lines(result), lines(tmp_path / "whole/lesson.poses.jsonl"), strict=True
    ):
        assert ours["frame"] == whole["frame"]
        for a, b in zip(ours["people"], whole["people"], strict=True):
            assert a["track_id"] == b["track_id"]
            np.testing.assert_allclose(a["keypoints"], b["keypoints"], atol=0.05)
    assert predict("lesson.mp4", "--fps", 1) == 2


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_one_long_table_holds_photos_and_video(predict, photos, video, tmp_path, kind):
    photos("=cmd().jpg")
    video("lesson.mp4", 2)
    assert predict("=cmd().jpg", "lesson.mp4", "--table", kind) == 0
    read = pyarrow.csv.read_csv if kind == "csv" else pyarrow.parquet.read_table
    rows = read(f"out/poses.{kind}").to_pylist()
    assert len(rows) == 3 * 3 * 17
    assert rows[0]["source"] == ("'=cmd().jpg" if kind == "csv" else "=cmd().jpg")
    person = lines(tmp_path / "out/lesson.poses.jsonl")[1]["people"][2]
    (x, y), score = person["keypoints"][16], person["keypoint_scores"][16]
    place = dict(source="lesson", frame=1, time=0.1, person=2, track_id=3, joint="right_ankle")
    assert rows[-1] == pytest.approx(
        place | dict(score=person["score"], x=x, y=y, joint_score=score)
    )


def test_damaged_results_are_named(predict, photos, video, tmp_path, capsys):
    photos("a.jpg")
    video("lesson.mp4", 2)
    assert predict("a.jpg", "lesson.mp4", "--table", "csv") == 0
    result = tmp_path / "out/lesson.poses.jsonl"
    result.write_bytes(result.read_bytes() * 2)
    assert predict("lesson.mp4") == 2
    assert "lesson.poses.jsonl: line 3 is damaged" in capsys.readouterr().err
    (tmp_path / "out/lesson.poses.settings.json").write_text("{}")  # as a killed --overwrite does
    assert predict("a.jpg") == 1
    assert "lesson.poses.settings.json: is unfinished" in capsys.readouterr().err
    shutil.copy(result, tmp_path / "out/.poses.progress.jsonl")
    assert predict("a.jpg") == 2
    assert "line 1 is damaged" in capsys.readouterr().err


def write_zone(path, zone, size=(320, 180)):
    path.write_text(
        "kind,name,left,top,right,bottom,value\n"
        f"setting,width,,,,,{size[0]}\nsetting,height,,,,,{size[1]}\nno-consent,,{zone},\n"
    )


def test_nothing_in_a_no_consent_zone_can_change_any_output(predict, room, detector, tmp_path):
    write_zone(tmp_path / "seats.csv", "75.5,20,180,150")  # the second box, and the first's crop
    for name, colour in ("green", (0, 255, 0)), ("red", (0, 0, 255)):
        image = room[0][100:280, :320].copy()
        image[20:150, 75:180] = colour
        write_image(tmp_path / name / "a.png", image)
        for style in (["--draw"], ["--draw", "--no-blur"]):  # the second draws from the file again
            assert predict(name, "--seats", "seats.csv", *style, out=f"out/{name}") == 0
    np.testing.assert_array_equal(*detector.images)
    for result in ("poses.json", "drawn/a.png", "drawn-unblurred/a.png"):
        green, red = (tmp_path / "out" / name / result for name in ("green", "red"))
        assert green.read_bytes() == red.read_bytes()
    assert [person["bbox"][0] for person in COCO("out/red/poses.json").anns.values()] == [20, 220]


def test_a_zone_is_blank_in_video_and_other_zones_are_refused(
    predict, video, photos, detector, tmp_path, capsys
):
    video("lesson.mp4", 3)
    photos("a.jpg")
    write_zone(tmp_path / "seats.csv", "110,20,180,150")
    inputs = "lesson.mp4", "a.jpg"
    assert predict(*inputs, "--seats", "seats.csv", "--draw", "--no-blur") == 0
    drawn = [frame.image for frame in VideoReader(tmp_path / "out/drawn-unblurred/lesson.mp4")]
    assert len(drawn + detector.images) == 3 + 4
    assert all(image[20:150, 110:180].std() == 0 for image in detector.images)
    for image in drawn:  # a stray limb of a neighbour's may cross it
        assert np.isclose(image[20:150, 110:180], 114, atol=6).mean() > 0.95
    people = lines(tmp_path / "out/lesson.poses.jsonl")[-1]["people"]
    assert [(person["track_id"], person["box"][0]) for person in people] == [(1, 20), (2, 220)]

    write_zone(tmp_path / "seats.csv", "10,20,180,150")
    for source in inputs:
        assert predict(source) == predict(source, "--seats", "seats.csv") == 2
    assert capsys.readouterr().err.count("a run with other no_consent_zones") == 4
    write_zone(tmp_path / "seats.csv", "110,20,180,150", size=(640, 360))
    assert predict(*inputs, "--seats", "seats.csv", out="other") == 2
    assert capsys.readouterr().err.count("is 320 x 180, but seats.csv is for 640 x 360") == 2
    assert detector.calls == 4
