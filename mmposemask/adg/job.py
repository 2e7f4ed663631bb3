"""Run the four stages of `generate` into one folder."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from mmposemask.adg.label import label_frames, list_frames, read_sources
from mmposemask.adg.plan import Plan, plan_crops
from mmposemask.adg.render import render_crops
from mmposemask.adg.report import build_report
from mmposemask.adg.targets import SPLITS, Targets
from mmposemask.adg.verify import Row, check_images, results_table
from mmposemask.errors import InputError
from mmposemask.evaluation.distribution import Distribution
from mmposemask.labels import Labels, read_labels, select_joints, write_labels
from mmposemask.labels.frames import labels_fingerprint
from mmposemask.labels.schema import naming
from mmposemask.outputs import claim_run, fingerprint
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
    labels = _poses(sources, out)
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
        "frames": _frames_fingerprint(labels, sources.images),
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
    render_crops(crops, sources.images, out / "images", workers)
    return _write_and_verify(plan, targets, out, blur=blur)


def _check_places(sources: Sources, out: Path) -> None:
    if not sources.images.is_dir():
        raise InputError(f"{sources.images}: is not a folder; give the folder of the frames")
    if sources.images.resolve().is_relative_to((out / "images").resolve()):
        raise InputError(f"{sources.images}: is where the crops would go; choose another --out")


def _poses(sources: Sources, out: Path) -> Labels:
    if sources.labels:
        labels = read_sources(sources.labels, sources.images)
        if not labels.has_pose.any():
            raise InputError(f"{sources.labels}: has boxes only; give it as --boxes")
    else:
        frames = (
            read_sources(sources.boxes, sources.images)
            if sources.boxes
            else list_frames(sources.images, leave_out=out / "images")
        )
        cache = sources.cache or out / "cache"
        labels = label_frames(
            frames, sources.images, sources.models, cache, sources.min_joint_score
        )
    if sources.joints:
        with naming(sources.labels or "the pose model"):
            labels = select_joints(labels, Skeleton.from_names(sources.joints))
    return labels


def _frames_fingerprint(labels: Labels, folder: Path) -> str:
    """Other pixels under the same labels must not be mixed with crops that are already there."""
    entries = [replace(e, extra={"file": fingerprint(folder / e.file_name)}) for e in labels.images]
    return labels_fingerprint(replace(labels, images=tuple(entries)))


def _write_and_verify(plan: Plan, targets: Targets, out: Path, *, blur: bool) -> list[Row]:
    splits = {}
    for name, labels in plan.splits.items():
        path = out / "annotations" / f"{name}.json"
        info = {**labels.info, "description": "Generated by ADG-Pose", "split": plan.method}
        write_labels(replace(labels, info=info), path, overwrite=False)
        splits[name] = read_labels(path)
    check_images(splits, out / "images")
    measured = {name: Distribution.of(labels) for name, labels in splits.items()}
    table = results_table(splits, measured, targets)
    page = build_report(
        splits, measured, table, plan.method, plan.misses, out / "images", blur=blur
    )
    page.write(out / REPORT)
    return table
