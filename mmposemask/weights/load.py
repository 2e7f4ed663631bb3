"""Put a checkpoint into a model: every tensor fits, or it is an error."""

import re
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from typing import Any

from torch import nn

from mmposemask.errors import InputError
from mmposemask.weights.checkpoint import Checkpoint
from mmposemask.weights.settings import check_settings
from mmposemask.weights.vit_geometry import fit_geometry


def split_pretrained(init_cfg: Any) -> tuple[list[Any] | None, str | None]:
    """Separate an `init_cfg` into its initialisers and the checkpoint that `Pretrained` names.

    Stock `init_weights` loads without checking, then overwrites part of what it loaded. Our models
    give it the initialisers alone and call `load_weights` afterwards.
    """
    entries = init_cfg if isinstance(init_cfg, list | tuple) else [init_cfg] if init_cfg else []
    initialisers = [entry for entry in entries if entry["type"] != "Pretrained"]
    sources = [entry["checkpoint"] for entry in entries if entry["type"] == "Pretrained"]
    return initialisers or None, sources[-1] if sources else None


def load_weights(
    model: nn.Module,
    checkpoint: Checkpoint,
    *,
    training: bool = False,
    may_differ: Sequence[str] = (),
    unused: Sequence[str] = (),
) -> None:
    """Load `checkpoint`, resampled to the model's input size where it is a ViT.

    `training` says that these are starting weights, so that a few settings may differ.
    `may_differ` and `unused` are regular expressions for the start of a tensor's name. The first
    may be missing, extra or of another shape; the second may be extra.
    """
    check_settings(model, checkpoint, training=training)
    wanted = model.state_dict()
    tensors = OrderedDict(fit_geometry(model, checkpoint))
    reshaped = [k for k in tensors if k in wanted and tensors[k].shape != wanted[k].shape]
    for name in _except(reshaped, may_differ):
        raise InputError(
            f"{checkpoint.source}: {name} has shape {tuple(tensors[name].shape)}, but the config "
            f"builds {tuple(wanted[name].shape)}; use the config that it was trained with"
        )
    for name in reshaped:
        del tensors[name]

    tensors._metadata = checkpoint.versions  # type: ignore[attr-defined]
    try:
        # The result, unlike a comparison of names, allows for modules that rename old tensors.
        missing, extra = model.load_state_dict(tensors, strict=False)
    except RuntimeError as error:
        raise InputError(f"{checkpoint.source}: {str(error).splitlines()[-1].strip()}") from error

    # A model without SideCar is a valid start: the projection is zero, so the CNN adds nothing.
    if not any("sidecar" in name for name in tensors):
        missing = _except(missing, [r".*sidecar"])
    missing = _except(missing, [*may_differ, r".*num_batches_tracked"])
    extra = _except(extra, [*may_differ, *unused, r"data_preprocessor\."])
    for names, fault in ((missing, "lacks {} that the model needs"), (extra, "has {} too many")):
        if names:
            raise InputError(
                f"{checkpoint.source}: {fault.format(f'{len(names)} tensor(s)')}, such as "
                f"{names[0]}; use the config that it was trained with"
            )


def _except(names: Iterable[str], patterns: Sequence[str]) -> list[str]:
    return [name for name in names if not any(re.match(pattern, name) for pattern in patterns)]
