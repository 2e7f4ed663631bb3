"""`mmposemask actions` and `mmposemask seats`."""

import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from mmposemask.actions import job
from mmposemask.cli.main import main
from mmposemask.media import read_image, write_image
from mmposemask.seating.plan import SeatPlan, encode_plan, read_plan
from mmposemask.skeleton import COCO

TIMES = np.arange(0, 20, 0.5)
SEATS = Path("out/lesson.seats.csv")


def actions(*arguments):
    return main(["actions", "lesson.poses.jsonl", "--out", "out", *arguments])


@pytest.fixture(autouse=True)
def no_plots(monkeypatch):
    """They take most of the time. The test that runs in a process of its own draws them."""
    for name in ("timeline_png", "seats_png"):
        monkeypatch.setattr(job, name, lambda *_: b"")


def table(name):
    with Path(f"out/lesson.{name}.csv").open(encoding="utf-8-sig") as file:
        return [list(row.values()) for row in csv.DictReader(file)]


@pytest.fixture
def lesson(predicted, pupil):
    """S1 raises a hand from 4 to 8 s. S2 is missed from 10 s."""

    def script(t):
        first = pupil(1, 200, 200, "hand_raised" if 4 <= t < 8 else None)
        return [first, pupil(2, 400, 300)] if t < 10 else [first]

    return predicted("lesson", script, TIMES)


def test_it_needs_neither_torch_nor_openmmlab(lesson):
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['mmengine', 'mmcv', 'mmpose']));"
        "from mmposemask.cli.main import main; sys.exit(main() or 'torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, "actions", lesson, "--out", "out"], check=True)
    assert table("intervals")[:2] == [
        ["S1", "hand_raised", "yes", "4.0", "8.0"],
        ["S2", "hand_raised", "not seen", "10.0", "20.0"],
    ]
    assert table("summary")[4] == ["S2", "0.5", "hand_raised", "0", "0.0", "10.0", "0.0", "10.0"]
    assert len(table("angles")) == 20 + 10
    assert all(read_image(f"out/lesson.{name}.png").std() > 9 for name in ("timeline", "seats"))


def test_edited_seats_are_used_and_never_replaced(lesson):
    assert actions() == actions() == 0
    edited = SEATS.read_text("utf-8-sig").replace("S1", "=Ada$") + "seat,Back,500,20,560,80\n"
    SEATS.write_text(edited)
    assert actions() == 2
    assert actions("--overwrite") == 0
    assert SEATS.read_text() == edited
    summary = table("summary")
    assert summary[0][0] == "'=Ada$"
    assert summary[-1] == ["Back", "0.0", "turned_away", "", "", "", "0.0", "20.0"]


def test_edited_seats_survive_a_run_with_a_file_of_zones(lesson, capsys):
    Path("zones.csv").write_bytes(encode_plan(SeatPlan((640, 480))))
    assert actions("--seats", "zones.csv") == 0
    SEATS.write_bytes(edited := SEATS.read_bytes().replace(b"S1", b"Ada"))
    assert actions("--seats", "zones.csv", "--overwrite") == 2
    assert "may be your edits" in capsys.readouterr().err and SEATS.read_bytes() == edited
    Path("zones.csv").replace(SEATS)
    assert actions("--overwrite") == 0
    assert read_plan(SEATS).names("seat") == ["S1", "S2"]


def test_the_seats_found_keep_the_zones_that_predict_blanked(predicted, pupil):
    predicted("lesson", lambda t: [pupil(1, 200, 200)], TIMES, no_consent_zones=[[400, 0, 500, 90]])
    assert actions() == 0
    assert read_plan(SEATS).boxes("no-consent").tolist() == [[400, 0, 500, 90]]


