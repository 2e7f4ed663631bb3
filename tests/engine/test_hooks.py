import errno
from pathlib import Path

import pytest
import torch
from mmengine import Config
from mmengine.runner import Runner

from mmposemask.engine import fast_training
from mmposemask.errors import InputError
from mmposemask.models import hardware
from mmposemask.skeleton import COCO
from mmposemask.training.derived_configs import use_skeleton

pytestmark = pytest.mark.filterwarnings("ignore:The metainfo config file")


@pytest.fixture
def config(shipped, classrooms, tmp_path):
    config = shipped("sidecar_tiny", {"model.backbone.init_cfg": None, "log_level": "ERROR"})
    config = Config(config.to_dict(), format_python_code=False)  # which takes seconds
    config.work_dir = str(tmp_path / "run")
    config.train_cfg.max_epochs = 1
    del config.train_dataloader.dataset.datasets[1:]
    config.train_dataloader.dataset.datasets[0].data_root = str(classrooms)
    for loader in (config.val_dataloader, config.test_dataloader):
        loader.dataset.data_root = str(classrooms)
    return config


@pytest.fixture
def vitpose(config, build):
    """A stock ViTPose of the same size as `config`, and its own config."""
    stock = Config(config.to_dict())
    stock.model.backbone.type, stock.model.head.type = "mmpretrain.VisionTransformer", "HeatmapHead"
    del stock.model.backbone.sidecar, stock.model.head.sidecar_channels
    model = build(stock)
    for parameter in model.parameters():
        parameter.data.normal_(0, 0.1)
    return model, stock


def heatmaps(model, images):
    with torch.no_grad():
        return model.eval()(images, None)


@pytest.mark.parametrize("job", ["train", "test"])
def test_sidecar_starts_with_a_stock_checkpoints_heatmaps(config, vitpose, save, tmp_path, job):
    config.load_from = save(*vitpose, tmp_path / "vitpose.pth")
    config.train_cfg.max_epochs, config.param_scheduler = 0, None
    runner = Runner.from_cfg(config)
    getattr(runner, job)()
    images = torch.randn(2, 3, 64, 48)
    ours, stock = heatmaps(runner.model.cpu(), images), heatmaps(vitpose[0], images)
    torch.testing.assert_close(ours, stock, atol=1e-6, rtol=0)  # training takes another kernel


def test_sidecar_starts_with_a_trained_checkpoints_heatmaps(shipped, real_data, build, tmp_path):
    path = real_data / "checkpoints/vitpose-s-mini.pth"
    stock = build(Config.fromfile(path.with_suffix(".py")))
    stock.load_state_dict(torch.load(path)["state_dict"])
    config = shipped("sidecar_vit-s_short_classpose-256x192", {"log_level": "ERROR"})
    config.work_dir = str(tmp_path)
    runner = Runner.from_cfg(config)
    runner.load_checkpoint(str(path))
    images = torch.randn(1, 3, 256, 192)
    assert torch.equal(heatmaps(runner.model.cpu(), images), heatmaps(stock, images))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"backbone.arch.num_heads": 6}, "num_heads 3, but the config says 6"),
        ({"backbone.patch_cfg.padding": 2}, "patch padding 0, but the config says 2"),
        ({"backbone.norm_cfg": dict(type="LN", eps=1e-3)}, "norm epsilon"),
        ({"head.decoder.type": "MSRAHeatmap"}, "codec UDPHeatmap, but the config says MSRA"),
        ({"backbone.arch.num_layers": 4}, r"lacks 12 .* such as backbone\.layers\.3"),
        ({"backbone.arch.num_layers": 2}, r"has 12 .* such as backbone\.layers\.2"),
        ({"head.out_channels": 14}, r"\(17, 32, 1, 1\).*\(14, 32, 1, 1\)"),
    ],
)
def test_another_models_checkpoint_is_refused(config, vitpose, save, tmp_path, change, message):
    config.load_from = save(*vitpose, tmp_path / "vitpose.pth")
    config.merge_from_dict({f"model.{key}": value for key, value in change.items()})
    with pytest.raises(InputError, match=message):
        Runner.from_cfg(config).test()


@pytest.mark.parametrize("job", ["train", "test"])
def test_half_a_sidecar_is_refused(config, build, save, tmp_path, job):
    model = build(config)
    del model.backbone.sidecar.layer2
    config.load_from = save(model, config, tmp_path / "half.pth")
    with pytest.raises(InputError, match=r"lacks .* backbone\.sidecar\.layer2"):
        getattr(Runner.from_cfg(config), job)()


