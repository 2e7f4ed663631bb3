"""The pre-training and fine-tuning configs, as they resolve after inheritance."""

import pytest
import torch
from mmengine.runner import Runner

from mmposemask.cli.main import main
from mmposemask.config_files import list_configs

pytestmark = pytest.mark.filterwarnings("ignore:The metainfo config file")

PRETRAIN, FINETUNE = (
    [path.stem for path in list_configs() if path.parent.name == folder]
    for folder in ("pretrain", "finetune")
)
PAPER = [f"sidecar_vit-{m}_classpose-{s}" for m in "bl" for s in ("256x192", "384x288")]
GPUS = 4


@pytest.mark.parametrize("size", "bl")
def test_pretraining_has_the_papers_values(shipped, size):
    config = shipped(f"posemask-mae_vit-{size}_coco")
    optimizer = config.optim_wrapper.optimizer
    assert (optimizer.type, optimizer.lr, optimizer.weight_decay) == ("AdamW", 0.003, 0.05)
    assert (config.train_cfg.max_epochs, config.train_dataloader.batch_size * GPUS) == (2000, 256)
    assert config.model.backbone.arch == size
    assert config.model.neck.embed_dim == {"b": 768, "l": 1024}[size]


@pytest.mark.parametrize("name", PRETRAIN)
def test_pretraining_inherits_no_trap(shipped, name):
    config = shipped(name)
    assert not config.resume
    assert config.optim_wrapper.type == "OptimWrapper"
    assert config.model.head.norm_pix == ("hub" not in name)


@pytest.mark.parametrize("name", PAPER)
def test_finetuning_has_the_papers_values(shipped, name):
    config = shipped(name)
    assert (config.train_cfg.max_epochs, config.train_dataloader.batch_size * GPUS) == (210, 128)
    sources = [dataset.data_root for dataset in config.train_dataloader.dataset.datasets]
    assert sources == ["data/coco/", "data/class_pose/", "data/reconstructions/"]
    assert config.optim_wrapper.paramwise_cfg.num_layers == (24 if "vit-l" in name else 12)
    detector = shipped("cascade-rcnn_convnext-l_classpose")
    assert config.test_dataloader.dataset.bbox_file == detector.test_evaluator.box_file


@pytest.mark.parametrize("name", FINETUNE)
def test_finetuning_inherits_no_trap(shipped, name):
    config = shipped(name)
    for split in ("val", "test"):
        assert (
            "coco" not in str([config[f"{split}_dataloader"], config[f"{split}_evaluator"]]).lower()
        )
    assert config.default_hooks.checkpoint.save_best == "crowd/AP"
    height, width = map(int, name.rpartition("-")[2].split("x"))
    assert config.model.backbone.img_size == (height, width)
    for split in ("train", "val", "test"):
        steps = {step.type: step for step in config[f"{split}_dataloader"].dataset.pipeline}
        assert steps["TopdownAffine"].input_size == (width, height)


@pytest.fixture(scope="module")
def data(classrooms, tiny_mae, tmp_path_factory):
    """A folder with everything under `data/` that the configs name."""
    root = tmp_path_factory.mktemp("project")
    (root / "data/coco/annotations").mkdir(parents=True)
    (root / "data/class_pose").symlink_to(classrooms)
    for split in ("train", "val"):
        (root / f"data/coco/{split}2017").symlink_to(classrooms / "images")
        link = root / f"data/coco/annotations/person_keypoints_{split}2017.json"
        link.symlink_to(classrooms / f"annotations/{split}.json")
    labels = [f"{classrooms}/annotations/train.json", f"--images={classrooms}/images"]
    main(["reconstruct", *labels, f"--mae={tiny_mae}", f"--out={root}/data/reconstructions"])
    return root


@pytest.mark.parametrize("name", [*PRETRAIN, *FINETUNE])
def test_a_narrow_copy_takes_training_steps(shipped, data, tiny_mae, tmp_path, monkeypatch, name):
    monkeypatch.chdir(data)
    config = shipped(name, {"work_dir": str(tmp_path), "log_level": "ERROR"})
    model = config.model
    model.backbone.arch = dict(embed_dims=16, num_layers=1, num_heads=2, feedforward_channels=16)
    model.init_cfg = model.backbone.init_cfg = None
    if name in PRETRAIN:
        model.neck.update(embed_dim=16, decoder_embed_dim=32, decoder_depth=1)
    else:
        model.backbone.sidecar.update(stem_channels=4, base_channels=4, init_cfg=None)
        model.head.update(in_channels=16, sidecar_channels=32, deconv_out_channels=(8, 8))
    if "online" in name:
        model.data_preprocessor.mae = tiny_mae
        config.train_dataloader.dataset.pipeline[-2].patch_size = 8
    config.train_cfg = dict(by_epoch=False, max_iters=3, val_interval=9)
    config.param_scheduler = None
    config.val_dataloader.dataset.indices = 2
    for loader in (config.train_dataloader, config.val_dataloader):
        loader.update(batch_size=2, num_workers=0, persistent_workers=False)

    runner = Runner.from_cfg(config)
    moments = {}
    step = runner.model.train_step
    runner.model.train_step = lambda batch, optim_wrapper: (
        step(batch, optim_wrapper),
        moments.update(optim_wrapper.optimizer.state),
    )[0]
    runner.train()
    # A parameter with no gradient would stop a run on several GPUs.
    assert len(moments) == sum(p.requires_grad for p in runner.model.parameters())
    assert all(torch.any(state["exp_avg"]) for p, state in moments.items() if p.ndim > 1)
