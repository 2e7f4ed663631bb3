"""Run `predict` over everything that the user named."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mmposemask.errors import InputError
from mmposemask.inference.footage import Footage
from mmposemask.inference.pipeline import PosePipeline
from mmposemask.inference.predict.inputs import find_sources
from mmposemask.inference.predict.int8 import int8_pipeline
from mmposemask.inference.predict.labelled import with_boxes
from mmposemask.inference.predict.lines import FORMAT
from mmposemask.inference.predict.photos import predict_photos
from mmposemask.inference.predict.run import Drawing, Run, Selection
from mmposemask.inference.predict.videos import predict_video
from mmposemask.inference.record import model_record
from mmposemask.outputs import ledger_of
from mmposemask.seating.consent import zone_record

TABLES = ("csv", "parquet")


def predict(
    inputs: Sequence[Path],
    out: Path,
    models: Mapping[str, Any],
    *,
    boxes: Path | None = None,
    selection: Selection = Selection(),  # noqa: B008 - frozen
    drawing: Drawing | None = None,
    table: str | None = None,
    overwrite: bool = False,
) -> Run:
    """`models` are the arguments of `PosePipeline`. Unreadable inputs are logged and counted."""
    sources = find_sources(inputs, out)
    misnamed = [source for source in sources if re.search("[\ud800-\udfff]", source.name)]
    sources = [source for source in sources if source not in misnamed]
    labelled = with_boxes(sources, boxes, inputs) if boxes else None
    sources = labelled.photos if labelled else sources

    if models.get("precision") == "int8":
        footage = Footage(sources, selection.start, selection.end)
        pipeline, models = int8_pipeline(models, footage, out, overwrite=overwrite)
    else:
        pipeline = PosePipeline(**models)
    # Both now, because a failure must not leave a run behind.
    if boxes:
        pipeline.require_top_down("--boxes")
    bottom_up = not boxes and pipeline.detector is None
    record = _record(model_record(models, boxes_given=bool(boxes), bottom_up=bottom_up), pipeline)
    run = Run(pipeline, out, record, drawing, overwrite)
    for source in misnamed:
        run.skip(InputError(f"{str(source.path)!a}: its name is not valid text; rename it"))
    for fault in labelled.faults if labelled else ():
        run.skip(fault)
    if photos := [source for source in sources if not source.is_video]:
        predict_photos(run, photos, labelled)
    for video in (source for source in sources if source.is_video):
        predict_video(run, video, selection)

    for path in (out / f"poses.{kind}" for kind in TABLES):
        # A table from an earlier run would no longer agree with the poses.
        if run.written and (
            path.suffix == f".{table}" or (path.exists() and ledger_of(path).exists())
        ):
            _write_table(run, path)
    return run


def _write_table(run: Run, path: Path) -> None:
    from mmposemask.inference.predict.table import write_table

    try:
        write_table(path, overwrite=run.overwrite)
        run.written.append(f"{path}: the table")
    except InputError as error:
        run.skip(error)


def _record(models: Mapping[str, Any], pipeline: PosePipeline) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "model_labelled": True,
        **models,
        "flip_test": pipeline.flip_test,
        "joints": pipeline.skeleton.names,
        "no_consent_zones": zone_record(pipeline.seats),
    }
