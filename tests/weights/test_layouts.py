import json
import re

import pytest
import torch

from mmposemask.models import SideCarViT
from mmposemask.weights import build_model, load_weights, read_checkpoint
from mmposemask.weights.checkpoint import IMAGENET_MEAN, IMAGENET_STD

transformers = pytest.importorskip("transformers")

SIZES = dict(hidden_size=32, num_hidden_layers=2, num_attention_heads=4)
ARCH = dict(embed_dims=32, num_layers=2, num_heads=4, feedforward_channels=128)


def randomised(model):
    for tensor in model.state_dict().values():
        if tensor.is_floating_point():
            tensor.copy_(
                torch.randn_like(tensor) * 0.2 if tensor.ndim > 1 else tensor.uniform_(0.2, 1)
            )
    return model.eval()


def sidecar_vit(source, **options):
    vit = SideCarViT(
        sidecar=dict(type="mmpretrain.ResNet", depth=18, num_stages=1),
        init_cfg=dict(type="Pretrained", checkpoint=str(source)),
        **dict(arch=ARCH, img_size=64, with_cls_token=True, out_type="raw") | options,
    )
    vit.init_weights()
    vit.eval()
    return vit


def test_a_hub_vit_with_another_input_normalisation(tmp_path):
    config = transformers.ViTConfig(image_size=64, intermediate_size=128, **SIZES)
    theirs = randomised(transformers.ViTForImageClassification(config))
    theirs.save_pretrained(tmp_path)
    processor = dict(image_mean=[0.5] * 3, image_std=[0.5] * 3)
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(processor))
    pixels = torch.rand(2, 3, 64, 64) * 255
    mean, std = (torch.tensor(v).view(3, 1, 1) for v in (IMAGENET_MEAN, IMAGENET_STD))
    expected = theirs.vit(pixels / 127.5 - 1).last_hidden_state
    ours = sidecar_vit(tmp_path)((pixels - mean) / std)[-1]
    torch.testing.assert_close(ours, expected, atol=1e-3, rtol=0)


def test_dinov2_with_its_layer_scale_and_14_px_patches(tmp_path):
    config = transformers.Dinov2Config(image_size=56, patch_size=14, **SIZES)
    theirs = randomised(transformers.Dinov2Model(config))
    theirs.save_pretrained(tmp_path)
    images = torch.randn(2, 3, 56, 56)
    ours = sidecar_vit(tmp_path, img_size=56, patch_size=14)
    torch.testing.assert_close(
        ours(images)[-1], theirs(images).last_hidden_state, atol=1e-4, rtol=0
    )

    kernels = [vit.patch_embed.projection.weight for vit in (ours, sidecar_vit(tmp_path))]
    assert kernels[1].shape[2:] == (16, 16)
    torch.testing.assert_close(*(k.sum((2, 3)) for k in kernels), atol=0.3, rtol=0)


@pytest.fixture
def transformers_vitpose(tmp_path):
    def save(simple):
        backbone = transformers.VitPoseBackboneConfig(out_indices=[2], **SIZES)
        config = transformers.VitPoseConfig(
            backbone_config=backbone, use_simple_decoder=simple, num_labels=17
        )
        model = randomised(transformers.VitPoseForPoseEstimation(config))
        model.save_pretrained(tmp_path)
        return model, read_checkpoint(tmp_path)

    return save


def assert_same_heatmaps(theirs, model_config, checkpoint):
    ours = build_model(model_config, "mmpose", "config")
    load_weights(ours, checkpoint)
    images = torch.randn(2, 3, 256, 192)
    expected = theirs(images).heatmaps
    torch.testing.assert_close(
        ours(images, None), expected, atol=1e-5 * expected.abs().max().item(), rtol=0
    )


@pytest.mark.parametrize("simple", [False, True])
def test_transformers_vitpose_gives_transformers_heatmaps(transformers_vitpose, simple):
    theirs, checkpoint = transformers_vitpose(simple)
    assert_same_heatmaps(theirs, checkpoint.model, checkpoint)


def in_timm_names(tensors):
    renames = {
        r"\blayers\.(\d+)\.ln(\d)": r"blocks.\1.norm\2",
        r"ffn\.layers\.0\.0": "mlp.fc1",
        r"ffn\.layers\.1": "mlp.fc2",
        r"^backbone\.layers": "backbone.blocks",
        "projection": "proj",
    }
    for pattern, replacement in renames.items():
        tensors = {re.sub(pattern, replacement, k): v for k, v in tensors.items()}
    return tensors


def test_the_original_vitpose_repositorys_layout(transformers_vitpose, tmp_path):
    theirs, converted = transformers_vitpose(False)
    tensors = {
        name.replace("backbone.ln1", "backbone.last_norm").replace("head.", "keypoint_head."): value
        for name, value in in_timm_names(converted.tensors).items()
    }
    tensors["backbone.pos_embed"] = theirs.backbone.embeddings.position_embeddings.data
    torch.save({"state_dict": tensors}, tmp_path / "vitpose-b.pth")
    assert_same_heatmaps(theirs, converted.model, read_checkpoint(tmp_path / "vitpose-b.pth"))


@pytest.mark.parametrize("timm_names", [False, True])
@pytest.mark.parametrize("final_norm", ["norm", "norm1"])
def test_an_mae_whose_final_norm_has_another_name(tiny_mae, tmp_path, timm_names, final_norm):
    encoder = {k: torch.randn_like(v) for k, v in read_checkpoint(tiny_mae).tensors.items()}
    stored = {
        re.sub(r"^ln1\.", f"{final_norm}.", name.removeprefix("backbone.")): value
        for name, value in (in_timm_names(encoder) if timm_names else encoder).items()
        if name.startswith("backbone.")
    }
    torch.save({"model": stored}, tmp_path / "mae.pth")
    arch = dict(embed_dims=96, num_layers=3, num_heads=3, feedforward_channels=256)
    loaded = sidecar_vit(tmp_path / "mae.pth", arch=arch, patch_size=8).state_dict()
    for name in (name for name in loaded if "sidecar" not in name):
        assert torch.equal(loaded[name], encoder[f"backbone.{name}"]), name
