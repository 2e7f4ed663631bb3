"""Find every fault of a dataset at once."""

from mmposemask.labels.check.dataset import check_labels
from mmposemask.labels.check.fault import Fault

__all__ = ["Fault", "check_labels"]
