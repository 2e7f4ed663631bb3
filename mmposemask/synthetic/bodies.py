"""From a puppet's controls to its joints in the room."""

from dataclasses import dataclass

import numpy as np

from mmposemask.synthetic.camera import unit
from mmposemask.synthetic.postures import ANKLES, ELBOWS, HEAD_ANGLES, PELVIS, TORSO_ANGLES, WRISTS

# Metres, for a person of stature 1.
TORSO, UPPER_ARM, FOREARM, THIGH, SHIN = 0.44, 0.27, 0.24, 0.43, 0.42
# Nose, eyes and ears from the centre of the head.
FACE = np.array(
    [
        (0, -0.116, -0.028),
        (0.04, -0.092, 0.008),
        (-0.04, -0.092, 0.008),
        (0.103, -0.01, -0.012),
        (-0.103, -0.01, -0.012),
    ]
)


@dataclass(frozen=True, eq=False)
class Bodies:
    joints: np.ndarray  # (N, 17, 3) in COCO's order
    head: np.ndarray  # (N, 3) its centre
    head_axes: np.ndarray  # (N, 3, 3), rows: left, back and up, each as long as the head's scale
    torso_axes: np.ndarray  # (N, 3, 3) likewise

    def on_head(self, x: float, y: float, z: float) -> np.ndarray:
        return self.head + np.array([x, y, z]) @ self.head_axes

    def on_torso(self, x: float, y: float, z: float) -> np.ndarray:
        """(N, 3): a point given from the middle of the shoulders."""
        return self.joints[:, 5:7].mean(axis=1) + np.array([x, y, z]) @ self.torso_axes


def pose_bodies(
    controls: np.ndarray, statures: np.ndarray, places: np.ndarray, headings: np.ndarray
) -> Bodies:
    """Pose N people at (N, 3) `places`, each turned `headings` radians to their left."""
    scale = statures[:, None, None]
    torso_axes = _axes(controls[:, TORSO_ANGLES]) * scale
    head_axes = (
        _axes(controls[:, HEAD_ANGLES]) * 1.1 * np.sqrt(scale)
    )  # heads vary less than bodies
    pelvis = controls[:, PELVIS, None].copy()
    pelvis[..., 2:] *= scale
    hips = pelvis + np.array([(0.095, 0, 0), (-0.095, 0, 0)]) * scale
    shoulders = pelvis + np.array([(0.16, 0, TORSO), (-0.16, 0, TORSO)]) @ torso_axes
    head = pelvis + np.array([(0, 0, TORSO + 0.06)]) @ torso_axes
    head += np.array([(0, -0.015, 0.135)]) @ head_axes
    elbows, wrists = _reach(
        shoulders, controls[:, WRISTS], controls[:, ELBOWS], UPPER_ARM * scale, FOREARM * scale
    )
    knees, ankles = _reach(
        hips, controls[:, ANKLES], np.array([0, -1, 0.4]), THIGH * scale, SHIN * scale
    )
    joints = [head + FACE @ head_axes, shoulders, elbows, wrists, hips, knees, ankles]
    turn = _axes(headings[:, None] * (0, 0, 1))
    return Bodies(
        np.concatenate(joints, axis=1) @ turn + places[:, None],
        (head @ turn)[:, 0] + places,
        head_axes @ turn,
        torso_axes @ turn,
    )


def _axes(angles: np.ndarray) -> np.ndarray:
    """(N, 3, 3): as rows, the axes after (N, 3) rotations about x, then y, then z."""
    axes = np.eye(3)
    for axis, angle in zip(np.eye(3), angles.T[..., None, None], strict=True):
        cross = np.cross(axis, np.eye(3))
        axes = axes @ (np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross)
    return axes


def _reach(
    root: np.ndarray, target: np.ndarray, bend: np.ndarray, upper: np.ndarray, lower: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The middle and end joints of a limb of two bones that reaches as near `target` as it can."""
    along = unit(target - root)
    span = np.linalg.norm(target - root, axis=-1, keepdims=True)
    span = span.clip(0.2 * (upper + lower), 0.99 * (upper + lower))
    aside = unit(bend - (bend * along).sum(axis=-1, keepdims=True) * along)
    run = (span**2 + upper**2 - lower**2) / (2 * span)
    return root + run * along + np.sqrt(upper**2 - run**2) * aside, root + span * along
