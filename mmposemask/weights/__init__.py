"""Fetch, read safely, convert and verify checkpoints."""

from mmposemask.weights.build import build_model
from mmposemask.weights.checkpoint import Checkpoint
from mmposemask.weights.load import load_weights, split_pretrained
from mmposemask.weights.read import from_contents, read_checkpoint

__all__ = [
    "Checkpoint",
    "build_model",
    "from_contents",
    "load_weights",
    "read_checkpoint",
    "split_pretrained",
]
