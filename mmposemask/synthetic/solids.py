"""The one shape that people and furniture are made of: the convex hull of up to four balls."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from mmposemask.synthetic.camera import Camera

Balls = Sequence[tuple[np.ndarray, np.ndarray | float]]  # (N, 3) centres and their radii

_ANGLES = (np.arange(24) + 0.5) * 2 * np.pi / 24
_DIRECTIONS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
_TO_LIGHT = np.array([-0.5, -0.85])  # in the image


class Part(IntEnum):
    FURNITURE = 0
    HEAD = 1
    TORSO = 2
    LEFT_ARM = 3
    RIGHT_ARM = 4
    LEFT_LEG = 5
    RIGHT_LEG = 6


@dataclass(frozen=True, eq=False)
class Solids:
    centres: np.ndarray  # (N, 4, 3)
    radii: np.ndarray  # (N, 4)
    colours: np.ndarray  # (N, 3)
    layers: np.ndarray  # (N,) among the solids of one seat, higher is painted later
    is_shaded: np.ndarray  # (N,)
    parts: np.ndarray  # (N,) of Part
    owners: np.ndarray  # (N,) the person, or for furniture the seat

    @classmethod
    def hulls(
        cls,
        balls: Balls,
        colours: np.ndarray,
        layers: np.ndarray | float,
        part: Part = Part.FURNITURE,
        *,
        shaded: bool = True,
    ) -> "Solids":
        """One solid for each of N owners."""
        count = len(balls[0][0])
        centres, radii = np.empty((count, 4, 3)), np.empty((count, 4))
        for corner in range(4):
            centres[:, corner], radii[:, corner] = balls[corner % len(balls)]
        colours, layers = np.full((count, 3), colours), np.full(count, layers)
        is_shaded, parts = np.full(count, shaded), np.full(count, part)
        return cls(centres, radii, colours, layers, is_shaded, parts, np.arange(count))

    @classmethod
    def concatenate(cls, groups: Sequence["Solids"]) -> "Solids":
        return cls(*map(np.concatenate, zip(*(vars(g).values() for g in groups), strict=True)))

    def __getitem__(self, rows: np.ndarray) -> "Solids":
        return Solids(*(column[rows] for column in vars(self).values()))

    def outlines(self, camera: Camera) -> np.ndarray:
        """(N, M, 2): the edge of each solid in the image."""
        centres, scale = camera.project(self.centres)
        return _hull_of_discs(centres, self.radii * scale)

    def tones(self, camera: Camera) -> tuple[np.ndarray, np.ndarray]:
        """Outlines and colours to paint in order: a shaded solid has a rim, a body and a light."""
        centres, scale = camera.project(self.centres)
        radii = self.radii * scale
        rim = np.minimum(0.006 * scale, 0.3 * radii)
        rings = np.stack([radii, radii - rim, 0.72 * (radii - rim)], axis=1)  # (N, 3, 4)
        shift = np.array([0, 0, 0.24])[:, None, None] * (radii - rim)[:, None, :, None] * _TO_LIGHT
        gains = np.where(self.is_shaded[:, None], (0.55, 0.87, 1.0), 1.0)
        used = self.is_shaded[:, None] | (True, False, False)
        outlines = _hull_of_discs((centres[:, None] + shift)[used], rings[used])
        return outlines, (gains[..., None] * self.colours[:, None])[used]


def _hull_of_discs(centres: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """(N, M, 2): in each of M directions, the farthest point of (N, 4) discs."""
    farthest = (_DIRECTIONS @ centres.transpose(0, 2, 1) + radii[:, None]).argmax(axis=2)
    farthest += 4 * np.arange(len(radii))[:, None]
    return centres.reshape(-1, 2).take(farthest, 0) + radii.take(farthest)[..., None] * _DIRECTIONS
