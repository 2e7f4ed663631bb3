"""What a run trains on."""

import os
from dataclasses import dataclass

import torch

from mmposemask.errors import InputError
from mmposemask.models.hardware import choose_device


@dataclass(frozen=True)
class Machine:
    device: torch.device  # with several ranks, for all but training
    ranks: int = 1

    @classmethod
    def choose(cls, device: str | None = None, gpus: int = 1) -> "Machine":
        if gpus > 1 and device:
            raise InputError("--device names one device; pick several with CUDA_VISIBLE_DEVICES")
        if gpus > max(1, torch.cuda.device_count()):
            raise InputError(f"--gpus is {gpus}, but there are {torch.cuda.device_count()}")
        return cls(choose_device(device), gpus)

    @property
    def workers(self) -> int:
        """That load data for each rank."""
        cores = os.cpu_count() or 1
        return min(4, cores // 4) if self.device.type == "cpu" else min(8, cores // self.ranks)
