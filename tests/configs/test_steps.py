"""A narrow copy of every config trains and is scored, on its own pipelines."""

import math

import pytest
import torch
from mmengine.runner import Runner

from mmposemask.config_files import list_configs
from mmposemask.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore:The metainfo config file")

# The detector and the demo's models run through mim, in tests of their own.
NAMES = [path.stem for path in list_configs() if path.parent.name not in ("detector", "demo")]
WIDTH = 16


def narrow(model):
    if "backbone" not in model:  # an action model is small as it is
        return
    backbone = model.backbone
    if "efficientnet" in backbone:
        backbone.update(widths=(WIDTH,) * 4, modules=(1, 1, 1), blocks=1)
        backbone.efficientnet.update(width=0.25, depth=0.25, init_cfg=None)
        model.head.in_channels = WIDTH
        return
    model.init_cfg = backbone.init_cfg = None
    if "arch" in backbone:
        backbone.arch = dict(embed_dims=WIDTH, num_layers=1, num_heads=1, feedforward_channels=16)
    elif "extra" in backbone:
        for stage in backbone.extra.values():
            branches = stage.num_branches
            stage.update(
                num_modules=1, num_blocks=(1,) * branches, num_channels=(WIDTH,) * branches
            )
    else:
        backbone.update(depth=50, stem_channels=4, base_channels=4)
    if "neck" in model:
        model.neck.update(embed_dim=WIDTH, decoder_embed_dim=16, decoder_depth=1)
        model.neck.decoder_num_heads = 1
        return
    model.head.in_channels = 4 * 32 if "depth" in backbone else WIDTH
    model.head.deconv_out_channels = [8 for _ in model.head.deconv_out_channels or ()]
    if "sidecar" in backbone:
        backbone.sidecar.update(stem_channels=4, base_channels=4, init_cfg=None)
        model.head.sidecar_channels //= 64 // 4
        if "Res2Net" in backbone.sidecar.type:
            backbone.sidecar.base_width = 4


@pytest.fixture
def narrow_runner(resolved, project, tmp_path, monkeypatch):
    """A runner for three training steps and one test step of a config."""
    monkeypatch.chdir(project)
    # MMEngine starts a compiler to log its version.
    monkeypatch.setattr(Runner, "_log_env", lambda *_: None)

    def make(name, **settings):
        config = resolved(name)
        config.load_from = None
        config.update(work_dir=str(tmp_path / name), log_level="ERROR", **settings)
        config.experiment_name = name  # or runs that start in the same second share a scope
        narrow(config.model)
        if "online" in name:
            config.model.data_preprocessor.mae = "data/mae.pth"
            config.train_dataloader.dataset.pipeline[-2].patch_size = 8
        # Layers that start at zero open in turn: SideCar's projection, then each block's last norm.
        config.train_cfg = dict(by_epoch=False, max_iters=3)
        config.update(param_scheduler=None, randomness=dict(seed=0))
        config.optim_wrapper.optimizer.lr = 1e-7  # a real rate can kill all of so few units
        for part in ("cfg", "dataloader", "evaluator"):  # an MAE is scored by its validation
            config.setdefault(f"test_{part}", config[f"val_{part}"])
            config[f"val_{part}"] = None
        config.test_dataloader.num_batch_per_epoch = 1
        for loader in (config.train_dataloader, config.test_dataloader):
            loader.update(batch_size=2, num_workers=0, persistent_workers=False)
            if "efficienthrnet" in name:  # whole frames at full size take seconds a step
                loader.dataset.pipeline[1].input_size = (128, 128)
        return Runner.from_cfg(config)

    return make


@pytest.mark.parametrize("name", NAMES)
def test_a_narrow_copy_trains_and_is_scored(narrow_runner, name):
    runner = narrow_runner(name)
    runner.train()
    moments = runner.optim_wrapper.optimizer.state
    # A parameter with no gradient would stop a run on several GPUs.
    assert len(moments) == sum(p.requires_grad for p in runner.model.parameters())
    assert all(torch.any(state["exp_avg"]) for p, state in moments.items() if p.ndim > 1)

    # The last sample comes from the last of the combined datasets.
    dataset = runner.train_dataloader.dataset
    assert dataset[len(dataset) - 1]["inputs"].shape == dataset[0]["inputs"].shape
    scores = runner.test()
    (headline,) = scores.keys() & {"mae/error", "crowd/AP", "action/accuracy"}
    assert math.isfinite(scores[headline])


def test_psa_trains_on_from_a_stock_hrnet_but_is_not_tested_as_one(narrow_runner, save, tmp_path):
    stock = narrow_runner("hrnet-w48_classpose-256x192")
    torch.nn.init.constant_(stock.model.head.final_layer.bias, 0.25)
    start = save(stock.model, stock.cfg, tmp_path / "hrnet.pth")
    psa = "hrnet-w48_udp-psa_classpose-256x192"
    trained = narrow_runner(psa, load_from=start).train()
    assert trained.head.final_layer.bias.tolist() == pytest.approx([0.25] * 17, abs=1e-5)
    with pytest.raises(InputError, match="codec"):
        narrow_runner(psa, load_from=start).test()
