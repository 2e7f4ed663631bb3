"""The page of a generated dataset."""

from collections.abc import Mapping, Sequence

from mmposemask.adg.plan import Plan
from mmposemask.adg.verify import Row, shared_frames
from mmposemask.evaluation.distribution import Distribution
from mmposemask.labels import Labels
from mmposemask.reports.distributions import add_distributions, add_provenance
from mmposemask.reports.page import Page


def build_report(
    splits: Mapping[str, Labels],
    measured: Mapping[str, Distribution],
    table: Sequence[Row],
    plan: Plan,
) -> Page:
    """Of `splits`, as they were read back from their files."""
    page = Page("Generated dataset")
    add_provenance(page, next(iter(splits.values())))
    for miss in plan.misses:
        page.paragraph(f"{miss}.", warning=True)
    page.heading("Targets and results")
    page.paragraph(
        f"Measured on the written files. {plan.method} "
        f"Source frames in more than one split: {shared_frames(splits)}."
    )
    page.table(table[0], table[1:])

    page.heading("Distributions")
    add_distributions(page, measured)
    return page
