import base64
import re
from dataclasses import replace

import cv2
import numpy as np
import pytest

from mmposemask.cli.main import main
from mmposemask.labels import read_labels
from mmposemask.reports.dataset import add_samples, add_statistics
from mmposemask.reports.page import Page


def test_the_figures_are_those_of_the_geometry(classrooms):
    two = read_labels(classrooms / "annotations" / "train.json")[:2]
    flags = np.zeros((2, 17), int)
    flags[:, :4] = 1, 2, 2, 2
    boxes = np.array([[0.0, 0, 160, 90], [80, 0, 240, 90]])  # in 640 x 360
    labels = replace(two, boxes=boxes, visibility=flags, keypoints=np.full((2, 17, 2), 85.0))
    page = Page("")
    add_statistics(page, labels, "$x^$.json")
    facts = dict(re.findall("<dt>(.*?)</dt><dd>(.*?)</dd>", page.html()))
    assert facts["people a frame"] == "1.0"
    assert facts["median scale"] == "0.250"
    assert facts["mean overlap"] == "0.33"
    assert facts["of labelled joints occluded"] == "25%"


@pytest.mark.parametrize("crowd", [False, True])
def test_faces_and_crowds_are_blurred_unless_turned_off(classrooms, tmp_path, crowd):
    labels = read_labels(classrooms / "annotations" / "train.json")[:1]
    noise = np.random.default_rng(0).integers(0, 255, (360, 640), np.uint8)
    cv2.imwrite(str(tmp_path / "noise.png"), noise)
    left, top, right, bottom = labels.boxes[0].astype(int)
    if crowd:  # a tall region, with faces down to its foot
        labels = replace(labels[np.zeros(2, int)], is_crowd=np.array([False, True]))
        labels.boxes[1], labels.visibility[1] = (0, 0, 40, 360), 0
        left, top, right, bottom = 0, 300, 40, 360
    roughness = {}
    for blur in True, False:
        page = Page("")
        add_samples(page, labels, [str(tmp_path / "noise.png")] * 2, blur=blur)
        (jpeg,) = re.findall('base64,([^"]*)', page.html())
        shown = cv2.imdecode(np.frombuffer(base64.b64decode(jpeg), np.uint8), cv2.IMREAD_GRAYSCALE)
        head = shown[top : top + (bottom - top) // 5, left:right].astype(int)
        roughness[blur] = np.median(np.abs(np.diff(head)))
    assert roughness[True] < roughness[False] / 2


def test_the_command_writes_one_file_that_needs_no_other(classrooms, tmp_path):
    labels, images = classrooms / "annotations" / "val.json", classrooms / "images"
    out = tmp_path / "stats.html"
    assert main(["data", "stats", str(labels), "--images", str(images), "--out", str(out)]) == 0
    assert list(tmp_path.iterdir()) == [out]
    sources = re.findall('(?:src|href)="([^;"]*)', out.read_text())
    assert sources == ["data:image/png"] * 5 + ["data:image/jpeg"] * 3
