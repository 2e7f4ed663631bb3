"""Transforms that bring a frame's pixels into a pipeline."""

from functools import lru_cache

import numpy as np
from mmcv.transforms import BaseTransform

from mmposemask.boxes import context_boxes
from mmposemask.datasets.frame_cache import FrameCache, Region
from mmposemask.labels.frames import read_labelled_image
from mmposemask.registry import TRANSFORMS


@TRANSFORMS.register_module()
class LoadFrame(BaseTransform):
    """Load `img_path` as `img`, unless an image is there already.

    The last frame is kept, so it is decoded once for people who come in order, as in a test.
    """

    def __init__(self) -> None:
        self._read = lru_cache(1)(read_labelled_image)

    def __getstate__(self) -> dict:
        return {**vars(self), "_read": None}  # a spawned worker starts with no frame

    def __setstate__(self, state: dict) -> None:
        self.__dict__.update(state, _read=lru_cache(1)(read_labelled_image))

    def transform(self, results: dict) -> dict:
        if "img" not in results:
            results["img"] = self._own_pixels(results)
        results["img_shape"] = results["ori_shape"] = results["img"].shape[:2]
        return results

    def _own_pixels(self, results: dict) -> np.ndarray:
        # Later transforms may paint on the image, and the frame has other people to serve.
        return self._frame(results).copy()

    def _frame(self, results: dict) -> np.ndarray:
        return self._read(results["img_path"], results.get("labelled_size"))


class _LoadPart(LoadFrame):
    """Loads a part of the frame, through the run's `FrameCache` if other people share the frame.

    Args:
        cache_gb: The most that the cache may take of the disk; 0 turns it off.
    """

    def __init__(self, cache_gb: float = 32) -> None:
        super().__init__()
        self._cache = FrameCache.of_current_run(cache_gb * 1e9)

    def _part(self, results: dict, part: Region) -> np.ndarray:
        left, top, right, bottom = part
        shared = results.get("shared_region")
        is_inside = shared and min(*np.subtract(part, shared) * (1, 1, -1, -1)) >= 0
        if not (self._cache and shared and is_inside):
            return self._frame(results)[top:bottom, left:right].copy()
        pixels = self._cache.read(results["img_path"], results["labelled_size"], shared)
        return pixels[top - shared[1] : bottom - shared[1], left - shared[0] : right - shared[0]]


@TRANSFORMS.register_module()
class LoadPersonRegion(_LoadPart):
    """For top-down training: load only as much around `bbox` as stock augmentation can show.

    The box and the keypoints move with the region, so the crops and targets stay the same, and
    a flip no longer copies a whole frame.
    """

    def _own_pixels(self, results: dict) -> np.ndarray:
        size = results.get("labelled_size") or self._frame(results).shape[1::-1]
        region = context_boxes(results["bbox"], np.array([size]))[0]
        corner = region[:2].astype(np.float32)
        results["bbox"] = results["bbox"] - np.tile(corner, 2)
        results["keypoints"] = results["keypoints"] - corner
        return self._part(results, tuple(region))


@TRANSFORMS.register_module()
class LoadPersonCrop(_LoadPart):
    """For `PersonCropDataset`: load the pixels inside `crop`, and note the box as `gt_bboxes`."""

    def _own_pixels(self, results: dict) -> np.ndarray:
        left, top, right, bottom = results["crop"]
        results["gt_bboxes"] = np.array([[0, 0, right - left, bottom - top]], np.float32)
        return self._part(results, results["crop"])
