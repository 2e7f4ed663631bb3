"""Section 4.2 of the paper: reconstruct each training batch as it arrives."""

from functools import cache
from typing import Any

import torch
from mmpose.models import PoseDataPreprocessor

from mmposemask.models.mae import PoseMaskMAE, load_mae, masks_of
from mmposemask.registry import MODELS


@MODELS.register_module()
class ReconstructingPreprocessor(PoseDataPreprocessor):
    """Double each training batch with its reconstructions by a frozen MAE.

    The pipeline has to end with `PoseMask` and pack `mask` among its meta keys.

    Args:
        mae: A pre-training checkpoint, or `hf:facebook/vit-mae-base`. It is read at the first
            training step, so testing does not need it.
    """

    def __init__(self, mae: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)

        # Held in a closure, the MAE stays out of checkpoints, the optimiser and `train()`.
        @cache
        def frozen_mae(device: torch.device) -> PoseMaskMAE:
            return load_mae(mae).to(device)

        self._frozen_mae = frozen_mae

    def forward(self, data: dict, training: bool = False) -> dict:
        if training:
            data = self.cast_data(data)
            originals, samples = torch.stack(list(data["inputs"])), list(data["data_samples"])
            mask = masks_of(samples, originals.device)
            restored = self._frozen_mae(originals.device).restore(originals, mask)
            data = {"inputs": torch.cat([originals, restored]), "data_samples": samples * 2}
        return super().forward(data, training)
