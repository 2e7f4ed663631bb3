"""Check every entry, train what is not trained yet, score all, and write the table."""

from collections.abc import Sequence
from functools import cache, reduce
from pathlib import Path

from mmposemask.errors import InputError
from mmposemask.evaluation import compare
from mmposemask.labels import Labels, select_joints
from mmposemask.labels.joints import shared_joints
from mmposemask.reports.comparison import ComparisonTable, Row
from mmposemask.reports.counts import counted
from mmposemask.training.compare.cost import crops_a_second
from mmposemask.training.compare.job import CompareJob, Split, read_entries, read_split
from mmposemask.training.compare.runs import Claims, Run, given_run
from mmposemask.training.derived_configs import Schedule
from mmposemask.training.machine import Machine


def compare_models(
    job: CompareJob, out: Path, *, device: str | None = None, gpus: int = 1, overwrite: bool = False
) -> ComparisonTable:
    """Every config is scored as its last step left it, so the test split chooses nothing."""
    machine, entries = Machine.choose(device, gpus), read_entries(job.entries)
    held_out = cache(lambda folder: read_split(folder, "test", "val"))
    tests = [held_out(folder) for folder in job.tests or [job.data]]
    if len({test.name for test in tests}) < len(tests):
        raise InputError("two --test-data folders have the same name; rename one")
    runs = {entry: [given_run(entry, job, out)] for entry in entries if not entry.trains}
    notes = ["Scored with the labelled boxes, and no cap on people."]

    if to_train := [entry for entry in entries if entry.trains]:
        train = read_split(job.data, "train")
        people = int(train.labels.has_pose.sum())
        samples = max(1, round(job.epochs * people))
        schedule = Schedule(samples, job.batch_size, ranks=gpus, workers=machine.workers)
        claims = Claims(job, train, [held_out(job.data), *tests], out, overwrite)
        runs |= claims.runs(to_train, schedule)
        notes.append(
            f"Each config trained for {counted(schedule.steps, 'step')} of "
            f"{job.batch_size * gpus}, on {counted(people, 'person')} and the copies of them that "
            "it names, and on no other dataset."
        )
    for seed in range(job.seeds):  # seed by seed, so that a stopped job has a whole comparison
        for entry in to_train:
            runs[entry][seed].train(machine)

    poses, speeds = zip(*(_measure(runs[entry], tests, device) for entry in entries), strict=True)
    truths = {test.name: _on_shared_joints(test, poses) for test in tests}
    rows = [
        Row(
            test.name,
            entry.name,
            len(runs[entry]) * entry.trains,
            compare(truths[test.name], poses[0][test.name], own[test.name]).measures,
            runs[entry][0].parameters,
            speed,
        )
        for test in tests
        for entry, own, speed in zip(entries, poses, speeds, strict=True)
    ]
    for test in tests:
        truth, labelled = truths[test.name], len(test.labels.skeleton)
        posed, frames, joints = truth.has_pose.sum(), len(truth.images), len(truth.skeleton)
        notes.append(f"{test.name}: {counted(posed, 'person')} in {counted(frames, 'image')}.")
        if joints < labelled:
            notes.append(f"Scored on the {joints} of its {labelled} joints that every entry has.")
        if test.labels.info.get("model_labelled"):
            notes.append("Those labels are model-labelled: the scores measure agreement.")
    table = ComparisonTable(tuple(rows), tuple(notes))
    table.write(out, overwrite=overwrite)
    return table


def _on_shared_joints(test: Split, entries: Sequence[dict[str, list[Labels]]]) -> Labels:
    predicted = [poses.skeleton for entry in entries for poses in entry[test.name]]
    return select_joints(test.labels, reduce(shared_joints, predicted, test.labels.skeleton))


def _measure(
    seeds: list[Run], tests: list[Split], device: str | None
) -> tuple[dict[str, list[Labels]], float]:
    """Each test's poses from each seed of one entry, and its crops a second."""
    poses: dict[str, list[Labels]] = {test.name: [] for test in tests}
    for run in seeds:
        predict = run.predictor(device)
        for test in tests:
            poses[test.name].append(run.poses(predict, test))
    return poses, crops_a_second(predict.pipeline, tests[0])
