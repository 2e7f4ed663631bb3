from itertools import islice

import numpy as np
import pytest

from mmposemask.actions.analysis import analyse
from mmposemask.actions.body import joint_angles
from mmposemask.actions.intervals import NO, NOT_SEEN, UNKNOWN, YES, runs
from mmposemask.actions.postures import POSTURES
from mmposemask.actions.recording import Recording
from mmposemask.inference.tracking import Tracker
from mmposemask.seating.plan import Region, SeatPlan, Thresholds
from mmposemask.synthetic.lesson_poses import SIZE, WALKER, lesson_poses

TIMES = np.arange(0, 30, 0.25)


def spans(analysis, seat, posture, state):
    kinds, starts, ends = runs(analysis.subjects[seat].states[posture], analysis.recording.edges)
    return np.column_stack([starts, ends])[kinds == state].tolist()


@pytest.mark.parametrize("posture", POSTURES)
def test_a_posture_gives_its_own_interval_and_no_other(record, pupil, posture):
    def script(t):
        held = 10 <= t < 15 and t != 12  # one frame flickers off, and one on
        return [pupil(1, 200, 200, posture if held or t == 20 else None)]

    analysis = analyse(record(script, TIMES))
    assert len(analysis.subjects) == 1
    found = {name: spans(analysis, 0, name, YES) for name in POSTURES}
    assert found == {name: [[10, 15]] if name == posture else [] for name in POSTURES}


def test_thresholds_are_the_cameras_own(record, pupil):
    recording = record(lambda t: [pupil(1, 200, 200, "hand_raised")], TIMES)
    for threshold, state in (1.0, YES), (1.2, NO):
        plan = SeatPlan(recording.size, thresholds=Thresholds(hand_raised=threshold))
        assert spans(analyse(recording, plan), 0, "hand_raised", state) == [[0, 30]]


def test_unsure_joints_are_unknown_whatever_they_look_like(record, pupil):
    recording = record(lambda t: [pupil(1, 200, 200, "hand_raised", [0, 3, 10])], TIMES)
    analysis = analyse(recording)
    assert spans(analysis, 0, "hand_raised", UNKNOWN) == [[0, 30]]
    assert spans(analysis, 0, "turned_away", UNKNOWN) == [[0, 30]]
    assert spans(analysis, 0, "standing", NO) == [[0, 30]]
    under_desk = analyse(record(lambda t: [pupil(1, 200, 200, unsure=[9, 10])], TIMES))
    assert spans(under_desk, 0, "hand_raised", NO) == [[0, 30]]


def test_a_pupil_who_returns_keeps_the_seat_and_was_not_seen_meanwhile(record, pupil):
    def script(t):
        leaver = pupil(1 if t < 10 else 3, 200, 200, "hand_raised")
        return [pupil(2, 400, 300)] + [leaver] * (not 10 <= t < 16)

    analysis = analyse(record(script, TIMES))
    assert [subject.coverage for subject in analysis.subjects] == [0.8, 1]
    assert spans(analysis, 0, "hand_raised", YES) == [[0, 10], [16, 30]]
    assert all(spans(analysis, 0, name, NOT_SEEN) == [[10, 16]] for name in POSTURES)


def test_frames_that_the_file_lacks_were_not_seen(record, pupil):
    times = TIMES[(TIMES < 10) | (TIMES >= 22)]
    analysis = analyse(record(lambda t: [pupil(1, 200, 200, "hand_raised")], times))
    assert spans(analysis, 0, "hand_raised", YES) == [[0, 10], [22, 30]]
    assert analysis.subjects[0].coverage == pytest.approx(0.6)


def test_who_stands_up_and_hides_the_pupil_behind_does_not_become_them(record, pupil):
    def script(t):
        if 10 <= t < 18:
            return [pupil(1, 200, 244, "standing")]
        return [pupil(1, 200, 244), pupil(2, 200, 200)]

    analysis = analyse(record(script, TIMES))
    assert spans(analysis, 0, "standing", NOT_SEEN) == [[10, 18]]
    assert spans(analysis, 1, "standing", YES) == [[10, 18]]


@pytest.mark.parametrize(("posture", "drop"), [("standing", 0), ("head_down", 34)])
def test_a_posture_held_for_half_the_time_is_no_second_seat(record, pupil, posture, drop):
    def script(t):
        return [pupil(1, 200, 200 + drop, posture) if t >= 16 else pupil(1, 200, 200)]

    analysis = analyse(record(script, TIMES))
    assert analysis.plan.boxes("seat").tolist() == [[160, 160, 240, 240]]
    assert spans(analysis, 0, posture, YES) == [[16, 30]]


