"""Find the weights and the config of an MMDetection model."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from mmengine import Config

from mmposemask.config_files import find_config
from mmposemask.errors import InputError
from mmposemask.weights import Checkpoint, read_checkpoint
from mmposemask.weights.fetch import fetch
from mmposemask.weights.model_index import find_published, suggest_published


def read_detector(source: str, config: str | Path | None) -> Checkpoint:
    """The checkpoint of that name, path or URL, with the config that describes it."""
    if "/" in source or Path(source).exists() or source.endswith((".pth", ".pt")):
        weights = source
    elif published := find_published("mmdet", source):
        weights, config = published.weights, config or published.config
    else:
        raise InputError(
            f"{source}: not a file or a model of mmdet; {suggest_published('mmdet', source)}"
        )
    if weights.endswith(".py"):
        raise InputError(f"{source}: give a config with --detector-config, weights with --detector")
    settings = _read_config(config) if config else None
    if "://" in weights:
        try:
            fetch(weights)
        except InputError as error:
            raise InputError(f"{error} with --detector FILE") from error
    checkpoint = read_checkpoint(weights)
    if settings is None and not checkpoint.model:
        # Most published files predate MMEngine, so only their name tells which model they are.
        published = find_published("mmdet", Path(weights).name)
        if not published:
            raise InputError(f"{source}: has no config inside; give one with --detector-config")
        settings = _read_config(published.config)
    return replace(checkpoint, source=source, config=settings or checkpoint.config)


def _read_config(config: str | Path) -> Mapping[str, Any]:
    path = Path(config).expanduser()
    if not path.is_file():
        published = find_published("mmdet", str(config))
        if not published and path.name != str(config):
            raise InputError(f"{config}: no such config file")
        path = published.config if published else find_config(str(config))
    try:
        return Config.fromfile(path).to_dict()
    except Exception as error:  # a config is Python, and can raise anything
        reason = " ".join(str(error).split())
        raise InputError(f"{config}: does not read as a config ({reason})") from error
