"""From pixels to boxes, with a network that finds white rectangles."""

import subprocess
import sys
import tracemalloc

import cv2
import numpy as np
import pytest
import torch

from mmposemask.errors import InputError
from mmposemask.inference.detection import PersonDetector, load_detector
from mmposemask.inference.detection.network import Found


class Rectangles:
    def __init__(self, input_size=(1333, 800)):
        self.input_size, self.shapes = input_size, []

    def __call__(self, image):
        self.shapes.append(image.shape[:2])
        outlines, _ = cv2.findContours(
            np.uint8(image[..., 0] > 127), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        xywh = np.array([cv2.boundingRect(outline) for outline in outlines]).reshape(-1, 4)
        xywh = xywh[xywh[:, 2:].min(axis=1) >= 8]
        boxes = np.hstack([xywh[:, :2], xywh[:, :2] + xywh[:, 2:]])
        return Found(boxes, np.full(len(boxes), 0.9))


class Fixed:
    input_size = (1333, 800)

    def __init__(self, found):
        self.found = found

    def __call__(self, image):
        return self.found


@pytest.mark.parametrize(
    ("size", "input_size", "passes"),
    [
        ((640, 480), (1333, 800), 1),
        ((640, 640), (416, 416), 1),
        ((1280, 720), (1333, 800), 1),
        ((1920, 1080), (1333, 800), 5),
        ((1080, 1920), (1333, 800), 5),
        ((3840, 2160), (1333, 800), 5),
        ((1, 1), (1333, 800), 1),
        ((3000, 1), (1333, 800), 3),
    ],
)
def test_passes_over_an_empty_frame(size, input_size, passes):
    network = Rectangles(input_size)
    boxes, scores = PersonDetector(network)(np.zeros((size[1], size[0], 3), np.uint8))
    assert (boxes.shape, scores.shape, len(network.shapes)) == ((0, 4), (0,), passes)


def test_a_gigantic_frame_in_little_memory():
    truth = [[300, 300, 330, 370], [1900, 1000, 2300, 1900], [9000, 3000, 13000, 12000]]
    truth.append([24960, 13900, 25000, 14000])
    image = np.zeros((14000, 25000, 3), np.uint8)
    for left, top, right, bottom in truth:
        image[top:bottom, left:right] = 255
    tracemalloc.start()
    boxes, _ = PersonDetector(Rectangles())(image)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    sides = np.tile(np.diff(np.reshape(truth, (-1, 2, 2)), axis=1)[:, 0], 2)
    assert (np.abs(np.array(sorted(boxes.tolist())) - truth) <= 1 + 0.02 * sides).all()
    assert peak < 50e6


def test_boxes_are_clipped_sized_and_best_first():
    boxes = [[-9, -9, 50, 60], [70, 10, 70, 90], [300, 0, 400, 50], [80, 20, 300, 90], [np.nan] * 4]
    found = Found(np.array(boxes), np.array([0.6, 0.9, 0.9, 0.8, 0.9]))
    boxes, scores = PersonDetector(Fixed(found))(np.zeros((100, 200, 3), np.uint8))
    assert boxes.dtype == scores.dtype == np.float32
    assert boxes.tolist() == [[80, 20, 200, 90], [0, 0, 50, 60]]
    assert scores == pytest.approx([0.8, 0.6])


def test_splitting_ends_for_a_network_that_is_always_full():
    found = Found(np.array([[100.0, 100, 120, 150]]), np.ones(1), saturated=True)
    assert len(PersonDetector(Fixed(found))(np.zeros((480, 640, 3), np.uint8))[0])


@pytest.mark.parametrize(
    ("detector", "options", "message"),
    [
        (None, {"precision": "int8"}, "int8.*fp32"),
        (None, {"min_score": 50}, "50.*up to 1"),
        (None, {"config": "a.py"}, "a.py.*--detector FILE"),
        ("hf:a/b", {"config": "a.py"}, "leave --detector-config out"),
    ],
)
def test_options_that_make_no_sense(detector, options, message):
    with pytest.raises(InputError, match=message):
        load_detector(detector, device=torch.device("cpu"), **options)


def test_the_import_brings_no_detection_library():
    code = "import sys, mmposemask.inference.detection; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"mmdet", "transformers"} & set(modules)
