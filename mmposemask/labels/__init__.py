"""Read and write labels."""

from mmposemask.labels.table import OCCLUDED, UNLABELLED, VISIBLE, ImageEntry, Labels

__all__ = ["OCCLUDED", "UNLABELLED", "VISIBLE", "ImageEntry", "Labels"]