def test_agreement_leaves_out_what_was_not_seen_or_not_observed(lesson):
    Path("coded.csv").write_text(
        "Seat;Posture;Start;End\r\ns1;Hand raised;0:05;10,0\r\nS1;observed;0;0:15\r\n"
        "S2;hand_raised;12;15\r\n"
    )
    assert actions("--coded", "coded.csv") == 0
    # Of 15 + 10 s compared: both 3, ours alone 1, theirs alone 2, neither 19.
    chance = (4 * 5 + 21 * 20) / 25**2
    kappa = (22 / 25 - chance) / (1 - chance)
    ((posture, *figures),) = table("agreement")
    assert posture == "hand_raised"
    assert list(map(float, figures)) == pytest.approx([3 / 4, 3 / 5, kappa, 25, 8, 3], abs=1e-3)
    Path("coded.csv").write_bytes(Path("out/lesson.intervals.csv").read_bytes())
    assert actions("--coded", "coded.csv", "--overwrite") == 0
    assert table("agreement")[0][1:4] == ["1.0"] * 3


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("S9,standing,1,2", "line 2: seat is 'S9'"),
        ("S1,asleep,1,2", "write one of hand_raised"),
        ("S1,standing,5,2", "start < end"),
        ("S1,standing,00:05:00,00:10:00", "HH:MM:00"),
        ("S1,standing,1,5,2,5", "stray comma"),
    ],
)
def test_a_fault_in_the_coding_is_named_and_nothing_is_written(lesson, capsys, row, message):
    Path("coded.csv").write_text(f"seat,posture,start,end\n{row}\n")
    assert actions("--coded", "coded.csv") == 2
    assert message in capsys.readouterr().err
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "", "holds no frame"),
        (lambda text: text[:-9], "is cut short in line 40"),
        (lambda text: text + text, "line 41 is not the next frame"),
        (lambda text: text.replace("[[200.0,180.0],", "[", 1), "line 1 is damaged"),
        (lambda text: text.replace('"track_id":1,', "", 1), "no track_id"),
    ],
)
def test_damaged_poses_are_named(lesson, capsys, damage, message):
    lesson.write_text(damage(lesson.read_text()))
    assert actions() == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("options", [[], ["--by-track"]])
def test_an_empty_room_is_said_to_be(predicted, capsys, options):
    predicted("lesson", lambda t: [], TIMES)
    assert actions(*options) == 2
    assert "nobody" in capsys.readouterr().err


def test_joints_are_matched_by_name(predicted, pupil):
    def reversed_joints(t):
        person = pupil(1, 200, 200, "hand_raised")
        person.keypoints = person.keypoints[::-1]
        return [person]

    predicted("lesson", reversed_joints, TIMES, joints=["tail", *COCO.names[-2::-1]])
    assert actions("--by-track") == 0
    assert ["1", "hand_raised", "yes", "0.0", "20.0"] in table("intervals")


def test_joints_that_a_model_lacks_leave_the_bodys_size_alone(predicted, pupil):
    def ankles_first_and_no_face(t):
        person = pupil(1, 200, 200)
        person.keypoints = person.keypoints[::-1]
        return [person]

    predicted("lesson", ankles_first_and_no_face, TIMES, joints=[*COCO.names[:4:-1], *"abcde"])
    assert actions() == 0
    assert read_plan(SEATS).boxes("seat").tolist() == [[160, 160, 240, 240]]


def test_seats_starts_a_file_and_never_shows_a_no_consent_zone(lesson, capsys):
    photo = np.zeros((240, 320, 3), np.uint8)
    photo[100:140, 100:140] = 0, 255, 0
    write_image("room.png", photo)

    def shows_green(*options):
        assert main(["seats", "room.png", "mine.csv", "--out", "plan.png", *options]) == 0
        blue, green, red = read_image("plan.png").astype(int).T
        return (green - np.maximum(blue, red) > 60).any()

    assert shows_green()
    with Path("mine.csv").open("a") as file:
        file.write("no-consent,,100,100,140,140\n")
    assert not shows_green()
    assert not shows_green("--no-blur")
    assert actions("--seats", "mine.csv") == 2
    assert "is 640 x 480, but mine.csv is for 320 x 240" in capsys.readouterr().err
