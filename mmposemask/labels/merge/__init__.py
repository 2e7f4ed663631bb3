"""Combine several people's labels of the same frames."""

from mmposemask.labels.merge.consensus import Disagreement, Merged, merge_labels

__all__ = ["Disagreement", "Merged", "merge_labels"]
