import runpy
from pathlib import Path
from unittest.mock import patch

import pytest

import mmposemask  # noqa: F401 - its repairs have to precede a test file's import of mmpose

REAL_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
PUBLISHED = "mmpose::body_2d_keypoint/"
VITPOSE = PUBLISHED + "topdown_heatmap/coco/td-hm_ViTPose-base_8xb64-210e_coco-256x192.py"


@pytest.fixture(scope="session", autouse=True)
def no_forced_collections():
    """MMEngine collects garbage for every dataset, which takes half of a tiny run."""
    with patch("mmengine.dataset.base_dataset.gc"):
        yield


@pytest.fixture(scope="session")
def real_data():
    """Real photos, labels and a trained checkpoint, which belong to others and are not shipped."""
    if not REAL_DATA.is_dir():
        pytest.skip("needs the real data in ../shared/data")
    return REAL_DATA


@pytest.fixture(scope="session")
def classrooms(tmp_path_factory):
    """A generated dataset: `images/` and `annotations/{train,val}.json`, with few people."""
    from mmposemask.synthetic import write_classrooms

    root = tmp_path_factory.mktemp("classrooms")
    write_classrooms(root, {"train": [0, 1], "val": [2, 3, 4]}, 1, size=(640, 360), people=7)
    return root


@pytest.fixture(scope="session")
def shipped():
    """Load one of our configs by name, with overrides as `--cfg-options` takes them."""
    from mmengine import Config

    from mmposemask.config_files import find_config

    def load(name, overrides=None):
        config = Config.fromfile(find_config(name))
        config.merge_from_dict(overrides or {})
        return config

    return load


@pytest.fixture(scope="session")
def build():
    """Build a config's model in its scope, initialised as `Runner` would."""
    from mmengine.registry import MODELS, DefaultScope

    def build_model(config):
        with DefaultScope.overwrite_default_scope(config.default_scope):
            preprocessor = config.get("data_preprocessor")
            model = MODELS.build({"data_preprocessor": preprocessor, **config.model})
            model.init_weights()
        return model.eval()

    return build_model


@pytest.fixture(scope="session")
def save():
    """Write a model and its config as MMEngine does."""
    import torch

    def save_checkpoint(model, config, path):
        torch.save({"state_dict": model.state_dict(), "meta": {"cfg": config.pretty_text}}, path)
        return str(path)

    return save_checkpoint


@pytest.fixture(scope="session")
def tiny_mae(shipped, build, save, tmp_path_factory):
    """The checkpoint of an untrained MAE for 64 px crops in 8 px patches."""
    config = shipped("posemask-mae_tiny")
    return save(build(config), config, tmp_path_factory.mktemp("mae") / "mae.pth")


@pytest.fixture(scope="session")
def perfect_outputs():
    """From known joints to the maps that a perfect bottom-up head would give."""
    script = Path(__file__).parents[1] / "benchmarks" / "bottomup_targets.py"
    return runpy.run_path(str(script))["perfect_outputs"]


def stock_config(name, overrides):
    from mmengine import Config
    from mmengine.hub import get_config

    config = get_config(name)
    config.merge_from_dict(overrides)
    config.model.backbone.init_cfg = None
    return Config(config.to_dict())


@pytest.fixture(scope="session")
def stock_model(build, save, tmp_path_factory):
    """Save a published config, made narrow, with random weights that respond to the image."""
    import torch

    def make(name, overrides):
        config = stock_config(name if "::" in name else PUBLISHED + name, overrides)
        torch.manual_seed(0)
        model = build(config)
        for parameter in model.parameters():
            if parameter.ndim > 1:
                torch.nn.init.kaiming_normal_(parameter, nonlinearity="linear")
            else:
                parameter.data.add_(torch.rand_like(parameter) * 0.2)
        return save(model, config, tmp_path_factory.mktemp("pose") / "model.pth"), config

    return make


@pytest.fixture(scope="session")
def narrow_vitpose(stock_model):
    """A checkpoint and its config."""
    arch = dict(_delete_=True, embed_dims=32, num_layers=1, num_heads=2, feedforward_channels=32)
    head = {"model.head.in_channels": 32, "model.head.deconv_out_channels": (8, 8)}
    return stock_model(VITPOSE, {"model.backbone.arch": arch, **head})
