"""The detector's config, shrunk, through mim in fresh processes."""

import json
from collections import Counter

import pytest
from mmengine import Config

from mmposemask.config_files import find_config, self_contained
from mmposemask.synthetic import write_classrooms

CONFIG = find_config("cascade-rcnn_convnext-l_classpose")


def shrunk_copy(path):
    """A copy as `mmposemask config` writes it, with narrow layers and small images."""
    path.write_text(self_contained(CONFIG))
    config = Config.fromfile(path)
    model, width = config.model, 8
    model.backbone.update(arch=dict(depths=[1] * 4, channels=[width] * 4), init_cfg=None)
    model.neck.update(in_channels=[width] * 4, out_channels=width)
    model.rpn_head.update(in_channels=width, feat_channels=width)
    model.roi_head.bbox_roi_extractor.out_channels = width
    for head in model.roi_head.bbox_head:
        head.update(in_channels=width, conv_out_channels=width, fc_out_channels=width)
    config.train_dataloader.dataset.pipeline[3] = dict(type="Resize", scale=(320, 180))
    for loader in (config.val_dataloader, config.test_dataloader):
        loader.dataset.pipeline[1].scale = (640, 360)
    config.train_cfg.max_epochs = 1
    config.dump(path)


def test_it_trains_resumes_and_writes_the_box_file(tmp_path, mim):
    data = tmp_path / "data" / "class_pose"
    write_classrooms(data, {"train": [0, 1], "val": [2]}, 2, size=(320, 180), people=25)
    for path in data.glob("annotations/*.json"):
        labels = json.loads(path.read_text())
        labels["categories"][0].update(id=7, name="student")
        for person in labels["annotations"]:
            person["category_id"] = 7
        path.write_text(json.dumps(labels))
    shrunk_copy(tmp_path / "small.py")

    assert "person/AP:" in mim(tmp_path, "train", "mmdet", "small.py")
    assert not (data / "detections").exists()

    longer = ["--resume", "--cfg-options", "train_cfg.max_epochs=2"]
    assert "resumed epoch: 1, iter: 2" in mim(tmp_path, "train", "mmposemask", "small.py", *longer)

    mim(tmp_path, "test", "mmposemask", "small.py", "--checkpoint", "run/epoch_2.pth")
    boxes = json.loads((data / "detections" / "val.bbox.json").read_text())
    images = json.loads((data / "annotations" / "val.json").read_text())["images"]
    per_image = Counter(box["image_id"] for box in boxes)
    assert all(per_image[image["id"]] >= 300 for image in images)
    assert {box["category_id"] for box in boxes} == {1}
    assert max(box["bbox"][0] + box["bbox"][2] for box in boxes) == pytest.approx(320, abs=16)


def test_the_resolved_config_is_a_person_detector_for_crowds():
    model = Config.fromfile(CONFIG).model
    assert model.backbone.arch == "large"
    assert "convnext-large" in model.backbone.init_cfg.checkpoint
    assert model.roi_head.mask_head is None
    assert [head.num_classes for head in model.roi_head.bbox_head] == [1, 1, 1]
    assert model.test_cfg.rcnn.nms.iou_threshold > 0.5
