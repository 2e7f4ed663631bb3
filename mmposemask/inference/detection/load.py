"""Turn the name of a detector into one that runs."""

from pathlib import Path

import torch

from mmposemask.compat.stack import require_stack
from mmposemask.errors import InputError
from mmposemask.inference.detection.detector import PersonDetector
from mmposemask.inference.detection.network import Network
from mmposemask.inference.record import DEFAULT_DETECTOR


def check_min_score(min_score: float | None) -> None:
    if min_score is not None and not 0 < min_score <= 1:
        raise InputError(f"the lowest score is {min_score}; give one above 0 and up to 1")


def load_detector(
    detector: str | Path | None,
    *,
    config: str | Path | None = None,
    device: torch.device | str | None,
    precision: str = "auto",
    min_score: float | None = None,
) -> PersonDetector:
    """Load a name from mmdet's model index, a checkpoint, or `hf:<hub id or folder>`.

    `config` replaces the one inside a checkpoint: a file, or the name of a published or shipped
    one. `precision` is "fp32", "bf16", or "auto" for whichever the device is faster at.
    Without `min_score`, the threshold suits the kind of detector.
    """
    require_stack()
    # Through mmpretrain, these import every OpenMMLab package and transformers.
    from mmposemask.models.hardware import choose_device, choose_dtype
    from mmposemask.weights.fetch import HUB_PREFIX

    device = choose_device(str(device) if device else None)
    dtype = choose_dtype(precision, device)
    check_min_score(min_score)
    if detector is None and config is not None:
        raise InputError(f"{config}: a config needs its weights; give them with --detector FILE")
    source = str(detector or DEFAULT_DETECTOR)

    network: Network
    if source.startswith(HUB_PREFIX):
        if config is not None:
            raise InputError(f"{source}: brings its own config; leave --detector-config out")
        require_stack(["transformers"])
        from mmposemask.inference.detection.hub_network import HubNetwork

        network = HubNetwork(source, device, dtype, min_score)
    else:
        from mmposemask.inference.detection.mmdet_network import MMDetNetwork

        network = MMDetNetwork(source, config, device, dtype, min_score)
    return PersonDetector(network)
