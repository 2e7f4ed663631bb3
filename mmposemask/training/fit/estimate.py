"""Estimate how long a stage will take, by timing one batch of it on this machine."""

import copy
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from mmengine.config import Config
from mmengine.dataset import default_collate, pseudo_collate
from mmengine.model import revert_sync_batchnorm
from mmengine.optim import build_optim_wrapper
from mmengine.registry import DATASETS, MODELS, DefaultScope
from torch import no_grad

from mmposemask.engine.fast_training import speed_up
from mmposemask.training.machine import Machine
from mmposemask.training.runs import epochs_done, quietly

_PROBE_SAMPLES = 8  # of validation, which is slow in float32


@dataclass(frozen=True)
class StageTime:
    remaining: float  # seconds of training and validation
    inference: float  # seconds a sample


def time_stage(config: Config, machine: Machine) -> StageTime:
    config = copy.deepcopy(config)
    loader, schedule = config.train_dataloader, config.train_cfg
    rounds = schedule.max_epochs - epochs_done(config.work_dir)
    if rounds <= 0:
        return StageTime(0, 0)
    if loader.dataset.type == "CombinedDataset":
        del loader.dataset.datasets[1:]  # the reconstructions are not made yet
    collate = default_collate if "collate_fn" in loader else pseudo_collate

    with quietly(), DefaultScope.overwrite_default_scope(config.default_scope):
        model = MODELS.build({"data_preprocessor": config.get("data_preprocessor"), **config.model})
        model = revert_sync_batchnorm(model).to(machine.device)
        optimiser = build_optim_wrapper(model, config.optim_wrapper)
        for hook in config.custom_hooks:
            if hook.type == "mmposemask.FastTrainingHook":
                speed_up(model, optimiser.optimizer, bf16=hook.get("bf16", True))
        train, val = (DATASETS.build(each.dataset) for each in (loader, config.val_dataloader))

        def train_step() -> None:
            batch = collate([train[i % len(train)] for i in range(loader.batch_size)])
            float(model.train_step(batch, optimiser)["loss"].detach())

        step = _second_run(train_step)
        probed = min(_PROBE_SAMPLES, config.val_dataloader.batch_size, len(val))
        model.eval()
        with no_grad():
            batch = collate([val[i] for i in range(probed)])
            inference = _second_run(partial(model.val_step, batch)) / probed

    steps = rounds * loader.sampler.samples / (loader.batch_size * machine.ranks)
    validated = (1 + rounds / schedule.val_interval) * len(val) / machine.ranks
    return StageTime(steps * step + validated * inference, inference)


def _second_run(call: Callable[[], object]) -> float:
    """The first run sets kernels and buffers up."""
    call()
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def in_words(seconds: float) -> str:
    minutes = max(1, round(seconds / 60))
    return f"{minutes} min" if minutes < 90 else f"{minutes / 60:.1f} h"
