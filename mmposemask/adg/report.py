"""The page of a generated dataset."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from mmposemask.adg.plan import Plan
from mmposemask.adg.verify import Row, shared_frames
from mmposemask.evaluation.distribution import Distribution
from mmposemask.labels import Labels
from mmposemask.reports.page import Page

_BINS = 30


def build_report(
    splits: Mapping[str, Labels],
    measured: Mapping[str, Distribution],
    table: Sequence[Row],
    plan: Plan,
) -> Page:
    """Of `splits`, as they were read back from their files."""
    first = next(iter(splits.values()))
    page = Page("Generated dataset")
    if first.info.get("model_labelled"):
        model = first.info.get("model", "a model")
        page.paragraph(f"These poses are model-labelled, by {model}.", warning=True)
    for miss in plan.misses:
        page.paragraph(f"{miss}.", warning=True)
    page.heading("Targets and results")
    page.paragraph(
        f"Measured on the written files. {plan.method} "
        f"Source frames in more than one split: {shared_frames(splits)}."
    )
    page.table(table[0], table[1:])

    page.heading("Distributions")
    for column, title, caption in (
        ("people", "People an image", "Regions to ignore are not counted."),
        ("scales", "Scale", "The square root of box area over image area."),
        ("overlaps", "Overlap", "The highest IoU of a person's box with another's."),
    ):
        values = {name: getattr(each, column) for name, each in measured.items()}
        page.figure(_histograms(values, title), caption)
    return page


def _histograms(values: Mapping[str, np.ndarray], title: str) -> Figure:
    every = np.concatenate(list(values.values()))
    whole = every.dtype.kind == "i"
    bins = np.arange(every.max() + 2) - 0.5 if whole else np.histogram_bin_edges(every, _BINS)
    figure = Figure(figsize=(4, 3), layout="constrained")
    axes = figure.subplots()
    for name, own in values.items():
        axes.stairs(100 * np.histogram(own, bins)[0] / len(own), bins, label=name, linewidth=1.5)
    axes.set(title=title, ylabel="% of images" if whole else "% of people")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return figure
