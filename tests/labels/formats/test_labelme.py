import pytest
from PIL import Image

from mmposemask.errors import InputError
from mmposemask.labels import read_labels
from mmposemask.skeleton import COCO


def point(label, x, group=None, **fields):
    return {"label": label, "points": [[x, 50]], "shape_type": "point", "group_id": group} | fields


def box(left, right, group=None, label="person"):
    corners = [[right, 90], [left, 10]]
    return {"label": label, "points": corners, "shape_type": "rectangle", "group_id": group}


def file(*shapes, name="a.jpg"):
    return {"shapes": shapes, "imagePath": name, "imageWidth": 640, "imageHeight": 480}


def test_group_ids_keep_overlapping_people_apart(saved):
    shapes = (
        *(box(0, 100, 0), box(20, 130, 1), box(25, 35, 1, "face"), box(0, 600, label="desk")),
        *(point("Nose", 30, "1"), point("nose", 60, 0)),
        point("Left Ear", "70", 0, flags={"occluded": True}),
    )
    labels = read_labels(saved(file(*shapes)))
    assert labels.skeleton == COCO
    assert labels.boxes.tolist() == [[20, 10, 130, 90], [0, 10, 100, 90]]
    assert labels.keypoints[:, 0, 0].tolist() == [30, 60]
    assert labels.visibility[1, :5].tolist() == [2, 0, 0, 1, 0]


def test_points_without_a_group_go_to_the_box_they_lie_in(saved):
    shapes = box(0, 100), box(200, 300), box(400, 500), point("nose", 250), point("nose", 50)
    labels = read_labels(saved(file(*shapes)))
    assert labels.boxes[:, 0].tolist() == [0, 200, 400]
    assert labels.keypoints[:, 0, 0].tolist() == [50, 250, 0]


@pytest.mark.parametrize(
    ("shapes", "complaint"),
    [
        ((box(0, 100), box(40, 140), point("nose", 50)), "lies in 2 boxes"),
        ((point("nose", 1), point("nose", 90)), "'nose' twice"),
        ((point("nose", float("nan")),), r"shapes\[0\]: .*NaN"),
    ],
)
def test_what_is_ambiguous_or_broken_is_refused(saved, tmp_path, shapes, complaint):
    saved(file(*shapes), "a.json")
    with pytest.raises(InputError, match=rf"a\.json: .*{complaint}"):
        read_labels(tmp_path)


def test_a_folder_is_one_dataset_with_every_joint_in_it(saved, tmp_path):
    (tmp_path / "día 2").mkdir()
    saved(file(point("10", 1), point("nose", 2), name="..\\images\\a.jpg"), "a.JSON", "utf-8-sig")
    saved({"shapes": [point("9", 3)], "imagePath": "b.png"}, "día 2/b.json")
    Image.new("RGB", (32, 64)).save(tmp_path / "día 2/b.png")
    saved({"images": []}, "converted.json")
    labels = read_labels(tmp_path)
    assert labels.skeleton.names == ("nose", "9", "10")
    assert [(each.file_name, each.width) for each in labels.images] == [
        ("a.jpg", 640),
        ("día 2/b.png", 32),
    ]
    assert labels.keypoints[..., 0].tolist() == [[2, 0, 1], [0, 3, 0]]


def test_the_outlines_of_one_group_are_one_person(saved):
    parts = [box(*sides, 0) | {"shape_type": "polygon"} for sides in ((0, 40), (70, 100))]
    labels = read_labels(saved(file(*parts, point("nose", 20, 0))))
    assert labels.boxes.tolist() == [[0, 10, 100, 90]]
