"""The page that `fit` ends with."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mmposemask.reports.page import Page
from mmposemask.reports.shares import shown
from mmposemask.reports.worst_cases import add_worst_cases
from mmposemask.training.fit.job import STAGES, FitJob, RunFolder, Stage
from mmposemask.training.fit.outcome import AFTER, GIVEN_BOXES, Outcome
from mmposemask.training.runs import logged


def write_report(outcome: Outcome, job: FitJob, folder: RunFolder, *, blur: bool) -> None:
    page = Page(f"A pose model fitted to {job.labels.name}")
    for note in outcome.notes:
        page.paragraph(note.text, warning=note.warns)
    page.heading("Scores")
    header, *rows = outcome.rows()
    page.table(header, rows)
    _add_breakdowns(page, outcome)

    page.heading("Data")
    splits = outcome.splits
    for text in filter(None, map(splits["train"].info.get, ("description", "split"))):
        page.paragraph(str(text))
    page.table(
        ["Split", "Frames", "People with a pose"],
        [(name, len(part.images), part.has_pose.sum()) for name, part in splits.items()],
    )

    trained = [stage for stage in STAGES if folder.config(stage).exists()]
    if trained:
        page.heading("Training")
    for stage in trained:
        page.figure(_curves(folder.work_dir(stage), STAGES[stage]))

    page.heading("The worst cases of the test split")
    add_worst_cases(page, splits["test"], outcome.predictions, folder.images(job), blur=blur)
    page.write(folder.report)


def _add_breakdowns(page: Page, outcome: Outcome) -> None:
    moments = {m: scores for (boxes, m), scores in outcome.scores.items() if boxes == GIVEN_BOXES}
    page.table(
        ["AP with given boxes", "People", *moments],
        [
            (
                f"{by}: {part}",
                each.people,
                *(shown(s.breakdowns[by][part].ap) for s in moments.values()),
            )
            for by, parts in moments[AFTER].breakdowns.items()
            for part, each in parts.items()
            if each.people
        ],
    )
    page.table(
        ["Joints placed correctly", "Labelled", *moments],
        [
            (name, each.labelled, *(shown(s.joints[name].correct) for s in moments.values()))
            for name, each in moments[AFTER].joints.items()
        ],
    )


def _curves(work_dir: Path, stage: Stage) -> Figure:
    figure = Figure(figsize=(7, 2.8), layout="constrained")
    figure.suptitle(stage.title)
    training, validation = figure.subplots(1, 2)
    training.plot(*zip(*logged(work_dir, "loss"), strict=True))
    training.set(xlabel="Step", ylabel="Training loss")
    validation.plot(*zip(*logged(work_dir, stage.scalar), strict=True), "o-")
    validation.set(xlabel="Round", ylabel=f"Validation {stage.measure}")
    for axes in (training, validation):
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.spines[["top", "right"]].set_visible(False)
    return figure
