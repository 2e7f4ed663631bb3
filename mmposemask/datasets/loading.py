"""Transforms that bring a frame's pixels into a pipeline."""

from functools import lru_cache

import numpy as np
from mmcv.transforms import BaseTransform

from mmposemask.labels.frames import context_boxes, read_labelled_image
from mmposemask.registry import TRANSFORMS


@TRANSFORMS.register_module()
class LoadFrame(BaseTransform):
    """Load `img_path` as `img`, unless an image is there already.

    Args:
        keep_frames: How many decoded frames each worker keeps. One is enough to decode a frame
            once for all its people when they come in order, as in a test.
    """

    def __init__(self, keep_frames: int = 1) -> None:
        self.keep_frames = keep_frames
        self._read = lru_cache(keep_frames)(read_labelled_image)

    def __reduce__(self) -> tuple:
        return type(self), (self.keep_frames,)  # a spawned worker starts with no frames

    def transform(self, results: dict) -> dict:
        if "img" not in results:
            frame = self._read(results["img_path"], results.get("labelled_size"))
            # Later transforms may paint on the image, and the frame has other people to serve.
            results["img"] = self._own_pixels(frame, results)
        results["img_shape"] = results["ori_shape"] = results["img"].shape[:2]
        return results

    def _own_pixels(self, frame: np.ndarray, results: dict) -> np.ndarray:
        return frame.copy()


@TRANSFORMS.register_module()
class LoadPersonRegion(LoadFrame):
    """For top-down training: load only as much around `bbox` as stock augmentation can show.

    The box and the keypoints move with the region, so the crops and targets stay the same, and
    a flip no longer copies a whole frame.
    """

    def _own_pixels(self, frame: np.ndarray, results: dict) -> np.ndarray:
        left, top, right, bottom = context_boxes(results["bbox"], np.array([frame.shape[1::-1]]))[0]
        corner = np.array([left, top], np.float32)
        results["bbox"] = results["bbox"] - np.tile(corner, 2)
        results["keypoints"] = results["keypoints"] - corner
        return frame[top:bottom, left:right].copy()


@TRANSFORMS.register_module()
class LoadPersonCrop(LoadFrame):
    """For `PersonCropDataset`: load the pixels inside `crop`, and note the box as `gt_bboxes`."""

    def _own_pixels(self, frame: np.ndarray, results: dict) -> np.ndarray:
        left, top, right, bottom = results["crop"]
        results["gt_bboxes"] = np.array([[0, 0, right - left, bottom - top]], np.float32)
        return frame[top:bottom, left:right].copy()