def test_layer_decay_holds_at_the_first_step_and_the_last(config, shipped):
    paper = shipped("sidecar_vit-b_classpose-256x192")
    config.optim_wrapper, config.param_scheduler = paper.optim_wrapper, paper.param_scheduler
    config.optim_wrapper.paramwise_cfg.num_layers = 3
    warm_up, steps = config.param_scheduler
    warm_up.end, steps.milestones, config.train_cfg.max_epochs = 2, [2, 3], 4
    runner, rates = Runner.from_cfg(config), []
    runner.model.head.loss_module.register_forward_hook(
        lambda *_: rates.append(
            {
                n: g["lr"]
                for g in runner.optim_wrapper.optimizer.param_groups
                for n in g["param_names"]
            }
        )
    )
    runner.train()
    depth_below_head = {
        "backbone.pos_embed": 4,
        **{f"backbone.layers.{block}.attn.qkv.weight": 3 - block for block in range(3)},
        "backbone.sidecar.layer1.0.conv1.weight": 0,
        "head.sidecar_projection.weight": 0,
    }
    for step, base in ((0, 5e-4 * 0.001), (3, 5e-4 * 0.1**2)):
        for name, depth in depth_below_head.items():
            assert rates[step][name] == pytest.approx(base * 0.75**depth)


def test_starting_weights_follow_the_joints_names(config, tmp_path):
    trained = Runner.from_cfg(config).train().head
    config.update(load_from=str(tmp_path / "run/epoch_1.pth"), work_dir=str(tmp_path / "next"))
    use_skeleton(config, COCO.subset(range(16, -1, -1)))
    config.train_cfg.max_epochs, config.param_scheduler = 0, None
    started = Runner.from_cfg(config).train().head
    for layer in ("final_layer", "sidecar_projection"):
        assert torch.equal(getattr(started, layer).weight, getattr(trained, layer).weight.flip(0))


def test_a_test_on_joints_in_another_order_is_refused(config, tmp_path):
    Runner.from_cfg(config).train()
    config.load_from = str(tmp_path / "run/epoch_1.pth")
    assert "crowd/AP" in Runner.from_cfg(config).test()
    use_skeleton(config, COCO.subset(range(16, -1, -1)))
    with pytest.raises(InputError, match="joints in another order"):
        Runner.from_cfg(config).test()


def test_fourteen_joints_for_a_head_of_seventeen_are_refused_before_training(config):
    use_skeleton(config, COCO.subset(range(14)))
    config.model.head.out_channels = 17
    with pytest.raises(InputError, match="14 keypoints a person and the model 17"):
        Runner.from_cfg(config).train()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda loss: loss * torch.nan, "loss is nan at step 2"),
        (lambda loss: loss + (loss - loss.detach()).sqrt(), "not finite after step 2"),
    ],
    ids=["loss", "gradient alone"],
)
def test_a_nan_loss_stops_and_keeps_the_last_good_checkpoint(
    config, tmp_path, monkeypatch, spoil, message
):
    for module in (hardware, fast_training):  # mixed precision, on any CPU
        monkeypatch.setattr(module, "has_fast_bf16", lambda _: True)
    config.train_cfg.max_epochs = 3
    runner = Runner.from_cfg(config)
    runner.model.head.loss_module.register_forward_hook(
        lambda module, inputs, loss: spoil(loss) if runner.epoch == 1 else loss
    )
    with pytest.raises(InputError, match=message):
        runner.train()
    (kept,) = (tmp_path / "run").glob("epoch_*.pth")
    assert all(tensor.isfinite().all() for tensor in torch.load(kept)["state_dict"].values())


def test_resuming_does_not_run_a_config_from_the_checkpoint(config, tmp_path):
    Runner.from_cfg(config).train()
    checkpoint = torch.load(path := tmp_path / "run/epoch_1.pth")
    checkpoint["meta"]["config"] = f"open({str(tmp_path / 'ran')!r}, 'w').close()"
    torch.save(checkpoint, path)
    config.resume = True
    runner = Runner.from_cfg(config)
    runner.train()
    assert runner.iter == 1
    assert not (tmp_path / "ran").exists()


def test_a_full_disk_during_a_save_leaves_the_last_checkpoint_whole(config, tmp_path, monkeypatch):
    config.train_cfg.max_epochs = 4
    runner = Runner.from_cfg(config)
    write = Path.write_bytes

    def write_until_full(path, content):
        if runner.epoch == 2:
            write(path, content[:100])
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    monkeypatch.setattr(Path, "write_bytes", write_until_full)
    with pytest.raises(OSError, match="No space"):
        runner.train()
    left = [path for path in (tmp_path / "run").glob("*.pth") if "best" not in path.name]
    assert [path.name for path in left] == ["epoch_2.pth"]
    assert torch.load(left[0])["meta"]["epoch"] == 2
    assert (tmp_path / "run/last_checkpoint").read_text() == str(left[0])


def test_a_kill_while_the_last_checkpoint_is_noted_leaves_resume_working(config, monkeypatch):
    config.train_cfg.max_epochs = 2
    runner, save = Runner.from_cfg(config), Runner.save_checkpoint

    def save_then_spoil_the_note(*arguments, **options):
        save(*arguments, **options)
        if runner.epoch == 1:  # so that the file is opened, and then nothing is written
            next(hook for hook in runner.hooks if hasattr(hook, "last_ckpt")).last_ckpt = None

    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr(Runner, "save_checkpoint", save_then_spoil_the_note)
        runner.train()
    config.resume = True
    resumed = Runner.from_cfg(config)
    resumed.load_or_resume()
    assert resumed.epoch == 1
