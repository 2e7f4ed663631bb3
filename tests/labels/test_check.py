import subprocess
import sys
from copy import deepcopy

import cv2
import pytest

from mmposemask.cli.main import main
from mmposemask.labels.check import check_labels
from mmposemask.media import read_image, write_image
from mmposemask.synthetic import render_clip


def with_frames(document, names, size=(640, 480)):
    """The document's first person, once in each of these images."""
    images = [
        {"id": id_, "file_name": name, "width": size[0], "height": size[1]}
        for id_, name in enumerate(names, 1)
    ]
    person = document["annotations"][0]
    people = [person | {"id": each["id"], "image_id": each["id"]} for each in images]
    return document | {"images": images, "annotations": people}


def test_a_clean_file_passes_without_torch_or_opencv(document, saved):
    script = (
        "import sys; from mmposemask.cli.main import main; status = main(sys.argv[1:]);"
        "sys.exit(status or bool({'torch', 'cv2', 'scipy'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", script, "data", "check", saved(document)]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert output.startswith("Errors: 0. Warnings: 0.")


def test_every_fault_is_listed_with_its_place(document, saved, capsys):
    sound = document["annotations"][0]
    others = sound["keypoints"][3:]
    cases = [
        ({"keypoints": [1, 1, 2]}, "error", "has 3 values"),
        ({"keypoints": others}, "error", "has 48 values"),
        ({"bbox": [1, 1, -5, 5]}, "error", "negative size"),
        ({"bbox": "none"}, "error", "bbox"),
        ({"image_id": 99}, "error", "no such id"),
        ({"keypoints": [float("nan"), 1, 2, *others]}, "error", "NaN"),
        ({"keypoints": [900, 100, 2, *others]}, "error", "(nose) lie far outside the image"),
        ({"bbox": [700, 9, 9, 9], "keypoints": [], "num_keypoints": 0}, "error", "box lies out"),
        ({"keypoints": [-9, 100, 2, *others]}, "warning", "(nose) lie outside the image"),
        ({"keypoints": [150, 100, 2, *others]}, "warning", "(nose) lie outside the box"),
        ({"bbox": [45, 90, 0, 100]}, "warning", "no size"),
        ({"num_keypoints": 3}, "warning", "is 3, but 17"),
        ({"id": 11}, "warning", "duplicate id, as in annotations[0]"),
    ]
    document["annotations"] += [sound | {"id": 20 + i} | case[0] for i, case in enumerate(cases)]
    document["annotations"].append(sound | {"id": 50, "keypoints": [42, 100, 2, *others]})
    document["images"].append(document["images"][0] | {"file_name": "other.jpg"})
    path = saved(document)

    faults = check_labels([path])
    found = {fault.place.split()[0]: fault for fault in faults}
    assert len(faults) == len(cases) + 1
    assert "duplicate id 7" in found["images[2]"].message
    for position, (_, severity, words) in enumerate(cases, start=2):
        assert found[f"annotations[{position}]"].severity == severity
        assert words in found[f"annotations[{position}]"].message
    assert main(["data", "check", str(path)]) == 1
    assert "Errors: 9. Warnings: 5." in capsys.readouterr().out


def test_an_unreadable_file_does_not_hide_the_next(document, saved, tmp_path):
    (tmp_path / "cut.json").write_text('{"images": [')
    empty = saved(document | {"annotations": []})
    cut, unlabelled = check_labels([tmp_path / "cut.json", empty])
    assert "JSON" in cut.message
    assert (unlabelled.severity, unlabelled.file) == ("error", empty)


def test_missing_cut_and_resized_images(document, saved, classrooms, tmp_path):
    photo = next((classrooms / "images").iterdir())
    (tmp_path / "cut.jpg").write_bytes(photo.read_bytes()[:4000])
    (tmp_path / "Small.JPG").write_bytes(photo.read_bytes())
    path = saved(with_frames(document, ["gone.jpg", "cut.jpg", "C:\\photos\\small.jpg"]))
    gone, cut, small = check_labels([path], tmp_path)
    assert gone.message.startswith("missing")
    assert "truncated" in cut.message
    assert "is 640 x 360, but was labelled at 640 x 480" in small.message


@pytest.mark.parametrize("zoom", [1, 0.5, 1.3])
def test_the_same_photo_under_two_names_is_a_leak(document, saved, classrooms, tmp_path, zoom):
    photo = read_image(next((classrooms / "images").iterdir()))
    copy = cv2.resize(photo, None, fx=zoom, fy=zoom)
    write_image(tmp_path / "first.png", photo)
    cv2.imwrite(str(tmp_path / "second.jpg"), copy, [cv2.IMWRITE_JPEG_QUALITY, 60])
    train = saved(with_frames(document, ["first.png"], (640, 360)), "train.json")
    val = saved(with_frames(document, ["second.jpg"], copy.shape[1::-1]), "val.json")
    (fault,) = check_labels([train, val], tmp_path)
    assert (fault.severity, fault.file, fault.place) == ("error", val, "image 'second.jpg'")
    assert "same photo as 'first.png'" in fault.message


def test_frames_of_a_fixed_camera_are_not_copies(document, saved, tmp_path):
    names = ["a.jpg", "b.jpg", "c.jpg"]
    for name, scene in zip(names, render_clip(0, 3, (640, 360), 0.3, people=7), strict=True):
        write_image(tmp_path / name, scene.image)
    paths = [saved(with_frames(document, [name], (640, 360)), f"{name}.json") for name in names]
    assert check_labels(paths, tmp_path) == []


@pytest.mark.parametrize(
    ("train", "val", "severities"),
    [
        (["a.jpg"], ["a.jpg"], ["error"]),
        (["a_jpg.rf.0a1b.jpg"], ["a_jpg.rf.ff09.jpg"], ["error"]),
        (["v_00001000ms.jpg", "v_00003000ms.jpg"], ["v_00002000ms.jpg"], ["error"]),
        (["v_00001000ms.jpg", "v_00003000ms.jpg"], ["v_00004000ms.jpg"], ["warning"]),
        (["v_00001000ms.jpg", "v_00003000ms.jpg"], ["v_00060000ms.jpg"], []),
        (["v_00001000ms.jpg", "v_00003000ms.jpg"], ["w_00002000ms.jpg"], []),
        (["v/0010.jpg", "v/0030.jpg"], ["v/0020.jpg"], ["warning"]),
        (["v/0010.jpg", "v/0020.jpg"], ["v/0030.jpg"], []),
    ],
)
def test_leaks_by_name(document, saved, train, val, severities):
    paths = [
        saved(with_frames(deepcopy(document), names), f"{split}.json")
        for split, names in (("train", train), ("val", val))
    ]
    assert [fault.severity for fault in check_labels(paths)] == severities


def test_real_labels_have_no_errors(real_data):
    paths = [real_data / "coco-mini" / "annotations" / f"{name}.json" for name in ("train", "val")]
    assert {fault.severity for fault in check_labels(paths)} == {"warning"}
