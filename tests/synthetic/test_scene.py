import numpy as np
import pytest

from mmposemask.errors import InputError
from mmposemask.labels import VISIBLE
from mmposemask.synthetic import render_clip, render_frame

SMALL = (320, 180)


def test_the_same_seeds_give_the_same_scene():
    first, again = render_frame(3, 2, SMALL), render_frame(3, 2, SMALL)
    assert np.array_equal(first.image, again.image)
    assert np.array_equal(first.labels.keypoints, again.labels.keypoints)
    assert first.postures == again.postures


def test_a_frame_changes_the_people_and_a_room_changes_the_walls():
    first, other_frame, other_room = (render_frame(*s, SMALL) for s in [(3, 0), (3, 1), (4, 0)])

    def changed_background(scene):
        empty = (first.person_map == 0) & (scene.person_map == 0)
        return np.mean(np.abs(first.image.astype(int) - scene.image).max(axis=2)[empty] > 40)

    assert np.mean(first.person_map != other_frame.person_map) > 0.1
    assert changed_background(other_frame) < 0.1 < 0.3 < changed_background(other_room)


def test_classes_hold_25_to_60_people_in_every_posture():
    scenes = [render_frame(room, size=SMALL) for room in range(12)]
    counts = [len(scene.labels) for scene in scenes]
    assert 25 <= min(counts) < 40 < 50 < max(counts) <= 60
    postures = {posture for scene in scenes for posture in scene.postures}
    assert postures == {"sit", "write", "raise_hand", "slump", "stand"}


@pytest.mark.parametrize("people", [1, 2, 7, 200])
def test_the_count_can_be_chosen(people):
    assert 0.9 * people <= len(render_frame(1, size=(640, 360), people=people).labels) <= people


@pytest.mark.parametrize("size", [(1, 1), (33, 17), (240, 427), (900, 100), (2561, 1441)])
def test_any_size(size):
    scene = render_frame(2, size=size)
    (entry,) = scene.labels.images
    assert (entry.width, entry.height) == size
    assert scene.image.shape == (size[1], size[0], 3)
    assert scene.image.dtype == np.uint8
    assert (scene.labels.boxes >= 0).all()
    assert (scene.labels.boxes[:, 2:] <= size).all()


@pytest.mark.parametrize("option", [{"people": 0}, {"people": 201}, {"size": (0, 9)}, {"fps": 0}])
def test_impossible_options_are_refused(option):
    with pytest.raises(InputError, match=next(iter(option))):
        list(render_clip(0, 1, **option))


@pytest.fixture(scope="module")
def clip():
    return list(render_clip(4, 60, SMALL, fps=10, people=12, walker=True))


def shoulders_of(clip, person):
    """(frames, 2), for as long as the person has both shoulders labelled."""
    rows = [scene.labels[scene.person_ids == person] for scene in clip]
    return np.array(
        [
            row.keypoints[0, 5:7].mean(0) if row.visibility[:, 5:7].sum() > 2 else [np.nan] * 2
            for row in rows
        ]
    )


def test_people_keep_their_ids_and_move_smoothly(clip):
    assert len({scene.labels.images[0].id for scene in clip}) == 60
    tracks = np.array([shoulders_of(clip, person) for person in range(1, 14)])
    steps = np.linalg.norm(np.diff(tracks, axis=1), axis=2)
    assert np.isfinite(steps).mean() > 0.8
    assert np.nanmax(steps) < 10
    assert (np.nanmax(steps, axis=1) > 0).all()


def test_postures_change_during_a_clip(clip):
    first, last = (dict(zip(s.person_ids, s.postures, strict=True)) for s in (clip[0], clip[-1]))
    assert sum(first[person] != last[person] for person in first.keys() & last.keys()) >= 2


def test_the_walker_crosses_in_front_of_the_others(clip):
    assert all(scene.postures[-1] == "walk" and scene.person_ids[-1] == 13 for scene in clip)
    assert np.ptp(shoulders_of(clip, 13)[:, 0]) > SMALL[0] / 4
    alone = render_clip(4, 60, SMALL, fps=10, people=12)
    seen = [
        np.sum(walked.labels.visibility[:-1] == VISIBLE)
        - np.sum(still.labels.visibility == VISIBLE)
        for walked, still in zip(clip, alone, strict=True)
    ]
    assert min(seen) < -5
