"""Hooks that keep a run from going wrong in silence."""

import math
from typing import Any

import numpy as np
from mmengine.hooks import Hook
from mmengine.model import is_model_wrapper
from mmengine.runner import EpochBasedTrainLoop, Runner, set_random_seed
from torch import nn

from mmposemask.errors import InputError
from mmposemask.registry import HOOKS


def bare_model(runner: Runner) -> nn.Module:
    """Without the wrapper that several ranks put around it."""
    return runner.model.module if is_model_wrapper(runner.model) else runner.model


@HOOKS.register_module()
class ValidateFirstHook(Hook):
    """Score the starting weights, which also finds faults in the validation data at once.

    A resumed run repeats a validation that was due: MMEngine saves first, and a kill may follow.
    """

    priority = "LOWEST"  # after the hooks that log and save have set themselves up

    def before_train(self, runner: Runner) -> None:
        loop = runner.train_loop
        by_epoch = isinstance(loop, EpochBasedTrainLoop)
        done, last = (loop.epoch, loop.max_epochs) if by_epoch else (loop.iter, loop.max_iters)
        if runner.val_loop is not None and (done % loop.val_interval == 0 or done == last):
            runner.val_loop.run()
            runner.model.train()


@HOOKS.register_module()
class ReseedHook(Hook):
    """Seed each epoch by its number, so that a resumed run draws what an unbroken one would.

    MMEngine saves no random state. The training loader must not have persistent workers.
    """

    def before_train_epoch(self, runner: Runner) -> None:
        generator = np.random.default_rng([runner.seed, runner.rank, runner.epoch])
        set_random_seed(int(generator.integers(2**31)))
        # MMEngine's gives every epoch's workers the same seeds. Without it, torch draws theirs.
        runner.train_dataloader.worker_init_fn = None


@HOOKS.register_module()
class FiniteLossHook(Hook):
    """Stop when the loss turns NaN or infinite, before a checkpoint of it replaces a good one."""

    priority = "HIGHEST"

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        loss = float(outputs["loss"].detach())
        if not math.isfinite(loss):
            raise _diverged(runner, f"the loss is {loss} at step {runner.iter + 1}")

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        """A step with a finite loss can still spoil the weights, as only the next would show."""
        step = checkpoint["meta"]["iter"]
        for name, parameter in bare_model(runner).named_parameters():
            if not parameter.isfinite().all():
                raise _diverged(runner, f"{name} is not finite after step {step}")


def _diverged(runner: Runner, sign: str) -> InputError:
    return InputError(
        f"{runner.work_dir}: {sign}; the last checkpoint is kept. Lower the learning rate or set "
        "FastTrainingHook's bf16=False"
    )
