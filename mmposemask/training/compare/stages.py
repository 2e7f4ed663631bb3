"""Check every entry, train what is not trained yet, score all, and write the table."""

from dataclasses import replace
from pathlib import Path

from mmposemask.errors import InputError
from mmposemask.evaluation import compare
from mmposemask.labels import Labels
from mmposemask.reports.comparison import ComparisonTable, Row
from mmposemask.training.compare.cost import count_parameters, crops_a_second
from mmposemask.training.compare.job import CompareJob, Entry, read_entries, read_split
from mmposemask.training.compare.runs import Run, claim_training, given_run
from mmposemask.training.derived_configs import Schedule
from mmposemask.training.fit.budget import Budget
from mmposemask.training.runs import check_ranks

_HELD_OUT = ("test", "val")


def compare_models(
    job: CompareJob, out: Path, *, ranks: int = 1, overwrite: bool = False
) -> ComparisonTable:
    """Every config is scored as its last step left it, so the test split chooses nothing."""
    check_ranks(ranks)
    entries = read_entries(job.entries)
    tests = [read_split(folder, *_HELD_OUT) for folder in job.tests or [job.data]]
    if len({test.name for test in tests}) < len(tests):
        raise InputError("two --test-data folders have the same name; rename one")
    runs = {entry: [given_run(entry, job, out)] for entry in entries if not entry.trains}
    parameters = {entry: count_parameters(run) for entry, (run,) in runs.items()}
    notes = ["Scored with the labelled boxes, and no cap on people."]
    if to_train := [entry for entry in entries if entry.trains]:
        trained, note = _claim_all(to_train, job, out, ranks, overwrite)
        runs |= trained
        notes.append(note)

    poses: dict[tuple[str, Entry], list[Labels]] = {}
    for seed in range(job.seeds):  # seed by seed, so that a stopped job has a whole comparison
        for entry in entries:
            for run in runs[entry][seed : seed + 1]:
                run.train()
                for test in tests:
                    poses.setdefault((test.name, entry), []).append(run.poses(test))

    parameters |= {entry: count_parameters(runs[entry][0]) for entry in to_train}
    speeds = {entry: crops_a_second(runs[entry][0], tests[0]) for entry in entries}
    rows = [
        Row(
            test.name,
            entry.name,
            len(runs[entry]) * entry.trains,
            compare(test.labels, poses[test.name, entries[0]], poses[test.name, entry]).measures,
            parameters[entry],
            speeds[entry],
        )
        for test in tests
        for entry in entries
    ]
    for test in tests:
        people, frames = test.labels.has_pose.sum(), len(test.labels.images)
        notes.append(f"{test.name}: {people:,} people in {frames:,} images.")
        if test.labels.info.get("model_labelled"):
            notes.append("Those labels are model-labelled: the scores measure agreement.")
    table = ComparisonTable(tuple(rows), tuple(notes))
    table.write(out, overwrite=overwrite)
    return table


def _claim_all(
    entries: list[Entry], job: CompareJob, out: Path, ranks: int, overwrite: bool
) -> tuple[dict[Entry, list[Run]], str]:
    """The runs of each config, and a note on their budget."""
    splits = read_split(job.data, "train"), read_split(job.data, *_HELD_OUT)
    people = int(splits[0].labels.has_pose.sum())
    workers = Budget.for_this_machine(ranks).workers
    schedule = Schedule(max(1, round(job.epochs * people)), job.batch_size, 0, ranks, workers)
    runs = {
        entry: [
            claim_training(entry, job, replace(schedule, seed=seed), splits, out, overwrite)
            for seed in range(job.seeds)
        ]
        for entry in entries
    }
    return runs, (
        f"Each config trained for {schedule.steps:,} steps of {job.batch_size * ranks}, on "
        f"{people:,} people and the copies of them that it names, and on no other dataset."
    )
