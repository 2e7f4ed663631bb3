"""Load a pose model, with all that its config says about using it."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mmengine.model import revert_sync_batchnorm
from mmengine.registry import DefaultScope
from mmpose.apis.inference import dataset_meta_from_config
from mmpose.models import TopdownPoseEstimator
from mmpose.models.pose_estimators.base import BasePoseEstimator

from mmposemask.errors import InputError
from mmposemask.inference.crops import Cropping
from mmposemask.inference.load import is_onnx
from mmposemask.inference.record import DEFAULT_POSE
from mmposemask.skeleton import COCO, Skeleton
from mmposemask.weights import build_model
from mmposemask.weights.build import harmless
from mmposemask.weights.sources import NamedModel, read_model

BOTTOM_UP = "BottomupPoseEstimator"
_PLAIN_STEPS = {"LoadImage", "LoadFrame", "PackPoseInputs"}


@dataclass(frozen=True)
class PoseModel:
    network: TopdownPoseEstimator
    cropping: Cropping
    skeleton: Skeleton  # of the head's output
    flip_indices: tuple[int, ...]
    config: Mapping[str, Any]  # the `model` section that `network` was built from


@dataclass(frozen=True)
class PoseSource:
    """The weights and the config of a pose model of either kind, read but not yet built."""

    named: NamedModel
    settings: Mapping[str, Any]  # the config that applies
    name: str  # for messages

    @classmethod
    def read(cls, pose: str | Path, config: str | Path | None) -> "PoseSource":
        """`pose` is a name in mmpose's model index, or any source of weights that we read."""
        named = read_model("mmpose", str(pose), config, "--pose")
        return cls(named, named.described.config, str(config or pose))

    @property
    def kind(self) -> str:
        return kind_of(self.settings.get("model", {}))

    @property
    def model_section(self) -> Mapping[str, Any]:
        return harmless(_without_frozen_mae(self.settings["model"]), self.name)

    def build(self) -> BasePoseEstimator:
        network = revert_sync_batchnorm(build_model(self.model_section, "mmpose", self.name))
        self.named.load_into(network)
        return network.eval().requires_grad_(False)

    def test_steps(self, known: set[str]) -> dict[str, Mapping[str, Any]]:
        """The test pipeline by kind. Loading and packing aside, its steps must be `known`."""
        dataset = (self.settings.get("test_dataloader") or {}).get("dataset", {})
        steps = {kind_of(step): step for step in dataset.get("pipeline", [])}
        if unknown := steps.keys() - _PLAIN_STEPS - known:
            raise InputError(
                f"{self.name}: predict cannot apply {min(unknown)}; take it out of the config"
            )
        return steps

    def joints(self) -> tuple[Skeleton, tuple[int, ...]]:
        """As in mmpose: those of the checkpoint, of the config's training set, or else COCO's."""
        meta = self.named.checkpoint.dataset_meta
        if "flip_indices" not in meta and self.named.config is not None:
            with DefaultScope.overwrite_default_scope("mmpose"), warnings.catch_warnings():
                # Every installed mmpose says that it found its own file.
                warnings.filterwarnings("ignore", "The metainfo config file")
                meta = dataset_meta_from_config(self.named.config) or {}
        if "flip_indices" not in meta:
            return COCO, COCO.flip_indices
        return Skeleton.from_metainfo(meta), tuple(meta["flip_indices"])

    def top_down(self) -> PoseModel:
        if self.kind != "TopdownPoseEstimator":
            what = self.kind or "a backbone"
            if self.kind == BOTTOM_UP:
                what = "bottom-up, which fit, compare, export and int8 do not take"
            raise InputError(f"{self.name}: its model is {what}; give a top-down pose model")
        return PoseModel(self.build(), _cropping(self), *self.joints(), self.model_section)


def load_pose_model(pose: str | Path = DEFAULT_POSE, config: str | Path | None = None) -> PoseModel:
    """A top-down model, from what `PoseSource.read` takes."""
    if is_onnx(pose):
        raise InputError(f"{pose}: an ONNX file cannot be trained; give its checkpoint")
    return PoseSource.read(pose, config).top_down()


def _without_frozen_mae(model: Mapping[str, Any]) -> Mapping[str, Any]:
    """Online reconstruction is for training, and names a file on the machine that trained."""
    preprocessor = dict(model.get("data_preprocessor") or {})
    if preprocessor.pop("mae", None) is None:
        return model
    return {**model, "data_preprocessor": {**preprocessor, "type": "PoseDataPreprocessor"}}


def _cropping(source: PoseSource) -> Cropping:
    steps = source.test_steps(known={"GetBBoxCenterScale", "TopdownAffine"})
    codec = source.settings["model"]["head"].get("decoder") or {}
    affine = steps.get("TopdownAffine") or {**codec, "use_udp": kind_of(codec) == "UDPHeatmap"}
    if "input_size" not in affine:
        raise InputError(
            f"{source.name}: states no input size; give a whole config as --pose-config"
        )
    width, height = affine["input_size"]
    padding = steps.get("GetBBoxCenterScale", {}).get("padding", Cropping.padding)
    return Cropping((width, height), padding, affine.get("use_udp", False))


def kind_of(part: Mapping[str, Any]) -> str:
    kind = part.get("type", "")
    return getattr(kind, "__name__", kind).rpartition(".")[2]
