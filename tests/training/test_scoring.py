import shutil

import numpy as np
import torch

from mmposemask.labels import read_labels
from mmposemask.training import scoring
from mmposemask.training.scoring import SplitPredictor


def test_poses_are_kept_until_the_model_changes(classrooms, narrow_vitpose, tmp_path, monkeypatch):
    truth, model = read_labels(classrooms / "annotations/train.json")[:2], tmp_path / "model.pth"

    def keypoints():
        predict = SplitPredictor(pose=model)
        return predict(truth, classrooms / "images", tmp_path / "poses.json", "").keypoints

    shutil.copyfile(narrow_vitpose[0], model)
    first = keypoints()
    with monkeypatch.context() as patch:
        patch.setattr(scoring, "PosePipeline", None)
        np.testing.assert_array_equal(keypoints(), first)
    contents = torch.load(model)
    contents["state_dict"]["head.final_layer.weight"].neg_()
    torch.save(contents, model)
    assert not np.allclose(keypoints(), first)
