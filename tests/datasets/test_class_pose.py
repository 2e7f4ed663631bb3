import json
import pickle

import numpy as np
import pytest
from mmengine.registry import DATASETS, DefaultScope

from mmposemask.datasets import LoadFrame
from mmposemask.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore:The metainfo config file")


@pytest.fixture
def dataset(classrooms):
    def build(kind="mmposemask.ClassPoseDataset", ann_file="annotations/train.json", **options):
        config = dict(type=kind, data_root=str(classrooms), ann_file=str(ann_file))
        with DefaultScope.overwrite_default_scope("mmpose"):
            return DATASETS.build(config | dict(data_prefix=dict(img="images/")) | options)

    return build


@pytest.fixture
def edited(classrooms, tmp_path):
    def write(change):
        document = json.loads((classrooms / "annotations/train.json").read_text())
        change(document)
        (tmp_path / "edited.json").write_text(json.dumps(document))
        return tmp_path / "edited.json"

    return write


def assert_same_samples(ours, theirs):
    assert len(ours) == len(theirs) > 0
    for index in range(len(ours)):
        a, b = ours.get_data_info(index), theirs.get_data_info(index)
        assert (a["img_id"], a["img_path"]) == (b["img_id"], b["img_path"])
        for key in ("bbox", "bbox_score", "keypoints", "keypoints_visible", "flip_indices"):
            np.testing.assert_allclose(a[key], b[key], atol=1e-3)


def test_samples_equal_stock_cocos(dataset):
    assert_same_samples(dataset(), dataset("CocoDataset"))


def test_samples_equal_stock_cocos_on_real_labels(dataset, real_data):
    where = dict(data_root=str(real_data / "coco-mini"), ann_file="annotations/val.json")
    assert_same_samples(dataset(**where), dataset("CocoDataset", **where))


def test_joints_in_another_order_and_spelling(dataset, edited):
    def reverse(document):
        category = document["categories"][0]
        category["keypoints"] = [n.replace("_", " ").title() for n in category["keypoints"][::-1]]
        for person in document["annotations"]:
            person["keypoints"] = np.reshape(person["keypoints"], (17, 3))[::-1].ravel().tolist()

    assert_same_samples(dataset(ann_file=edited(reverse)), dataset())


def test_fourteen_joints_are_refused_before_training(dataset, edited):
    def shorten(document):
        document["categories"][0].update(keypoints=[f"joint{i}" for i in range(14)], skeleton=[])
        for person in document["annotations"]:
            person["keypoints"] = person["keypoints"][:42]

    with pytest.raises(InputError, match=r"14.*17"):
        dataset(ann_file=edited(shorten))


def test_missing_images_are_named_before_training(dataset):
    with pytest.raises(InputError, match="2 of its images are missing"):
        dataset(data_prefix=dict(img="annotations/"))


def test_a_resized_image_is_refused(dataset, edited):
    labels = edited(lambda document: document["images"][0].update(width=1280, height=720))
    with pytest.raises(InputError, match="640 x 360, but was labelled at 1280 x 720"):
        dataset(ann_file=labels, pipeline=[dict(type="mmposemask.LoadFrame")])[0]


def test_detected_boxes_count_whatever_their_category_id(dataset, tmp_path):
    boxes = tmp_path / "boxes.json"
    boxes.write_text(json.dumps([dict(image_id=2, category_id=0, bbox=[5, 6, 20, 30], score=0.4)]))
    (sample,) = dataset(bbox_file=str(boxes), test_mode=True)
    assert (sample["img_id"], sample["bbox"].tolist()) == (2, [[5, 6, 25, 36]])
    assert sample["bbox_score"] == pytest.approx([0.4])


def test_a_missing_box_file_names_both_remedies(dataset):
    with pytest.raises(InputError, match=r"test the detector.*bbox_file=None"):
        dataset(bbox_file="absent.json", test_mode=True)


def test_painting_on_a_sample_leaves_the_kept_frame_alone(classrooms):
    load = pickle.loads(pickle.dumps(LoadFrame()))  # as a spawned worker receives it
    path = str(next((classrooms / "images").iterdir()))
    load({"img_path": path})["img"][:] = 0
    assert load({"img_path": path})["img"].mean() > 20


def test_person_crops_need_no_keypoints_and_leave_out_crowds(dataset, edited):
    def keep_two_boxes(document):
        person = dict(image_id=1, category_id=1, bbox=[10, 20, 30, 50])
        document["annotations"] = [person | dict(id=1), person | dict(id=2, iscrowd=1)]

    pipeline = [dict(type="mmposemask.LoadPersonCrop")]
    (crop,) = dataset("mmposemask.PersonCropDataset", edited(keep_two_boxes), pipeline=pipeline)
    frame = LoadFrame()({"img_path": crop["img_path"]})["img"]
    np.testing.assert_array_equal(crop["img"], frame[20:70, 10:40])
