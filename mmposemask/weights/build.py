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
_DOTTED_NAME = re.compile(r"([A-Za-z_]\w*)(\.\w+)+")


def build_model(model: Mapping[str, Any], scope: str, source: str) -> nn.Module:
    """Build `model` in evaluation mode from registered types alone, with no weights loaded.

    The caller's default scope is left as it was. `source` names the config in messages.
    """
    return build_registered(MODELS, model, scope, source).eval()


def build_registered(registry: Registry, part: Mapping[str, Any], scope: str, source: str) -> Any:
    """Build any `part` of such a config, a transform for instance, under the same rules."""

    def refuse(name: str) -> None:
        raise InputError(f"{source}: its config names {name}, which is not a registered part")

    def cleaned(value: Any, key: str = "") -> Any:
        if isinstance(value, Mapping):
            return ConfigDict({k: cleaned(v, k) for k, v in value.items() if k not in _DROPPED})
        if isinstance(value, list | tuple):
            return type(value)(cleaned(item) for item in value)
        if isinstance(value, str):
            # A registry imports whichever package a scope names.
            dotted = _DOTTED_NAME.fullmatch(value)
            package = value if key == "_scope_" else dotted[1] if dotted else _SCOPES[0]
            if package not in _SCOPES:
                refuse(value)
        return value

    config = cleaned({**part, "_scope_": scope})
    # What a registry does not hold, it would import by its dotted name and call.
    with patch("mmengine.registry.registry.get_object_from_string", return_value=None):
        try:
            return registry.build(config)
        except (KeyError, TypeError, AssertionError) as error:
            reason = str(error).strip("'\"").split(". Please check")[0]
            raise InputError(
                f"{source}: cannot build the {registry.name} of its config: {reason}"
            ) from error
