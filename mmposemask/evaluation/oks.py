"""COCO's object keypoint similarity, for the pairs of a pose and a person that could match."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mmposemask.boxes import joint_extents
from mmposemask.labels.table import UNLABELLED, Labels

LEAST_OKS = 0.5  # below which nothing matches
_PAIRS_AT_ONCE = 2**16


class Pairs(NamedTuple):
    poses: np.ndarray  # (P,) rows of the poses
    people: np.ndarray  # (P,) rows of the truth
    oks: np.ndarray  # (P, S) on each set of joints


def joint_similarity(squared: np.ndarray, areas: np.ndarray, sigmas: Sequence[float]) -> np.ndarray:
    """COCO's keypoint similarity of squared distances (..., K) in people of `areas` (...)."""
    twice_area = 2 * (areas[..., None] + np.spacing(1))
    return np.exp(-squared / (twice_area * (2 * np.array(sigmas)) ** 2))


def similar_pairs(truth: Labels, poses: Labels, joint_sets: np.ndarray) -> Pairs:
    """Each pose and person of one image that reach `LEAST_OKS` on one of `joint_sets` (N, S, K).

    As in COCO, a box without keypoints has every joint anywhere within three times its size.
    """
    labelled = truth.visibility > UNLABELLED
    bare = labelled.sum(axis=1) == 0
    sides = truth.boxes[:, 2:] - truth.boxes[:, :2]
    tripled = truth.boxes + np.hstack([-sides, sides])
    regions = np.where(bare[:, None], tripled, joint_extents(truth.keypoints, labelled))
    # Further than this from a region, not one joint is similar enough, so neither is their mean.
    reach = 2 * max(truth.skeleton.sigmas) * np.sqrt(-2 * np.log(LEAST_OKS) * truth.areas) + 1
    grown = regions + reach[:, None] * [-1, -1, 1, 1]

    found = []
    for pose, person in _overlapping(poses, truth, grown):
        guess, target = poses.keypoints[pose].astype(float), truth.keypoints[person].astype(float)
        boxed = bare[person]
        limits = regions[person[boxed], None]
        target[boxed] = guess[boxed].clip(limits[..., :2], limits[..., 2:])
        x, y = np.moveaxis(guess - target, 2, 0)
        similarity = joint_similarity(x**2 + y**2, truth.areas[person], truth.skeleton.sigmas)
        joints = joint_sets[person] | boxed[:, None, None]
        oks = np.einsum("psk,pk->ps", joints, similarity) / joints.sum(axis=2)
        kept = (oks >= LEAST_OKS).any(axis=1)
        found.append((pose[kept], person[kept], oks[kept]))
    return Pairs(*map(np.concatenate, zip(*found, strict=True)))


def _overlapping(
    poses: Labels, truth: Labels, regions: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """In batches, the rows of poses and of the people of their image whose region they touch."""
    left, top, right, bottom = regions.T
    x, y = np.moveaxis(poses.keypoints, 2, 0)
    least_x, least_y, most_x, most_y = x.min(axis=1), y.min(axis=1), x.max(axis=1), y.max(axis=1)
    by_image = np.argsort(truth.image_index)
    crowds = np.bincount(truth.image_index, minlength=len(truth.images))
    counts, ends = crowds[poses.image_index], crowds.cumsum()[poses.image_index]
    cuts = np.flatnonzero(np.diff(counts.cumsum() // _PAIRS_AT_ONCE)) + 1
    for rows in np.split(np.arange(len(poses)), cuts):
        pose = rows.repeat(counts[rows])
        shifts = (ends[rows] - counts[rows].cumsum()).repeat(counts[rows])
        person = by_image[np.arange(len(pose)) + shifts]
        near = (least_x[pose] <= right[person]) & (left[person] <= most_x[pose])
        near &= (least_y[pose] <= bottom[person]) & (top[person] <= most_y[pose])
        yield pose[near], person[near]
