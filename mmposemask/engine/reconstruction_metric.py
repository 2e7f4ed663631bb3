"""The held-out loss of an MAE."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from mmengine.evaluator import BaseMetric

from mmposemask.registry import METRICS


@METRICS.register_module()
class ReconstructionMetric(BaseMetric):
    """`mae/error`: the training loss of `PoseMaskMAE`, averaged over the validation crops."""

    default_prefix = "mae"

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        self.results.extend(sample["error"] for sample in data_samples)

    def compute_metrics(self, results: list[float]) -> dict[str, float]:
        return {"error": fmean(results)}
