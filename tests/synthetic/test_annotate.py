import numpy as np
import pytest

from mmposemask.labels import OCCLUDED, UNLABELLED, VISIBLE
from mmposemask.synthetic import render_frame

EYES, SHOULDERS, WRISTS, HIPS, LEGS = [1, 2], [5, 6], [9, 10], [11, 12], [13, 14, 15, 16]


@pytest.fixture(scope="module", params=range(3))
def scene(request):
    return render_frame(request.param)


def under_joints(pixels, labels):
    x, y = np.rint(labels.keypoints).astype(int).transpose(2, 0, 1)
    return pixels[y, x]


def test_visible_joints_lie_on_their_own_figure(scene):
    is_own = under_joints(scene.person_map, scene.labels) == scene.person_ids[:, None]
    assert is_own[scene.labels.visibility == VISIBLE].all()


@pytest.mark.parametrize("size", [(1280, 720), (2560, 1440)])
def test_visible_eyes_are_the_dark_pixels_of_the_picture(size):
    scene = render_frame(1, size=size)
    brightness = under_joints(scene.image, scene.labels).max(axis=2)[:, EYES]
    assert np.mean(brightness[scene.labels.visibility[:, EYES] == VISIBLE] < 70) > 0.9


def test_joints_are_hidden_by_neighbours_and_by_desks(scene):
    seen = under_joints(scene.person_map, scene.labels)
    hidden = scene.labels.visibility == OCCLUDED
    assert np.sum(hidden & (seen > 0) & (seen != scene.person_ids[:, None])) > 20
    assert np.sum(hidden[:, HIPS] & (seen[:, HIPS] == 0)) > 20


def test_legs_under_desks_are_not_guessed(scene):
    legs = scene.labels.visibility[:, LEGS]
    assert not (legs[:, 2:] == OCCLUDED).any()
    assert (legs[:, 2:][legs[:, :2] == OCCLUDED] == VISIBLE).all()
    assert np.mean(legs == UNLABELLED) > 0.7


def test_legs_in_view_are_labelled():
    assert (render_frame(3, 1).labels.visibility[:, LEGS] == VISIBLE).any()


def test_only_the_frame_leaves_an_upper_body_unlabelled():
    cut = 0
    for frame in range(4):
        labels = render_frame(0, frame, (640, 360)).labels
        is_cut = (labels.visibility[:, :13] == UNLABELLED).any(axis=1)
        margin = np.minimum(labels.boxes[:, :2], (640, 360) - labels.boxes[:, 2:]).min(axis=1)
        assert (margin[is_cut] < 10).all()
        assert (labels.keypoints[labels.visibility == UNLABELLED] == 0).all()
        cut += is_cut.sum()
    assert cut


def test_boxes_hold_the_labelled_joints_and_areas_fit_the_pixels(scene):
    labels = scene.labels
    low, high = labels.boxes[:, None, :2], labels.boxes[:, None, 2:]
    inside = ((labels.keypoints >= low) & (labels.keypoints <= high)).all(axis=2)
    assert inside[labels.visibility > UNLABELLED].all()
    assert (labels.areas < (high - low).prod(axis=2)[:, 0]).all()
    share_seen = np.bincount(scene.person_map.ravel())[scene.person_ids] / labels.areas
    assert 0.6 < np.median(share_seen) < 1


def test_people_face_the_camera_with_their_left_on_its_right(scene):
    labels = scene.labels[(scene.labels.visibility[:, SHOULDERS] > UNLABELLED).all(axis=1)]
    assert (labels.keypoints[:, 5, 0] > labels.keypoints[:, 6, 0]).all()


def test_a_raised_hand_is_above_the_shoulders(scene):
    whole = (scene.labels.visibility[:, :13] > UNLABELLED).all(axis=1)
    y, postures = scene.labels.keypoints[whole, :, 1], np.array(scene.postures)[whole]
    is_up = y[:, WRISTS].min(axis=1) < y[:, SHOULDERS].mean(axis=1)
    assert is_up[postures == "raise_hand"].all()
    assert not is_up[postures == "write"].any()


def test_hidden_people_get_no_row():
    labels = render_frame(1, people=200).labels
    assert len(labels) < 200
    assert ((labels.visibility == VISIBLE).sum(axis=1) >= 3).all()
