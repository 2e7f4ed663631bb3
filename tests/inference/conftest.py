import numpy as np
import pytest
import torch
from mmengine import Config

from mmposemask.synthetic import render_frame

PUBLISHED = "mmpose::body_2d_keypoint/"
VITPOSE = PUBLISHED + "topdown_heatmap/coco/td-hm_ViTPose-base_8xb64-210e_coco-256x192.py"


def stock_config(name, overrides):
    from mmengine.hub import get_config

    config = get_config(name)
    config.merge_from_dict({"model.backbone.init_cfg": None, **overrides})
    return Config(config.to_dict())


@pytest.fixture(scope="session")
def stock_model(build, save, tmp_path_factory):
    """Save a published config, made narrow, with random weights that respond to the image."""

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


@pytest.fixture(scope="session")
def room():
    """A generated frame and its people's boxes."""
    scene = render_frame(0, size=(640, 360), people=5)
    return scene.image, scene.labels.boxes.astype(np.float32)
