"""Imported by a config under test: lets MMEngine, which assumes CUDA, run its ranks on the CPU."""

import torch
from mmengine.model import MMDistributedDataParallel
from mmengine.runner import runner

if not torch.cuda.is_available():
    torch.cuda.set_device = lambda rank: None
    runner.MMDistributedDataParallel = lambda device_ids, **options: MMDistributedDataParallel(
        **options
    )
