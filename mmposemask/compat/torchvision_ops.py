"""mmcv's compiled operators, with their signatures, computed by torchvision."""

from collections.abc import Callable
from typing import Any, NoReturn

import torch
import torchvision
from torch import Tensor

_AVERAGE_POOLING = 1


def _refuse(operator: str) -> NoReturn:
    raise NotImplementedError(
        f"the operator {operator} needs the compiled mmcv in place of mmcv-lite: "
        "pip uninstall mmcv-lite && mim install mmcv==2.1.0"
    )


def _roi_align(
    features: Tensor,
    rois: Tensor,
    *,
    aligned_height: int,
    aligned_width: int,
    spatial_scale: float,
    sampling_ratio: int,
    pool_mode: int,
    aligned: bool,
) -> Tensor:
    if pool_mode != _AVERAGE_POOLING:
        _refuse("roi_align with pool_mode='max'")
    size = (aligned_height, aligned_width)
    # In float32: there is no bfloat16 kernel, and half precision would move the boxes.
    return torchvision.ops.roi_align(
        features.float(), rois.float(), size, spatial_scale, sampling_ratio, aligned
    )


class TorchvisionOps:
    """Every operator can be imported; those that are not written here raise when called."""

    def __getattr__(self, operator: str) -> Callable[..., NoReturn]:
        return lambda *args, **kwargs: _refuse(operator)

    def nms(self, boxes: Tensor, scores: Tensor, iou_threshold: float, offset: int) -> Tensor:
        """Indices of the (N, 4) xyxy `boxes` kept, best first. `offset` is added to each side."""
        grown = boxes.float() + boxes.new_tensor([0, 0, offset, offset])
        return torchvision.ops.nms(grown, scores.float(), iou_threshold)

    def roi_align_forward(
        self, features: Tensor, rois: Tensor, output: Tensor, *argmax: Tensor, **settings: Any
    ) -> None:
        output.copy_(_roi_align(features, rois, **settings))

    def roi_align_backward(
        self,
        grad_output: Tensor,
        rois: Tensor,
        argmax_y: Tensor,
        argmax_x: Tensor,
        grad_input: Tensor,
        **settings: Any,
    ) -> None:
        # The public API has no backward pass that works without the forward one's input.
        gradient = torch.ops.torchvision._roi_align_backward(
            grad_output.float(),
            rois.float(),
            settings["spatial_scale"],
            settings["aligned_height"],
            settings["aligned_width"],
            *grad_input.shape,
            settings["sampling_ratio"],
            settings["aligned"],
        )
        grad_input.copy_(gradient)

    def get_compiler_version(self) -> str:
        """What `collect_env` prints for mmcv-lite."""
        return "n/a"

    get_compiling_cuda_version = get_compiler_version
