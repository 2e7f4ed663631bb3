"""Rename and refold the tensors of other projects' vision transformers into OpenMMLab's layout."""

import re
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

Renames = Sequence[tuple[str, str]]

# Inside a transformer block, for timm's family (MAE, ViTPose) and for transformers'.
_BLOCK: Renames = (
    (r"\.(norm1|layernorm_before)\.", ".ln1."),
    (r"\.(norm2|layernorm_after)\.", ".ln2."),
    (r"\.attention\.attention\.", ".attn."),
    (r"\.attention\.output\.dense\.", ".attn.proj."),
    (r"\.(mlp\.fc1|intermediate\.dense)\.", ".ffn.layers.0.0."),
    (r"\.(mlp\.fc2|output\.dense)\.", ".ffn.layers.1."),
    (r"\.(layer_scale1\.lambda1|ls1\.gamma)$", ".attn.proj.scale"),
    (r"\.(layer_scale2\.lambda1|ls2\.gamma)$", ".ffn.layers.1.scale"),
)
_TIMM: Renames = (
    (r"^(mask_token|decoder_)", r"neck.\1"),
    (r"^(cls_token|pos_embed|patch_embed|blocks|norm1?|fc_norm)\b", r"backbone.\1"),
    (r"^backbone\.blocks\.", "backbone.layers."),
    (r"^backbone\.patch_embed\.proj\.", "backbone.patch_embed.projection."),
    (r"^backbone\.(norm1?|fc_norm|last_norm)\.", "backbone.ln1."),
    (r"^neck\.decoder_norm\.", "neck.ln1."),
    (r"^keypoint_head\.", "head."),
)
_TRANSFORMERS: Renames = (
    (r"^(vit|dinov2|backbone)\.", ""),
    (r"^embeddings\.patch_embeddings\.", "backbone.patch_embed."),
    (r"^embeddings\.position_embeddings", "backbone.pos_embed"),
    (r"^embeddings\.cls_token", "backbone.cls_token"),
    (r"^encoder\.layer\.", "backbone.layers."),
    (r"^layernorm\.", "backbone.ln1."),
    (r"^decoder\.decoder_(layers|encoder\.layer)\.", "neck.decoder_blocks."),
    (r"^decoder\.decoder_norm\.", "neck.ln1."),
    (r"^decoder\.", "neck."),
    (r"^head\.deconv1\.", "head.deconv_layers.0."),
    (r"^head\.batchnorm1\.", "head.deconv_layers.1."),
    (r"^head\.deconv2\.", "head.deconv_layers.3."),
    (r"^head\.batchnorm2\.", "head.deconv_layers.4."),
    (r"^head\.conv\.", "head.final_layer."),
)
# OpenMMLab's own names, in files whose final norm kept the name that it had elsewhere.
_FINAL_NORM: Renames = ((r"^(backbone\.)?(norm|norm1|last_norm)\.(weight|bias)$", r"\1ln1.\3"),)


def to_openmmlab(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Recognise the layout by its names and convert it. Any other model's tensors pass through."""
    names = "\n".join(tensors)
    if "embeddings.patch_embeddings.projection" in names:
        converted = _join_qkv(_rename(tensors, [*_TRANSFORMERS, *_BLOCK]))
    elif re.search(r"^(backbone\.)?blocks\.0\.attn\.qkv\.weight$", names, re.MULTILINE):
        converted = _rename(tensors, [*_TIMM, *_BLOCK])
    elif re.search(r"^(backbone\.)?layers\.0\.attn\.qkv\.weight$", names, re.MULTILINE):
        return _rename(tensors, _FINAL_NORM)
    else:
        return dict(tensors)
    if "head.final_layer.weight" in converted:
        _fold_class_row(converted)
    return _fold_layer_scale(converted)


def _rename(tensors: Mapping[str, Tensor], renames: Renames) -> dict[str, Tensor]:
    renamed = {}
    for name, tensor in tensors.items():
        for pattern, replacement in renames:
            name = re.sub(pattern, replacement, name)
        renamed[name] = tensor
    return renamed


def _join_qkv(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    for name in [name for name in tensors if ".attn.query." in name]:
        parts = [tensors.pop(name.replace("query", part)) for part in ("query", "key", "value")]
        tensors[name.replace("query", "qkv")] = torch.cat(parts)
    return tensors


def _fold_class_row(tensors: dict[str, Tensor]) -> None:
    """Outside mmpose, ViTPose has no class token, yet adds that token's position to every patch."""
    table = tensors["backbone.pos_embed"]
    tensors["backbone.pos_embed"] = table[:, 1:] + table[:, :1]


def _fold_layer_scale(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """A scale for each channel after a linear layer is the same as scaling that layer."""
    for layer in [name.removesuffix(".scale") for name in tensors if name.endswith(".scale")]:
        scale = tensors.pop(f"{layer}.scale")
        tensors[f"{layer}.weight"] = tensors[f"{layer}.weight"] * scale[:, None]
        tensors[f"{layer}.bias"] = tensors[f"{layer}.bias"] * scale
    return tensors
