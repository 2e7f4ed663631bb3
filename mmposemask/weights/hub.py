"""Read a model folder of the Hugging Face hub, and restate its config in OpenMMLab's terms."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from mmposemask.errors import InputError
from mmposemask.weights.checkpoint import IMAGENET_MEAN, IMAGENET_STD, Checkpoint
from mmposemask.weights.layouts import to_openmmlab

Settings = dict[str, Any]

_NORMALISATION = {"mean": IMAGENET_MEAN, "std": IMAGENET_STD, "bgr_to_rgb": True}
# transformers leaves out of a nested config whatever has its default value.
_VITPOSE_BACKBONE_DEFAULTS = {
    "hidden_size": 768,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "mlp_ratio": 4,
    "image_size": (256, 192),
    "patch_size": (16, 16),
    "layer_norm_eps": 1e-12,
}


def read_hub_folder(folder: Path, source: str) -> Checkpoint:
    try:
        settings = json.loads((folder / "config.json").read_bytes())
        tensors = to_openmmlab(load_file(folder / "model.safetensors"))
        describe = _MODELS.get(settings.get("model_type"))
        config = {"model": describe(settings, tensors)} if describe else {}
        _fold_normalisation(tensors, _input_normalisation(folder, settings))
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise InputError(
            f"{source}: cannot use it ({error}); give a model with config.json and "
            "model.safetensors"
        ) from error
    return Checkpoint(source, tensors, config)


def _input_normalisation(folder: Path, settings: Settings) -> tuple[Any, Any]:
    """The mean and deviation, from 0 to 1, that the model was trained with; None if not stated."""
    if "pretrained_cfg" in settings:  # timm
        return settings["pretrained_cfg"].get("mean"), settings["pretrained_cfg"].get("std")
    path = folder / "preprocessor_config.json"
    processor = json.loads(path.read_bytes()) if path.exists() else {}
    return processor.get("image_mean"), processor.get("image_std")


def _fold_normalisation(tensors: dict[str, torch.Tensor], theirs: tuple[Any, Any]) -> None:
    """Make a ViT that was trained with another input normalisation expect ImageNet's."""
    layer = "backbone.patch_embed.projection"
    if None in theirs or f"{layer}.bias" not in tensors:
        return
    mean, std = (255 * torch.tensor(values).view(3, 1, 1) for values in theirs)
    our_mean, our_std = (torch.tensor(v).view(3, 1, 1) for v in (IMAGENET_MEAN, IMAGENET_STD))
    if "neck.decoder_pred.weight" in tensors and (mean - our_mean).abs().max() > 1:
        raise ValueError("its decoder draws in another normalisation than ImageNet's")
    weight = tensors[f"{layer}.weight"]
    shift = (weight * (our_mean - mean) / std).sum(dim=(1, 2, 3))
    tensors[f"{layer}.bias"] = tensors[f"{layer}.bias"] + shift
    tensors[f"{layer}.weight"] = weight * (our_std / std)


def _encoder(settings: Settings) -> Settings:
    width, patch = settings["hidden_size"], settings["patch_size"]
    hidden = settings.get("intermediate_size") or int(width * settings["mlp_ratio"])
    size = settings["image_size"]
    return {
        "arch": {
            "embed_dims": width,
            "num_layers": settings["num_hidden_layers"],
            "num_heads": settings["num_attention_heads"],
            "feedforward_channels": hidden,
        },
        "img_size": size if isinstance(size, int) else tuple(size),
        "patch_size": patch if isinstance(patch, int) else patch[0],
        "norm_cfg": {"type": "LN", "eps": settings["layer_norm_eps"]},
    }


def _vit(settings: Settings, _tensors: Settings) -> Settings:
    return {"backbone": {"type": "mmpretrain.VisionTransformer", **_encoder(settings)}}


def _mae(settings: Settings, _tensors: Settings) -> Settings:
    encoder = _encoder(settings)
    return {
        "type": "mmposemask.PoseMaskMAE",
        "data_preprocessor": _NORMALISATION,
        "backbone": {"type": "MAEViT", **encoder},
        "neck": {
            "type": "MAEPretrainDecoder",
            "patch_size": encoder["patch_size"],
            "embed_dim": settings["hidden_size"],
            "decoder_embed_dim": settings["decoder_hidden_size"],
            "decoder_depth": settings["decoder_num_hidden_layers"],
            "decoder_num_heads": settings["decoder_num_attention_heads"],
            "mlp_ratio": settings["decoder_intermediate_size"] / settings["decoder_hidden_size"],
            "norm_cfg": encoder["norm_cfg"],
        },
        "head": {
            "type": "MAEPretrainHead",
            "norm_pix": settings["norm_pix_loss"],
            "patch_size": encoder["patch_size"],
            "loss": {"type": "PixelReconstructionLoss", "criterion": "L2"},
        },
    }


def _vitpose(settings: Settings, tensors: Settings) -> Settings:
    backbone = {**_VITPOSE_BACKBONE_DEFAULTS, **settings["backbone_config"]}
    if backbone.get("num_experts", 1) > 1:
        raise ValueError("ViTPose+ has a mixture of experts, which mmpose's ViTPose lacks")
    encoder = _encoder(backbone)
    height, width = encoder["img_size"]
    simple = "head.deconv_layers.0.weight" not in tensors
    scale = settings.get("scale_factor", 4) if simple else 4
    stride = encoder["patch_size"] // scale
    return {
        "type": "TopdownPoseEstimator",
        "data_preprocessor": {"type": "PoseDataPreprocessor", **_NORMALISATION},
        "backbone": {
            "type": "mmpretrain.VisionTransformer",
            "with_cls_token": False,
            "out_type": "featmap",
            "patch_cfg": {"padding": 2},
            **encoder,
        },
        "neck": {"type": "FeatureMapProcessor", "scale_factor": scale, "apply_relu": True}
        if simple
        else None,
        "head": {
            "type": "HeatmapHead",
            "in_channels": backbone["hidden_size"],
            "out_channels": len(tensors["head.final_layer.weight"]),
            "deconv_out_channels": () if simple else (256, 256),
            "deconv_kernel_sizes": () if simple else (4, 4),
            "final_layer": {"kernel_size": 3, "padding": 1} if simple else {"kernel_size": 1},
            "decoder": {
                "type": "UDPHeatmap",
                "input_size": (width, height),
                "heatmap_size": (width // stride, height // stride),
                "sigma": 2,
            },
        },
        "test_cfg": {"flip_test": True, "flip_mode": "heatmap", "shift_heatmap": False},
    }


_MODELS = {"vit": _vit, "dinov2": _vit, "vit_mae": _mae, "vitpose": _vitpose}
