import csv
import json
import shutil
from pathlib import Path

import cv2
import pytest
import torch
from mmengine import Config
from mmengine.runner import Runner

from mmposemask.cli.main import main
from mmposemask.config_files import find_config
from mmposemask.inference.pose_model import load_pose_model
from mmposemask.labels import read_labels, select_joints, write_labels
from mmposemask.skeleton import COCO
from mmposemask.training import runs
from mmposemask.training.compare import cost
from mmposemask.training.compare.configs import put_on_data, read_top_down
from mmposemask.training.compare.job import read_entries, read_split
from mmposemask.training.fit.start import start_contents
from mmposemask.training.machine import Machine
from mmposemask.weights import sources
from mmposemask.weights.model_index import PublishedModel
from mmposemask.weights.write import write_weights

pytestmark = pytest.mark.filterwarnings("ignore:The metainfo config file")
STOCK = "mmpose::body_2d_keypoint/topdown_heatmap/coco/td-hm_res50_8xb64-210e_coco-256x192.py"
BUDGET = "--epochs", "2", "--batch-size", "2"


@pytest.fixture(scope="module")
def project(classrooms, tiny_mae, tmp_path_factory):
    """Our tiny config with its reconstructions, and a stock config that knows nothing of us."""
    root = tmp_path_factory.mktemp("compare")
    labels = [f"{classrooms}/annotations/train.json", f"--images={classrooms}/images"]
    main(["reconstruct", *labels, f"--mae={tiny_mae}", f"--out={root}/data/reconstructions"])
    for seed in range(2):
        shutil.copyfile(tiny_mae, root / f"mae_{seed}.pth")
    (root / "ours.py").write_text(
        f"_base_ = {str(find_config('sidecar_tiny'))!r}\n"
        "model = dict(backbone=dict(init_cfg=dict(checkpoint='mae_{seed}.pth')))\n"
    )
    (root / "stock.py").write_text(
        f"_base_ = {STOCK!r}\n"
        "model = dict(backbone=dict(depth=18, stem_channels=4, base_channels=4, init_cfg=None),\n"
        "             head=dict(in_channels=32, deconv_out_channels=(4, 4, 4)))\n"
    )
    return root


@pytest.fixture
def compare(project, classrooms, monkeypatch):
    monkeypatch.chdir(project)
    monkeypatch.setattr(cost, "_SECONDS", 0.01)

    def run(*words, out, data=classrooms):
        return main(["compare", *map(str, words), f"--data={data}", f"--out={out}"])

    return run


@pytest.fixture
def trained(monkeypatch):
    titles, train = [], runs.train
    monkeypatch.setattr(runs, "train", lambda *given: titles.append(given[1]) or train(*given))
    return titles


def read_rows(out):
    with (out / "comparison.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_configs_train_alike_and_a_second_call_adds_only_what_is_new(
    compare, trained, narrow_vitpose, tmp_path, capsys
):
    assert compare("ours.py", "stock.py", *BUDGET, out=tmp_path) == 0
    assert "14 steps of 2, on 14 people" in capsys.readouterr().out
    given = narrow_vitpose[0]
    assert compare("ours.py", "stock.py", given, *BUDGET, "--seeds=2", out=tmp_path) == 0
    assert trained == ["ours, seed 0", "stock, seed 0", "ours, seed 1", "stock, seed 1"]

    rows = read_rows(tmp_path)
    assert [(row["model"], row["seeds"]) for row in rows] == [
        ("ours", "2"),
        ("stock", "2"),
        ("model", "0"),
    ]
    models = [tmp_path / name / f"seed_{s}/model.pth" for name in ("ours", "stock") for s in (0, 1)]
    saved = [torch.load(path, weights_only=False) for path in models]
    assert [each["meta"]["iter"] for each in saved] == [14] * 4
    assert [each["meta"]["seed"] for each in saved] == [0, 1, 0, 1]
    assert "mae_1.pth" in saved[1]["meta"]["cfg"]
    weights = [v for k, v in saved[2]["state_dict"].items() if k.endswith(("weight", "bias"))]
    assert int(rows[1]["parameters"]) == sum(tensor.numel() for tensor in weights)
    assert cv2.imread(str(tmp_path / "comparison.png")).std() > 0
    assert not [*tmp_path.rglob("epoch_*.pth"), *tmp_path.rglob("frame_cache")]

    # Other settings: refused, and then only what they change is trained again.
    longer = "stock.py", "--epochs=3", "--batch-size=2"
    assert compare(*longer, out=tmp_path) == 2
    assert "a run with other steps" in capsys.readouterr().err
    (tmp_path / "typo.py").write_text("_base_ = 'absent.py'\n")
    assert compare("stock.py", tmp_path / "typo.py", *longer[1:], "--overwrite", out=tmp_path) == 2
    assert (tmp_path / "stock" / "seed_0" / "model.pth").exists()
    assert compare("ours.py", *BUDGET, "--overwrite", out=tmp_path) == 0
    assert compare(*longer, "--overwrite", out=tmp_path) == 0
    assert trained[4:] == ["stock, seed 0"]


