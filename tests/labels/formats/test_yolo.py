import numpy as np
import pytest
from PIL import Image

from mmposemask.errors import InputError
from mmposemask.labels import read_labels
from mmposemask.skeleton import COCO

BOX = "0 0.5 0.5 0.2 0.4"


@pytest.fixture
def dataset(tmp_path):
    def save(text, description=None, images="images/train", labels="labels/train"):
        for folder in images, labels:
            (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (200, 100)).save(tmp_path / images / "élève 1.v2.JPG")
        (tmp_path / labels / "élève 1.v2.txt").write_text(text, "utf-8-sig", newline="\r\n")
        if description:
            (tmp_path / "data.yaml").write_text(description)
        return tmp_path

    return save


@pytest.mark.parametrize(
    ("source", "folder"),
    [
        ("labels/train/élève 1.v2.txt", ""),
        ("labels/train", ""),
        ("labels", "train/"),
        ("data.yaml", "images/train/"),
        (".", "images/train/"),
    ],
)
def test_any_way_into_a_dataset(dataset, source, folder):
    description = (
        "path: /elsewhere\ntrain: images\\train\nkpt_shape: [2, 3]\nnames: [desk, pupil]\n"
        "kpt_names: {1: [Nose, tail]}"
    )
    root = dataset(f"{BOX} 0 0 0 0 0 0\n1{BOX[1:]} 0.25 0.5 1.0 0 0 0\n\n", description)
    labels = read_labels(root / source)
    assert labels.images[0].file_name == f"{folder}élève 1.v2.JPG"
    assert labels.skeleton.names == ("nose", "tail")
    assert labels.boxes.tolist() == [[80, 30, 120, 70]]
    assert (labels.keypoints[0, 0].tolist(), labels.visibility.tolist()) == ([50, 50], [[1, 0]])


def test_roboflows_layout(dataset):
    description = "train: ../train/images\nval: ../valid/images\nkpt_shape: [1, 2]"
    root = dataset(f"{BOX} 0.1 0.2", description, "train/images", "train/labels")
    labels = read_labels(root / "data.yaml")
    assert labels.images[0].file_name == "train/images/élève 1.v2.JPG"
    assert labels.keypoints.tolist() == [[[20, 20]]]


@pytest.mark.parametrize(
    "joints",
    [" 0 0" + " 0.5 0.2" * 16, " 0 0 0" + " 0.5 0.2 2" * 16, " .1 .1 .2" + " .5 .2 .9" * 16],
)
def test_cocos_joints_need_no_description(dataset, joints):
    labels = read_labels(dataset(BOX + joints) / "labels")
    assert (labels.skeleton, labels.visibility.tolist()) == (COCO, [[0] + [2] * 16])
    assert labels.keypoints[0, 16].tolist() == [100, 20]


def test_unnamed_joints_are_not_cocos_if_their_flip_pairs_differ(dataset):
    def read(flips):
        description = f"kpt_shape: [17, 2]\nflip_idx: {list(flips)}"
        return read_labels(dataset(BOX + " 0.5 0.2" * 17, description) / "labels")

    assert read(COCO.flip_indices).skeleton == read(range(17)).skeleton == COCO
    with pytest.raises(InputError, match="not nose to right_ankle in that order; add `kpt_names"):
        read([0, 4, 5, 6, 1, 2, 3, 7, 8, 9, 10, 14, 15, 16, 11, 12, 13])  # Human3.6M's


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (BOX + " 0.5 0.2" * 12, "24 values .*kpt_shape"),
        (f"{BOX} .1 .1 2\n{BOX} .1 .1 2\n{BOX} .1", "line 3: has 6 values; it needs 8"),
        ("0 100 50 40 40", "line 1: .*pixels"),
        ("0 0,5 0,5 0,2 0,4", "line 1: .*'0,5'"),
        (f"{BOX}\n1{BOX[1:]}", "cannot tell which"),
    ],
)
def test_what_is_ambiguous_or_broken_is_refused(dataset, text, complaint):
    with pytest.raises(InputError, match=complaint):
        read_labels(dataset(text) / "labels")


def test_images_elsewhere_have_to_be_given(dataset):
    root = dataset(BOX, images="photos/day1", labels="txt")
    with pytest.raises(InputError, match="--images"):
        read_labels(root / "txt")
    assert read_labels(root / "txt", images=root / "photos").images[0].file_name.startswith("day1/")


def test_a_real_file_agrees_with_labelme_on_the_same_photo(real_data):
    exports = real_data / "exports"
    yolo = read_labels(exports / "yolo_pose/human-pose.txt", images=exports / "labelme")
    labelme = read_labels(exports / "labelme/human-pose.json")
    assert (yolo.images, yolo.skeleton) == (labelme.images, labelme.skeleton)
    for column in "boxes", "keypoints", "visibility":
        np.testing.assert_allclose(getattr(yolo, column), getattr(labelme, column), atol=0.01)


def test_a_photo_called_test_is_not_taken_for_a_list(dataset):
    root = dataset(BOX)
    Image.new("RGB", (200, 100)).save(root / "images/train/test.jpg")
    (root / "labels/train/test.txt").write_text(BOX)
    (root / "labels/train/val.txt").write_text("1 2.jpg")
    assert len(read_labels(root / "labels/train")) == 2
