"""One entry with one seed: its folder, its training and its poses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from mmengine.config import Config

from mmposemask.config_files import plain_text
from mmposemask.errors import InputError
from mmposemask.inference.load import is_onnx
from mmposemask.labels import Labels
from mmposemask.labels.frames import labels_fingerprint
from mmposemask.outputs import claim_run, delete_outputs, fingerprint, text_digest
from mmposemask.training import runs
from mmposemask.training.compare.configs import (
    local_weights,
    put_on_data,
    read_copies,
    read_top_down,
    with_seed,
)
from mmposemask.training.compare.cost import count_parameters, parameters_in
from mmposemask.training.compare.job import CompareJob, Entry, Split
from mmposemask.training.derived_configs import Schedule, write_config
from mmposemask.training.machine import Machine
from mmposemask.training.scoring import SplitPredictor
from mmposemask.weights import build_model, read_checkpoint
from mmposemask.weights.write import copy_weights

_OUTPUTS = ("config.py", "training", "model.pth")


@dataclass(frozen=True)
class Run:
    title: str
    folder: Path
    parameters: int
    pose: str  # as `PosePipeline` takes them
    pose_config: str | None = None

    def train(self, machine: Machine) -> None:
        if not Path(self.pose).exists():
            last = runs.train(self.folder / "config.py", self.title, machine)
            copy_weights(last, Path(self.pose))
        delete_outputs(self.folder, ["training/*.pth"])  # with the optimiser, thrice the model

    def predictor(self, device: str | None) -> SplitPredictor:
        device = None if is_onnx(self.pose) else device  # it always runs on the CPU
        return SplitPredictor(device, pose=self.pose, pose_config=self.pose_config)

    def poses(self, predict: SplitPredictor, test: Split) -> Labels:
        key = text_digest(f"{labels_fingerprint(test.labels)} {test.images.resolve()}")
        path = self.folder / f"poses_{key}.json"
        return predict(test.labels, test.images, path, f"{self.title}: {test.name}")


def given_run(entry: Entry, job: CompareJob, out: Path) -> Run:
    config = job.pose_config if Path(entry.source).exists() and not is_onnx(entry.source) else None
    parameters = parameters_in(entry.source, config)
    return Run(entry.name, out / entry.name, parameters, entry.source, config)


@dataclass(frozen=True)
class _Checked:
    run: Run
    config: Config
    schedule: Schedule
    settings: dict
    weights: list[str]


class Claims:
    """Checks all that each training run needs, and writes its config."""

    def __init__(
        self, job: CompareJob, train: Split, held_out: Sequence[Split], out: Path, overwrite: bool
    ) -> None:
        """`held_out` starts with the split of the folder that `train` is from."""
        self.job, self.train, self.held_out = job, train, held_out
        self.out, self.overwrite = out.resolve(), overwrite
        # Entries and seeds share most of their files.
        self._read_copies, self._fingerprint = cache(read_copies), cache(_sound_fingerprint)

    def runs(self, entries: Sequence[Entry], schedule: Schedule) -> dict[Entry, list[Run]]:
        """One for each seed. No earlier run is replaced until every entry has been checked."""
        checked = {entry: self._check(entry, schedule) for entry in entries}
        return {entry: [self._claim(each) for each in seeds] for entry, seeds in checked.items()}

    def _check(self, entry: Entry, schedule: Schedule) -> list[_Checked]:
        given = read_top_down(entry.source, self.job.cfg_options)
        made: list[_Checked] = []
        for seed in range(self.job.seeds):
            config, folder = with_seed(given, seed), self.out / entry.name / f"seed_{seed}"
            settings, weights = self._settle(entry, config, schedule)
            parameters = made[0].run.parameters if made else _parameters(config, entry.source)
            run = Run(f"{entry.name}, seed {seed}", folder, parameters, str(folder / "model.pth"))
            made.append(_Checked(run, config, replace(schedule, seed=seed), settings, weights))
        return made

    def _claim(self, checked: _Checked) -> Run:
        """An unchanged run is kept, to resume."""
        record = checked.run.folder / "run.json"
        claim = partial(
            claim_run, record, checked.settings, outputs=_OUTPUTS, inputs=checked.weights
        )
        try:
            claim(overwrite=False)
        except InputError:
            if not self.overwrite:
                raise
            claim(overwrite=True)
        _write_scheduled(checked.config, checked.schedule, checked.run.folder)
        return checked.run

    def _settle(self, entry: Entry, config: Config, schedule: Schedule) -> tuple[dict, list[str]]:
        """Put `config` on the data. Returns what tells this run from another, and its weights."""
        as_given = text_digest(plain_text(config))
        parts = put_on_data(config, self.train, self.held_out[0])
        copies = [self._read_copies(part.ann_file, part.data_prefix.img) for part in parts]
        self._refuse_leaks(entry, copies)
        weights = local_weights(config)
        settings = {
            "format": 1,
            "config": as_given,
            "labels": [labels_fingerprint(each) for each in (self.train.labels, *copies)],
            "images": self.train.images.resolve(),
            "weights": [self._fingerprint(file) for file in weights],
            "steps": schedule.steps,
            "batch": schedule.batch * schedule.ranks,
        }
        return settings, weights

    def _refuse_leaks(self, entry: Entry, copies: list[Labels]) -> None:
        names = {image.file_name for image in self.train.labels.images}
        names |= {str(i.extra.get("source", i.file_name)) for each in copies for i in each.images}
        seen = {(self.train.images / name).resolve() for name in names}
        for test in self.held_out:
            for image in test.labels.images:
                if (test.images / image.file_name).resolve() in seen:
                    raise InputError(
                        f"{test.path}: {entry.name} would train on its {image.file_name}, or on "
                        "a copy of it; train and reconstruct on training frames only"
                    )


def _sound_fingerprint(weights: str) -> str:
    read_checkpoint(weights)
    return fingerprint(weights)


def _parameters(config: Config, source: str) -> int:
    model = {**config.model, "data_preprocessor": None}  # which may name an MAE's file
    return count_parameters(build_model(model, "mmpose", source))


def _write_scheduled(config: Config, schedule: Schedule, folder: Path) -> None:
    rate_batch = config.get("auto_scale_lr", {}).get("base_batch_size")
    rate_batch = rate_batch or config.train_dataloader.batch_size
    config.resume = False
    schedule.apply(config, folder / "training", rate_batch=rate_batch, validations=0)
    write_config(config, folder / "config.py")
