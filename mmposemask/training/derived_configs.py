"""Point a config at other data, cut it to a budget, and write it out."""

import logging
from dataclasses import dataclass
from pathlib import Path

import torch
from mmengine.config import Config, ConfigDict

from mmposemask.config_files import plain_text
from mmposemask.errors import InputError
from mmposemask.outputs import write_result
from mmposemask.skeleton import COCO, Skeleton
from mmposemask.weights.config_text import parse_config_text

logger = logging.getLogger("mmposemask")

DATASET_NAME = "class_pose"
ROUNDS = 10  # a run is saved after each, whatever its length
ROUND_STEPS = 8  # about the fewest that are worth a save
_RESEED = {"type": "mmposemask.ReseedHook"}


@dataclass(frozen=True)
class Schedule:
    """Training in equal rounds, with a short warm-up and a cosine."""

    samples: int
    batch: int  # of one rank
    seed: int = 0
    ranks: int = 1
    workers: int = 0

    @property
    def rounds(self) -> int:
        return min(ROUNDS, -(-self.samples // (self.batch * self.ranks * ROUND_STEPS)))

    @property
    def steps(self) -> int:
        return self.rounds * -(-self.samples // (self.batch * self.ranks * self.rounds))

    def apply(self, config: Config, work_dir: Path, *, rate_batch: int, validations: int) -> Config:
        """The config's rate is meant for `rate_batch`, and moves with the root of the batch."""
        batch, round_steps = self.batch * self.ranks, self.steps // self.rounds
        config.optim_wrapper.optimizer.lr *= (batch / rate_batch) ** 0.5
        config.auto_scale_lr = {"base_batch_size": batch}
        loader = config.train_dataloader
        loader.batch_size = self.batch
        loader.sampler = {
            "type": "mmposemask.RoundSampler",
            "samples": round_steps * batch,
            "seed": self.seed,
        }
        config.train_cfg = {"by_epoch": True, "max_epochs": self.rounds}
        if validations:
            config.train_cfg.val_interval = -(-self.rounds // validations)
        else:
            config.val_cfg = config.val_dataloader = config.val_evaluator = None
            config.default_hooks.checkpoint.update(save_best=None, rule=None)
        warm_up = max(2, min(500, self.steps // 10))
        config.param_scheduler = [
            {"type": "LinearLR", "start_factor": 0.01, "by_epoch": False, "end": warm_up},
            {"type": "CosineAnnealingLR", "by_epoch": False},
        ]
        config.default_hooks.logger.interval = max(1, round_steps // 5)
        config.default_hooks.checkpoint.update(
            type="mmposemask.WholeCheckpointHook", by_epoch=True, interval=1, max_keep_ckpts=1
        )
        config.randomness = {"seed": self.seed, "diff_rank_seed": True}
        hooks = [hook for hook in config.custom_hooks if hook != _RESEED]
        config.custom_hooks = [*hooks, _RESEED]
        config.work_dir = str(work_dir)
        if not torch.cuda.is_available():
            config.env_cfg.dist_cfg.backend = "gloo"
        for name in ("train_dataloader", "val_dataloader", "test_dataloader"):
            if config.get(name):
                config[name].update(num_workers=self.workers, persistent_workers=self.workers > 0)
        loader.persistent_workers = False  # each round's get their own seeds
        return config


def point_at(dataset: ConfigDict, labels: Path, images: Path) -> None:
    """By absolute paths, so that the config runs from anywhere."""
    folder = {"img": str(images.resolve())}
    dataset.update(data_root="", ann_file=str(labels.resolve()), data_prefix=folder)


def set_joints(model: ConfigDict, skeleton: Skeleton) -> None:
    """In the `model` section of a pose config."""
    head, joints = model.head, len(skeleton)
    if "num_joints" in head:  # it regresses coordinates
        head.num_joints = joints
    else:
        has_offsets = (head.get("decoder") or {}).get("heatmap_type") == "combined"
        head.out_channels = joints * (3 if has_offsets else 1)
    model.get("test_cfg", {}).pop("output_keypoint_indices", None)
    if not skeleton.can_mirror:
        model.get("test_cfg", {}).update(flip_test=False)


def use_skeleton(config: Config, skeleton: Skeleton) -> None:
    """Give a pose config, which trains on a `CombinedDataset`, those joints."""
    set_joints(config.model, skeleton)
    combined = config.train_dataloader.dataset
    if not skeleton.can_mirror:
        logger.warning(
            "Images are not mirrored, as the joints' names do not pair up as left_X and right_X"
        )
        combined.pipeline = [
            step for step in combined.pipeline if not step["type"].endswith("RandomFlip")
        ]
    if skeleton != COCO:
        held_out = [config.get(f"{role}_dataloader") for role in ("val", "test")]
        for dataset in (combined, *combined.datasets, *(each.dataset for each in held_out if each)):
            dataset.metainfo = skeleton.to_metainfo(DATASET_NAME)


def write_config(config: Config, path: Path) -> None:
    """One plain file with nothing to inherit. Names from the user's files must stay text in it."""
    text = plain_text(config)
    if "{{" in text or any(value != config[key] for key, value in parse_config_text(text).items()):
        raise InputError(
            f"{path}: a path or joint name has braces that MMEngine expands; rename it"
        )
    write_result(path, text.encode(), overwrite=True)
