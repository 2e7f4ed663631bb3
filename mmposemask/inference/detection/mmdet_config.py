"""Read an MMDetection config as data, and restate it for crowds."""

from collections.abc import Iterator, Mapping
from typing import Any

from mmdet.registry import DATASETS

from mmposemask.errors import InputError
from mmposemask.inference.detection.overlaps import NMS_IOU
from mmposemask.weights import Checkpoint

PROPOSALS = 2000  # each costs a run of the box heads, so a fuller window is split instead
_NO_CAP = 10**9


def for_crowds(model: Mapping[str, Any], min_score: float) -> dict[str, Any]:
    """The `model` section with no cap on boxes, and suppression that spares neighbours."""
    crowded = _with_plain_nms(model)
    test = crowded["test_cfg"] = crowded.get("test_cfg") or {}
    if test.get("rpn") and "max_per_img" in test["rpn"]:
        for cap in ("nms_pre", "max_per_img"):
            test["rpn"][cap] = max(test["rpn"].get(cap, 0), PROPOSALS)
    last = test.get("rcnn") or test
    last.update(score_thr=min_score, max_per_img=count_queries(model) or _NO_CAP)
    if "nms_pre" in last:
        last["nms_pre"] = _NO_CAP
    if "topk" in last:  # peaks of a heatmap, which must have that many cells
        last["topk"] = PROPOSALS
    return crowded


def _with_plain_nms(value: Any, key: str = "") -> Any:
    """Every suppression as the plain kind, since mmcv-lite has no other."""
    if not isinstance(value, Mapping):
        return value
    if key in ("nms", "nms_cfg", "dqs_cfg"):
        return {"type": "nms", "iou_threshold": max(value.get("iou_threshold", 0), NMS_IOU)}
    return {name: _with_plain_nms(item, name) for name, item in value.items()}


def count_queries(model: Mapping[str, Any]) -> int | None:
    """How many objects a model of DETR's or Sparse R-CNN's kind has room for."""
    return next(_values(model, "num_queries"), None) or next(_values(model, "num_proposals"), None)


def has_softmax_scores(model: Mapping[str, Any]) -> bool:
    """Whether the last classifier weighs each class against the background."""
    losses = list(_values(model.get("roi_head") or model.get("bbox_head"), "loss_cls"))
    return (
        bool(losses) and "CrossEntropy" in losses[-1]["type"] and not losses[-1].get("use_sigmoid")
    )


def class_names(checkpoint: Checkpoint) -> dict[int, str]:
    """The name of each label, from the checkpoint, its config, or the type of its dataset."""
    heads = checkpoint.model.get("roi_head") or checkpoint.model.get("bbox_head")
    count = next(_values(heads, "num_classes"), None)
    dataset = _test_dataset(checkpoint)
    kind = DATASETS.module_dict.get(str(dataset.get("type")).removeprefix("mmdet."))
    for meta in (checkpoint.dataset_meta, dataset.get("metainfo"), getattr(kind, "METAINFO", None)):
        names = (meta or {}).get("classes") or (meta or {}).get("CLASSES")
        if names and count in (None, len(names)):
            return dict(enumerate(names))
    return {label: f"class {label}" for label in range(count or 0)}


def pixel_transforms(checkpoint: Checkpoint) -> list[Mapping[str, Any]]:
    """The test pipeline, taking an array in place of a file, and no labels."""
    steps = _test_dataset(checkpoint).get("pipeline") or checkpoint.config.get("test_pipeline")
    if not steps:
        raise InputError(
            f"{checkpoint.source}: its config has no test pipeline; "
            "give a whole config with --detector-config"
        )
    load = {"type": "LoadImageFromNDArray", "to_float32": steps[0].get("to_float32", False)}
    return [load, *(step for step in steps[1:] if "Load" not in str(step["type"]))]


def _test_dataset(checkpoint: Checkpoint) -> Mapping[str, Any]:
    config = checkpoint.config
    dataset = (config.get("test_dataloader") or config.get("val_dataloader") or {}).get(
        "dataset", {}
    )
    while "dataset" in dataset or "datasets" in dataset:  # wrappers that repeat or join datasets
        dataset = dataset.get("dataset") or dataset["datasets"][0]
    return dataset


def _values(config: Any, key: str) -> Iterator[Any]:
    """Every value under that key, at any depth."""
    if isinstance(config, Mapping):
        if key in config:
            yield config[key]
        config = list(config.values())
    if isinstance(config, list | tuple):
        for item in config:
            yield from _values(item, key)
