"""Average what several people labelled, and list where they differ."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from mmposemask.evaluation.oks import joint_similarity
from mmposemask.labels.merge.matching import match_people, shared_images
from mmposemask.labels.table import OCCLUDED, UNLABELLED, VISIBLE, Labels

_AGREEMENT = 0.5  # the keypoint similarity below which two labels of a joint are apart
_FLAGS = {UNLABELLED: "unlabelled", OCCLUDED: "occluded", VISIBLE: "visible"}


class Disagreement(NamedTuple):
    image: str
    person: int  # the id in the merged labels
    kind: Literal["person", "position", "visibility"]
    joint: str  # empty for a whole person
    x: float  # where to look in the image
    y: float
    detail: str


@dataclass(frozen=True)
class Merged:
    labels: Labels
    disagreements: list[Disagreement]


def merge_labels(files: Mapping[str, Labels]) -> Merged:
    """One set of labels from each labeller's, which have the same joints.

    A joint is labelled if at least half of those who posed the person labelled it. It lies at
    their mean, and is visible if most of them saw it. Everybody whom anyone labelled is kept.
    """
    pool = Labels.concatenate(list(files.values()))
    images, image_of = shared_images(files)
    pool = replace(pool, images=images, image_index=image_of[pool.image_index])
    labeller = np.repeat(np.arange(len(files)), [len(labels) for labels in files.values()])
    rows = match_people(pool, labeller, len(files))  # (P, L)

    present = rows >= 0
    flags = np.where(present[..., None], pool.visibility[rows], UNLABELLED)  # (P, L, K)
    labelled = flags > UNLABELLED
    votes = labelled.sum(axis=1)
    kept = (votes > 0) & (2 * votes >= labelled.any(axis=2).sum(axis=1, keepdims=True))
    seen = 2 * (flags == VISIBLE).sum(axis=1) > votes
    keypoints = _mean(pool.keypoints[rows], labelled[..., None])
    merged = replace(
        pool[rows.max(axis=1)],
        ids=np.arange(1, len(rows) + 1),
        boxes=_mean(pool.boxes[rows], present[..., None]),
        areas=_mean(pool.areas[rows], present),
        keypoints=keypoints,
        visibility=np.where(kept, np.where(seen, VISIBLE, OCCLUDED), UNLABELLED),
        scores=None,
        keypoint_scores=None,
    )
    # A tool lists every frame, done or not, so only those who labelled somebody there count.
    worked_on = np.zeros((len(images), len(files)), bool)
    worked_on[pool.image_index, labeller] = True
    names = np.array(list(files))
    disagreements = [
        *_minorities(merged, present, worked_on[merged.image_index], names),
        *_disputed_joints(merged, pool.keypoints[rows], flags, names),
    ]
    return Merged(
        replace(merged, keypoints=keypoints * kept[..., None]),
        sorted(disagreements, key=lambda each: each.person),
    )


def _mean(values: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Over the labellers, on axis 1, who gave a value; 0 where none did."""
    return values.sum(axis=1, where=given) / given.sum(axis=1).clip(1)


def _minorities(
    merged: Labels, present: np.ndarray, asked: np.ndarray, names: np.ndarray
) -> Iterator[Disagreement]:
    centres = (merged.boxes[:, :2] + merged.boxes[:, 2:]) / 2
    for row in np.flatnonzero(2 * present.sum(axis=1) <= asked.sum(axis=1)).tolist():
        image = merged.images[merged.image_index[row]].file_name
        x, y = centres[row].round(1).tolist()
        detail = f"labelled only in {', '.join(names[present[row]])}"
        yield Disagreement(image, row + 1, "person", "", x, y, detail)


def _disputed_joints(
    merged: Labels, points: np.ndarray, flags: np.ndarray, names: np.ndarray
) -> Iterator[Disagreement]:
    """`points` (P, L, K, 2) and `flags` (P, L, K) are each labeller's."""
    labelled = flags > UNLABELLED
    pairs = labelled[:, :, None] & labelled[:, None]
    squared = sum((axis[:, :, None] - axis[:, None]) ** 2 for axis in np.moveaxis(points, 3, 0))
    widest = np.max(squared, axis=(1, 2), where=pairs, initial=0)
    apart = joint_similarity(widest, merged.areas, merged.skeleton.sigmas) < _AGREEMENT
    posed = np.count_nonzero(labelled, axis=2) > 0
    divided = ((flags < flags.max(axis=1, keepdims=True)) & posed[..., None]).any(axis=1)
    for row, joint in np.argwhere(apart | divided).tolist():
        image = merged.images[merged.image_index[row]].file_name
        name = merged.skeleton.names[joint]
        x, y = merged.keypoints[row, joint].round(1).tolist()
        if apart[row, joint]:
            detail = f"{np.sqrt(widest[row, joint]):.0f} pixels apart"
            yield Disagreement(image, row + 1, "position", name, x, y, detail)
        if divided[row, joint]:
            said = zip(names[posed[row]], flags[row, posed[row], joint], strict=True)
            detail = ", ".join(f"{_FLAGS[flag]} in {file}" for file, flag in said)
            yield Disagreement(image, row + 1, "visibility", name, x, y, detail)
