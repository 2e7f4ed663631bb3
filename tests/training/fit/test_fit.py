import json
import os
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from mmengine import Config
from mmengine.runner import Runner, ValLoop

from mmposemask import PosePipeline
from mmposemask.cli.main import main
from mmposemask.datasets import frame_cache
from mmposemask.errors import InputError
from mmposemask.inference.pose_model import load_pose_model
from mmposemask.labels import read_labels, write_labels
from mmposemask.media import read_image, write_image, write_video
from mmposemask.seating.plan import NO_CONSENT, Region, SeatPlan, encode_plan
from mmposemask.skeleton import COCO, Skeleton
from mmposemask.synthetic import render_clip, write_classrooms
from mmposemask.training import reconstruct, runs
from mmposemask.training.fit import inputs
from mmposemask.training.fit.job import FitJob, RunFolder
from mmposemask.training.fit.plan import make_plan
from mmposemask.training.fit.stages import fit
from mmposemask.training.fit.start import start_contents
from mmposemask.training.machine import Machine
from mmposemask.weights.write import write_weights

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

NO_MAE = ("reconstruct",)
CPU = Machine(torch.device("cpu"))


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    root = tmp_path_factory.mktemp("rooms")
    write_classrooms(root, {"all": range(5)}, 2, size=(480, 270), people=6)
    return root


@pytest.fixture(scope="module")
def start(stock_model):
    """A stock ViTPose that is narrow and sees small crops."""
    codec = dict(input_size=(48, 64), heatmap_size=(12, 16), sigma=1)
    arch = dict(_delete_=True, embed_dims=32, num_layers=1, num_heads=2, feedforward_channels=32)
    return stock_model(
        "topdown_heatmap/coco/td-hm_ViTPose-base_8xb64-210e_coco-256x192.py",
        {
            "model.backbone": dict(arch=arch, img_size=(64, 48)),
            "model.head": dict(in_channels=32, deconv_out_channels=(8, 8), decoder=codec),
            "test_dataloader.dataset.pipeline.2.input_size": (48, 64),
        },
    )[0]


@pytest.fixture
def job(data, start, tiny_mae):
    labels, images = data / "annotations/all.json", data / "images"
    return FitJob(
        labels,
        images,
        pose=start,
        mae=tiny_mae,
        epochs=2,
        recipe=True,
        finetune_base="sidecar_tiny",
    )


@pytest.fixture
def folder(tmp_path):
    return RunFolder(tmp_path / "run")


@pytest.fixture
def narrow_detector(stock_model):
    """MMDetection's Cascade Mask R-CNN with its 80 classes, narrow and on small images."""
    heads = dict(in_channels=8, fc_out_channels=8)
    return stock_model(
        "mmdet::cascade_rcnn/cascade-mask-rcnn_r50_fpn_1x_coco.py",
        {
            "model.backbone": dict(depth=18, base_channels=4),
            "model.neck": dict(in_channels=[4, 8, 16, 32], out_channels=8),
            "model.rpn_head": dict(in_channels=8, feat_channels=8),
            "model.roi_head.bbox_roi_extractor.out_channels": 8,
            **{f"model.roi_head.bbox_head.{stage}": heads for stage in range(3)},
            "model.roi_head.mask_head": dict(in_channels=8, conv_out_channels=8),
            "test_dataloader.dataset.pipeline.1.scale": (480, 270),
        },
    )[0]


def weights(path):
    return torch.load(path)["state_dict"]


