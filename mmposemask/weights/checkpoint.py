"""Weights in memory, under OpenMMLab's names whatever wrote them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from torch import Tensor

# Converted weights expect this input normalisation (RGB, 0 to 255), as OpenMMLab's do.
IMAGENET_MEAN = (123.675, 116.28, 103.53)
IMAGENET_STD = (58.395, 57.12, 57.375)


@dataclass(frozen=True, eq=False)
class Checkpoint:
    source: str  # as the user named it, for messages
    tensors: Mapping[str, Tensor]
    config: Mapping[str, Any] = field(default_factory=dict)  # plain data; empty if none came along
    dataset_meta: Mapping[str, Any] = field(default_factory=dict)
    versions: Mapping[str, Any] = field(default_factory=dict)  # torch's `_metadata`, by module

    @property
    def model(self) -> Mapping[str, Any]:
        """The `model` section of the config."""
        return self.config.get("model", {})

    def backbone(self) -> "Checkpoint":
        """The backbone's tensors under their own names; a bare backbone stays as it is."""
        prefix = "backbone."
        inner = {k.removeprefix(prefix): v for k, v in self.tensors.items() if k.startswith(prefix)}
        return replace(self, tensors=inner, versions={}) if inner else self
