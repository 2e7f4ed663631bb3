"""Any object detector of the transformers library."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import signature
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from transformers import (
    CONFIG_MAPPING,
    AutoImageProcessor,
    AutoModelForObjectDetection,
    PretrainedConfig,
    __version__,
)
from transformers.utils import logging

from mmposemask.errors import InputError
from mmposemask.inference.acceleration import accelerate
from mmposemask.inference.detection.network import (
    Found,
    Selection,
    measure_input_size,
    person_labels,
)
from mmposemask.weights.fetch import fetch

# A softmax against "no object" gives far higher scores than the focal loss of later models.
_SOFTMAX_MODELS = ("detr", "yolos")
_SOFTMAX_SCORES, _FOCAL_SCORES = (0.8, 0.5), (0.4, 0.3)  # (kept by default, plausible)
_HEAVY_PARTS = r"model\.(backbone|encoder)|vit"


class HubNetwork:
    def __init__(
        self, source: str, device: torch.device, dtype: torch.dtype, min_score: float | None
    ) -> None:
        self._processor, model = _read(fetch(source), source)
        softmax = model.config.model_type in _SOFTMAX_MODELS
        default, plausible = _SOFTMAX_SCORES if softmax else _FOCAL_SCORES
        labels = person_labels(model.config.id2label, source)
        self._select = Selection(labels, min_score or default, plausible)
        self._model = model.to(device, torch.float32, memory_format=torch.channels_last).eval()
        accelerate(model, _HEAVY_PARTS, dtype, device)
        self.input_size = measure_input_size(lambda image: self._prepare(image).pixel_values)

    @torch.inference_mode()
    def __call__(self, image: np.ndarray) -> Found:
        outputs = self._model(**self._prepare(image).to(self._model.device))
        queries = outputs.logits.shape[1]
        decode = self._processor.post_process_object_detection
        no_cap = {"top_k": queries} if "top_k" in signature(decode).parameters else {}
        [objects] = decode(outputs, self._select.lowest_score, [image.shape[:2]], **no_cap)
        boxes, scores, labels = (objects[k].cpu().numpy() for k in ("boxes", "scores", "labels"))
        return self._select(boxes, scores, labels, queries)

    def _prepare(self, image: np.ndarray) -> Any:
        rgb = cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
        return self._processor(rgb, input_data_format="channels_last", return_tensors="pt")


@contextmanager
def _quietly() -> Iterator[None]:
    """Without transformers' table of loaded tensors, which `_read` checks itself."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def _read_config(folder: Path) -> PretrainedConfig:
    saved = json.loads((folder / "config.json").read_bytes())
    if saved.get("model_type") not in CONFIG_MAPPING:
        raise ValueError("its type of model is unknown, and custom code is never run")
    saved["use_pretrained_backbone"] = False  # transformers 4 would download what the file holds
    # Given a backbone's name and options, transformers 5 asks the hub whether it is timm's.
    by_name = all(map(saved.get, ("use_timm_backbone", "backbone", "backbone_kwargs")))
    if by_name and not __version__.startswith("4."):
        timm = {"model_type": "timm_backbone", "backbone": saved.pop("backbone")}
        saved["backbone_config"] = timm | saved.pop("backbone_kwargs")
    return CONFIG_MAPPING[saved["model_type"]].from_dict(saved)


@_quietly()
def _read(folder: Path, source: str) -> tuple[Any, Any]:
    local: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
    try:
        model, report = AutoModelForObjectDetection.from_pretrained(
            folder,
            config=_read_config(folder),
            use_safetensors=True,
            output_loading_info=True,
            **local,
        )
        processor = AutoImageProcessor.from_pretrained(folder, **local)
    except Exception as error:  # each model checks its config in its own way, and raises anything
        reason = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{source}: not an object detector that transformers loads from safetensors ({reason})"
        ) from error
    if missing := sorted(report["missing_keys"]):
        raise InputError(
            f"{source}: lacks {len(missing)} tensor(s) that the model needs, such as {missing[0]}; "
            "use a trained object detector"
        )
    return processor, model
