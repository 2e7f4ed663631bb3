"""How crowded, small and overlapping the people of a dataset are, in plots."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mmposemask.evaluation.distribution import Distribution
from mmposemask.labels import Labels
from mmposemask.reports.page import Page

_BINS = 30
MEASURES = {  # by the field of `Distribution`: a title and a caption
    "people": ("People an image", "Regions to ignore are not counted."),
    "scales": ("Scale", "The square root of box area over image area."),
    "overlaps": ("Overlap", "The highest IoU of a person's box with another's."),
}


def add_provenance(page: Page, labels: Labels) -> None:
    if labels.info.get("model_labelled"):
        model = labels.info.get("model", "a model")
        page.paragraph(f"These poses are model-labelled, by {model}.", warning=True)


def add_distributions(page: Page, measured: Mapping[str, Distribution]) -> None:
    """A histogram of each measure, with a line for each named set of labels."""
    for field, (title, caption) in MEASURES.items():
        values = {name: getattr(each, field) for name, each in measured.items()}
        page.figure(_histograms(values, title), caption)


def _histograms(values: Mapping[str, np.ndarray], title: str) -> Figure:
    every = np.concatenate(list(values.values()))
    whole = every.dtype.kind == "i"
    if whole:
        bins = np.arange(every.min(), every.max() + 2) - 0.5
    else:
        bins = np.histogram_bin_edges(every, _BINS)
    figure = Figure(figsize=(4, 3), layout="constrained")
    axes = figure.subplots()
    for name, own in values.items():
        shares = 100 * np.histogram(own, bins)[0] / len(own)
        axes.stairs(shares, bins, label=name, linewidth=1.5, fill=len(values) == 1)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=whole, min_n_ticks=1))
    axes.set(title=title, ylabel="% of images" if whole else "% of people")
    axes.spines[["top", "right"]].set_visible(False)
    if len(values) > 1:
        axes.legend(frameon=False)
    return figure
