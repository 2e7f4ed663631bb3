import pytest

from mmposemask.labels import encode_labels, read_labels, write_labels
from mmposemask.skeleton import COCO

FACE = {"nose": (100, 109), "left_ear": (120, 100), "right_ear": (80, 100)}
LEG = {"left_hip": (100, 200), "left_ankle": (140, 300)}


@pytest.fixture
def person(document, saved):
    """Reads labels whose first person has those joints and fields."""

    def read(joints, **fields):
        triples = [(*joints[name], 2) if name in joints else (9, 9, 0) for name in COCO.names]
        keypoints = [value for triple in triples for value in triple]
        document["annotations"][0].update(keypoints=keypoints, **fields)
        return read_labels(saved(document))

    return read


@pytest.mark.parametrize(
    ("joints", "exported", "box"),
    [
        (FACE, [80, 100, 40, 9], [59, 63.5, 141, 186.5]),  # a head 41 px wide, and its shoulders
        ({"left_eye": (110, 90), "right_eye": (90, 90)}, [90, 90, 20, 0], [60, 50, 140, 170]),
        (LEG, [100.01, 199.99, 40, 100.02], [90, 190, 150, 310]),
        (FACE | LEG, [80, 100, 60, 200], [59, 63.5, 160, 320]),
        ({"left_hip": (5, 380), "left_ankle": (45, 480)}, [5, 380, 40, 100], [0, 370, 55, 480]),
    ],
)
def test_cvats_box_round_the_joints_grows_to_the_person(person, joints, exported, box):
    labels = person(joints, bbox=exported, area=exported[2] * exported[3])
    assert labels.boxes.tolist() == [box, [295, 90, 335, 190]]
    area = 0.53 * (box[2] - box[0]) * (box[3] - box[1])
    assert labels.areas.tolist() == pytest.approx([area, 2500.5])


def test_a_drawn_box_and_a_measured_area_stay(person):
    assert person(LEG, bbox=[100, 200, 40, 101]).boxes[0].tolist() == [100, 200, 140, 301]
    assert person(LEG, bbox=[100, 200, 40, 100], area=1234).areas[0] == 1234


def test_a_box_grows_once(person, tmp_path):
    labels = person(FACE, bbox=[80, 100, 40, 9], area=360)
    write_labels(labels, tmp_path / "again.json")
    assert encode_labels(read_labels(tmp_path / "again.json")) == encode_labels(labels)
