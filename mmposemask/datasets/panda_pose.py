"""Generated sets, for top-down and bottom-up pose models."""

import numpy as np

from mmposemask.datasets.class_pose import ClassPoseDataset
from mmposemask.labels import UNLABELLED, read_labels
from mmposemask.labels.frames import boxes_in_frame, image_paths
from mmposemask.labels.writer import as_polygons
from mmposemask.registry import DATASETS
from mmposemask.skeleton import Skeleton


@DATASETS.register_module()
class PandaPoseDataset(ClassPoseDataset):
    """What `mmposemask generate` writes, or any labels that we read.

    Top-down it is `ClassPoseDataset`. Bottom-up there is a sample for every image, the empty ones
    too, which mmpose drops from training. Each box without a pose is a polygon in `invalid_segs`,
    which `RandomView` or `BottomupGetHeatmapMask` keeps out of the loss.
    """

    def load_data_list(self) -> list[dict]:
        if self.data_mode == "topdown":
            return super().load_data_list()
        folder = self.data_prefix["img"]
        labels = read_labels(self.ann_file, Skeleton.from_metainfo(self.metainfo), folder or None)
        posed = labels.require_poses(self.ann_file).has_pose
        labelled = labels.visibility > UNLABELLED
        columns = {
            "bbox": boxes_in_frame(labels),
            "bbox_score": np.ones(len(labels)),
            "keypoints": labels.keypoints,
            "keypoints_visible": labelled,
            "area": labels.areas,
        }
        columns = {name: values.astype(np.float32) for name, values in columns.items()}
        columns["category_id"] = np.ones(len(labels), int)
        paths = image_paths(labels, folder, self.ann_file)
        people = [rows[posed[rows]] for rows in labels.rows_by_image()]
        return [
            {
                "img_id": image.id,
                "img_path": path,
                "labelled_size": (image.width, image.height),
                "id": labels.ids[own].tolist(),
                "invalid_segs": as_polygons(labels.boxes[rows[~posed[rows]]]),
                **{name: _never_empty(values[own]) for name, values in columns.items()},
            }
            for image, path, rows, own in zip(
                labels.images, paths, labels.rows_by_image(), people, strict=True
            )
        ]


def _never_empty(rows: np.ndarray) -> np.ndarray:
    """In place of nobody, a person with no labelled joint: mmpose's warp fails on OpenCV 4."""
    return rows if len(rows) else np.zeros((1, *rows.shape[1:]), rows.dtype)
