"""Find the box of every person in a frame of any size."""

from mmposemask.inference.detection.detector import PersonDetector
from mmposemask.inference.detection.load import DEFAULT_DETECTOR, load_detector

__all__ = ["DEFAULT_DETECTOR", "PersonDetector", "load_detector"]