def test_the_command_runs_every_stage_and_resumes_after_a_kill(job, tmp_path, monkeypatch, capsys):
    out = tmp_path / "my <run>"
    command = ["fit", job.labels, "--images", job.images, "--out", out, "--pose", job.pose]
    command += ["--mae", job.mae, "--epochs", 8, "--mae-epochs", 1, "--recipe", "--skip", "sidecar"]
    steps = []

    def count(hook, runner, **_):
        steps.append((hook.bar.desc, runner.epoch))
        if steps[-1] == ("Fine-tuning", 1) != steps[-2]:
            raise KeyboardInterrupt

    monkeypatch.setattr(runs._ProgressHook, "after_train_iter", count)
    assert main(list(map(str, command))) == 130
    monkeypatch.setattr(inputs, "read_checkpoint", None)  # the MAE has done its work
    monkeypatch.setattr(reconstruct, "load_mae", None)
    assert main(list(map(str, command))) == 0
    killed = steps.index(("Fine-tuning", 1))
    assert {("Pre-training the MAE", 0), ("Fine-tuning", 0)} == set(steps[:killed])
    assert set(steps[killed:]) == {("Fine-tuning", 1), ("Fine-tuning", 2)}
    printed = capsys.readouterr()
    assert "min to go" in printed.err
    assert printed.out.startswith("Test split")
    assert "given boxes, before" in printed.out

    rooms = [
        {i.extra["room"] for i in read_labels(out / f"splits/{s}.json").images}
        for s in ("train", "val", "test")
    ]
    assert sorted(room for part in rooms for room in part) == sorted(set.union(*rooms))
    assert len(read_labels(out / "reconstructions/annotations.json")) > 0
    page = (out / "report.html").read_text()
    assert page.count("<img") >= 2 + 9  # two stages' curves, and the worst cases
    assert json.loads((out / "scores.json").read_text())["given_boxes"]["after"]["people"] > 0
    assert "_base_ =" not in (out / "configs/finetune.py").read_text()
    assert main([*map(str, command), "--seed", "1"]) == 2


def test_a_model_that_got_worse_is_not_handed_back(job, folder, tmp_path):
    # With the starting model's own poses as labels, training can only move away from them.
    labels = read_labels(job.labels)
    pipeline = PosePipeline(job.pose)
    poses = [
        (image, pipeline(job.images / image.file_name, labels.boxes[rows].clip(0, (479, 269) * 2)))
        for image, rows in zip(labels.images, labels.rows_by_image(), strict=True)
    ]
    own = type(labels).from_poses(poses, info={"model_labelled": True, "model": "the start"})
    inside = (
        (own.keypoints >= own.boxes[:, None, :2]) & (own.keypoints <= own.boxes[:, None, 2:])
    ).all(2)
    write_labels(replace(own, visibility=2 * inside), tmp_path / "own.json")

    outcome = fit(
        replace(job, labels=tmp_path / "own.json", skip=NO_MAE, learning_rate=0.1), folder
    )
    worse, model_labelled = outcome.notes
    assert worse.warns
    assert "did not help" in worse.text
    assert "model-labelled, by the start" in model_labelled.text
    torch.testing.assert_close(weights(folder.model), weights(folder.start))
    assert any(
        "sidecar" in name for name in weights(next(folder.root.glob("finetune/epoch_*.pth")))
    )


def test_joints_of_the_same_name_keep_their_weights(start, tmp_path):
    skeleton = Skeleton.from_names(["neck", "Right Wrist", "Left Wrist", "nose"])
    write_weights(start_contents(load_pose_model(start), skeleton, "start"), tmp_path / "start.pth")
    adapted = load_pose_model(tmp_path / "start.pth")
    assert adapted.skeleton.names == ("neck", "right_wrist", "left_wrist", "nose")
    assert adapted.flip_indices == (0, 2, 1, 3)
    images = torch.randn(2, 3, 64, 48)
    heatmaps = adapted.network(images, None)
    torch.testing.assert_close(
        heatmaps[:, 1:], load_pose_model(start).network(images, None)[:, [10, 9, 0]]
    )
    assert heatmaps[:, 0].abs().max() < 1e-5


def test_unknown_names_are_learnt_and_never_mirrored(job, folder, tmp_path, caplog):
    names = [name.replace("left", "links").replace("right", "rechts") for name in COCO.names]
    labels = replace(read_labels(job.labels), skeleton=Skeleton.from_names(names))
    write_labels(labels, tmp_path / "german.json")
    fit(replace(job, labels=tmp_path / "german.json", recipe=False, mae=None, epochs=1), folder)
    assert "no joint named links_eye, rechts_eye" in caplog.text
    assert "not mirrored" in caplog.text
    assert "RandomFlip" not in folder.config("finetune").read_text()
    for model in (folder.start, *runs.checkpoints(folder.work_dir("finetune")).values()):
        assert not load_pose_model(model).network.test_cfg["flip_test"]


