"""Everything that has to be settled before the first training step."""

from dataclasses import dataclass
from pathlib import Path

from mmposemask.config_files import load_config
from mmposemask.labels import Labels
from mmposemask.outputs import tentative_run
from mmposemask.training.derived_configs import write_config
from mmposemask.training.fit.budget import Budget
from mmposemask.training.fit.configs import StageConfigs
from mmposemask.training.fit.data import VAL_SAMPLE, read_splits, write_splits
from mmposemask.training.fit.estimate import time_stage
from mmposemask.training.fit.inputs import Inputs
from mmposemask.training.fit.job import FROM_MAE, FitJob, RunFolder
from mmposemask.training.fit.unlabelled import unlabelled_people
from mmposemask.training.machine import Machine
from mmposemask.training.template import make_template
from mmposemask.weights.write import write_weights


@dataclass(frozen=True)
class Plan:
    splits: dict[str, Labels]
    configs: dict[str, Path]  # of the stages that train
    mae: str | None  # the one that reconstructs
    template: str
    reconstructions: int

    def seconds(self, machine: Machine) -> float:
        """About how long the rest of the run takes."""
        test = self.splits["test"]
        # `predict`'s path scores the two models in about the time that `Runner` needs for one.
        inferred = {
            "pretrain": self.reconstructions / 2,
            "finetune": int(test.has_pose.sum()),
            "detector": 2 * len(test.images),
        }
        times = {s: time_stage(load_config(path), machine) for s, path in self.configs.items()}
        return sum(each.remaining + each.inference * inferred[s] for s, each in times.items())


def make_plan(job: FitJob, folder: RunFolder, machine: Machine, *, overwrite: bool = False) -> Plan:
    """Claim the folder, and write each split, starting model and config that is not there yet."""
    job.check()
    inputs = Inputs(job, machine)
    if overwrite or not folder.record.exists():
        inputs.check()
    with tentative_run(
        folder.record,
        inputs.record(),
        outputs=folder.OUTPUTS,
        inputs=inputs.paths(),
        overwrite=overwrite,
    ):
        return _complete(inputs, folder)


def _complete(inputs: Inputs, folder: RunFolder) -> Plan:
    job, machine = inputs.job, inputs.machine
    budget = Budget.for_device(machine.device)
    if not folder.split(VAL_SAMPLE).exists():
        write_splits(inputs.splits, inputs.seats, job, folder, budget.validation_people)
    splits = read_splits(folder)
    stages = StageConfigs(job, folder, budget, splits["train"], machine)
    if job.runs("template") and not folder.template.with_suffix(".png").exists():
        make_template(folder.split("train"), folder.template, overwrite=True)
    if job.pose != FROM_MAE and not folder.start.exists():
        write_weights(inputs.start, folder.start)

    wanted = {stage: job.runs(stage) for stage in ("pretrain", "finetune")}
    wanted["detector"] = job.fit_detector
    configs = {stage: folder.config(stage) for stage, runs in wanted.items() if runs}
    missing = {stage for stage, path in configs.items() if not path.exists()}
    mae = job.mae
    if "pretrain" in missing:
        unlabelled = unlabelled_people(inputs, folder, budget.unlabelled_frames)
        write_config(stages.pretrain(inputs.mae if mae else None, unlabelled), configs["pretrain"])
    if "pretrain" in configs:
        rounds = load_config(configs["pretrain"]).train_cfg.max_epochs
        mae = str(folder.work_dir("pretrain") / f"epoch_{rounds}.pth")
    if "finetune" in missing:
        start = None if job.pose == FROM_MAE else inputs.pose
        write_config(stages.finetune(start, inputs.mae, mae), configs["finetune"])
    if "detector" in missing:
        named = inputs.detector_to_fit
        write_weights({"state_dict": named.checkpoint.tensors}, folder.detector_start)
        write_config(stages.detector(named.described), configs["detector"])
    return Plan(splits, configs, mae, stages.template, stages.reconstructions)
