"""Pre-training, fine-tuning and testing through mim, each in a fresh process."""

import json
import re
import socket

import numpy as np

from mmposemask.cli.main import main
from mmposemask.config_files import find_config
from mmposemask.labels import read_labels, write_results

MAE, POSE = find_config("posemask-mae_tiny"), find_config("sidecar_tiny")


def epochs(count):
    return ["--cfg-options", f"train_cfg.max_epochs={count}", "train_cfg.val_interval=1"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


def test_the_chain_resumes_and_two_ranks_score_as_one(tmp_path, classrooms, mim, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    (tmp_path / "data/class_pose").symlink_to(classrooms)

    log = mim(tmp_path, "train", "mmpretrain", MAE, *epochs(12), work_dir="mae")
    errors = [float(error) for error in re.findall(r"mae/error: ([\d.]+)", log)]
    assert errors[-1] < 0.9 * errors[0]
    log = mim(tmp_path, "train", "mmposemask", MAE, "--resume", *epochs(13), work_dir="mae")
    assert "resumed epoch: 12" in log

    labels = ["data/class_pose/annotations/train.json", "--images", "data/class_pose/images"]
    assert (
        main(["reconstruct", *labels, "--mae=mae/epoch_13.pth", "--out=data/reconstructions"]) == 0
    )

    start = "model.backbone.init_cfg.checkpoint=mae/epoch_13.pth"
    mim(tmp_path, "train", "mmpose", POSE, *epochs(1), start)
    log = mim(tmp_path, "train", "mmposemask", POSE, "--resume", *epochs(2), start)
    assert "resumed epoch: 1, iter: 1" in log

    # An odd number of detected boxes, so that one rank is padded.
    truth = read_labels("data/class_pose/annotations/val.json")
    write_results(truth[: len(truth) // 2 * 2 - 1], "boxes.json")
    test = ["--checkpoint", "run/epoch_2.pth", "--cfg-options"]
    test += ["test_dataloader.dataset.bbox_file=boxes.json"]
    mim(tmp_path, "test", "mmpose", POSE, *test, "test_evaluator.outfile_prefix=one")

    # An untrained model scores 0 however it is run, so its own poses become the labels.
    one = json.loads((tmp_path / "one.keypoints.json").read_text())
    document = json.loads((classrooms / "annotations/val.json").read_text())
    for number, pose in enumerate(one, 1):
        joints = np.reshape(pose["keypoints"], (17, 3)) * (1, 1, 0) + (number % 3, 0, 2)
        pose.update(id=number, keypoints=joints.ravel().tolist())
    (tmp_path / "own.json").write_text(json.dumps(document | {"annotations": one}))
    (tmp_path / "ranks.py").write_text(
        f"_base_ = {str(POSE)!r}\n"
        "custom_imports = dict(imports=['mmposemask', 'cpu_ranks'])\n"
        "env_cfg = dict(dist_cfg=dict(backend='gloo'))\n"
        "test_evaluator = dict(ann_file='own.json')\n"
        "test_dataloader = dict(sampler=dict(round_up=True))\n"
    )
    two_ranks = ["--launcher", "pytorch", "--gpus", "2", "--port", free_port()]
    logs = [
        mim(tmp_path, "test", "mmposemask", "ranks.py", *test),
        mim(tmp_path, "test", "mmpose", "ranks.py", *two_ranks, *test),
    ]
    assert "GPU number: 2" in logs[1]
    alone, together = (dict(re.findall(r"crowd/(\w+): ([\d.]+)", log)) for log in logs)
    assert alone == together
    assert 0.3 < float(alone["AP"]) < 1
