"""Turn the name of a pose model into a network that runs, importing only the runtime it needs."""

from pathlib import Path
from typing import TYPE_CHECKING

from mmposemask.compat.stack import EXPORT, STACK, require_stack
from mmposemask.errors import InputError
from mmposemask.inference.network import PoseNetwork

if TYPE_CHECKING:
    from mmposemask.inference.bottom_up import BottomUpEstimator
    from mmposemask.inference.deploy.onnx_model import OnnxModel

PRECISIONS = ("auto", "fp32", "bf16", "int8")
ONNX_SUFFIX = ".onnx"


def is_onnx(pose: str | Path | None) -> bool:
    return str(pose).lower().endswith(ONNX_SUFFIX)


def load_network(
    pose: str | Path,
    config: str | Path | None,
    device: str | None,
    precision: str,
    flip_test: bool | None,
) -> "PoseNetwork | BottomUpEstimator":
    """A checkpoint runs in PyTorch. An ONNX file, and any model in int8, runs in OpenVINO."""
    if precision not in PRECISIONS:
        raise InputError(f"no precision {precision!r}; give one of {', '.join(PRECISIONS)}")
    if is_onnx(pose) or precision == "int8":
        if str(device or "cpu") != "cpu":
            raise InputError(
                f"ONNX files and int8 run on the CPU, not on {device}; leave --device out, or give "
                "a checkpoint and another --precision"
            )
        from mmposemask.inference.deploy.runtime import OpenVinoNetwork

        return OpenVinoNetwork(load_onnx(pose, config, flip_test), precision)

    require_stack()
    from mmposemask.inference.bottom_up import BottomUpEstimator
    from mmposemask.inference.pose_model import BOTTOM_UP, PoseSource
    from mmposemask.inference.torch_network import CropModel, TorchNetwork
    from mmposemask.models.hardware import choose_device, choose_dtype

    chosen = choose_device(device)
    source, dtype = PoseSource.read(pose, config), choose_dtype(precision, chosen)
    if source.kind == BOTTOM_UP:
        return BottomUpEstimator(source, chosen, dtype, flip_test)
    return TorchNetwork(CropModel(source.top_down(), flip_test), chosen, dtype)


def load_onnx(pose: str | Path, config: str | Path | None, flip_test: bool | None) -> "OnnxModel":
    """Read an exported file, or else export the model now."""
    if is_onnx(pose):
        from mmposemask.inference.deploy.onnx_model import read_onnx

        if config is not None:
            raise InputError(f"{pose}: carries its own settings; leave --pose-config out")
        return read_onnx(Path(pose).expanduser(), flip_test)
    require_stack(STACK + EXPORT)
    from mmposemask.inference.deploy.conversion import to_onnx
    from mmposemask.inference.pose_model import load_pose_model
    from mmposemask.inference.torch_network import CropModel

    return to_onnx(CropModel(load_pose_model(pose, config), flip_test), str(pose))
