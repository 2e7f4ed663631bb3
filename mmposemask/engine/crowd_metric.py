"""COCO keypoint scores for crowded images, as an MMEngine metric."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from mmengine.evaluator import BaseMetric
from mmengine.logging import MessageHub, print_log

from mmposemask.boxes import box_areas, joint_extents
from mmposemask.errors import InputError
from mmposemask.evaluation import rank_poses, score
from mmposemask.labels import Labels, read_labels, write_results
from mmposemask.poses import Poses
from mmposemask.registry import METRICS
from mmposemask.skeleton import Skeleton


class _Sample(NamedTuple):
    """What the model found in one data sample: a person if top-down, an image if bottom-up."""

    image_id: int
    keypoints: np.ndarray  # (N, K, 2)
    keypoint_scores: np.ndarray  # (N, K)
    boxes: np.ndarray  # (N, 4) xyxy
    box_scores: np.ndarray  # (N,)
    areas: np.ndarray  # (N,) as `rank_poses` takes them


@METRICS.register_module()
class CrowdMetric(BaseMetric):
    """In place of `CocoMetric`: every pose counts, and the scores are broken down.

    It returns `Scores.measures()`, less those with nothing to score, and `excused`. As with
    `CocoMetric`, everyone in the label file counts, even if `indices` cuts the dataset short.

    Args:
        ann_file: The labels; by default, those of the dataset under test.
        max_people: Score only this many poses an image; 20 gives `CocoMetric`'s figures.
        outfile_prefix: Also write the poses as COCO results to `<prefix>.keypoints.json`.
    """

    default_prefix = "crowd"

    def __init__(
        self,
        ann_file: str | None = None,
        max_people: int | None = None,
        outfile_prefix: str | None = None,
        collect_device: str = "cpu",
        prefix: str | None = None,
    ) -> None:
        super().__init__(collect_device=collect_device, prefix=prefix)
        self.ann_file = ann_file
        self.max_people = max_people
        self.outfile_prefix = outfile_prefix

    @property
    def dataset_meta(self) -> dict[str, Any] | None:
        return self._dataset_meta

    @dataset_meta.setter
    def dataset_meta(self, dataset_meta: dict[str, Any]) -> None:
        # Read now: a bad file then fails before the model runs, and the next dataset of the same
        # name, such as the test split after the validation split, replaces the published path.
        self._dataset_meta = dataset_meta
        published = f"{dataset_meta['dataset_name']}_ann_file"
        ann_file = self.ann_file or MessageHub.get_current_instance().get_info(published)
        if not ann_file:
            raise InputError(
                "CrowdMetric has no labels: set its `ann_file`, or the dataset's `test_mode`"
            )
        skeleton = Skeleton.from_metainfo(dataset_meta)
        self._truth = read_labels(ann_file, skeleton).require_poses(ann_file)

    def process(self, data_batch: Any, data_samples: Sequence[Mapping[str, Any]]) -> None:
        # Exactly one result a sample: MMEngine drops the padding of uneven ranks by counting.
        self.results.extend(_sample(each) for each in data_samples)

    def compute_metrics(self, results: list[_Sample]) -> dict[str, float]:
        predictions = self._ranked(results)
        if self.outfile_prefix is not None:
            write_results(predictions, Path(f"{self.outfile_prefix}.keypoints.json"))
        scores = score(self._truth, predictions, self.max_people)
        print_log(f"\n{scores.table()}", logger="current")
        measures = {name: value for name, value in scores.measures().items() if value is not None}
        return {**measures, "excused": scores.excused}

    def _ranked(self, results: list[_Sample]) -> Labels:
        by_image = defaultdict(list)
        for image_id, *arrays in results:
            by_image[image_id].append(arrays)
        images = {image.id: image for image in self._truth.images}
        frames = []
        for image_id, samples in by_image.items():
            if image_id not in images:
                raise InputError(
                    f"CrowdMetric's labels have no image with id {image_id}; "
                    "give it the dataset's `ann_file`, or none"
                )
            keypoints, joint_scores, boxes, scores, areas = map(
                np.concatenate, zip(*samples, strict=True)
            )
            poses = Poses(keypoints, joint_scores, boxes, scores, self._truth.skeleton)
            frames.append((images[image_id], rank_poses(poses, areas)))
        return Labels.from_poses(frames)


def _sample(data_sample: Mapping[str, Any]) -> _Sample:
    found, given = data_sample["pred_instances"], data_sample["gt_instances"]
    keypoints = found["keypoints"]
    extents = joint_extents(keypoints, np.ones(keypoints.shape[:2], bool))
    return _Sample(
        image_id=int(data_sample["img_id"]),
        keypoints=keypoints,
        keypoint_scores=found["keypoint_scores"],
        boxes=found.get("bboxes", extents),
        box_scores=found.get("bbox_scores", np.ones(len(keypoints), np.float32)),
        areas=given["bbox_scales"].prod(axis=1) if "bbox_scales" in given else box_areas(extents),
    )
