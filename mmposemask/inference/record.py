"""Say which models and settings made a result, without loading them or importing PyTorch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmposemask.outputs import fingerprint

DEFAULT_POSE = "td-hm_ViTPose-base_8xb64-210e_coco-256x192"
DEFAULT_DETECTOR = "cascade-mask-rcnn_convnext-s-p4-w7_fpn_4conv1fc-giou_amp-ms-crop-3x_coco"


def model_record(
    models: Mapping[str, Any], *, boxes_given: bool = False, bottom_up: bool = False
) -> dict[str, Any]:
    """What decides the poses among the arguments of `PosePipeline`, as plain data.

    Files are known by their content, and defaults by their names. The detector is left out where
    none runs. The device and the seats file are always left out.
    """
    defaults = {"pose": DEFAULT_POSE, "pose_config": None}
    if not (boxes_given or bottom_up):
        defaults |= {"detector": DEFAULT_DETECTOR, "detector_config": None}
    chosen = {key: models.get(key) or default for key, default in defaults.items()}
    return {
        **{key: source and _identity(source) for key, source in chosen.items()},
        "min_score": None if boxes_given else models.get("min_score"),
        "precision": models.get("precision", "auto"),
        "flip_test": models.get("flip_test"),
    }


def _identity(source: str | Path) -> str:
    path = Path(source).expanduser()
    return fingerprint(path if path.is_file() else source)
