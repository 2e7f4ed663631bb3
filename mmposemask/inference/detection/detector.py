"""Look at a frame whole and in tiles."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
import torch
from torchvision.ops import nms

from mmposemask.inference.detection.merge import merge
from mmposemask.inference.detection.network import NMS_IOU, Found, Network
from mmposemask.inference.detection.tiles import Window, plan_windows, shrinkage

_MIN_SIDE = 1  # of a box, in pixels


@dataclass(frozen=True)
class PersonDetector:
    network: Network

    def __call__(self, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(H, W, 3) uint8 BGR -> float32 boxes (N, 4) xyxy and scores (N,), best first.

        Every box has an area and lies inside the image.
        """
        height, width = image.shape[:2]
        windows = plan_windows(width, height, self.network.input_size)
        views = {window: self._look(image, window) for window in windows}
        return merge(views, (0, 0, width, height))

    def _look(self, image: np.ndarray, window: Window) -> Found:
        """The people in a window, in the pixels of the frame."""
        left, top, right, bottom = window
        pixels = image[top:bottom, left:right]
        size = np.array([right - left, bottom - top])
        # Shrunk here, since a network's own preprocessing would copy a huge frame, or alias it.
        shrink = max(1, shrinkage(*size, self.network.input_size))
        shown = np.maximum(1, np.round(size / shrink)).astype(int)
        found = self.network(cv2.resize(pixels, shown, interpolation=cv2.INTER_AREA))

        corners = (found.boxes.reshape(-1, 2, 2) * (size / shown)).clip(0, size) + window[:2]
        sized = (corners[:, 1] - corners[:, 0] >= _MIN_SIDE).all(axis=1)
        boxes, scores = corners[sized].reshape(-1, 4), found.scores[sized].astype(float)
        kept = nms(torch.from_numpy(boxes), torch.from_numpy(scores), NMS_IOU).numpy()
        return replace(found, boxes=boxes[kept], scores=scores[kept])