def test_another_skeleton_with_a_cnn_and_a_name_that_is_code(job, folder, stock_model, tmp_path):
    labels = read_labels(job.labels)
    names = ("snout'); import os #", *COCO.names[1:])
    write_labels(replace(labels, skeleton=Skeleton.from_names(names)), tmp_path / "other.json")
    narrow = {"model.backbone": dict(depth=18, base_channels=8, stem_channels=8)}
    narrow["model.head"] = dict(in_channels=64, deconv_out_channels=(8, 8, 8))
    resnet, _ = stock_model("topdown_heatmap/coco/td-hm_res50_8xb64-210e_coco-256x192.py", narrow)
    fit(
        replace(
            job, labels=tmp_path / "other.json", pose=resnet, skip=NO_MAE, upper_body=True, epochs=1
        ),
        folder,
    )
    assert PosePipeline(folder.model).skeleton.names == names[:13]
    trained = torch.load(runs.checkpoints(folder.work_dir("finetune")).popitem()[1])
    assert trained["meta"]["dataset_meta"]["flip_indices"][9:] == [10, 9, 12, 11]
    assert "snout&#39;); import os" in folder.report.read_text()


def test_each_config_runs_as_it_is_from_anywhere(job, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(job.images)
    plan = make_plan(replace(job, images=Path(), skip=NO_MAE), folder, CPU)
    monkeypatch.chdir(tmp_path)
    runner = Runner.from_cfg(Config.fromfile(plan.configs["finetune"]))
    runner.train()
    assert runner.iter * 32 >= 2 * len(plan.splits["train"])
    assert "crowd/AP" in runner.test()


def test_two_ranks_train_through_torch_distributed(job, folder, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import mmposemask, cpu_ranks")
    patches = Path(__file__).parents[2] / "configs"
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}{os.pathsep}{patches}")
    if torch.cuda.device_count() == 1:
        pytest.skip("two ranks need two GPUs, or none")
    machine = replace(Machine.choose(), ranks=2)
    plan = make_plan(replace(job, skip=NO_MAE), folder, machine)
    last = runs.train(plan.configs["finetune"], "Fine-tuning", machine)
    assert torch.load(last)["meta"]["iter"] == -(-2 * len(plan.splits["train"]) // (2 * 32))
    assert "GPU number: 2" in "".join(log.read_text() for log in last.parent.glob("*/*.log"))


def test_by_default_it_only_finetunes_with_cutout_and_needs_no_mae(job, folder):
    plan = make_plan(FitJob(job.labels, job.images, pose=job.pose, mae="absent.pth"), folder, CPU)
    assert (list(plan.configs), plan.reconstructions) == (["finetune"], 0)
    config = Config.fromfile(plan.configs["finetune"])
    assert "sidecar" not in config.model.backbone
    steps = [step.type.rpartition(".")[2] for step in config.train_dataloader.dataset.pipeline]
    assert steps[-4:] == ["TopdownAffine", "RandomErasing", "GenerateTarget", "PackPoseInputs"]


def test_unlabelled_footage_joins_the_maes_data(job, folder, classrooms, tmp_path, monkeypatch):
    with write_video(tmp_path / "lesson.mp4") as video:
        for index, scene in enumerate(render_clip(9, 4, (320, 180), fps=0.2, people=3)):
            video.write(scene.image, 5 * index)
    found = np.array([[10, 10, 60, 90.0]]), np.ones(1)
    monkeypatch.setattr(inputs, "load_detector", lambda *_, **__: lambda image: found)
    footage = (classrooms / "images", tmp_path / "lesson.mp4", job.images)
    plan = make_plan(replace(job, unlabelled=footage), folder, CPU)
    runner = Runner.from_cfg(Config.fromfile(plan.configs["pretrain"]))
    labelled, more = runner.train_dataloader.dataset.datasets
    assert len(labelled) == len(plan.splits["train"])
    assert 5 < len(more) - len(plan.splits["train"].images) <= 5 + 4
    seen = {Path(more.get_data_info(index)["img_path"]) for index in range(len(more))}
    assert seen.isdisjoint(job.images / image.file_name for image in plan.splits["test"].images)
    assert more[len(more) - 1]["inputs"].shape == (3, 64, 64)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (dict(images=Path("absent")), "no such folder"),
        (dict(fit_detector=True, partly_labelled=True), "as background"),
        (
            dict(fit_detector=True, detector="hf:facebook/detr-resnet-50"),
            "MMDetection's models only",
        ),
        (dict(pose="mae", skip=("sidecar",)), "skip neither"),
        (dict(recipe=False, mae_epochs=1), "add --recipe"),
        (dict(recipe=False, reconstructions=5), "needs --recipe"),
        (dict(detector_epochs=1), "needs --fit-detector"),
        (dict(unlabelled=(Path("absent"),)), "no such file or folder"),
        (dict(pose="absent.pth"), "no such checkpoint"),
    ],
)
def test_a_mistake_is_found_before_anything_is_written(job, folder, change, message):
    with pytest.raises(InputError, match=message):
        fit(replace(job, **change), folder)
    assert not folder.root.exists()


