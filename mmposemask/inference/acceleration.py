"""Make the heavy parts of a network fast for inference, and leave the rest exact."""

from itertools import pairwise
from typing import Any, cast

import mmcv.cnn
import torch
from mmpretrain.models.utils import MultiheadAttention, attention
from torch import Tensor, nn

# Exact types: a subclass may use its weights in another way.
_LINEAR = (nn.Linear, mmcv.cnn.Linear)
_CONVOLUTIONS = (nn.Conv2d, nn.ConvTranspose2d, mmcv.cnn.Conv2d, mmcv.cnn.ConvTranspose2d)


class Accelerated(nn.Module):
    """Runs `module` in `dtype`, and hands on float32. The module cannot be trained afterwards."""

    def __init__(self, module: nn.Module, dtype: torch.dtype, device: torch.device) -> None:
        super().__init__()
        self.dtype, self.device_type = dtype, device.type
        for layer in module.modules():
            if type(layer) in _LINEAR + _CONVOLUTIONS:
                layer.to(dtype)  # once, where autocast would convert them for every batch
        if device.type == "cpu" and _can_pack(dtype):
            _pack_linear_layers(module)
            if dtype == torch.bfloat16:
                _unfuse_attention(module)
        self.module = module

    def forward(self, inputs: Any) -> Any:
        with torch.autocast(self.device_type, torch.bfloat16, self.dtype == torch.bfloat16):
            return _to_float(self.module(inputs))


def _to_float(outputs: Any) -> Any:
    if isinstance(outputs, Tensor):
        return outputs.float()
    return type(outputs)(map(_to_float, outputs))


def _can_pack(dtype: torch.dtype) -> bool:
    return (
        torch.backends.mkldnn.is_available()
        and torch.backends.cpu.get_cpu_capability().startswith("AVX")
        and (dtype == torch.float32 or torch.ops.mkldnn._is_mkldnn_bf16_supported())
    )


def _pack_linear_layers(module: nn.Module) -> None:
    for parent in list(module.modules()):
        for name, child in parent.named_children():
            if type(child) in _LINEAR:
                setattr(parent, name, _PackedLinear(cast(nn.Linear, child)))
        if isinstance(parent, nn.Sequential):
            for index, (layer, following) in enumerate(pairwise(list(parent))):
                if isinstance(layer, _PackedLinear) and type(following) is nn.GELU:
                    layer.activation = "gelu", [], following.approximate
                    parent[index + 1] = nn.Identity()


def _unfuse_attention(module: nn.Module) -> None:
    """Over a crop's few tokens, two plain bfloat16 products beat the CPU's fused kernel."""
    layer: Any
    for layer in module.modules():
        kernel = getattr(layer, "scaled_dot_product_attention", None)
        if type(layer) is MultiheadAttention and kernel is attention.scaled_dot_product_attention:
            layer.scaled_dot_product_attention = _attend


def _attend(query: Tensor, key: Tensor, value: Tensor, dropout_p: float) -> Tensor:
    return (query * query.shape[-1] ** -0.5 @ key.mT).softmax(dim=-1) @ value


class _PackedLinear(nn.Module):
    """A linear layer through oneDNN, with its weights laid out once for this CPU.

    These are the kernels that `torch.compile` picks, with no compiler and no wait. In float32
    they also avoid MKL, which runs at half the speed on AMD processors.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias  # some attention layers read these
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), 1024)
        self.activation: tuple[str, list[float], str] = "none", [], ""

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = inputs.to(self.weight.dtype)
        return torch.ops.mkldnn._linear_pointwise(inputs, self.packed, self.bias, *self.activation)
