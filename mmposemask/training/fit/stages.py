"""Run the stages in order. Each leaves files that tell a later run that it is done."""

import json
import logging
from pathlib import Path

from mmposemask.evaluation import score
from mmposemask.outputs import write_result
from mmposemask.reports.shares import shown
from mmposemask.training import runs
from mmposemask.training.fit.estimate import in_words
from mmposemask.training.fit.job import STAGES, FitJob, RunFolder
from mmposemask.training.fit.outcome import (
    AFTER,
    BEFORE,
    DETECTED_BOXES,
    GIVEN_BOXES,
    Note,
    Outcome,
)
from mmposemask.training.fit.plan import Plan, make_plan
from mmposemask.training.fit.report import write_report
from mmposemask.training.machine import Machine
from mmposemask.training.reconstruct import ANNOTATIONS, reconstruct
from mmposemask.training.redraw import Reconstruction
from mmposemask.training.scoring import SplitPredictor
from mmposemask.weights.write import copy_weights

logger = logging.getLogger("mmposemask")


def fit(
    job: FitJob,
    folder: RunFolder,
    *,
    device: str | None = None,
    gpus: int = 1,
    blur: bool = True,
    overwrite: bool = False,
) -> Outcome:
    """Check, split, run the recipe's stages if asked, fine-tune, test and report."""
    machine = Machine.choose(device, gpus)
    plan = make_plan(job, folder, machine, overwrite=overwrite)
    sizes = ", ".join(f"{part.has_pose.sum()} {name}" for name, part in plan.splits.items())
    logger.warning("People: %s. About %s to go.", sizes, in_words(plan.seconds(machine)))

    def train(stage: str) -> Path:
        return runs.train(plan.configs[stage], STAGES[stage].title, machine)

    if "pretrain" in plan.configs:
        train("pretrain")
    if plan.reconstructions and plan.mae and not (folder.reconstructions / ANNOTATIONS).exists():
        source = folder.split("train"), folder.images(job), plan.mae, plan.template
        redraw = Reconstruction(*source, count=plan.reconstructions, seed=job.seed)
        reconstruct(redraw, folder.reconstructions, device=device, blur=blur)
    if "finetune" in plan.configs:
        notes = [_keep_best("finetune", train("finetune"), folder.model, folder.start)]
    else:
        copy_weights(folder.start, folder.model)
        notes = [Note("Fine-tuning was left out, so model.pth is the starting model.")]
    if "detector" in plan.configs:
        notes.append(_keep_best("detector", train("detector"), folder.detector))

    outcome = _test(job, folder, plan, notes, device)
    write_result(folder.scores, json.dumps(outcome.as_dict(), indent=2).encode(), overwrite=True)
    write_report(outcome, job, folder, blur=blur)
    return outcome


def _keep_best(name: str, last: Path, out: Path, start: Path | None = None) -> Note:
    """Hand back what was best on validation, where round 0 is the start, and say which that is."""
    stage = STAGES[name]
    saved = runs.checkpoints(last.parent, "best_") or runs.checkpoints(last.parent)
    number, curve = max(saved), dict(runs.logged(last.parent, stage.scalar))
    first, best = shown(curve.get(0)), shown(curve.get(number))
    if number:
        copy_weights(saved[number], out)
        text = f"{out.name} is from round {number}, with validation {stage.measure} {best}"
        return Note(f"{text}, from {first} at the start.")
    if start is None or start.exists():
        path, kept = start or saved[0], "the starting model"
    else:  # it started from an MAE, with a random head
        path, kept = last, "from the last round"
    copy_weights(path, out)
    text = f"{stage.title} did not help: validation {stage.measure} never rose above {first}"
    return Note(f"{text}. {out.name} is {kept}.", warns=True)


def _test(
    job: FitJob, folder: RunFolder, plan: Plan, notes: list[Note], device: str | None
) -> Outcome:
    truth, images = plan.splits["test"], folder.images(job)
    theirs = {"detector": job.detector, "detector_config": job.detector_config}
    tuned = {"detector": folder.detector} if job.fit_detector else theirs
    predictors = {
        moment: SplitPredictor(device, pose=pose, **detector)
        for moment, pose, detector in ((BEFORE, folder.start, theirs), (AFTER, folder.model, tuned))
        if pose.exists()
    }
    scores, poses = {}, {}
    for boxes in [GIVEN_BOXES, *([DETECTED_BOXES] if job.detector or job.fit_detector else [])]:
        detect = boxes == DETECTED_BOXES
        for moment, predict in predictors.items():
            path = folder.predictions(f"{boxes} {moment}".replace(" ", "_"))
            found = predict(truth, images, path, f"Testing {boxes}, {moment}", detect=detect)
            partly = detect and job.partly_labelled
            scores[boxes, moment] = score(truth, found, partly_labelled=partly)
            poses[boxes, moment] = found
    if labeller := scores[GIVEN_BOXES, AFTER].labelled_by:
        text = f"The test labels are model-labelled, by {labeller}: scores measure agreement."
        notes = [*notes, Note(text, warns=True)]
    return Outcome(plan.splits, scores, poses[GIVEN_BOXES, AFTER], tuple(notes))
