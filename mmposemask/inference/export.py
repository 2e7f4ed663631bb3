"""Write a pose model as an ONNX file."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mmposemask.errors import InputError
from mmposemask.inference.calibration import TOO_FEW
from mmposemask.inference.footage import Footage, spread_frames
from mmposemask.inference.load import ONNX_SUFFIX, is_onnx, load_onnx
from mmposemask.inference.pipeline import PosePipeline
from mmposemask.inference.predict.inputs import find_sources
from mmposemask.inference.predict.labelled import with_boxes
from mmposemask.inference.record import DEFAULT_POSE
from mmposemask.outputs import write_result

logger = logging.getLogger("mmposemask")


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
    if int8 != bool(calibration):
        raise InputError("for int8, give both --precision int8 and --calibrate with your footage")
    finders = boxes, *map(models.get, ("seats", "detector", "detector_config", "min_score"))
    if any(finders) and not int8:
        raise InputError("only int8 reads footage; leave out --boxes, --seats and the detector")
    if is_onnx(pose) and (not int8 or Path(pose).expanduser().resolve() == out.resolve()):
        raise InputError(f"{pose}: is exported already; it can only go to a new file, in int8")
    if int8:
        sources = find_sources(calibration, out.parent)
        if boxes:
            labelled = with_boxes(sources, boxes, calibration)
            sources = labelled.photos
            for fault in labelled.faults:
                logger.warning("%s", fault)
        pipeline = PosePipeline(**models)
        content = pipeline.calibrate(spread_frames(Footage(sources), pipeline.seats))
        if content is None:
            raise InputError(f"{calibration[0]}: {TOO_FEW}; give more footage")
    else:
        content = load_onnx(pose, models.get("pose_config"), models.get("flip_test")).content
    write_result(out, content, overwrite=overwrite)