@pytest.mark.parametrize("workers", [0, 1])
def test_a_killed_run_goes_on_from_its_last_round_to_the_same_weights(
    compare, tmp_path, monkeypatch, workers
):
    steps, stop_at = [], [10]

    def count(self, runner, **_):
        steps.append(runner.iter)
        if runner.iter in stop_at:
            raise KeyboardInterrupt

    monkeypatch.setattr(runs._ProgressHook, "after_train_iter", count)
    monkeypatch.setattr(Machine, "workers", workers)
    command = "ours.py", *BUDGET, "--device=cpu", "--cfg-options=model.backbone.drop_path_rate=0.3"
    assert compare(*command, out=tmp_path / "killed") == 130
    stop_at.clear()
    assert compare(*command, out=tmp_path / "killed") == 0
    assert steps == [*range(11), *range(7, 14)]
    assert compare(*command, out=tmp_path / "whole") == 0
    killed, whole = (torch.load(path)["state_dict"] for path in tmp_path.glob("*/*/*/model.pth"))
    torch.testing.assert_close(killed, whole, rtol=0, atol=0)


def test_an_upper_body_model_meets_a_whole_one_on_the_shared_joints(
    compare, narrow_vitpose, tmp_path
):
    whole, upper = narrow_vitpose[0], tmp_path / "upper.pth"
    write_weights(start_contents(load_pose_model(whole), COCO.upper_body(), "whole"), upper)
    assert compare(whole, upper, out=tmp_path / "out") == 0
    assert "the 13 of its 17 joints" in (tmp_path / "out/comparison.md").read_text()


def test_another_skeleton_with_a_start_a_published_name_and_an_onnx_file(
    compare, classrooms, narrow_vitpose, tmp_path, monkeypatch
):
    pytest.importorskip("openvino")
    joints = [10, 9, 0, 6, 5]
    (tmp_path / "images").symlink_to(classrooms / "images")
    for name in ("annotations/train.json", "annotations/val.json"):
        labels = select_joints(read_labels(classrooms / name), COCO.subset(joints))
        write_labels(labels, tmp_path / name)
    start, config = narrow_vitpose
    config.dump(own := tmp_path / "narrow.py")
    index = {"a-published-model": PublishedModel(own, start)}
    monkeypatch.setattr(sources, "find_published", lambda _, name: index.get(name))
    assert main(["export", f"--pose={start}", f"--out={tmp_path}/model.onnx"]) == 0

    entries = "a-published-model", tmp_path / "model.onnx", own
    options = "--epochs=0.1", "--batch-size=2", "--cfg-options", f"load_from={start}"
    still = "optim_wrapper.optimizer.lr=0"
    assert compare(*entries, *options, still, data=tmp_path, out=tmp_path / "out") == 0
    published, exported, _ = (int(row["parameters"]) for row in read_rows(tmp_path / "out"))
    assert exported == pytest.approx(published, rel=0.02)
    before, after = (
        torch.load(path)["state_dict"]["head.final_layer.weight"]
        for path in (start, tmp_path / "out/narrow/seed_0/model.pth")
    )
    assert torch.equal(after, before[joints])


