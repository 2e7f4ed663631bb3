"""The one reader of weights. It never runs code from a file."""

import pickle
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from torch import Tensor

from mmposemask.compat.checkpoints import load_safely
from mmposemask.errors import InputError
from mmposemask.weights.checkpoint import Checkpoint
from mmposemask.weights.config_text import parse_config_text
from mmposemask.weights.fetch import fetch
from mmposemask.weights.hub import read_hub_folder
from mmposemask.weights.layouts import to_openmmlab


def read_checkpoint(source: str | Path) -> Checkpoint:
    """Read a torch file, a hub-style folder, a URL or `hf:<hub id>`."""
    source = str(source)
    path = fetch(source)
    if path.is_dir():
        return read_hub_folder(path, source)
    try:
        contents = load_safely(path)
    except PermissionError:
        raise
    except Exception as error:  # a damaged pickle can raise almost anything
        foreign = re.search(r"GLOBAL (\S+)", str(error))
        if isinstance(error, pickle.UnpicklingError) and foreign:
            raise InputError(
                f"{source}: loading it would run {foreign[1]}, which is not plain data; "
                "ask its author for the weights alone"
            ) from error
        raise InputError(f"{source}: cut short, or not a checkpoint; fetch it again") from error
    return from_contents(contents, source)


def from_contents(contents: Any, source: str) -> Checkpoint:
    """Make sense of what `torch.load` returned."""
    stored = contents
    if isinstance(contents, Mapping):
        stored = contents.get("state_dict", contents.get("model", contents))
    if not isinstance(stored, Mapping):
        raise InputError(f"{source}: holds a {type(stored).__name__}, not a model's weights")
    tensors = {
        name.removeprefix("module."): value.float() if value.is_floating_point() else value
        for name, value in stored.items()
        if isinstance(value, Tensor)
    }
    if not tensors:
        raise InputError(f"{source}: holds no model's weights")
    meta = contents["meta"] if isinstance(contents.get("meta"), Mapping) else {}
    return Checkpoint(
        source,
        to_openmmlab(tensors),
        config=parse_config_text(str(meta.get("cfg", ""))),
        dataset_meta=meta.get("dataset_meta") or {},
        versions=getattr(stored, "_metadata", {}),
    )
