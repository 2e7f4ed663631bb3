"""A pinhole camera. The world is in metres: x to the right, y to the back of the room, z up."""

from dataclasses import dataclass

import numpy as np

UP = np.array([0.0, 0.0, 1.0])


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Camera:
    position: np.ndarray  # (3,)
    axes: np.ndarray  # (3, 3), rows: image right, image down, line of sight
    focal: float  # pixels
    centre: np.ndarray  # (2,) the principal point
    size: tuple[int, int]  # width, height

    @classmethod
    def framing(cls, points: np.ndarray, position: np.ndarray, size: tuple[int, int]) -> "Camera":
        """The level camera at `position` whose image (M, 3) `points` just fill."""
        sight = unit(unit(points - position).mean(axis=0))
        right = unit(np.cross(sight, UP))
        axes = np.stack([right, np.cross(sight, right), sight])
        rays, _ = cls(position, axes, 1.0, np.zeros(2), size).project(points)
        low, high = rays.min(axis=0), rays.max(axis=0)
        focal = float(np.min(size / (high - low)))
        # Spare height goes mostly above the points, where the walls are.
        centre = (size - focal * (high - low)) * (0.5, 0.7) - focal * low
        return cls(position, axes, focal, centre, size)

    def depth(self, points: np.ndarray) -> np.ndarray:
        return (points - self.position) @ self.axes[2]

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(..., 3) points ahead of the camera as (..., 2) pixels, and (...) pixels to a metre."""
        scale = self.focal / self.depth(points)
        return (points - self.position) @ self.axes[:2].T * scale[..., None] + self.centre, scale
