import cv2
import numpy as np
from pycocotools.coco import COCO

from mmposemask.synthetic import render_frame, write_classrooms


def test_pycocotools_reads_what_was_rendered(tmp_path):
    write_classrooms(tmp_path, {"train": range(2), "val": [7]}, 2, (320, 180), people=6)
    train, val = (COCO(tmp_path / "annotations" / f"{split}.json") for split in ("train", "val"))

    assert [image["room"] for image in train.dataset["images"]] == [0, 0, 1, 1]
    assert len({*train.imgs, *val.imgs}) == len(list((tmp_path / "images").iterdir())) == 6
    ids = [person["id"] for split in (train, val) for person in split.dataset["annotations"]]
    assert len(set(ids)) == len(ids)
    assert "generated" in val.dataset["info"]["description"].lower()

    scene, entry = render_frame(7, 1, (320, 180), people=6), val.dataset["images"][1]
    written = np.array([person["keypoints"] for person in val.imgToAnns[entry["id"]]])
    rendered = np.dstack([scene.labels.keypoints, scene.labels.visibility])
    assert np.allclose(written.reshape(-1, 17, 3), rendered, atol=0.01)
    assert cv2.PSNR(cv2.imread(tmp_path / "images" / entry["file_name"]), scene.image) > 28
