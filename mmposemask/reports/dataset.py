"""Describe a dataset on a page: how crowded, small and hidden its people are, with samples."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from mmposemask.errors import InputError
from mmposemask.evaluation.distribution import Distribution
from mmposemask.labels import OCCLUDED, UNLABELLED, VISIBLE, Labels, read_labels
from mmposemask.labels.anonymise import anonymise
from mmposemask.labels.frames import image_paths, read_labelled_image
from mmposemask.masking.template import KeypointTemplate
from mmposemask.media import draw_poses
from mmposemask.reports.distributions import MEASURES, add_distributions, add_provenance
from mmposemask.reports.page import Page
from mmposemask.reports.template_plot import plot_template

_SAMPLES = 6
_BLUE, _ORANGE, _GREY = "#4575b4", "#f4a340", "#d9dee5"


def write_stats(
    source: Path, images: Path | None, out: Path, *, blur: bool = True, overwrite: bool = False
) -> None:
    """Write the page of one label file. Without `images` it has no sample pictures."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out}: end the name with .html")
    labels = read_labels(source, images=images).require_poses(source)
    page = Page(f"Statistics of {source.name}")
    add_statistics(page, labels, source.name)
    if images is not None:
        add_samples(page, labels, image_paths(labels, images, source), blur=blur)
    page.write(out, overwrite=overwrite)


def add_statistics(page: Page, labels: Labels, name: str) -> None:
    """Figures and plots of labels that have poses. `name` is the labels' own."""
    people = labels[~labels.is_crowd]
    measured = Distribution.of(labels)
    counts, scales, overlaps = measured.people, measured.scales, measured.overlaps
    flags = people.visibility[people.has_pose]
    add_provenance(page, labels)
    page.facts(
        {
            "frames": f"{len(counts):,}",
            "people": f"{len(people):,}",
            "with a pose": f"{len(flags):,}",
            "people a frame": f"{counts.mean():.1f}",
            "median scale": f"{np.median(scales):.3f}",
            "mean overlap": f"{overlaps.mean():.2f}",
            "of labelled joints occluded": f"{np.mean(flags[flags > UNLABELLED] == OCCLUDED):.0%}",
        }
    )

    page.heading("People")
    add_distributions(page, {name: measured})
    measures = {title: getattr(measured, field) for field, (title, _) in MEASURES.items()}
    page.table(
        ["", "Least", "25%", "Median", "75%", "Most"],
        (
            [title, *(f"{round(q, 3):g}" for q in np.percentile(values, [0, 25, 50, 75, 100]))]
            for title, values in measures.items()
        ),
    )

    page.heading("Joints")
    page.figure(_visibility_bars(flags, labels.skeleton.names), "Among people with a pose.")
    template = KeypointTemplate.from_labels(labels, name)
    caption = "The keypoint template: PoseMask hides the heavier blocks more often."
    page.figure(plot_template(template.weights, template.source), caption)


def add_samples(page: Page, labels: Labels, paths: list[str], *, blur: bool) -> None:
    """Drawn frames, from the fullest to the emptiest. `paths` are those of `labels.images`."""
    by_image = labels.rows_by_image()
    shown = sorted(np.unique(labels.image_index[labels.has_pose]), key=lambda i: -len(by_image[i]))
    page.heading("Samples")
    if blur:
        page.paragraph("The faces of labelled people are blurred. Anyone unlabelled is not.")
    for place in np.linspace(0, len(shown) - 1, min(_SAMPLES, len(shown))).round().astype(int):
        index = shown[place]
        entry, rows = labels.images[index], by_image[index]
        image = read_labelled_image(paths[index], (entry.width, entry.height))
        image = anonymise(image, labels, rows) if blur else image
        drawn = draw_poses(image, labels.poses(rows), blur=False)
        page.image(drawn, f"{entry.file_name}: {np.sum(~labels.is_crowd[rows])} labelled")


def _visibility_bars(flags: np.ndarray, names: tuple[str, ...]) -> Figure:
    figure = Figure(figsize=(6, 1.2 + 0.22 * len(names)), layout="constrained")
    axes = figure.subplots()
    places, left = np.arange(len(names)), np.zeros(len(names))
    for flag, label, colour in (
        (VISIBLE, "visible", _BLUE),
        (OCCLUDED, "occluded", _ORANGE),
        (UNLABELLED, "unlabelled", _GREY),
    ):
        share = 100 * np.mean(flags == flag, axis=0)
        axes.barh(places, share, left=left, color=colour, label=label)
        left = left + share
    axes.set_yticks(places, names, parse_math=False)
    axes.set(xlim=(0, 100), ylim=(len(names) - 0.5, -0.5), xlabel="% of people", frame_on=False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure
