"""COCO's keypoint matching and precision-recall curves, computed by hotcoco."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import hotcoco
import numpy as np

from mmposemask.evaluation.scores import Accuracy
from mmposemask.labels.table import UNLABELLED, Labels, box_areas, to_xywh
from mmposemask.labels.writer import to_records

AreaRange = tuple[float, float]
ANY_AREA: AreaRange = (0.0, 1e10)
_OKS_50, _OKS_75 = 0, 5  # among COCO's thresholds 0.5, 0.55, ..., 0.95


@dataclass(frozen=True)
class Indexed:
    """People in hotcoco's form, which is slow to build and serves any number of matchings."""

    index: hotcoco.COCO
    scored: Labels
    rows: int  # scored or not


@dataclass(frozen=True)
class RankedPoses:
    """N poses, best first, at each of T OKS thresholds. An excused one is neither hit nor miss."""

    images: np.ndarray  # (N,) into the truth's images
    hits: np.ndarray  # (T, N) bool
    misses: np.ndarray  # (T, N) bool


def index_truth(truth: Labels, joints: np.ndarray) -> Indexed:
    """`truth`, to be scored on the `joints` (N, K) bool of each person.

    A person with none of those joints is not scored, and excuses the pose that fits their other
    joints. Dropping those would leave a bare box, which excuses any pose nearby.
    """
    scored = truth.has_pose & joints.any(axis=1)
    index = _index(
        truth,
        np.where(scored[:, None], joints, truth.visibility > UNLABELLED),
        area=truth.areas,
        iscrowd=truth.is_crowd.astype(int),
        num_keypoints=joints.sum(axis=1) * scored,
    )
    return Indexed(index, truth[scored], len(truth))


def index_predictions(predictions: Labels) -> Indexed:
    """`predictions`, which must lie on the same images as the truth."""
    scores = np.ones(len(predictions)) if predictions.scores is None else predictions.scores
    areas = box_areas(predictions.boxes)
    index = _index(predictions, predictions.visibility, area=areas, score=scores)
    return Indexed(index, predictions, len(predictions))


class Matches:
    """Predictions matched to the truth, overall and at each of `sizes` too."""

    def __init__(
        self,
        truth: Indexed,
        predictions: Indexed,
        max_people: int | None,
        *,
        sizes: Sequence[AreaRange] = (),
    ) -> None:
        self._people, self._rows = truth.scored, truth.rows
        self._sizes = [ANY_AREA, *sizes]
        self._evaluation = hotcoco.COCOeval(truth.index, predictions.index, "keypoints")
        if not len(self._people):
            return
        busiest = int(np.bincount(predictions.scored.image_index).max(initial=1))
        params = self._evaluation.params
        params.img_ids = list(range(len(self._people.images)))
        params.kpt_oks_sigmas = list(self._people.skeleton.sigmas)
        params.max_dets = [min(max_people or busiest, busiest)]
        params.area_rng = [list(size) for size in self._sizes]
        params.area_rng_lbl = ["all", *map(str, sizes)]
        self._evaluation.evaluate()
        self._evaluation.accumulate()

    def accuracy(self, size: AreaRange = ANY_AREA) -> Accuracy:
        areas = self._people.areas
        people = int(np.count_nonzero((size[0] <= areas) & (areas <= size[1])))
        curves, column = self._evaluation.eval, self._sizes.index(size)
        if not people or curves is None:
            return Accuracy(people)
        precision = curves["precision"][:, :, 0, column, 0]  # (OKS thresholds, recall levels)
        recall = curves["recall"][:, 0, column, 0]  # (OKS thresholds,)
        return Accuracy(
            people,
            ap=float(precision.mean()),
            ap50=float(precision[_OKS_50].mean()),
            ap75=float(precision[_OKS_75].mean()),
            ar=float(recall.mean()),
            found=float(recall[_OKS_50]),
        )

    def accuracy_on(self, images: np.ndarray) -> Accuracy:
        """On the images of a mask alone, from the same matches."""
        people = int(np.count_nonzero(images[self._people.image_index]))
        if not people:
            return Accuracy(people)
        part = self._evaluation.slice_by({"part": _image_ranks(self._people)[images].tolist()})
        return Accuracy(
            people, *(part["part"][key] for key in ("AP", "AP50", "AP75", "AR", "AR50"))
        )

    def excused(self) -> int:
        """How many poses matched only something unscored, at OKS 0.5."""
        return sum(sum(image["dtIgnore"][_OKS_50]) for image in self._images)

    def partners(self) -> np.ndarray:
        """For each row of the truth, that of the pose matched to it at OKS 0.5, or -1."""
        partners = np.full(self._rows, -1)
        for image in self._images:  # ids count rows from 1, and 0 is no match
            rows = np.array(image["gtIds"], int) - 1
            partners[rows] = np.array(image["gtMatches"][_OKS_50], int) - 1
        return partners

    def ranked(self) -> RankedPoses:
        """What the precision-recall curves are made of."""
        cap = self._evaluation.params.max_dets[-1]
        images = sorted(self._images, key=lambda image: image["image_id"])

        def column(key: str, *shape: int) -> np.ndarray:
            parts = [np.reshape(i[key], (*shape, len(i["dtScores"])))[..., :cap] for i in images]
            return np.concatenate(parts, axis=-1)

        order = np.argsort(-column("dtScores"), kind="stable")
        thresholds = len(self._evaluation.params.iou_thrs)
        matched, ignored = (column(k, thresholds)[:, order] > 0 for k in ("dtMatches", "dtIgnore"))
        counts = [min(cap, len(image["dtScores"])) for image in images]
        ranks = np.repeat([image["image_id"] for image in images], counts)
        owners = np.argsort(_image_ranks(self._people))[ranks]
        return RankedPoses(owners[order], matched & ~ignored, ~matched & ~ignored)

    @cached_property
    def _images(self) -> list[dict[str, Any]]:
        images = self._evaluation.eval_imgs if len(self._people) else []
        return [each for each in images if each is not None and tuple(each["aRng"]) == ANY_AREA]


def _image_ranks(labels: Labels) -> np.ndarray:
    """Stand-ins for the image ids, in the same order, by which COCO breaks ties between scores."""
    return np.argsort(np.argsort([image.id for image in labels.images]))


def _index(labels: Labels, flags: np.ndarray, **fields: np.ndarray) -> hotcoco.COCO:
    ranks = _image_ranks(labels)
    columns = {
        "id": np.arange(1, len(labels) + 1),
        "image_id": ranks[labels.image_index],
        "category_id": np.ones(len(labels), int),
        "bbox": to_xywh(labels.boxes),
        "keypoints": np.dstack([labels.keypoints, flags]).reshape(-1, 3 * len(labels.skeleton)),
        **fields,
    }
    return hotcoco.COCO(
        {
            "images": [{"id": rank, "width": 0, "height": 0} for rank in ranks.tolist()],
            "categories": [{"id": 1, "name": "person"}],
            "annotations": to_records(columns),
        }
    )
