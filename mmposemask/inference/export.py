"""Write a pose model as an ONNX file: for `mmposemask export`, and for `predict` in int8."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mmposemask.errors import InputError
from mmposemask.inference.calibration import MIN_PEOPLE
from mmposemask.inference.footage import Footage, spread_frames
from mmposemask.inference.load import ONNX_SUFFIX, is_onnx, load_onnx
from mmposemask.inference.pipeline import PosePipeline
from mmposemask.inference.predict.inputs import find_sources, only_folder
from mmposemask.inference.record import DEFAULT_POSE, model_record
from mmposemask.outputs import claim_run, write_result

logger = logging.getLogger("mmposemask")

INT8_MODEL, INT8_RECORD = "pose.int8.onnx", "pose.int8.settings.json"
_TOO_FEW = f"under {MIN_PEOPLE} people in the frames searched, too few to calibrate int8"


def export(
    out: Path,
    models: Mapping[str, Any],
    *,
    calibration: Sequence[Path] = (),
    boxes: Path | None = None,
    overwrite: bool = False,
) -> None:
    """`models` are the arguments of `PosePipeline`. Nothing is written that fails verification.

    int8 is calibrated on the images, videos and folders of `calibration`.
    """
    pose, int8 = models.get("pose") or DEFAULT_POSE, models.get("precision") == "int8"
    if not is_onnx(out) or out.is_dir():
        raise InputError(f"{out}: give --out a file name that ends in {ONNX_SUFFIX}")
    if int8 != bool(calibration) or (boxes and not int8):
        raise InputError("for int8, give both --precision int8 and --calibrate with your footage")
    if is_onnx(pose) and (not int8 or Path(pose).resolve() == out.resolve()):
        raise InputError(f"{pose}: is exported already; it can only go to a new file, in int8")
    if int8:
        sources = find_sources(calibration, out.parent)
        content = _calibrated(models, Footage(sources, boxes, only_folder(calibration)))
        if content is None:
            raise InputError(f"{calibration[0]}: {_TOO_FEW}; give more footage")
    else:
        content = load_onnx(pose, models.get("pose_config"), models.get("flip_test")).content
    write_result(out, content, overwrite=overwrite)


def with_kept_int8(
    models: Mapping[str, Any], footage: Footage, out: Path, *, overwrite: bool
) -> Mapping[str, Any]:
    """`models`, with a model that needs calibrating replaced by one that is kept in `out`.

    It is calibrated once, so a run that resumes, or takes in more footage, has the same weights.
    """
    pose, config = models.get("pose") or DEFAULT_POSE, models.get("pose_config")
    if models.get("precision") != "int8" or (is_onnx(pose) and load_onnx(pose, config, None).int8):
        return models
    path = out / INT8_MODEL
    record = {"format": 1, **model_record(models, boxes_given=True)}  # no detector is in the file
    kept = path.exists() and not overwrite
    content = None if kept else _calibrated(models, footage)  # first: a failure deletes nothing
    if content or path.exists():
        claim_run(
            out / INT8_RECORD, record, outputs=[INT8_MODEL], inputs=[pose], overwrite=overwrite
        )
    if content:
        write_result(path, content, overwrite=False)
    elif not kept:
        logger.warning("%s; running with --precision auto", _TOO_FEW)
        return {**models, "precision": "auto"}
    return {**models, "pose": path, "pose_config": None}


def _calibrated(models: Mapping[str, Any], footage: Footage) -> bytes | None:
    pipeline = PosePipeline(**models)
    return pipeline.calibrate(spread_frames(footage, pipeline.seats))
