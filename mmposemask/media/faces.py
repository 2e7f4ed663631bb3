"""Find faces from poses, and blur them."""

import cv2
import numpy as np

from mmposemask.boxes import centre_and_span
from mmposemask.poses import Poses
from mmposemask.skeleton import Skeleton, joint_key

SURE_SCORE = 0.3  # a joint below this score is neither drawn nor trusted to place a face
_BEYOND_BOX = 0.2  # of its longer side; a box drawn round the joints alone ends at the eyes
_FEATURES = frozenset({"nose", "eye", "mouth", "chin"})
_HEAD = _FEATURES | {"ear", "head", "face", "forehead"}
_CELLS = 4  # colours kept across a region, of which the face fills about half


def blur_faces(image: np.ndarray, poses: Poses) -> np.ndarray:
    """A copy of `image` in which the faces of these people, and only these, are blurred.

    Each region is reduced to at most 4 x 4 colours, so a large face keeps no more than a small one.
    """
    blurred = image.copy()
    regions = face_regions(poses)
    regions = regions[np.isfinite(regions).all(axis=1)]
    limits = image.shape[1], image.shape[0]
    starts = np.floor(regions[:, :2]).clip(0, limits).astype(int)
    ends = np.ceil(regions[:, 2:]).clip(0, limits).astype(int)
    # Sized by the whole region, so that the part inside the image gains no detail.
    cell_sizes = (regions[:, 2:] - regions[:, :2]).max(axis=1) / _CELLS
    for (left, top), (right, bottom), cell in zip(starts, ends, cell_sizes, strict=True):
        patch = blurred[top:bottom, left:right]
        if patch.size:
            size = np.array([right - left, bottom - top])
            cells = (size / max(cell, 2)).round().clip(1, _CELLS).astype(int)
            colours = cv2.resize(patch, cells.tolist(), interpolation=cv2.INTER_AREA)
            patch[:] = cv2.resize(colours, size.tolist(), interpolation=cv2.INTER_LINEAR)
    return blurred


def face_regions(poses: Poses) -> np.ndarray:
    """(M, 4) xyxy regions that cover every face, with room to spare.

    One lies around the sure joints of each head. With fewer than two of those, the top of the
    person's box is a region as well.
    """
    keypoints, sure = poses.keypoints.astype(float), sure_joints(poses)
    head = sure & head_joints(poses.skeleton)
    features = sure & _joints_named(_FEATURES, poses.skeleton)
    centres, head_span = centre_and_span(keypoints, head)
    _, feature_span = centre_and_span(keypoints, features)
    body_span = (poses.boxes[:, 2:] - poses.boxes[:, :2]).max(axis=1)
    # Ears are a head's width apart and eyes 0.4 of it; a body is at most about 8 heads long.
    radii = np.maximum.reduce([0.95 * head_span, 1.9 * feature_span, 0.11 * body_span])[:, None]
    around_joints = np.hstack([centres - radii, centres + radii])
    # One stray joint would otherwise blur the whole neighbourhood.
    margin = _BEYOND_BOX * body_span[:, None]
    low, high = poses.boxes[:, :2] - margin, poses.boxes[:, 2:] + margin
    inside = ((low <= centres) & (centres <= high)).all(axis=1, keepdims=True)
    cut = around_joints.clip(np.tile(low, 2), np.tile(high, 2))
    around_joints = np.where(inside, cut, around_joints)
    counts = head.sum(axis=1)
    return np.vstack([around_joints[counts > 0], _box_tops(poses.boxes[counts < 2])])


def sure_joints(poses: Poses) -> np.ndarray:
    """(N, K) whether each joint has a position and a score of at least `SURE_SCORE`."""
    return (poses.keypoint_scores >= SURE_SCORE) & np.isfinite(poses.keypoints).all(axis=2)


def head_joints(skeleton: Skeleton) -> np.ndarray:
    """(K,) whether each joint is on the head, by its name."""
    return _joints_named(_HEAD, skeleton)


def _joints_named(words: frozenset[str], skeleton: Skeleton) -> np.ndarray:
    return np.array([not words.isdisjoint(joint_key(name).split("_")) for name in skeleton.names])


def _box_tops(boxes: np.ndarray) -> np.ndarray:
    """The top square of each box, and at least 40% of its height: the head may be under a hand."""
    left, top, right, bottom = boxes.T
    width, height = right - left, bottom - top
    depth = width.clip(0.4 * height, height)
    margin = 0.05 * depth
    return np.stack([left - margin, top - margin, right + margin, top + depth], axis=1)
