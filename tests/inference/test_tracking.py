import gc
import tracemalloc
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from mmposemask.inference.tracking import Tracker
from mmposemask.poses import Poses
from mmposemask.synthetic.lesson_poses import lesson_poses

RATES = [1, 5, 30]


def people(centres, score=0.9):
    """People 50 pixels wide and 70 high."""
    centres = np.reshape(centres, (-1, 2)).astype(np.float32)
    count, half = len(centres), np.float32([25, 35])
    boxes = np.hstack([centres - half, centres + half])
    return Poses(centres[:, None].repeat(17, 1), np.ones((count, 17)), boxes, np.full(count, score))


def ids(tracker, centres, time):
    return tracker.update(people(centres), time).track_ids.tolist()


def crowd(fps, seconds=7):
    """200 overlapping people in a new order each frame. A third are hidden for 2 s at some time."""
    rng = np.random.default_rng(0)
    seats = np.stack(np.meshgrid(np.arange(20) * 32, np.arange(10) * 45), -1).reshape(-1, 2)
    hidden_from = rng.uniform(0.5, 15, 200)
    for time in np.arange(0, seconds, 1 / fps):
        who = rng.permutation(np.flatnonzero((time < hidden_from) | (time > hidden_from + 2)))
        yield who, people(seats[who] + rng.normal(0, 1.5, (len(who), 2))), time


def test_everyone_has_an_id_at_once_and_keeps_their_place():
    tracker = Tracker()
    assert ids(tracker, [], 0) == []
    poses = people([[0, 0], [200, 0]], score=0.01)
    tracked = tracker.update(poses, 0.1)
    assert tracked.track_ids.tolist() == [1, 2]
    np.testing.assert_array_equal(tracked.keypoints, poses.keypoints)
    assert ids(tracker, [[600, 0], [200, 0], [0, 0]], 0.2) == [3, 2, 1]
    assert ids(tracker, [], 0.3) == []


def test_trackers_are_independent():
    first, second = Tracker(), Tracker()
    assert ids(first, [[0, 0], [200, 0]], 0) == [1, 2]
    assert ids(second, [[200, 0]], 0) == [1]
    assert ids(first, [[900, 0]], 1) == [3]


@pytest.mark.parametrize("fps", RATES)
def test_a_crowd_keeps_its_ids_through_occlusions(fps):
    tracker, pairs = Tracker(), set()
    for who, poses, time in crowd(fps):
        pairs |= set(zip(who, tracker.update(poses, time).track_ids, strict=True))
    assert len(pairs) == len({track_id for _, track_id in pairs}) == 200


@pytest.mark.parametrize("fps", RATES)
def test_a_walker_is_picked_up_beyond_an_obstacle(fps):
    tracker = Tracker()
    for time in np.arange(0, 8, 1 / fps):
        in_sight = not 4 <= time < 6
        assert ids(tracker, [[60 * time, 0]] * in_sight, time) == [1] * in_sight


@pytest.mark.parametrize("fps", RATES)
def test_one_person_leaves_as_another_enters(fps):
    tracker = Tracker()
    for step in range(3):
        assert ids(tracker, [[0, 0], [17, 0]], step / fps) == [1, 2]
    assert ids(tracker, [[17, 0], [34, 0]], 3 / fps)[0] == 2
    assert ids(tracker, [[17, 0], [400, 0]], 4 / fps) == [2, 3]


def test_a_generated_lesson_keeps_its_ids():
    tracker, frames = Tracker(), list(islice(lesson_poses(200, fps=5), 100))
    found = np.concatenate([tracker.update(f.poses, f.poses.time).track_ids for f in frames])
    pupils = np.concatenate([f.pupils for f in frames])
    usual = {who: np.bincount(found[pupils == who]).argmax() for who in np.unique(pupils)}
    assert len(set(usual.values())) == len(usual) > 20
    assert np.mean(found == [usual[who] for who in pupils]) > 0.98


def test_a_seat_long_empty_gets_a_new_id():
    tracker = Tracker()
    ids(tracker, [[0, 0]], 0)
    for time in range(1, 6):
        ids(tracker, [], time)
    assert ids(tracker, [[0, 0]], 6) == [2]


def test_frames_a_minute_apart_still_link():
    tracker = Tracker()
    assert [ids(tracker, [[step, 0]], 60 * step) for step in range(3)] == [[1]] * 3


def test_time_must_advance():
    tracker = Tracker()
    ids(tracker, [[0, 0]], 1)
    with pytest.raises(ValueError, match="does not follow"):
        ids(tracker, [[0, 0]], 0.5)


@pytest.mark.parametrize("fps", [1, 5])
def test_a_resumed_run_continues_the_ids(fps):
    frames = [(poses, time) for _, poses, time in crowd(fps, seconds=12)]
    frames.append((people([[5000, 0]]), 12))
    tracker = Tracker()
    whole = [(tracker.update(poses, time), time) for poses, time in frames]
    resumed = Tracker()
    for poses, time in whole[: 8 * fps]:
        resumed.replay(poses.track_ids, poses.boxes, time)
    for (poses, time), (expected, _) in zip(frames, whole, strict=True):
        if time >= 8:
            np.testing.assert_array_equal(resumed.update(poses, time).track_ids, expected.track_ids)


def test_memory_does_not_grow_with_the_people_who_have_passed():
    tracker, held = Tracker(), []
    tracemalloc.start()
    for time in range(300):
        ids(tracker, [[0, 0], [1000 * time + 500, 0], [1000 * time + 500, 500]], time)
        if time in (99, 299):
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[1] - held[0] < 30_000


@pytest.mark.filterwarnings("error")
def test_a_box_that_shrinks_to_nothing_still_gets_an_id():
    tracker, poses = Tracker(), people([[0, 0]])
    for time, size in enumerate([1, 0.6, 0.2, 0, 0, 0]):
        shrunk = replace(poses, boxes=poses.boxes * size)
        assert tracker.update(shrunk, time).track_ids[0] >= 1
