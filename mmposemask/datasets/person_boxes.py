"""Frames and their person boxes, for MMDetection."""

from pathlib import Path
from typing import Any, ClassVar

from mmengine.dataset import BaseDataset

from mmposemask.errors import InputError
from mmposemask.labels import read_labels
from mmposemask.registry import DATASETS

MIN_SIDE = 1.0  # pixels; the box losses are not finite for a box of no size


@DATASETS.register_module()
class PersonBoxDataset(BaseDataset):
    """One sample a frame, from the label file that the pose configs read.

    Unlike MMDetection's `CocoDataset`, it takes the person category under any id or name.
    Training leaves out the frames that show nobody.
    """

    METAINFO: ClassVar[dict[str, Any]] = {"classes": ("person",)}

    def load_data_list(self) -> list[dict[str, Any]]:
        labels = read_labels(self.ann_file, images=self.data_prefix["img"] or None)
        labels = labels[(labels.boxes[:, 2:] - labels.boxes[:, :2] >= MIN_SIDE).all(axis=1)]
        return [
            {
                "img_id": image.id,
                "img_path": str(Path(self.data_prefix["img"], image.file_name)),
                "labelled_size": (image.width, image.height),
                "width": image.width,
                "height": image.height,
                "instances": [
                    {"bbox": box.tolist(), "bbox_label": 0, "ignore_flag": int(is_crowd)}
                    for box, is_crowd in zip(labels.boxes[rows], labels.is_crowd[rows], strict=True)
                ],
            }
            for image, rows in zip(labels.images, labels.rows_by_image(), strict=True)
        ]

    def filter_data(self) -> list[dict[str, Any]]:
        if self.test_mode:
            return self.data_list
        frames = [
            frame
            for frame in self.data_list
            if not all(person["ignore_flag"] for person in frame["instances"])
        ]
        if not frames:
            raise InputError(f"{self.ann_file}: has no person boxes to train on; label some first")
        return frames
