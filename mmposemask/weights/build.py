"""Build a model from a config that came with its weights, and so cannot be trusted."""

import re
from collections.abc import Mapping
from typing import Any
from unittest.mock import patch

from mmengine.config import ConfigDict
from mmengine.registry import MODELS, Registry
from torch import nn

from mmposemask.errors import InputError

_SCOPES = ("mmengine", "mmpose", "mmpretrain", "mmdet", "mmposemask")
# These name other files to load or run. A trained model needs none of them.
_DROPPED = ("init_cfg", "pretrained", "metainfo", "batch_augments")
_PLAIN_TEXT = re.compile(r"[\w .,:/+-]*")
_DOTTED_NAME = re.compile(r"([A-Za-z_]\w*)(\.\w+)+")


def build_model(model: Mapping[str, Any], scope: str, source: str) -> nn.Module:
    """Build `model` in evaluation mode from registered types alone, with no weights loaded.

    The caller's default scope is left as it was. `source` names the config in messages.
    """
    return build_registered(MODELS, model, scope, source).eval()


def build_registered(registry: Registry, part: Mapping[str, Any], scope: str, source: str) -> Any:
    """Build any `part` of such a config, a transform for instance, under the same rules."""
    config = harmless({**part, "_scope_": scope}, source)
    # What a registry does not hold, it would import by its dotted name and call.
    with patch("mmengine.registry.registry.get_object_from_string", return_value=None):
        try:
            return registry.build(config)
        except (KeyError, TypeError, AssertionError) as error:
            reason = str(error).strip("'\"").split(". Please check")[0]
            raise InputError(
                f"{source}: cannot build the {registry.name} of its config: {reason}"
            ) from error


def harmless(value: Any, source: str, key: str = "") -> Any:
    """A copy of a config that names no file to load, no foreign package and no expression."""
    if isinstance(value, Mapping):
        kept = (item for item in value.items() if item[0] not in _DROPPED)
        return ConfigDict({harmless(k, source): harmless(v, source, k) for k, v in kept})
    if isinstance(value, list | tuple):
        return type(value)(harmless(item, source) for item in value)
    if isinstance(value, str):
        # A registry imports whichever package a scope names, and a few parts `eval` an argument.
        dotted = _DOTTED_NAME.fullmatch(value)
        package = value if key == "_scope_" else dotted[1] if dotted else _SCOPES[0]
        if package not in _SCOPES or not _PLAIN_TEXT.fullmatch(value):
            raise InputError(
                f"{source}: its config names {value!r}, which is not a registered part"
            )
    return value
