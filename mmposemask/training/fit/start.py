"""The pose model that fine-tuning starts from, with its head adapted to the user's joints."""

import io
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config, ConfigDict
from mmpose.datasets.datasets.utils import parse_pose_metainfo
from mmpose.models import HeatmapHead

from mmposemask.compat.checkpoints import load_safely
from mmposemask.errors import InputError
from mmposemask.inference.crops import Cropping
from mmposemask.inference.pose_model import PoseModel
from mmposemask.outputs import write_result
from mmposemask.skeleton import Skeleton

DATASET_NAME = "class_pose"
_JOINT_LAYERS = ("head.final_layer.", "head.sidecar_projection.")


def inference_steps(cropping: Cropping) -> list[dict[str, Any]]:
    return [
        {"type": "mmposemask.LoadFrame"},
        {"type": "GetBBoxCenterScale", "padding": cropping.padding},
        {"type": "TopdownAffine", "input_size": cropping.size, "use_udp": cropping.udp},
        {"type": "PackPoseInputs"},
    ]


def write_start(model: PoseModel, skeleton: Skeleton, path: Path, source: str) -> None:
    """Write `model` for `skeleton`. Joints of the same name keep their weights; others get 0."""
    head = model.network.head
    if not isinstance(head, HeatmapHead) or head.out_channels != len(model.skeleton):
        raise InputError(
            f"{source}: fit takes models with a heatmap a joint, such as ViTPose or HRNet"
        )
    rows = torch.tensor(
        [-1 if row is None else row for row in model.skeleton.indices(skeleton.names)]
    )
    tensors = model.network.state_dict()
    for name in [name for name in tensors if name.startswith(_JOINT_LAYERS)]:
        tensors[name] = tensors[name][rows]
        tensors[name][rows < 0] = 0

    config = ConfigDict(model.config)
    config.head.out_channels = len(skeleton)
    config.get("test_cfg", {}).pop("output_keypoint_indices", None)
    settings = {
        "model": config,
        "test_dataloader": {"dataset": {"pipeline": inference_steps(model.cropping)}},
    }
    meta = {
        "cfg": Config(settings).pretty_text,
        "dataset_meta": parse_pose_metainfo(skeleton.to_metainfo(DATASET_NAME)),
    }
    write_weights({"state_dict": tensors, "meta": meta}, path)


def copy_weights(checkpoint: Path, path: Path) -> None:
    """Copy a checkpoint of ours without the optimiser's state, which is two thirds of it."""
    contents = load_safely(checkpoint)
    write_weights({key: contents[key] for key in ("state_dict", "meta")}, path)


def write_weights(contents: dict[str, Any], path: Path) -> None:
    buffer = io.BytesIO()  # torch would report a full disk as a fault of its own
    torch.save(contents, buffer)
    write_result(path, buffer.getvalue(), overwrite=True)