def test_its_scores_are_those_of_the_stock_test(compare, real_data, tmp_path):
    truth = json.loads((real_data / "coco-mini/annotations/val.json").read_text())
    truth["images"] = truth["images"][:6]
    kept = {image["id"] for image in truth["images"]}
    truth["annotations"] = [each for each in truth["annotations"] if each["image_id"] in kept]
    (tmp_path / "annotations").mkdir()
    (tmp_path / "annotations/val.json").write_text(json.dumps(truth))
    (tmp_path / "images").symlink_to(real_data / "coco-mini/images")
    model = real_data / "checkpoints/vitpose-s-mini.pth"
    assert compare(model, out=tmp_path / "out", data=tmp_path) == 0

    config = read_top_down(str(model.with_suffix(".py")), {"load_from": str(model)})
    put_on_data(config, *[read_split(tmp_path, "val")] * 2)
    config.update(work_dir=str(tmp_path), log_level="ERROR")
    config.test_dataloader.update(num_workers=0, persistent_workers=False)
    stock, (row,) = Runner.from_cfg(config).test(), read_rows(tmp_path / "out")
    assert stock["crowd/AP"] > 0.2
    for name in ("AP", "AR", "F1"):
        assert float(row[name]) == pytest.approx(stock[f"crowd/{name}"], abs=0.015)


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (["stock.py", "sidecar_tiny"], "epoch_4.pth: no such checkpoint; pre-train it"),
        (["stock.py", "posemask-mae_tiny"], "top-down pose models only"),
        (["stock.py", "absent.py"], "absent.py: not one of our configs"),
        (["stock.py", "hrnet-w99"], "neither a file nor a model of mmpose"),
        (["stock.py", "stock.py"], "two entries have this name"),
        (["stock.py", "ours.py", "--seeds=3"], "mae_2.pth: no such checkpoint"),
        (["stock.py", "--cfg-options", "load_from=ours.py"], "ours.py: cut short, or not a"),
        (["stock.py", "--cfg-options", "model.head.type=Typo"], "stock.py: cannot build the model"),
        (["stock.py", "--cfg-options", "optim_wrapper=None"], "stock.py: has no optim_wrapper"),
        (["stock.py", "--cfg-options", "param_scheduler.9.end=1"], "cannot take --cfg-options"),
        (["stock.py", "--device=cuda:99"], "no device 'cuda:99'"),
        (["stock.py", "--cfg-options", "load_from"], "give KEY=VALUE"),
        (["stock.py", "--test-data", "nowhere"], "nowhere/annotations/val.json: no such file"),
    ],
)
def test_a_mistake_stops_it_before_anything_trains(
    compare, trained, tmp_path, capsys, entries, message
):
    assert compare(*entries, out=tmp_path) == 2
    assert message in capsys.readouterr().err
    assert trained == []


def test_reconstructions_of_test_frames_are_refused(compare, classrooms, tmp_path, capsys):
    (tmp_path / "annotations").mkdir()
    (tmp_path / "images").symlink_to(classrooms / "images")
    for source, target in (("train", "val"), ("val", "train")):
        shutil.copy(
            classrooms / f"annotations/{source}.json", tmp_path / f"annotations/{target}.json"
        )
    assert compare("ours.py", out=tmp_path / "out", data=tmp_path) == 2
    assert "or on a copy of it" in capsys.readouterr().err


def test_training_frames_in_other_test_data_are_refused(compare, classrooms, tmp_path, capsys):
    (tmp_path / "annotations").mkdir()
    (tmp_path / "images").symlink_to(classrooms / "images")
    shutil.copy(classrooms / "annotations/train.json", tmp_path / "annotations/test.json")
    assert compare("stock.py", "--test-data", tmp_path, out=tmp_path / "out") == 2
    assert "stock would train on its" in capsys.readouterr().err


def test_coco_is_left_out_and_translated_copies_get_the_same_labels(
    classrooms, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    Path("data/class_pose").mkdir(parents=True)
    Path("data/class_pose/translated").symlink_to(classrooms / "images")
    config = Config.fromfile(find_config("sidecar_vit-l_aug-cyclegan_classpose-384x288"))
    train = read_split(classrooms, "train")
    put_on_data(config, train, read_split(classrooms, "val"))
    parts = config.train_dataloader.dataset.datasets
    assert [part.ann_file for part in parts] == [str(train.path)] * 2


def test_entries_of_one_name_are_told_apart_by_their_folders():
    sources = ["runs/a/model.pth", "runs/b/model.pth", "../x/hrnet.py", "sidecar_tiny"]
    assert [(entry.name, entry.trains) for entry in read_entries(sources)] == [
        ("a_model", False),
        ("b_model", False),
        ("hrnet", True),
        ("sidecar_tiny", True),
    ]
