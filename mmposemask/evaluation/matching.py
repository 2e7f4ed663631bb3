"""COCO's greedy matching of poses to people."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mmposemask.boxes import box_areas
from mmposemask.evaluation.oks import LEAST_OKS, Pairs, similar_pairs
from mmposemask.labels.table import UNLABELLED, Labels

AreaRange = tuple[float, float]
ALL = "all"
ANY_AREA: AreaRange = (0.0, np.inf)
THRESHOLDS = np.linspace(LEAST_OKS, 0.95, 10)
OKS_50, OKS_75 = 0, 5  # among those


@dataclass(frozen=True, eq=False)
class Matches:
    """M poses, best first, at each of T thresholds. An excused one is neither hit nor miss."""

    people: np.ndarray  # (images,) how many are scored in each
    images: np.ndarray  # (M,) into the truth's images
    hits: np.ndarray  # (T, M) bool
    misses: np.ndarray  # (T, M) bool
    partners: np.ndarray  # (M,) the row of the truth that a pose hits at OKS 0.5, or -1

    @property
    def excused(self) -> int:
        """How many poses matched only something unscored, at OKS 0.5."""
        return int(np.count_nonzero(~self.hits[OKS_50] & ~self.misses[OKS_50]))


def best_first(poses: Labels) -> Labels:
    """In COCO's order, which breaks a tie between scores by image id and then by row."""
    image_ids = np.array([image.id for image in poses.images], int)[poses.image_index]
    scores = np.ones(len(poses)) if poses.scores is None else poses.scores
    return poses[np.lexsort((image_ids, -scores))]


def match(
    truth: Labels,
    poses: Labels,
    sizes: Mapping[str, AreaRange] = {},
    flags: Mapping[str, int] = {},
) -> dict[str, Matches]:
    """The matches of `ALL` people, of those of each size, and on the joints of each flag alone.

    `poses` come `best_first`, on the images and joints of `truth`.
    """
    labelled = truth.visibility > UNLABELLED
    sets = np.stack([labelled, *(truth.visibility == flag for flag in flags.values())], axis=1)
    scored = truth.has_pose[:, None] & sets.any(axis=2)
    # A person with none of a set's joints excuses the pose that fits their other joints. Dropping
    # those would leave a bare box, which excuses any pose nearby.
    pairs = similar_pairs(truth, poses, np.where(scored[..., None], sets, labelled[:, None]))
    parts = {name: (0, size) for name, size in {ALL: ANY_AREA, **sizes}.items()}
    parts |= {name: (column, ANY_AREA) for column, name in enumerate(flags, 1)}
    return {
        name: _matches(truth, poses, pairs._replace(oks=pairs.oks[:, i]), scored[:, i], size)
        for name, (i, size) in parts.items()
    }


def _matches(
    truth: Labels, poses: Labels, pairs: Pairs, scored: np.ndarray, size: AreaRange
) -> Matches:
    def of_size(areas: np.ndarray) -> np.ndarray:
        return (size[0] <= areas) & (areas <= size[1])

    scored = scored & of_size(truth.areas)
    # The better pose chooses first: a scored person if it can, the most similar, the last listed.
    order = np.lexsort((-pairs.people, -pairs.oks, ~scored[pairs.people], pairs.poses))
    pose, person, oks = (column[order] for column in pairs)
    hits = np.zeros((len(THRESHOLDS), len(poses)), bool)
    misses = np.tile(of_size(box_areas(poses.boxes)), (len(THRESHOLDS), 1))
    partners = np.full(len(poses), -1)
    for level, threshold in enumerate(THRESHOLDS):
        taken = _greedy(pose, person, np.flatnonzero(oks >= threshold), truth.is_crowd)
        right = taken[scored[person[taken]]]
        hits[level, pose[right]], misses[level, pose[taken]] = True, False
        if level == OKS_50:
            partners[pose[right]] = person[right]
    people = np.bincount(truth.image_index[scored], minlength=len(truth.images))
    return Matches(people, poses.image_index, hits, misses, partners)


def _greedy(
    pose: np.ndarray, person: np.ndarray, pending: np.ndarray, is_crowd: np.ndarray
) -> np.ndarray:
    """The `pending` pairs that a pass in order takes, with each pose and single person once.

    A pair that is the first of both its pose and its person is sure to be taken, so each round
    takes all of those, and drops the pairs that they rule out.
    """
    taken = [pending[:0]]
    while len(pending):
        poses, people = pose[pending], person[pending]
        first = np.full(len(is_crowd), len(pose))
        np.minimum.at(first, people, pending)
        sure = (np.diff(poses, prepend=-1) > 0) & ((first[people] == pending) | is_crowd[people])
        taken.append(pending[sure])
        gone = np.isin(people, people[sure]) & ~is_crowd[people]
        pending = pending[~gone & ~np.isin(poses, poses[sure])]
    return np.concatenate(taken)
