"""Classroom frames, or any crowded frames, for top-down pose models."""

from pathlib import Path

import numpy as np
from mmpose.datasets import CocoDataset

from mmposemask.boxes import context_boxes, has_size
from mmposemask.datasets.frame_cache import shared_regions
from mmposemask.errors import InputError
from mmposemask.labels import UNLABELLED, Labels, read_boxes, read_labels
from mmposemask.labels.frames import boxes_in_frame, frame_sizes, image_paths
from mmposemask.registry import DATASETS
from mmposemask.skeleton import Skeleton


@DATASETS.register_module()
class ClassPoseDataset(CocoDataset):
    """mmpose's COCO dataset through our label reader, so that it agrees with `CrowdMetric`.

    Joints are matched to those of `metainfo` (COCO's 17 by default) by name. Occluded joints
    are trained like visible ones. It also reads what `mmposemask reconstruct` writes.
    """

    def load_data_list(self) -> list[dict]:
        if self.data_mode != "topdown":
            raise InputError("ClassPoseDataset is top-down; set data_mode='topdown'")
        labels = read_labels(
            self.ann_file, Skeleton.from_metainfo(self.metainfo), self.data_prefix["img"] or None
        )
        if not self.bbox_file:
            people = labels[labels.require_poses(self.ann_file).has_pose]
            return self._samples(people, boxes_in_frame(people))
        if not Path(self.bbox_file).exists():
            raise InputError(
                f"{self.bbox_file}: no such file; test the detector to write it, or score with "
                "the labelled boxes: --cfg-options test_dataloader.dataset.bbox_file=None"
            )
        people = read_boxes(self.bbox_file, labels)
        return self._samples(people, people.boxes)

    def _samples(self, people: Labels, boxes: np.ndarray) -> list[dict]:
        paths = image_paths(people, self.data_prefix["img"], self.ann_file)
        scores = np.ones(len(people)) if people.scores is None else people.scores
        columns = {
            "bbox": boxes,
            "bbox_score": scores if self.bbox_file else np.ones(len(people)),
            "keypoints": people.keypoints,
            "keypoints_visible": people.visibility > UNLABELLED,
        }
        columns = {name: values.astype(np.float32) for name, values in columns.items()}
        shared = shared_regions(people, context_boxes(columns["bbox"], frame_sizes(people)))
        frames = zip(people.images, paths, shared, people.rows_by_image(), strict=True)
        return [
            {
                "id": int(people.ids[row]),
                "img_id": image.id,
                "img_path": path,
                "labelled_size": (image.width, image.height),
                "shared_region": region,
                "area": np.array(people.areas[row], np.float32),
                **{name: values[row : row + 1] for name, values in columns.items()},
            }
            for image, path, region, rows in frames
            for row in rows[has_size(boxes[rows])]
        ]
