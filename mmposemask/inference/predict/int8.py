"""Calibrate int8 once for each output folder, so that a run that resumes has the same weights."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmposemask.inference.calibration import TOO_FEW
from mmposemask.inference.footage import Footage, spread_frames
from mmposemask.inference.load import is_onnx
from mmposemask.inference.pipeline import PosePipeline
from mmposemask.inference.predict.layout import INT8_MODEL, INT8_RECORD
from mmposemask.inference.record import model_record
from mmposemask.outputs import claim_run, write_result

logger = logging.getLogger("mmposemask")


def int8_pipeline(
    models: Mapping[str, Any], footage: Footage, out: Path, *, overwrite: bool
) -> tuple[PosePipeline, Mapping[str, Any]]:
    """The pipeline and its `models`, in which a float one has given way to its int8 in `out`."""
    path, pose = out / INT8_MODEL, models.get("pose")
    kept = path.exists() and not overwrite
    content = None
    if is_onnx(pose) or not kept:  # first, so that a failure deletes nothing
        pipeline = PosePipeline(**models)
        if not pipeline.needs_calibration:
            return pipeline, models
        content = None if kept else pipeline.calibrate(spread_frames(footage, pipeline.seats))
    if content or path.exists():
        record = {"format": 1, **model_record(models, boxes_given=True)}  # it holds no detector
        claim_run(
            out / INT8_RECORD, record, outputs=[INT8_MODEL], inputs=[pose], overwrite=overwrite
        )
    in_out = {**models, "pose": path, "pose_config": None}
    if content:
        write_result(path, content, overwrite=False)
        return pipeline, in_out
    if not kept:
        logger.warning("%s; running with --precision auto", TOO_FEW)
    chosen = in_out if kept else {**models, "precision": "auto"}
    return PosePipeline(**chosen), chosen
