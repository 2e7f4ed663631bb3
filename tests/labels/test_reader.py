import os

import numpy as np
import pytest

from mmposemask.errors import InputError
from mmposemask.labels import encode_labels, read_labels
from mmposemask.labels.schema import MAX_FILE_BYTES
from mmposemask.skeleton import COCO


def test_reads_every_field(document, saved):
    labels = read_labels(saved(document))
    assert labels.skeleton == COCO
    assert [image.id for image in labels.images] == [7, 3]
    assert labels.images[0].extra == {"scene": "lab"}
    assert (labels.ids.tolist(), labels.image_index.tolist()) == ([11, 12], [1, 0])
    assert (labels.boxes[0].tolist(), labels.areas[0]) == ([45, 90, 85, 190], 2500.5)
    assert labels.keypoints[1, 16].tolist() == [316, 132]
    assert labels.visibility[0].tolist() == [1] + [2] * 16
    assert labels.scores is labels.keypoint_scores is None


def as_strings(value):
    if isinstance(value, dict):
        return {key: as_strings(each) for key, each in value.items()}
    return [as_strings(each) for each in value] if isinstance(value, list) else str(value)


def windows_paths(document):
    for image in document["images"]:
        image["file_name"] = image["file_name"].replace("/", "\\")


def optional_fields_missing(document):
    del document["categories"][0]["keypoints"]
    for each in document["annotations"]:
        del each["iscrowd"], each["num_keypoints"]


def among_other_categories(document):
    document["categories"][0].update(id=0, name="pupil")
    document["categories"].insert(0, {"id": 1, "name": "desk"})
    for each in document["annotations"]:
        each["category_id"] = 0
    document["annotations"].append({"id": 1, "image_id": 3, "category_id": 1, "bbox": [1, 2, 3, 4]})


def beside_a_dog(document):
    document["categories"].insert(0, {"id": 2, "name": "dog", "keypoints": ["tail"]})
    document["annotations"].insert(0, {"image_id": 3, "category_id": 2, "keypoints": [5, 5, 2]})


def two_kinds_of_people(document):
    document["categories"].append(document["categories"][0] | {"id": 2, "name": "teacher"})
    document["annotations"][1]["category_id"] = 2


def joints_reversed_and_respelled(document):
    names = [name.replace("_", " ").title() for name in COCO.names]
    document["categories"][0]["keypoints"] = names[::-1]
    for each in document["annotations"]:
        each["keypoints"] = np.reshape(each["keypoints"], (17, 3))[::-1].ravel().tolist()


@pytest.mark.parametrize(
    "change",
    [
        windows_paths,
        optional_fields_missing,
        among_other_categories,
        beside_a_dog,
        two_kinds_of_people,
        joints_reversed_and_respelled,
        lambda document: document.update(as_strings(document)),
        lambda document: document.pop("categories"),
        lambda document: document["annotations"][0].update(iscrowd=0.0),
        lambda document: document["annotations"][0].update(iscrowd=False),
        lambda document: document["categories"][0].update(skeleton=[["nose", "left_eye"]]),
        lambda document: document["categories"][0].update(id=0),
        lambda document: document["categories"][0].update(keypoints=list(range(17))),
        lambda document: document["images"].append(document["images"][0]),
        lambda document: document["images"][0].update(id=7.0, width=640.0),
    ],
)
def test_another_way_to_say_the_same(document, saved, change):
    clean = encode_labels(read_labels(saved(document)))
    change(document)
    assert encode_labels(read_labels(saved(document), COCO)) == clean


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(document, saved, encoding):
    assert read_labels(saved(document, encoding=encoding)).ids.tolist() == [11, 12]


@pytest.mark.parametrize("ids", [(0, 1), (5, 5), (None, None), ("a", "b")])
def test_unusable_ids_are_replaced(document, saved, ids):
    for each, id_ in zip(document["annotations"], ids, strict=True):
        each["id"] = id_
    assert read_labels(saved(document)).ids.tolist() == [1, 2]


def test_a_missing_box_is_drawn_round_the_labelled_joints(document, saved):
    person = document["annotations"][0]
    del person["bbox"], person["area"]
    person["keypoints"][:18] = [float("nan"), None, 0] * 6
    labels = read_labels(saved(document))
    assert labels.boxes[0].tolist() == [54, 110, 68, 134]  # with a margin of 2
    assert labels.areas.tolist() == pytest.approx([0.53 * 14 * 24, 2500.5])
    assert labels.keypoints[0, 0].tolist() == [0, 0]


def test_another_number_of_joints_is_refused_naming_both(document, saved):
    del document["categories"][0]["keypoints"][14:]
    for each in document["annotations"]:
        del each["keypoints"][42:]
    assert read_labels(saved(document)).skeleton.sigmas == COCO.sigmas[:14]
    with pytest.raises(InputError, match=r"labels\.json: has 14 keypoints .* 17 are expected"):
        read_labels(saved(document), COCO)


@pytest.mark.parametrize(
    ("listed", "limbs"), [([[1, 2]], ((0, 1),)), ([[0, 1]], ((0, 1),)), ([[16, 14]], ())]
)
def test_limbs_count_from_zero(document, saved, listed, limbs):
    document["categories"][0].update(keypoints=["tip", "tail"], skeleton=listed)
    assert read_labels(saved(document | {"annotations": []})).skeleton.limbs == limbs


