"""Postures as the controls of a puppet, which blend smoothly into one another.

Controls are (N, 9, 3), in the frame of a seat: x to the sitter's left, y behind them, z up.
Angles are radians of bow, tilt and turn; an elbow's control is the direction in which it bends.
"""

import numpy as np

PELVIS, TORSO_ANGLES, HEAD_ANGLES = 0, 1, 2
WRISTS, ELBOWS, ANKLES = slice(3, 5), slice(5, 7), slice(7, 9)  # left, right

WALK = "walk"
STEP = 0.5  # metres

_SEATED, _UPRIGHT = (0, 0, 0.53), (0, 0, 0.92)
_OUT, _DOWN = [(1, 0.2, -0.7), (-1, 0.2, -0.7)], [(0.5, -0.3, -1), (-0.5, -0.3, -1)]
_BACK = [(0.5, 1, 0), (-0.5, 1, 0)]
_TUCKED, _PLANTED = [(0.1, -0.3, 0.08), (-0.1, -0.3, 0.08)], [(0.1, 0, 0.07), (-0.1, 0, 0.07)]
_RESTING = (0.13, -0.35, 0.75)
_HANGING = [(0.25, -0.07, 0.88), (-0.25, -0.07, 0.88)]

# Name, share of people, angles of torso and head, wrists, elbows.
_VARIANTS = (
    ("sit", 0.20, (0.08, 0, 0), (-0.12, 0, 0), [(0.16, -0.39, 0.75), (-0.16, -0.39, 0.75)], _OUT),
    ("sit", 0.12, (0.16, 0, 0), (-0.12, 0, 0), [(0.06, -0.36, 0.75), (-0.07, -0.39, 0.75)], _OUT),
    ("sit", 0.08, (0.2, 0, 0), (-0.1, -0.2, 0), [(0.1, -0.38, 0.75), (-0.1, -0.25, 1.0)], _DOWN),
    ("write", 0.28, (0.3, 0, 0.1), (0.25, 0.1, 0), [(0.2, -0.44, 0.75), (-0.07, -0.4, 0.76)], _OUT),
    ("raise_hand", 0.09, (0, 0.08, 0), (-0.2, 0, 0), [_RESTING, (-0.28, -0.1, 1.5)], _OUT),
    ("raise_hand", 0.07, (0.05, 0, 0), (-0.2, 0, 0), [_RESTING, (-0.34, -0.2, 1.3)], _OUT),
    ("slump", 0.09, (0.85, 0, 0), (0.1, 0.6, 0.1), [(0.08, -0.6, 0.75), (-0.08, -0.6, 0.75)], _OUT),
    ("stand", 0.07, (0.02, 0, 0), (-0.05, 0, 0), _HANGING, _BACK),
)  # fmt: skip
_NAMES = np.array([variant[0] for variant in _VARIANTS])
_SHARES = [variant[1] for variant in _VARIANTS]
_CONTROLS = np.array(
    [
        [_UPRIGHT, torso, head, *wrists, *elbows, *_PLANTED]
        if name == "stand"
        else [_SEATED, torso, head, *wrists, *elbows, *_TUCKED]
        for name, _, torso, head, wrists, elbows in _VARIANTS
    ]
)
# How far each control strays from its posture's, either way.
_SPREAD = np.array(
    [(0.04, 0.02, 0), (0.08, 0.09, 0.2), (0.13, 0.13, 0.45)]
    + 2 * [(0.06, 0.04, 0.01)]
    + 2 * [(0.2, 0.2, 0.2)]
    + 2 * [(0.04, 0.06, 0)]
)


def draw_postures(rng: np.random.Generator, people: int) -> tuple[np.ndarray, np.ndarray]:
    """(N,) names and (N, 9, 3) controls; one person in three is the mirror image."""
    variants = rng.choice(len(_VARIANTS), people, p=_SHARES)
    controls = _CONTROLS[variants] + _SPREAD * rng.uniform(-1, 1, (people, *_SPREAD.shape))
    mirrored = controls[:, [0, 1, 2, 4, 3, 6, 5, 8, 7]] * (-1, 1, 1)
    mirrored[:, [TORSO_ANGLES, HEAD_ANGLES]] *= -1
    is_mirrored = rng.random((people, 1, 1)) < 1 / 3
    return _NAMES[variants], np.where(is_mirrored, mirrored, controls)


def fidget(phases: np.ndarray, time: float) -> np.ndarray:
    """Small, smooth offsets to (N, 9, 3) controls, from `phases` of that shape in [0, 1)."""
    return 0.15 * _SPREAD * np.sin((1 + phases) * time + 2 * np.pi * phases)


def stride(distance: float) -> np.ndarray:
    """(1, 9, 3) controls of someone who has walked `distance` metres."""
    phase = np.pi * distance / STEP + np.array([[0], [np.pi]])  # left, right
    swing, lift = np.cos(phase) * (0, STEP / 2, 0), np.sin(phase).clip(0) * (0, 0, 0.08)
    trunk = [(0, 0, 0.89), (0.05, 0, 0), (-0.05, 0, 0)]
    return np.concatenate([trunk, _HANGING - 0.7 * swing, _BACK, _PLANTED + swing + lift])[None]
