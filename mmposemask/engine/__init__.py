"""The registered metrics and hooks."""

from mmposemask.engine.action_metric import ActionMetric
from mmposemask.engine.checkpoint_hook import WholeCheckpointHook
from mmposemask.engine.crowd_metric import CrowdMetric
from mmposemask.engine.fast_training import FastTrainingHook
from mmposemask.engine.hooks import FiniteLossHook, ReseedHook, ValidateFirstHook
from mmposemask.engine.person_box_metric import PersonBoxMetric
from mmposemask.engine.reconstruction_metric import ReconstructionMetric
from mmposemask.engine.strict_load import StrictLoadHook

__all__ = [
    "ActionMetric",
    "CrowdMetric",
    "FastTrainingHook",
    "FiniteLossHook",
    "PersonBoxMetric",
    "ReconstructionMetric",
    "ReseedHook",
    "StrictLoadHook",
    "ValidateFirstHook",
    "WholeCheckpointHook",
]