def test_more_joints_than_the_model_has_are_cut_by_name(document, saved):
    labels = read_labels(saved(document), COCO.subset([9, 0]))
    assert labels.keypoints[0].tolist() == [[59, 118], [50, 100]]


def test_images_are_found_under_the_names_they_have_on_this_computer(document, saved, tmp_path):
    (tmp_path / "day1").mkdir()
    (tmp_path / "day1/e\u0301.JPG").touch()
    document["images"][0]["file_name"] = "C:\\photos\\Day1\\\xe9.jpg"
    document["images"][1]["file_name"] = "day2/\xe9.jpg"
    names = [each.file_name for each in read_labels(saved(document), images=tmp_path).images]
    assert names == ["day1/e\u0301.JPG", "day2/\xe9.jpg"]


def test_unknown_names_in_another_order_are_refused(document, saved):
    document["categories"][0]["keypoints"] = [*COCO.names[1:], "neck"]
    with pytest.raises(InputError, match="no joint named nose"):
        read_labels(saved(document), COCO)


def test_boxes_only_and_no_labels_read_but_have_no_poses(document, saved):
    for each in document["annotations"]:
        del each["keypoints"]
    boxes = read_labels(saved(document))
    assert boxes.has_pose.tolist() == [False, False]
    with pytest.raises(InputError, match="here: has boxes only"):
        boxes.require_poses("here")
    with pytest.raises(InputError, match="here: has no labels"):
        read_labels(saved(document | {"annotations": []})).require_poses("here")


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"keypoints": [float("nan"), 1, 2] * 17}, "NaN"),
        ({"keypoints": [1, 2] * 17}, "34 values; it needs 51"),
        ({"keypoints": "many"}, "got `str`"),
        ({"bbox": [0, 0, float("inf"), 5]}, "out of range"),
        ({"bbox": [9, 9, -5, 5]}, "negative"),
        ({"bbox": [1, 2, 3]}, "3 values"),
        ({"image_id": 99}, "no such id"),
        ({"score": float("nan")}, "NaN"),
    ],
)
def test_a_bad_annotation_is_named(document, saved, fields, complaint):
    document["annotations"][1].update(fields)
    with pytest.raises(InputError, match=r"labels\.json: .*annotations\[1\]") as raised:
        read_labels(saved(document))
    assert complaint in str(raised.value)


def test_one_id_for_two_images_is_refused(document, saved):
    document["images"][1]["id"] = 7
    with pytest.raises(InputError, match="id 7 stands for both"):
        read_labels(saved(document))


def test_two_skeletons_and_no_person_are_refused(document, saved):
    beside_a_dog(document)
    document["categories"][1]["name"] = "cat"
    with pytest.raises(InputError, match="'dog', 'cat'"):
        read_labels(saved(document))


@pytest.mark.parametrize(
    "content", [b"", b'{"images": [{"id"', b"\xff\xd8\xff\xe0", b"3", b"{}", b"[]", b"[" * 10**5]
)
def test_a_file_of_another_kind_is_refused_in_one_line(tmp_path, content):
    (tmp_path / "x.json").write_bytes(content)
    with pytest.raises(InputError, match=r"\A.*x\.json: is .*\Z"):
        read_labels(tmp_path / "x.json")


def test_a_file_over_the_limit_is_refused_unread(document, saved):
    path = saved(document)
    os.truncate(path, MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="1 GiB"):
        read_labels(path)


@pytest.mark.parametrize(
    ("name", "people", "poses", "joints"),
    [
        ("coco-mini/annotations/val.json", 599, 402, 17),
        ("coco-mini/annotations/unlabelled.json", 794, 0, 17),
        ("exports/coco_annotator/train.json", 165, 165, 17),
        ("exports/x_anylabeling_coco/coco_keypoints.json", 6, 6, 17),
        ("exports/cvat_coco/tiger_13kp.json", 2, 2, 13),
        ("exports/cvat_coco/empty_export.json", 0, 0, 17),
        ("exports/crowdpose/test_crowdpose.json", 5, 4, 14),
        ("exports/ochuman/test_ochuman.json", 5, 5, 17),
        ("exports/panda/person_bbox_excerpt.json", 1, 0, 17),
        ("exports/panda/boxes_as_coco.json", 5245, 0, 17),
    ],
)
def test_real_exports(real_data, name, people, poses, joints):
    labels = read_labels(real_data / name)
    assert (len(labels), labels.has_pose.sum(), len(labels.skeleton)) == (people, poses, joints)


def test_ochumans_own_layout_is_refused_by_name(saved):
    native = {"keypoint_names": ["neck"], "keypoint_visible": {"vis": 1}, "images": [{}]}
    with pytest.raises(InputError, match=r"OCHuman's own layout; .*ochuman_coco_format"):
        read_labels(saved(native))


def test_a_file_is_no_folder_of_images(document, saved):
    with pytest.raises(InputError, match=r"labels\.json: is not a folder"):
        read_labels(saved(document), images=saved(document))


def test_a_name_that_no_file_can_have_is_refused(document, saved):
    document["images"][1]["file_name"] += "\0"
    with pytest.raises(InputError, match=r"images\[1\]: no file can be named"):
        read_labels(saved(document))
