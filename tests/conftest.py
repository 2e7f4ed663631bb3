from pathlib import Path

import pytest

REAL_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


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
