"""Tiling and merging, with a detector that reports the true boxes of each window."""

import tracemalloc
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy.optimize import linear_sum_assignment
from torchvision.ops import box_iou

from mmposemask.inference.detection import PersonDetector
from mmposemask.inference.detection.merge import merge
from mmposemask.inference.detection.network import Found

SIZES = [(1920, 1080), (3840, 2160), (2160, 3840), (9000, 1000), (25000, 14000)]


@dataclass(frozen=True)
class Oracle(PersonDetector):
    """Like a network, it misses who is tiny in its input or barely in view, and can fill up."""

    truth: np.ndarray
    room: int = 10_000
    jitter: float = 0

    def _look(self, image, window):
        random = np.random.default_rng(window)
        sides = np.tile(self.truth[:, 2:] - self.truth[:, :2], 2)
        boxes = self.truth + random.uniform(-1, 1, sides.shape) * sides * self.jitter
        boxes = boxes.clip(window[:2] * 2, window[2:] * 2)
        shrink = max(window[2] - window[0], window[3] - window[1]) / 1333
        seen = boxes[(boxes[:, 2:] - boxes[:, :2]).min(axis=1) >= 8 * shrink]
        kept = random.permutation(seen)[: self.room]
        return Found(kept, random.uniform(0.8, 1, len(kept)), len(kept) == self.room)


def detect(truth, size, **limits):
    oracle = Oracle(SimpleNamespace(input_size=(1333, 800)), np.array(truth, float), **limits)
    return oracle(np.broadcast_to(np.uint8(0), (size[1], size[0], 3)))[0]


def assert_same_people(found, truth, min_iou=0.999):
    assert len(found) == len(truth)
    overlaps = box_iou(torch.tensor(found).double(), torch.tensor(truth).double()).numpy()
    assert overlaps[linear_sum_assignment(-overlaps)].min() >= min_iou


def crowd(seed, size, count, heights):
    """People of mixed sizes, who overlap by up to 0.5, and no two with their heads in one place."""
    random, people = np.random.default_rng(seed), np.zeros((0, 4))
    while len(people) < count:
        height = np.exp(random.uniform(*np.log(heights)))
        sides = np.array([height * random.uniform(0.4, 0.7), height])
        corner = random.uniform(0, size - sides)
        box = np.array([[*corner, *corner + sides]])
        heads = np.column_stack([people[:, [0, 2]].mean(axis=1), people[:, 1]])
        apart = np.abs(heads - corner - [sides[0] / 2, 0]).max(axis=1)
        clear = apart > 0.3 * np.maximum(people[:, 2] - people[:, 0], sides[0])
        if clear.all() and (box_iou(torch.tensor(box), torch.tensor(people)) <= 0.5).all():
            people = np.vstack([people, box])
    return people


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("size", SIZES)
def test_everyone_appears_once_and_whole(size, seed):
    truth = crowd(seed, size, 120, (40, min(size) / 3))
    assert_same_people(detect(truth, size), truth)


@pytest.mark.parametrize("seed", range(25))
def test_tiling_and_merging_gives_back_the_boxes_of_any_frame(seed):
    random = np.random.default_rng([1, seed])
    size = tuple(np.exp(random.uniform(np.log(300), np.log(12_000), 2)).astype(int).tolist())
    truth = crowd(seed, size, random.integers(1, 40), (40, min(size) / 3))
    assert_same_people(detect(truth, size), truth)


@pytest.mark.parametrize("seed", range(6))
def test_windows_need_not_agree_exactly(seed):
    truth = crowd(seed, (3840, 2160), 150, (50, 400))
    assert_same_people(detect(truth, (3840, 2160), jitter=0.04), truth, min_iou=0.8)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("size", SIZES[:2])
def test_a_full_detector_caps_nothing(size, seed):
    truth = crowd(seed, size, 300, (40, 120))
    assert_same_people(detect(truth, size, room=25), truth)


@pytest.mark.parametrize(
    "scene",
    [
        pytest.param([[0, 0, 150, 400], [50, 0, 200, 400]], id="neighbours at IoU 0.5"),
        pytest.param([[0, 0, 30, 60], [10, 0, 40, 60]], id="small neighbours at IoU 0.5"),
        pytest.param([[0, 0, 600, 1200], [250, 700, 330, 900]], id="a child before an adult"),
        pytest.param([[0, 0, 700, 1200], [20, 0, 60, 90]], id="someone far behind a shoulder"),
        pytest.param([[0, 0, 1000, 18]], id="too long for a tile, too thin for the frame"),
    ],
)
def test_wherever_the_seams_fall(scene):
    for corner in np.random.default_rng(0).uniform((700, 0), (2300, 950), (100, 2)):
        truth = scene + np.tile(corner, 2)
        assert_same_people(detect(truth, (3840, 2160)), truth)


def merged(*views):
    found = {window: Found(np.array(b, float), np.full(len(b), 0.9)) for window, b in views}
    return sorted(merge(found, (0, 0, 1800, 1000))[0].tolist())


FRAME, LEFT, RIGHT = (0, 0, 1800, 1000), (0, 0, 1000, 1000), (800, 0, 1800, 1000)
NOBODY = np.zeros((0, 4))


def test_a_box_around_two_people_goes():
    pair = [[100, 100, 200, 400], [180, 110, 290, 400]]
    assert merged((FRAME, [*pair, [98, 100, 292, 402]])) == pair


def test_a_box_around_the_top_of_a_person_goes():
    assert merged((FRAME, [[100, 100, 200, 400], [110, 102, 195, 200]])) == [[100, 100, 200, 400]]


def test_a_piece_that_fits_its_person_badly_goes():
    person, hand = [940, 100, 1300, 900], [945, 400, 992, 450]
    assert merged((LEFT, [hand]), (RIGHT, [person])) == [person]


def test_a_cut_box_stays_only_if_the_next_tile_could_not_judge_it():
    sliver, lying = [950, 100, 1000, 300], [500, 600, 1000, 800]
    assert merged((LEFT, [sliver, lying]), (RIGHT, NOBODY)) == [lying]


def test_a_cut_box_stays_if_the_next_tile_bears_it_out():
    assert len(merged((LEFT, [[850, 100, 1000, 300]]), (RIGHT, [[852, 100, 950, 300]]))) == 1


def test_thousands_of_boxes_need_no_table_of_all_pairs():
    corners = np.mgrid[10:24900:249, 10:13900:278].reshape(2, -1).T
    truth = np.hstack([corners, corners + np.array([90, 200])])
    tracemalloc.start()
    found = detect(truth, (25000, 14000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(truth) == 5000
    assert sorted(found.tolist()) == sorted(truth.tolist())
    assert peak < 200e6  # one such table of floats, for every sighting, takes 1.5 GB
