"""Look at a frame whole and in tiles."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from mmposemask.boxes import sides
from mmposemask.inference.detection.merge import merge
from mmposemask.inference.detection.network import Found, Network
from mmposemask.inference.detection.overlaps import suppress
from mmposemask.inference.detection.tiles import Window, halves, plan_windows, shrinkage

_MIN_SIDE = 1  # of a box, in pixels


@dataclass(frozen=True)
class PersonDetector:
    network: Network

    def __call__(self, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(H, W, 3) uint8 BGR -> float32 boxes (N, 4) xyxy and scores (N,), best first.

        Every box has an area and lies inside the image.
        """
        height, width = image.shape[:2]
        *coarse, finest = plan_windows(width, height, self.network.input_size)
        views = {window: self._look(image, window) for grid in coarse for window in grid}
        while finest:
            window = finest.pop()
            found = self._look(image, window)
            closer = halves(window, found.boxes) if found.saturated else []
            views[window] = replace(found, saturated=bool(closer))  # if not, it has the last word
            finest += [half for half in closer if half not in views]
        return merge(views, (0, 0, width, height))

    def _look(self, image: np.ndarray, window: Window) -> Found:
        """The people in a window, in the pixels of the frame."""
        left, top, right, bottom = window
        size = np.array([right - left, bottom - top])
        # Shrunk here, since a network's own preprocessing would copy a huge frame, or alias it.
        shrink = max(1, shrinkage(right - left, bottom - top, self.network.input_size))
        shown = np.maximum(1, np.round(size / shrink)).astype(int)
        pixels = image[top:bottom, left:right]
        found = self.network(cv2.resize(pixels, shown.tolist(), interpolation=cv2.INTER_AREA))

        corners = (found.boxes.reshape(-1, 2, 2) * (size / shown)).clip(0, size) + window[:2]
        boxes = corners.reshape(-1, 4)
        sized = np.flatnonzero((sides(boxes) >= _MIN_SIDE).all(axis=1))
        kept = sized[suppress(boxes[sized], found.scores[sized])]
        return replace(found, boxes=boxes[kept], scores=found.scores[kept])
