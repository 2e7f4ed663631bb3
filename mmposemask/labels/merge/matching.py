"""Tell which images and people of several label files are the same."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from mmposemask.evaluation.crowding import box_overlaps
from mmposemask.evaluation.oks import joint_similarity
from mmposemask.labels.image_names import match_images, require_same_size
from mmposemask.labels.schema import complaints_about
from mmposemask.labels.table import UNLABELLED, ImageEntry, Labels

_JOINTS_WEIGHT = 0.75  # neighbours' boxes overlap, but their joints do not coincide
_SAME_PERSON = 0.3  # the least likeness


def shared_images(files: Mapping[str, Labels]) -> tuple[tuple[ImageEntry, ...], np.ndarray]:
    """Each image once, and the index there of every file's images in turn."""
    images: list[ImageEntry] = []
    indices = []
    for name, labels in files.items():
        with complaints_about(name):
            partners = match_images(labels.images, images).tolist()
        for image, index in zip(labels.images, partners, strict=True):
            if index < 0:
                index = len(images)
                images.append(image)
            known = images[index]
            with complaints_about(name):
                require_same_size(image, known, "an earlier file")
            images[index] = replace(known, extra={**image.extra, **known.extra})
            indices.append(index)
    if len({image.id for image in images}) < len(images):
        images = [replace(image, id=number) for number, image in enumerate(images, 1)]
    return tuple(images), np.array(indices, int)


def match_people(pool: Labels, labeller: np.ndarray, labellers: int) -> np.ndarray:
    """(P, L): for each person, the row of `pool` that each labeller gave them, or -1.

    `labeller` (N,) says whose each row is. Each labeller in turn is assigned optimally to the
    people found so far.
    """
    found: list[np.ndarray] = [np.zeros((0, labellers), int)]
    for rows in pool.rows_by_image():
        # The last row, of zeros, is the one that -1 selects.
        likeness = np.vstack([_likeness(pool[rows]), np.zeros(len(rows))])
        people = found[0]
        for column in range(labellers):
            own = np.flatnonzero(labeller[rows] == column)
            gain = likeness[:, own][people].sum(axis=1) / (people >= 0).sum(axis=1, keepdims=True)
            gain[gain < _SAME_PERSON] = 0
            known, new = linear_sum_assignment(gain, maximize=True)
            alike = gain[known, new] > 0
            people[known[alike], column] = own[new[alike]]
            others = np.full((len(own) - alike.sum(), labellers), -1)
            others[:, column] = np.delete(own, new[alike])
            people = np.vstack([people, others])
        found.append(np.where(people >= 0, rows[people], -1))
    return np.vstack(found)


def _likeness(people: Labels) -> np.ndarray:
    """(N, N) from 0 to 1: OKS over the joints that both have, and the overlap of their boxes."""
    overlap = box_overlaps(people.boxes, people.boxes)
    labelled = people.visibility > UNLABELLED
    both = labelled[:, None] & labelled
    x, y = people.keypoints.transpose(2, 0, 1)
    squared = (x[:, None] - x) ** 2 + (y[:, None] - y) ** 2
    areas = (people.areas[:, None] + people.areas) / 2
    similar = joint_similarity(squared, areas, people.skeleton.sigmas).sum(axis=2, where=both)
    oks = similar / both.sum(axis=2).clip(1)
    mixed = _JOINTS_WEIGHT * oks + (1 - _JOINTS_WEIGHT) * overlap
    return np.where(both.any(axis=2), mixed, overlap) * (
        people.is_crowd[:, None] == people.is_crowd
    )
