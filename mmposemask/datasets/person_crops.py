"""Single people cut from their frames, for pre-training the MAE."""

from typing import Any

import numpy as np
from mmengine.dataset import BaseDataset
from mmpretrain.datasets.transforms import RandomResizedCrop

from mmposemask.boxes import has_size, pixel_boxes
from mmposemask.datasets.frame_cache import shared_regions
from mmposemask.errors import InputError
from mmposemask.labels import UNLABELLED, read_labels
from mmposemask.labels.frames import frame_sizes, image_paths
from mmposemask.registry import DATASETS, TRANSFORMS


@DATASETS.register_module()
class PersonCropDataset(BaseDataset):
    """One sample for each person's box in `ann_file`, keypoints or not, crowd regions aside.

    The images are under `data_prefix['img']`. The pipeline starts with `LoadPersonCrop`.
    `joints_in_box` (J, 2) holds the labelled joints as xy from 0 to 1 of the box, so they follow
    `gt_bboxes` through any crop, resize or flip.
    """

    def __init__(self, data_prefix: dict | None = None, **kwargs: Any) -> None:
        super().__init__(data_prefix=data_prefix or {"img": ""}, **kwargs)

    def load_data_list(self) -> list[dict]:
        labels = read_labels(self.ann_file, images=self.data_prefix["img"] or None)
        paths = image_paths(labels, self.data_prefix["img"], self.ann_file)
        sizes = frame_sizes(labels)
        crops = pixel_boxes(labels.boxes, sizes)
        rows = np.flatnonzero(~labels.is_crowd & has_size(labels.boxes) & has_size(crops))
        if not len(rows):
            raise InputError(f"{self.ann_file}: has no person's box; export it with annotations")
        shared = shared_regions(labels[rows], crops[rows])
        labelled = labels.visibility > UNLABELLED
        # A keypoint names a pixel's centre, and a crop the edges of its pixels.
        joints = labels.keypoints + 0.5 - crops[:, None, :2]
        spans = crops[:, 2:] - crops[:, :2]
        return [
            {
                "img_path": paths[labels.image_index[row]],
                "labelled_size": tuple(sizes[row].tolist()),
                "shared_region": shared[labels.image_index[row]],
                "crop": tuple(crops[row].tolist()),
                "joints_in_box": (joints[row, labelled[row]] / spans[row]).astype(np.float32),
            }
            for row in rows
        ]


@TRANSFORMS.register_module()
class PersonResizedCrop(RandomResizedCrop):
    """mmpretrain's `RandomResizedCrop`, which here also moves `gt_bboxes` for `PoseMask`."""

    def rand_crop_params(self, img: np.ndarray) -> tuple[int, int, int, int]:
        self._window: tuple[int, int, int, int] = super().rand_crop_params(img)
        return self._window

    def transform(self, results: dict) -> dict:
        results = super().transform(results)
        top, left, height, width = self._window
        zoom = np.divide(results["img"].shape[1::-1], (width, height))
        moved = (results["gt_bboxes"] - (left, top, left, top)) * np.tile(zoom, 2)
        results["gt_bboxes"] = moved.astype(np.float32)
        return results