def test_a_late_mistake_can_be_mended_and_overwrite_with_a_typo_keeps_the_model(
    job, folder, tmp_path
):
    (tmp_path / "boxes.json").write_text("{")
    with pytest.raises(InputError, match=r"boxes\.json"):
        fit(replace(job, unlabelled=(tmp_path / "boxes.json",)), folder)
    (note,) = fit(replace(job, skip=("finetune",)), folder).notes
    assert note.text.startswith("Fine-tuning was left out")
    before = {path: path.is_dir() or path.read_bytes() for path in folder.root.rglob("*")}
    for mistake in (dict(pose="typo.pth"), dict(unlabelled=(tmp_path / "boxes.json",))):
        with pytest.raises(InputError, match=r"typo\.pth|boxes\.json"):
            fit(replace(job, **mistake), folder, overwrite=True)
        after = {path: path.is_dir() or path.read_bytes() for path in folder.root.rglob("*")}
        assert after == before


def test_frames_that_nobody_has_labelled_yet_are_in_no_split(job, folder, tmp_path):
    labels = read_labels(job.labels)
    write_labels(labels[labels.image_index % 2 == 0], tmp_path / "half.json")
    plan = make_plan(replace(job, labels=tmp_path / "half.json", recipe=False), folder, CPU)
    used = {image.file_name for part in plan.splits.values() for image in part.images}
    assert used == {image.file_name for image in labels.images[::2]}


