"""Rank frames by how unsure a pose model is of the people in them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmposemask.inference.pipeline import PosePipeline
from mmposemask.inference.record import model_record
from mmposemask.training.frames import Ranking


def unsure_ranking(models: Mapping[str, Any]) -> Ranking:
    """1 less the mean score of a frame's joints, or 0 if it shows nobody.

    `models` are the arguments of `PosePipeline`.
    """
    pipeline = PosePipeline(**models)
    _ = pipeline.detector  # a failure to load must come before the videos are decoded

    def unsureness(path: Path) -> float:
        scores = pipeline(path).keypoint_scores.clip(0, 1)
        return float(1 - scores.mean()) if scores.size else 0.0

    return Ranking(unsureness, model_record(models))
