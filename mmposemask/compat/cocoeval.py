"""`xtcocotools.cocoeval` on top of pycocotools, for keypoints."""

import copy
import io
from collections import defaultdict
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

import numpy as np
from pycocotools import cocoeval

Annotation = dict[str, Any]

_AREA_PER_BOX = 0.53
_CROWD_INDEX_EDGES = (0.2, 0.8)  # between CrowdPose's easy, medium and hard images
_OVERALL_STATS = [0, 1, 2, 5, 6, 7]  # AP and AR, without those by size

# For each kind of score: the fields that hold its keypoints, and the field that ranks its poses.
_PARTS = ("foot", "face", "lefthand", "righthand")
_FIELDS = {
    "keypoints": (["keypoints"], "score"),
    "keypoints_body": (["keypoints"], "score"),
    "keypoints_crowd": (["keypoints"], "score"),
    "keypoints_wholebody": (["keypoints", *(f"{part}_kpts" for part in _PARTS)], "wholebody_score"),
    **{f"keypoints_{part}": ([f"{part}_kpts"], f"{part}_score") for part in _PARTS},
}


class COCOeval(cocoeval.COCOeval):
    """Gives xtcocotools' scores, by handing pycocotools normalised copies of the annotations."""

    def __init__(
        self,
        cocoGt: Any = None,
        cocoDt: Any = None,
        iouType: str = "keypoints",
        sigmas: np.ndarray | None = None,
        use_area: bool = True,
    ) -> None:
        if iouType not in _FIELDS:
            raise ValueError(f"iouType {iouType!r} is not about keypoints: use pycocotools for it")
        super().__init__(cocoGt, cocoDt, "keypoints")
        if sigmas is not None:
            self.params.kpt_oks_sigmas = np.asarray(sigmas)
        self.use_area = use_area
        self._by_crowding = iouType == "keypoints_crowd"
        self._keypoint_fields, self._score_field = _FIELDS[iouType]

    def summarize(self) -> None:
        super().summarize()
        if self._by_crowding:
            self.stats: np.ndarray = np.append(self.stats[_OVERALL_STATS], self._ap_by_crowding())

    def _prepare(self) -> None:
        self._gts = self._group(self.cocoGt, self._truth)
        self._dts = self._group(self.cocoDt, self._prediction)

    def _group(self, coco: Any, normalise: Callable[[Annotation], Annotation | None]) -> dict:
        groups = defaultdict(list)
        # Ids count from 1, because pycocotools takes a match with id 0 for no match.
        for number, annotation in enumerate(coco.dataset.get("annotations", ()), start=1):
            keypoints = [value for field in self._keypoint_fields for value in annotation[field]]
            if person := normalise({**annotation, "id": number, "keypoints": keypoints}):
                groups[person["image_id"], person["category_id"]].append(person)
        return groups

    def _truth(self, person: Annotation) -> Annotation:
        labelled = _count_joints(person)
        if self._by_crowding:  # CrowdPose counts visible joints only, in this field
            labelled = person.get("num_keypoints", labelled)
        if not self.use_area or "area" not in person:
            person["area"] = _AREA_PER_BOX * person["bbox"][2] * person["bbox"][3]
        person["ignore"] = person.setdefault("iscrowd", False) or labelled == 0
        return person

    def _prediction(self, person: Annotation) -> Annotation | None:
        if self._score_field in person:
            person["score"] = person[self._score_field]
        return person if _count_joints(person) else None

    def _ap_by_crowding(self) -> list[float]:
        images = self.cocoGt.dataset["images"]
        ids = np.array([image["id"] for image in images])
        levels = np.digitize([image["crowdIndex"] for image in images], _CROWD_INDEX_EDGES)
        return [self._ap(ids[levels == level]) for level in range(len(_CROWD_INDEX_EDGES) + 1)]

    def _ap(self, image_ids: np.ndarray) -> float:
        subset = copy.copy(self)
        subset.params = copy.copy(self.params)
        subset.params.imgIds = image_ids
        with redirect_stdout(io.StringIO()):
            subset.evaluate()
            subset.accumulate()
        return round(subset.eval["precision"][:, :, :, 0].mean(), 4)


def _count_joints(person: Annotation) -> int:
    return sum(flag > 0 for flag in person["keypoints"][2::3])