def test_nothing_inside_a_no_consent_zone_is_read_by_any_stage(job, tmp_path, monkeypatch):
    """Two sets of footage that differ only inside the zone must give the very same files."""
    seats, labels = tmp_path / "seats.csv", read_labels(job.labels)
    seats.write_bytes(
        encode_plan(SeatPlan((480, 270), (Region(NO_CONSENT, "", (0, 0, 200, 270)),)))
    )
    names = [replace(image, file_name=f"{image.id}.png") for image in labels.images]
    write_labels(replace(labels, images=tuple(names)), tmp_path / "labels.json")

    def detect(image):
        return np.array([[10, 10, 60, 90], [180, 20, 280, 150 + image.std()]]), np.ones(2)

    def results(seed):
        frames = [read_image(job.images / image.file_name) for image in labels.images]
        for frame, image in zip(frames, names, strict=True):
            frame[:, :200] = np.random.default_rng([seed, image.id]).integers(256, size=3)
            write_image(tmp_path / "images" / image.file_name, frame)
        write_image(tmp_path / "more/photo.png", np.hstack([frames[0][:, :200], frame[:, 200:]]))
        changes = dict(labels=tmp_path / "labels.json", images=tmp_path / "images", seats=seats)
        changes |= dict(unlabelled=(tmp_path / "more", video), epochs=1, mae_epochs=1)
        folder = RunFolder(tmp_path / f"run{seed}")
        outcome = fit(replace(job, **changes), folder, device="cpu", blur=False)
        pictures = [path for path in folder.root.rglob("*") if path.suffix in (".png", ".jpg")]
        shown = re.findall(r"data:image/jpeg[^\"]+", folder.report.read_text())
        files = {path.relative_to(folder.root): path.read_bytes() for path in pictures}
        return outcome, folder, (files, shown)

    with write_video(video := tmp_path / "lesson.mp4") as writer:
        writer.write(read_image(job.images / labels.images[0].file_name), 0)
    monkeypatch.setattr(inputs, "load_detector", lambda *_, **__: detect)
    (_, first, pictures), (outcome, second, same_pictures) = results(0), results(1)
    assert all(pictures)
    assert pictures == same_pictures
    for stage in ("pretrain", "finetune"):
        trained = [weights(next(each.root.glob(f"{stage}/epoch_*"))) for each in (first, second)]
        torch.testing.assert_close(*trained, rtol=0, atol=0)
    (sampled,) = second.unlabelled.rglob("*.jpg")
    assert read_image(sampled)[:, :190].std() < 1
    kept = sum(map(len, outcome.splits.values()))
    assert kept == (labels.boxes[:, ::2].mean(axis=1) > 200).sum() < len(labels)
    assert len(read_labels(second.unlabelled_boxes)) == 2


def test_a_kill_before_the_last_validation_changes_nothing(job, tmp_path, monkeypatch):
    job, validate = replace(job, recipe=False, epochs=8), ValLoop.run

    def die_at_the_end(loop):
        if loop.runner.epoch == loop.runner.max_epochs:
            raise KeyboardInterrupt
        return validate(loop)

    monkeypatch.setattr("mmengine.device.utils.DEVICE", "meta")  # as on a Mac, where it picks MPS
    monkeypatch.setattr(frame_cache, "_LEFT_FREE", 0)
    killed = RunFolder(tmp_path / "killed")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ValLoop, "run", die_at_the_end)
        fit(job, killed, device="cpu")
    assert list(killed.root.rglob("frame_cache/*"))
    fit(job, killed, device="cpu")
    rounds = [number for number, _ in runs.logged(killed.work_dir("finetune"), "crowd/AP")]
    assert rounds == [0, 1, 2]
    assert not list(killed.root.rglob("frame_cache"))


def test_the_same_frames_in_train_and_test_are_refused(job, folder, tmp_path):
    (tmp_path / "copy.json").write_bytes(job.labels.read_bytes())
    with pytest.raises(InputError, match="data check"):
        fit(replace(job, test=tmp_path / "copy.json"), folder)


def test_the_detector_stage_learns_from_box_only_labels_too(job, folder, narrow_detector, tmp_path):
    labels = read_labels(job.labels)
    posed = np.arange(len(labels))[:, None] % 2
    write_labels(replace(labels, visibility=labels.visibility * posed), tmp_path / "half.json")
    options = dict(
        detector=narrow_detector, fit_detector=True, detector_epochs=1, skip=("finetune",)
    )
    outcome = fit(replace(job, labels=tmp_path / "half.json", **options), folder)
    assert [boxes for boxes, _ in outcome.scores] == ["given boxes"] * 2 + ["detected boxes"] * 2
    assert "validation box AP" in outcome.notes[1].text

    dataset = Runner.from_cfg(Config.fromfile(folder.config("detector"))).train_dataloader.dataset
    boxes = sum(len(dataset.get_data_info(index)["instances"]) for index in range(len(dataset)))
    assert boxes == len(outcome.splits["train"]) > outcome.splits["train"].has_pose.sum()
    name = "roi_head.bbox_head.0.fc_cls.weight"
    before, after = (
        weights(narrow_detector)[name],
        weights(next(folder.root.glob("detector/epoch_*.pth")))[name],
    )
    assert 0 < (after - before).abs().max() < 1e-3
