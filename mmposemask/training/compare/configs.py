"""Put any top-down config on the comparison's data."""

import copy
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from mmengine.config import Config, ConfigDict

from mmposemask.errors import InputError
from mmposemask.labels import Labels, read_labels
from mmposemask.labels.frames import image_paths
from mmposemask.training.compare.job import Split
from mmposemask.training.derived_configs import point_at, use_skeleton
from mmposemask.weights.sources import read_config

_FRAMES = "mmposemask.ClassPoseDataset"
_HOOKS = [f"mmposemask.{name}Hook" for name in ("StrictLoad", "FiniteLoss", "FastTraining")]
_SECTIONS = ("train_dataloader", "test_dataloader", "optim_wrapper", "default_hooks")


def read_top_down(source: str, options: Mapping[str, Any]) -> Config:
    """With the user's options merged in."""
    config = read_config("mmpose", source)
    for key, value in options.items():
        try:
            config.merge_from_dict({key: value})
        except (KeyError, TypeError) as error:
            raise InputError(f"{source}: cannot take --cfg-options {key}; check the key") from error
    if not str(config.get("model", {}).get("type")).endswith("TopdownPoseEstimator"):
        raise InputError(f"{source}: compare trains top-down pose models only")
    if missing := [name for name in _SECTIONS if not config.get(name)]:
        raise InputError(f"{source}: has no {missing[0]}; give a whole config for training")
    return config


def with_seed(config: Config, seed: int) -> Config:
    """A copy with `{seed}` filled in wherever it stands."""
    return Config(_with_seed(config.to_dict(), seed))


def put_on_data(config: Config, train: Split, test: Split) -> list[ConfigDict]:
    """Train `config` on `train`. Returns the datasets of the copies that it trains on besides.

    A config's first `ClassPoseDataset` is its frames. Later ones are copies of those, such as
    reconstructions: they are its method, and stay. Other datasets, such as COCO, are left out.
    """
    dataset = config.train_dataloader.dataset
    while "dataset" in dataset:  # such as RepeatDataset
        dataset = dataset.dataset
    own = [part for part in dataset.get("datasets", [dataset]) if part.type == _FRAMES]
    copies = [copy.deepcopy(part) for part in own[1:]]
    for part in copies:
        labels = train.path if _labels_of(part) == _labels_of(own[0]) else _labels_of(part)
        point_at(part, labels, Path(part.get("data_root") or "", part.data_prefix.img))

    config.train_dataloader.dataset = {
        "type": "CombinedDataset",
        "metainfo": {"from_file": "configs/_base_/datasets/coco.py"},
        "datasets": [_dataset(train), *copies],
        "pipeline": _upright(dataset.pipeline),
    }
    config.test_dataloader.dataset = _dataset(
        test, test_mode=True, pipeline=_upright(config.test_dataloader.dataset.pipeline)
    )
    config.test_evaluator = {"type": "mmposemask.CrowdMetric"}
    use_skeleton(config, train.labels.skeleton)

    imports = config.get("custom_imports", {}).get("imports", [])
    config.custom_imports = {"imports": list(dict.fromkeys(["mmposemask", *imports]))}
    hooks = config.get("custom_hooks") or []
    present = {hook["type"] for hook in hooks}
    config.custom_hooks = [*hooks, *({"type": name} for name in _HOOKS if name not in present)]
    return copies


def read_copies(ann_file: str, images: str) -> Labels:
    if not Path(ann_file).exists():
        raise InputError(
            f"{ann_file}: no such file, yet a config trains on it; "
            "`mmposemask reconstruct` makes reconstructions of your training frames"
        )
    labels = read_labels(ann_file, images=images)
    image_paths(labels, images, ann_file)
    return labels


def local_weights(config: Config) -> list[str]:
    """The files that training starts from. They have to be there before anything trains."""
    if config.get("load_from"):
        config.model.backbone.init_cfg = None  # it would be fetched, and then overwritten
    sources = [config.get("load_from"), *_checkpoints(config.model)]
    files = [source for source in sources if source and not _is_remote(source)]
    for file in files:
        if not Path(file).exists():
            raise InputError(
                f"{file}: no such checkpoint; pre-train it, or name other starting weights, as in "
                "--cfg-options model.backbone.init_cfg.checkpoint=hf:facebook/vit-mae-base"
            )
    return files


def _is_remote(source: str) -> bool:
    return source.startswith("hf:") or "://" in source


def _checkpoints(part: Mapping[str, Any]) -> Iterator[str]:
    for key, value in part.items():
        if isinstance(value, Mapping):
            yield from _checkpoints(value)
        elif key in ("checkpoint", "mae"):
            yield value


def _with_seed(value: Any, seed: int) -> Any:
    if isinstance(value, Mapping):
        return {key: _with_seed(inner, seed) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_with_seed(inner, seed) for inner in value)
    return value.replace("{seed}", str(seed)) if isinstance(value, str) else value


def _dataset(split: Split, **settings: Any) -> ConfigDict:
    dataset = ConfigDict(type=_FRAMES, **settings)
    point_at(dataset, split.path, split.images)
    return dataset


def _upright(pipeline: list[ConfigDict]) -> list[Any]:
    """With our reader of images, so that every entry sees the same pixels."""
    return [{"type": "mmposemask.LoadFrame"} if s.type == "LoadImage" else s for s in pipeline]


def _labels_of(dataset: ConfigDict) -> Path:
    return Path(dataset.get("data_root") or "", dataset.ann_file)
