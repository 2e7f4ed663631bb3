import numpy as np
import pytest
from pycocotools.coco import COCO

from mmposemask.errors import InputError
from mmposemask.labels import ImageEntry, Labels, read_labels, read_predictions, write_labels
from mmposemask.poses import Poses


def test_pycocotools_reads_back_what_was_read(document, saved, tmp_path):
    write_labels(read_labels(saved(document)), tmp_path / "out.json")
    written = COCO(tmp_path / "out.json").dataset
    for key in ("info", "images", "annotations"):
        assert written[key] == document[key]
    assert [16, 14] in written["categories"][0]["skeleton"]


def test_a_crowd_region_has_a_mask(document, saved, tmp_path):
    document["annotations"][0]["iscrowd"] = 1
    write_labels(read_labels(saved(document)), tmp_path / "out.json")
    written = COCO(tmp_path / "out.json")
    assert written.annToMask(written.anns[11]).sum() == 40 * 100


def test_a_models_poses_keep_their_scores_and_unsure_joints(tmp_path):
    rng = np.random.default_rng(0)
    joint_scores = np.float32([[0.9] * 16 + [0.1], [0.1] * 17])
    boxes = np.float32([[0, 0, 50, 90]] * 2)
    poses = Poses(rng.uniform(1, 50, (2, 17, 2)), joint_scores, boxes, np.float32([0.8, 0.1]))
    empty, full = ImageEntry(1, "a.jpg", 99, 99), ImageEntry(2, "b.jpg", 99, 99)
    path = tmp_path / "out.json"
    write_labels(Labels.from_poses([(empty, Poses.empty()), (full, poses)]), path)

    back = read_predictions(path, read_labels(path))
    assert back.image_index.tolist() == [1, 1]
    assert back.visibility.tolist() == [[2] * 16 + [0], [0] * 17]
    for name in ("keypoints", "keypoint_scores", "boxes", "scores"):
        np.testing.assert_allclose(getattr(back, name), getattr(poses, name), atol=1e-3)


def test_another_result_is_kept_unless_overwriting(document, saved):
    path = saved(document)
    with pytest.raises(InputError, match="--overwrite"):
        write_labels(read_labels(path), path, overwrite=False)
