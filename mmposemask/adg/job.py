"""Run the four stages of `generate` into one folder."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from mmposemask.adg.label import label_frames
from mmposemask.adg.plan import Plan, crop_windows, plan_crops
from mmposemask.adg.render import render_crops
from mmposemask.adg.report import build_report
from mmposemask.adg.sources import list_frames, outside_zones, read_sources, with_regions
from mmposemask.adg.targets import Targets
from mmposemask.adg.verify import Row, check_images, results_table
from mmposemask.boxes import pixel_boxes
from mmposemask.errors import InputError
from mmposemask.evaluation.distribution import Distribution
from mmposemask.labels import Labels, read_labels, select_joints, write_labels
from mmposemask.labels.frames import image_paths, labels_fingerprint
from mmposemask.labels.schema import complaints_about
from mmposemask.labels.split import SPLITS
from mmposemask.outputs import claim_run
from mmposemask.reports.dataset import add_samples
from mmposemask.seating.consent import near_zones, read_zones, zone_record
from mmposemask.seating.plan import NO_CONSENT, SeatPlan
from mmposemask.skeleton import Skeleton

logger = logging.getLogger("mmposemask")

FORMAT = 1
REPORT = "report.html"
_MOST_PIXELS_TO_COMPARE = 50_000_000  # larger frames are too dear to decode in search of copies


@dataclass(frozen=True)
class Sources:
    """The frames, and where their poses come from: `labels`, or else the `models`."""

    images: Path
    labels: Path | None = None
    boxes: Path | None = None  # in place of the detector
    models: Mapping[str, Any] = field(default_factory=dict)  # the arguments of `PosePipeline`
    cache: Path | None = None  # by default in the output folder
    min_joint_score: float = 0.3
    joints: Sequence[str] = ()  # by default all
    seats: Path | None = None  # whose no-consent zones are blanked


def generate(
    sources: Sources,
    targets: Targets,
    out: Path,
    *,
    seed: int = 0,
    closest: bool = False,
    workers: int | None = None,
    blur: bool = True,
    overwrite: bool = False,
) -> list[Row]:
    """Write the dataset, or resume it, and give the table of targets and results.

    A target that is out of reach is refused before any image is written, unless `closest`.
    """
    targets.counts()  # fails now, rather than after the labelling
    _check_places(sources, out)
    seats = read_zones(sources.seats) if sources.seats else None
    labels = _poses(sources, seats, out)
    small = max(each.width * each.height for each in labels.images) <= _MOST_PIXELS_TO_COMPARE
    plan = plan_crops(labels, targets, seed, sources.images if small else None)
    if plan.misses and not closest:
        raise InputError(f"{'; '.join(plan.misses)}; change the targets, or add --closest")
    for miss in plan.misses:
        logger.warning("%s", miss)

    settings = {
        "format": FORMAT,
        **asdict(targets),
        "seed": seed,
        "no_consent_zones": zone_record(seats),
        "frames": labels_fingerprint(labels),
        "crops": [labels_fingerprint(part) for part in plan.splits.values()],
    }
    written = [f"annotations/{name}.json" for name in SPLITS]
    written += [f"images/{name}_{'[0-9]' * 7}.jpg" for name in SPLITS]
    claim_run(
        out / "generate.json",
        settings,
        outputs=[*written, REPORT],
        inputs=[sources.labels, sources.boxes],
        overwrite=overwrite,
    )
    crops = [image for part in plan.splits.values() for image in part.images]
    render_crops(crops, sources.images, out / "images", workers, seats)
    return _write_and_verify(plan, targets, seats, out, blur=blur)


def _check_places(sources: Sources, out: Path) -> None:
    if not sources.images.is_dir():
        raise InputError(f"{sources.images}: is not a folder; give the folder of the frames")
    if sources.images.resolve().is_relative_to((out / "images").resolve()):
        raise InputError(f"{sources.images}: is where the crops would go; choose another --out")


def _poses(sources: Sources, seats: SeatPlan | None, out: Path) -> Labels:
    given = sources.labels or sources.boxes
    images = sources.images
    labels = read_sources(given, images) if given else list_frames(images, out / "images")
    if sources.labels and not labels.has_pose.any():
        raise InputError(f"{sources.labels}: has boxes only; give it as --boxes")
    if seats:
        labels = outside_zones(labels, seats)
    if not sources.labels:
        labels = label_frames(
            labels,
            images,
            {**sources.models, "seats": sources.seats},
            sources.cache or out / "cache",
            boxes_given=bool(given),
            zones=zone_record(seats),
            min_joint_score=sources.min_joint_score,
        )
    if seats:  # what shows of somebody around a zone is no background
        zones = pixel_boxes(seats.boxes(NO_CONSENT), np.array(seats.size))
        labels = with_regions(outside_zones(labels, seats), [zones] * len(labels.images))
    if sources.joints:
        with complaints_about(sources.labels or "the pose model"):
            labels = select_joints(labels, Skeleton.from_names(sources.joints))
    if not labels.has_pose.any():
        raise InputError(
            f"{given or images}: nobody has a pose; check the models, --min-joint-score, "
            "--joints and --seats"
        )
    return labels


def _write_and_verify(
    plan: Plan, targets: Targets, seats: SeatPlan | None, out: Path, *, blur: bool
) -> list[Row]:
    splits = {}
    for name, labels in plan.splits.items():
        path = out / "annotations" / f"{name}.json"
        info = {**labels.info, "description": "Generated by ADG-Pose", "split": plan.method}
        write_labels(replace(labels, info=info), path, overwrite=False)
        splits[name] = read_labels(path)
    check_images(splits, out / "images")
    measured = {name: Distribution.of(labels) for name, labels in splits.items()}
    table = results_table(splits, measured, targets)
    page, shown = build_report(splits, measured, table, plan), next(iter(splits.values()))
    if seats and blur:  # somebody who leans out of a zone has no pose by which to find their face
        shown = shown.of_images(~near_zones(crop_windows(shown), seats))
    add_samples(page, shown, image_paths(shown, out / "images", out), blur=blur)
    page.write(out / REPORT)
    return table
