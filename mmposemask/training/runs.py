"""Run a config file through MMEngine's `Runner`, with a progress bar for its console log."""

import gc
import io
import json
import subprocess
import sys
import uuid
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from mmengine.config import Config
from mmengine.hooks import Hook
from mmengine.logging import MMLogger
from mmengine.runner import Runner
from tqdm import tqdm

from mmposemask.config_files import load_config
from mmposemask.errors import InputError
from mmposemask.outputs import naming
from mmposemask.training.machine import Machine

_FINISHED = "finished"  # an empty file in `work_dir`: the last epoch is also validated


class _ProgressHook(Hook):
    def __init__(self, bar: tqdm) -> None:
        self.bar = bar

    def before_train(self, runner: Runner) -> None:
        self.bar.reset(runner.max_iters)
        self.bar.initial = self.bar.last_print_n = self.bar.n = runner.iter

    def before_val(self, runner: Runner) -> None:
        self.bar.set_postfix_str("validating")

    def after_train_iter(self, runner: Runner, outputs: Any = None, **_: Any) -> None:
        self.bar.set_postfix(loss=f"{outputs['loss'].item():.3g}", refresh=False)
        self.bar.update()


@contextmanager
def quietly() -> Iterator[None]:
    """Keep MMEngine off the console. A `Runner` still logs to the file in its `work_dir`."""
    with (
        redirect_stdout(io.StringIO()),
        warnings.catch_warnings(),
        patch("logging.raiseExceptions", False),  # or a full disk prints a traceback for each line
    ):
        warnings.simplefilter("ignore")
        MMLogger.get_instance(uuid.uuid4().hex)  # an earlier logger holds the real stdout
        yield


def checkpoints(work_dir: str | Path, prefix: str = "epoch_") -> dict[int, Path]:
    """The files whose names start so, by their epoch."""
    by_ending = {p.stem.rpartition("_")[2]: p for p in Path(work_dir).glob(f"{prefix}*.pth")}
    return {int(ending): path for ending, path in by_ending.items() if ending.isdecimal()}


def epochs_done(work_dir: str | Path) -> int:
    return max(checkpoints(work_dir), default=0)


def train(config_file: Path, title: str, machine: Machine) -> Path:
    """Train for the config's epochs, or go on from its last checkpoint. Returns the final one."""
    config = load_config(config_file)
    work_dir = Path(config.work_dir)
    finished = work_dir / _FINISHED
    if not finished.exists() or epochs_done(work_dir) < config.train_cfg.max_epochs:
        finished.unlink(missing_ok=True)
        if machine.ranks == 1:
            with _on(machine.device), naming(work_dir):
                _train_here(config, title)
        else:
            gc.collect()
            torch.cuda.empty_cache()  # rank 0 needs the memory that this process has used
            launcher = "torch.distributed.run", "--standalone", f"--nproc_per_node={machine.ranks}"
            command = [sys.executable, "-m", *launcher, "-m", __name__, str(config_file), title]
            if subprocess.run(command).returncode:
                raise InputError(f"{work_dir}: training stopped; the cause is shown above")
        finished.touch()
    return checkpoints(work_dir)[epochs_done(work_dir)]


@contextmanager
def _on(device: torch.device) -> Iterator[None]:
    """MMEngine has no setting for the device. It takes any accelerator, Apple's included."""
    gpu = device.index if device.type == "cuda" else -1
    with patch("mmengine.device.utils.DEVICE", device.type), torch.cuda.device(gpu):
        yield


def _train_here(config: Config, title: str) -> None:
    # Or MMEngine would lay its text out anew for every checkpoint, which takes seconds.
    config = Config(config.to_dict(), filename=config.filename, format_python_code=False)
    if saved := checkpoints(config.work_dir):
        config.resume, config.load_from = True, str(saved[max(saved)])
    # MMEngine keeps one visualiser and one scope for each name, which would be an earlier run's.
    config.experiment_name = config.visualizer.name = uuid.uuid4().hex
    with quietly():
        runner = Runner.from_cfg(config)
        with tqdm(desc=title, unit="step", disable=runner.rank != 0) as bar:
            runner.register_hook(_ProgressHook(bar))
            runner.train()


def logged(work_dir: Path, name: str) -> list[tuple[int, float]]:
    """(step, value) of a logged scalar over all the runs in `work_dir`; a later run's value wins.

    The step of a training scalar is its iteration, and that of a validation one is its epoch.
    """
    values = {}
    for path in sorted(work_dir.glob("*/vis_data/scalars.json")):
        for line in path.read_bytes().splitlines():
            with suppress(ValueError, KeyError):  # a line that a kill tore, or of other scalars
                record = json.loads(line)
                values[record["step"]] = record[name]
    return sorted(values.items())


if __name__ == "__main__":  # one rank of several
    own_config = Config.fromfile(sys.argv[1])
    own_config.launcher = "pytorch"
    _train_here(own_config, sys.argv[2])
    torch.distributed.destroy_process_group()
