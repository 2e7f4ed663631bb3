"""Uneven light and sensor noise."""

import cv2
import numpy as np

_UNIT_GAIN = 128  # gains are stored in a byte


def draw_lighting(rng: np.random.Generator, size: tuple[int, int]) -> np.ndarray:
    """(H, W, 3) gains for `expose`: a tint, daylight from one side, and darker corners."""
    y, x = np.mgrid[-1:1:32j, -1:1:32j]
    field = rng.uniform(0.96, 1.05) + rng.uniform(-0.08, 0.08) * x - 0.06 * (x**2 + y**2)
    tint = 1 + rng.uniform(-0.04, 0.04) * np.array([-1, 0, 1])
    return cv2.resize(np.rint(_UNIT_GAIN * field[..., None] * tint).astype(np.uint8), size)


def expose(rng: np.random.Generator, picture: np.ndarray, lighting: np.ndarray) -> np.ndarray:
    lit = cv2.multiply(picture, lighting, scale=1 / _UNIT_GAIN)
    noise = rng.integers(0, 256, picture.shape, np.uint8)
    strength = 0.03
    return cv2.addWeighted(lit, 1, noise, strength, -127.5 * strength)
