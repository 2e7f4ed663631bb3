"""Draw skeletons, legibly at any size of person and of crowd."""

import cv2
import numpy as np

from mmposemask.media.faces import blur_faces, sure_joints
from mmposemask.poses import Poses

_GROUND = 24
_OUTLINE = (16, 16, 16)
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_SHIFT = 4  # OpenCV takes sub-pixel positions as integers with this many fractional bits
_REACH = 2**20  # pixels; keeps those integers within 32 bits
_GOLDEN_RATIO = (1 + 5**0.5) / 2


def draw_poses(
    image: np.ndarray, poses: Poses, *, blur: bool = True, footage: bool = True
) -> np.ndarray:
    """A new picture of the sure joints and limbs over `image`, or with no `footage` alone.

    A tracked person keeps one colour and carries their id.
    """
    if not footage:
        canvas = np.full(image.shape, _GROUND, np.uint8)
    else:
        canvas = blur_faces(image, poses) if blur else image.copy()
    sure = sure_joints(poses)
    points = np.where(sure[..., None], poses.keypoints, 0).clip(-_REACH, _REACH)
    points = (points.astype(float) * 2**_SHIFT).round().astype(np.int32)
    limbs = np.array(poses.skeleton.limbs, int).reshape(-1, 2)
    boxes = np.nan_to_num(poses.boxes).clip(-_REACH, _REACH)
    sizes = np.sqrt((boxes[:, 2:] - boxes[:, :2]).clip(0).prod(axis=1))
    # A large frame is seen scaled down, where hairlines would vanish.
    thinnest = max(1, round(max(image.shape[:2]) / 1800))
    widths = (sizes / 70).round().clip(thinnest, 8 * thinnest).astype(int).tolist()
    colours = _colours(np.arange(len(poses)) if poses.track_ids is None else poses.track_ids)

    far_to_near = np.argsort(boxes[:, 3])
    for person in far_to_near:
        bones = points[person, limbs[sure[person, limbs].all(axis=1)]]
        joints = points[person, sure[person]]
        _draw_skeleton(canvas, bones, joints, colours[person], widths[person])
    if poses.track_ids is not None:
        for person in far_to_near:
            left, top, right, _ = boxes[person]
            height = int(np.clip(sizes[person] / 10, 4 + 5 * thinnest, 24 * thinnest))
            label = str(poses.track_ids[person])
            _draw_label(canvas, label, (int(left + right) // 2, int(top)), height, colours[person])
    return canvas


def _colours(ids: np.ndarray) -> list[list[int]]:
    """A bright BGR colour for each id, far in hue from those of the ids next to it."""
    if len(ids) == 0:
        return []
    hsv = np.full((1, len(ids), 3), (0, 165, 255), np.uint8)
    hsv[0, :, 0] = ids * _GOLDEN_RATIO % 1 * 180
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR)[0].tolist()


def _draw_skeleton(
    canvas: np.ndarray, bones: np.ndarray, joints: np.ndarray, colour: list[int], width: int
) -> None:
    dots = joints[:, None].repeat(2, axis=1)  # a line of no length is a disc
    # The dark outline parts a skeleton from bright ground and from the one behind it.
    for ink, extra in (_OUTLINE, 1 + width // 2), (colour, 0):
        cv2.polylines(canvas, list(bones), False, ink, width + extra, cv2.LINE_AA, _SHIFT)
        cv2.polylines(canvas, list(dots), False, ink, 2 * width + extra, cv2.LINE_AA, _SHIFT)


def _draw_label(
    canvas: np.ndarray, text: str, foot: tuple[int, int], height: int, colour: list[int]
) -> None:
    """Draw `text` on a tag that stands on `foot`, moved into the picture if need be."""
    weight, pad = 1 + height // 14, 1 + height // 6
    scale = cv2.getFontScaleFromHeight(_FONT, height, weight)
    (width, height), _ = cv2.getTextSize(text, _FONT, scale, weight)
    x = max(pad, min(foot[0] - width // 2, canvas.shape[1] - width - pad))
    y = max(height + pad, min(foot[1], canvas.shape[0]) - pad)
    cv2.rectangle(canvas, (x - pad, y - height - pad), (x + width + pad, y + pad), colour, -1)
    cv2.putText(canvas, text, (x, y), _FONT, scale, _OUTLINE, weight, cv2.LINE_AA)