def test_who_walks_round_to_the_seat_behind_has_had_two(record, pupil):
    def script(t):
        return [pupil(1, *(np.interp(t, [13, 15, 17], way) for way in ways))]

    ways = (200, 400, 200), (250, 225, 200)
    analysis = analyse(record(script, TIMES))
    assert analysis.plan.boxes("seat")[:, 1].tolist() == [160, 210]


@pytest.mark.parametrize("seed", range(3))
def test_seats_depend_neither_on_the_order_of_people_nor_on_their_ids(record, pupil, seed):
    rng = np.random.default_rng(seed)
    grid = [(x, y) for x in range(80, 600, 100) for y in (150, 200, 250)]  # rows tie in height
    postures = rng.choice([None] * 12 + list(POSTURES), (6, len(grid)))
    found = rng.random((len(TIMES), len(grid))) > 0.1

    def seats(ids, order):
        def script(t):
            people = order(np.flatnonzero(found[int(4 * t)]))
            return [pupil(ids[i], *grid[i], postures[int(t // 5), i]) for i in people]

        analysis = analyse(record(script, TIMES))
        keypoints = analysis.recording.poses.keypoints
        return analysis.plan, [keypoints[seat.rows].tolist() for seat in analysis.subjects]

    in_order = seats(np.arange(len(grid)), np.sort)
    assert len(in_order[1]) == len(grid)
    assert seats(rng.permutation(len(grid)), rng.permutation) == in_order


def test_a_walker_does_not_take_the_empty_seat_that_they_pass(record, pupil):
    recording = record(lambda t: [pupil(1, 50 * t - 300, 200, "hand_raised")], TIMES)
    plan = SeatPlan(recording.size, (Region("seat", "A", (160, 160, 240, 240)),))
    assert spans(analyse(recording, plan), 0, "hand_raised", NOT_SEEN) == [[0, 30]]
    assert not analyse(recording).subjects
    by_track = analyse(recording, by_track=True)
    assert spans(by_track, 0, "hand_raised", YES) == spans(by_track, 0, "standing", UNKNOWN) != []


@pytest.mark.parametrize("by_track", [False, True])
def test_nobody_in_a_no_consent_zone_reaches_a_model_or_a_result(record, pupil, by_track):
    def script(t):
        return [pupil(1, 200, 200), pupil(2, 400, 200 if t < 20 else 100)]  # leaves the zone

    shown = []
    recording = record(script, TIMES)
    plan = SeatPlan(recording.size, (Region("no-consent", "", (340, 150, 460, 300)),))
    analysis = analyse(
        recording, plan, by_track=by_track, recogniser=lambda poses, _: shown.append(poses) or {}
    )
    assert (len(analysis.subjects), len(analysis.left_over)) == (1, 0)
    assert [set(poses.track_ids) for poses in shown] == [{1}]


def test_the_teachers_area_holds_no_seat(record, pupil):
    recording = record(lambda t: [pupil(1, 200, 200), pupil(2, 400, 400)], TIMES)
    plan = SeatPlan(recording.size, (Region("teacher", "", (0, 350, 640, 480)),))
    assert analyse(recording, plan).plan.boxes("seat").tolist() == [[160, 160, 240, 240]]


def test_joint_angles_are_those_of_the_drawing(record, pupil):
    poses = record(lambda t: [pupil(1, 200, 200, "turned_away", unsure=[16])], [0]).poses
    angles = {name: values[0] for name, values in joint_angles(poses, 0.3).items()}
    expected = dict(left_elbow=90, right_elbow=90, left_knee=180, torso_lean=0, head_turn=88.09)
    assert {name: angles[name] for name in expected} == pytest.approx(expected, abs=0.01)
    assert angles["left_shoulder"] == pytest.approx(np.degrees(np.arctan(0.2 / 1.3)), abs=0.01)
    assert np.isnan(angles["right_knee"])


def test_a_generated_lesson_with_noise_and_a_walker():
    frames, tracker = list(islice(lesson_poses(300, fps=3, people=30), 360)), Tracker()
    tracked = (tracker.update(frame.poses, frame.poses.time) for frame in frames)
    subjects = analyse(Recording.from_frames(tracked, SIZE)).subjects
    pupils = np.concatenate([frame.pupils for frame in frames])
    owners = [np.bincount(pupils[subject.rows] + 1).argmax() - 1 for subject in subjects]
    assert sorted(owners) == list(range(30))
    given = np.full(len(pupils), WALKER)
    for subject, owner in zip(subjects, owners, strict=True):
        given[subject.rows] = owner
    assert np.mean(given == pupils) > 0.99
    for name in POSTURES:
        truth = np.transpose([frame.postures[name][owners] for frame in frames])
        said = np.array([subject.states[name] == YES for subject in subjects])
        assert min(truth[said].mean(), said[truth].mean()) > 0.8
