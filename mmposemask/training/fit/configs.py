"""Each stage's config: one that we ship, pointed at the run's data and cut to its budget."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from mmengine.config import Config, ConfigDict
from mmpose.models import HeatmapHead
from mmpretrain.models import VisionTransformer

from mmposemask.config_files import find_config
from mmposemask.errors import InputError
from mmposemask.inference.detection import mmdet_config
from mmposemask.inference.detection.network import person_labels
from mmposemask.inference.pose_model import PoseModel
from mmposemask.labels import Labels
from mmposemask.models import PoseViT
from mmposemask.training.derived_configs import Schedule, point_at, use_skeleton
from mmposemask.training.fit.budget import Budget
from mmposemask.training.fit.data import VAL_SAMPLE
from mmposemask.training.fit.job import FitJob, RunFolder
from mmposemask.training.fit.start import inference_steps
from mmposemask.training.machine import Machine
from mmposemask.weights import Checkpoint
from mmposemask.weights.build import harmless

# For a trained pose model. docs/method.md has the trials that chose both.
CUTOUT = {"type": "mmpretrain.RandomErasing", "erase_prob": 0.5}
_TRAINED_RATE = 2e-5
_DETECTOR_BASE = "cascade-rcnn_convnext-l_classpose"
_DETECTOR_RATE = 2e-5  # a tenth of the rate that trains one from ImageNet
_DETECTOR_FLOOR = 0.05  # the lowest score that counts towards box AP, as in MMDetection


@dataclass(frozen=True)
class StageConfigs:
    job: FitJob
    folder: RunFolder
    budget: Budget
    train: Labels
    machine: Machine

    @property
    def template(self) -> str:
        return str(self.folder.template) if self.job.runs("template") else "coco"

    @property
    def reconstructions(self) -> int:
        """How many to make: by default, a quarter as many as there are people."""
        people = int(self.train.has_pose.sum())
        default = min(-(-people // 4), self.budget.reconstructions)
        return min(people, self.job.reconstructions or default) * self.job.runs("reconstruct")

    def pretrain(self, mae: Mapping[str, Any] | None, unlabelled: Labels | None) -> Config:
        """`mae` is the `model` section of the MAE to continue."""
        config = Config.fromfile(find_config(self.job.pretrain_base))
        if mae is not None:
            config.model = {**mae, "init_cfg": _pretrained(self.job.mae)}
            config.data_preprocessor = config.model.pop("data_preprocessor")
        size, patch = config.model.backbone.get("img_size", 224), config.model.backbone.patch_size
        height, width = (size, size) if isinstance(size, int) else size
        train, val = config.train_dataloader.dataset, config.val_dataloader.dataset
        train.pipeline[1].scale, val.pipeline[1].scale = (height, width), (width, height)
        for dataset, split in ((train, "train"), (val, VAL_SAMPLE)):
            dataset.pipeline[-2].update(template=self.template, patch_size=patch)
            self._point_at(dataset, split)

        people = int((~self.train.is_crowd).sum())
        if unlabelled is not None:
            more = dict(copy.deepcopy(train), ann_file=str(self.folder.unlabelled_boxes))
            config.train_dataloader.dataset = {"type": "ConcatDataset", "datasets": [train, more]}
            people += len(unlabelled)
        samples = self.budget.mae.samples_for(people, self.job.mae_epochs)
        return self._scheduled(config, "pretrain", samples, validations=2)

    def finetune(
        self, start: PoseModel | None, mae: Mapping[str, Any], weights: str | None
    ) -> Config:
        """From `start`, or else from the encoder of the MAE with that config and `weights`."""
        config = Config.fromfile(find_config(self.job.finetune_base))
        if start is None:
            _take_encoder(config, mae, weights)
        else:
            _take_model(config, start, add_sidecar=self.job.runs("sidecar"))
            config.load_from = str(self.folder.start)
            config.optim_wrapper.optimizer.lr = _TRAINED_RATE
            if self.job.runs("cutout"):
                config.train_dataloader.dataset.pipeline.insert(-2, CUTOUT)

        combined = config.train_dataloader.dataset
        frames, restored = combined.datasets
        restored.data_root = str(self.folder.reconstructions)
        combined.datasets = [frames, restored] if self.reconstructions else [frames]
        val, test = config.val_dataloader.dataset, config.test_dataloader.dataset
        for dataset, split in ((frames, "train"), (val, VAL_SAMPLE), (test, "test")):
            self._point_at(dataset, split)
        use_skeleton(config, self.train.skeleton)
        if self.job.learning_rate:
            config.optim_wrapper.optimizer.lr = self.job.learning_rate
        people = int(self.train.has_pose.sum()) + self.reconstructions
        samples = self.budget.pose.samples_for(people, self.job.epochs)
        return self._scheduled(config, "finetune", samples, validations=5)

    def detector(self, start: Checkpoint) -> Config:
        """The detector keeps its classes, so that it starts out exactly as good as it was."""
        classes = mmdet_config.class_names(start)
        if person_labels(classes, start.source) != [0]:
            raise InputError(f"{start.source}: --fit-detector needs person to be its first class")
        config = Config.fromfile(find_config(_DETECTOR_BASE))
        config.model = mmdet_config.for_crowds(harmless(start.model, start.source), _DETECTOR_FLOOR)
        config.model.data_preprocessor.pop("pad_mask", None)
        if "mask_head" in config.model.get("roi_head", {}):
            config.model.roi_head.update(mask_head=None, mask_roi_extractor=None)
        config.load_from = str(self.folder.detector_start)
        config.custom_hooks[0].may_differ = [r"roi_head\.mask_", "ema_"]
        config.custom_hooks.append({"type": "mmposemask.ValidateFirstHook"})
        config.optim_wrapper = {
            "type": "OptimWrapper",
            "optimizer": {"type": "AdamW", "lr": _DETECTOR_RATE, "weight_decay": 0.05},
        }
        splits = {"train": "train", "val": VAL_SAMPLE, "test": "test"}
        for role, split in splits.items():
            dataset = config[f"{role}_dataloader"].dataset
            self._point_at(dataset, split)
            dataset.metainfo = {"classes": tuple(classes.values())}
        config.test_evaluator.box_file = str(self.folder.work_dir("detector") / "test.bbox.json")
        frames = len(np.unique(self.train.image_index))
        samples = self.budget.detector.samples_for(frames, self.job.detector_epochs)
        return self._scheduled(config, "detector", samples, validations=2)

    def _point_at(self, dataset: ConfigDict, split: str) -> None:
        point_at(dataset, self.folder.split(split), self.folder.images(self.job))

    def _scheduled(self, config: Config, stage: str, samples: int, validations: int) -> Config:
        own = config.train_dataloader.batch_size
        batch = own * self.budget.batch_factor
        schedule = Schedule(samples, batch, self.job.seed, self.machine.ranks, self.machine.workers)
        work_dir = self.folder.work_dir(stage)
        return schedule.apply(config, work_dir, rate_batch=own, validations=validations)


def _pretrained(source: str | None) -> dict[str, str] | None:
    if source and Path(source).exists():
        source = str(Path(source).resolve())
    return {"type": "Pretrained", "checkpoint": source} if source else None


def _take_encoder(config: Config, mae: Mapping[str, Any], weights: str | None) -> None:
    arch = mae["backbone"]["arch"]
    arch = VisionTransformer.arch_zoo[arch.lower()] if isinstance(arch, str) else arch
    config.model.backbone.arch, config.model.backbone.init_cfg = dict(arch), _pretrained(weights)
    config.model.head.in_channels = arch["embed_dims"]
    config.optim_wrapper.paramwise_cfg.num_layers = arch["num_layers"]


def _take_model(config: Config, start: PoseModel, *, add_sidecar: bool) -> None:
    """Put `start` in place of the config's model. A plain ViTPose gets the config's SideCar."""
    ours, model = config.model, copy.deepcopy(ConfigDict(start.config))
    backbone, head = start.network.backbone, start.network.head
    is_vitpose = type(backbone) in (VisionTransformer, PoseViT) and type(head) is HeatmapHead
    if add_sidecar and is_vitpose and not start.network.with_neck:
        model.backbone.update(type=ours.backbone.type, sidecar=ours.backbone.sidecar)
        model.head.update(type=ours.head.type, sidecar_channels=ours.head.sidecar_channels)
    config.model = model
    if isinstance(backbone, VisionTransformer):
        config.optim_wrapper.paramwise_cfg.num_layers = backbone.num_layers
    else:  # layer decay knows transformers only
        del config.optim_wrapper.constructor, config.optim_wrapper.paramwise_cfg

    _, centre, crop, pack = inference_steps(start.cropping)
    crop["type"] = "mmposemask.TopdownAffine"
    target = {"type": "GenerateTarget", "encoder": model.head.decoder}
    load, _, *augmentations = config.train_dataloader.dataset.pipeline[:-3]
    config.train_dataloader.dataset.pipeline = [load, centre, *augmentations, crop, target, pack]
    for loader in (config.val_dataloader, config.test_dataloader):
        loader.dataset.pipeline = inference_steps(start.cropping)
