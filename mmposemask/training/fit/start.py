"""The pose model that fine-tuning starts from, with its head adapted to the user's joints."""

import copy
import logging
from typing import Any

from mmengine.config import Config, ConfigDict
from mmpose.datasets.datasets.utils import parse_pose_metainfo
from mmpose.models import HeatmapHead

from mmposemask.errors import InputError
from mmposemask.inference.crops import Cropping
from mmposemask.inference.pose_model import PoseModel
from mmposemask.models.joint_layers import for_joints
from mmposemask.skeleton import Skeleton
from mmposemask.training.derived_configs import DATASET_NAME, set_joints

logger = logging.getLogger("mmposemask")


def inference_steps(cropping: Cropping) -> list[dict[str, Any]]:
    return [
        {"type": "mmposemask.LoadFrame"},
        {"type": "GetBBoxCenterScale", "padding": cropping.padding},
        {"type": "TopdownAffine", "input_size": cropping.size, "use_udp": cropping.udp},
        {"type": "PackPoseInputs"},
    ]


def start_contents(model: PoseModel, skeleton: Skeleton, source: str) -> dict[str, Any]:
    """A checkpoint of `model` for `skeleton`."""
    head = model.network.head
    if not isinstance(head, HeatmapHead) or head.out_channels != len(model.skeleton):
        raise InputError(
            f"{source}: fit takes models with a heatmap a joint, such as ViTPose or HRNet"
        )
    known = model.skeleton.indices(skeleton.names)
    if new := [name for name, at in zip(skeleton.names, known, strict=True) if at is None]:
        logger.warning(
            "The starting model has no joint named %s. Rename any that it knows by another name; "
            "new ones start from nothing, and may need a higher --learning-rate",
            ", ".join(new),
        )
    config = copy.deepcopy(ConfigDict(model.config))
    set_joints(config, skeleton)
    settings = {
        "model": config,
        "test_dataloader": {"dataset": {"pipeline": inference_steps(model.cropping)}},
    }
    meta = {
        "cfg": Config(settings).pretty_text,
        "dataset_meta": parse_pose_metainfo(skeleton.to_metainfo(DATASET_NAME)),
    }
    tensors = for_joints(model.network.state_dict(), model.skeleton, skeleton)
    return {"state_dict": tensors, "meta": meta}
