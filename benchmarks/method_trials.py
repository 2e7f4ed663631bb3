"""What the trials of the papers' claims share: commands, short MAE runs and small configs."""

from pathlib import Path

from mmengine import Config

from mmposemask.cli.main import main as mmposemask
from mmposemask.config_files import find_config
from mmposemask.training import runs
from mmposemask.training.derived_configs import Schedule, point_at, write_config
from mmposemask.training.machine import Machine

# The masks that are compared, with their templates.
MASKS = {"random-mask": "flat", "pose-mask": "coco"}


def run(*words: object) -> None:
    if status := mmposemask([str(word) for word in words]):
        raise SystemExit(status)


def pretrain(name: str, template: str, data: Path, samples: int, seed: int, out: Path) -> Path:
    """Train that shipped MAE config on the training people of `data`, and give its checkpoint."""
    config = Config.fromfile(find_config(name))
    dataset = config.train_dataloader.dataset
    point_at(dataset, data / "annotations" / "train.json", data / "images")
    dataset.pipeline[-2].template = template
    batch = config.train_dataloader.batch_size
    machine = Machine.choose()
    schedule = Schedule(samples, batch, seed, workers=machine.workers)
    write_config(schedule.apply(config, out, rate_batch=batch, validations=0), out / "config.py")
    return runs.train(out / "config.py", out.name, machine)


def write_arm(config: Config, name: str, out: Path) -> Path:
    path = out / "configs" / f"{name}.py"
    write_config(config, path)
    return path
