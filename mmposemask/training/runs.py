"""Run a config through MMEngine's `Runner`, with a progress bar in place of its console log."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.hooks import Hook
from mmengine.runner import Runner
from tqdm import tqdm


class _ProgressHook(Hook):
    def __init__(self, title: str) -> None:
        self.title = title

    def before_train(self, runner: Runner) -> None:
        self.bar = tqdm(desc=self.title, total=runner.max_iters, initial=runner.iter, unit="step")

    def before_test(self, runner: Runner) -> None:
        self.bar = tqdm(desc=self.title, total=len(runner.test_dataloader), unit="batch")

    def after_train_iter(self, runner: Runner, outputs: Any = None, **_: Any) -> None:
        self.bar.set_postfix(loss=f"{outputs['loss'].item():.3g}", refresh=False)
        self.bar.update()

    def after_test_iter(self, runner: Runner, **_: Any) -> None:
        self.bar.update()

    def after_run(self, runner: Runner) -> None:
        self.bar.close()


@contextmanager
def _quiet_runner(config: Config, title: str) -> Iterator[Runner]:
    """The whole log still goes to its file in the config's `work_dir`."""
    with redirect_stdout(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        runner = Runner.from_cfg(config)
        runner.register_hook(_ProgressHook(title))
        yield runner


def train(config: Config, title: str) -> Path:
    """Train for the config's epochs, or go on from its last checkpoint. Returns the final one."""
    final = Path(config.work_dir, f"epoch_{config.train_cfg.max_epochs}.pth")
    if not final.exists():
        config.resume = True
        with _quiet_runner(config, title) as runner:
            runner.train()
    return final


def test(config: Config, checkpoint: Path, title: str) -> dict[str, float]:
    """The metrics of `checkpoint` on the config's test data."""
    config.load_from, config.resume = str(checkpoint), False
    with _quiet_runner(config, title) as runner:
        return runner.test()
