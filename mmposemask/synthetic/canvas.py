"""Fill convex polygons, in colour or by index."""

from dataclasses import dataclass

import cv2
import numpy as np

NOTHING = -1
FRACTION_BITS = 4
# Smaller pictures are painted at twice their size, so that an eye of one pixel keeps its place.
OVERSAMPLED_PIXELS = 1920 * 1080


def fixed_point(outlines: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(np.rint(outlines * 2**FRACTION_BITS), np.int32)


@dataclass(frozen=True, eq=False)
class Canvas:
    paint: np.ndarray  # (H * oversampling, W * oversampling, 3) BGR
    oversampling: int

    @classmethod
    def blank(cls, size: tuple[int, int], colour: np.ndarray) -> "Canvas":
        width, height = size
        factor = 2 if width * height <= OVERSAMPLED_PIXELS else 1
        row = np.full((1, width * factor, 3), colour, np.uint8)
        return cls(row.repeat(height * factor, axis=0), factor)

    def copy(self) -> "Canvas":
        return Canvas(self.paint.copy(), self.oversampling)

    def fill(self, outlines: np.ndarray, colours: np.ndarray) -> None:
        """Paint (N, M, 2) outlines, in the pixels of the picture, in order with (N, 3) colours."""
        corners = fixed_point((outlines + 0.5) * self.oversampling - 0.5)
        for polygon, colour in zip(corners, colours.tolist(), strict=True):
            cv2.fillConvexPoly(self.paint, polygon, colour, cv2.LINE_8, FRACTION_BITS)

    def picture(self) -> np.ndarray:
        shrink = 1 / self.oversampling
        return cv2.resize(self.paint, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)


def top_indices(outlines: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """(H, W): the last of (N, M, 2) outlines to cover each pixel, or NOTHING."""
    top = np.full(size[::-1], NOTHING, np.int32)
    for index, polygon in enumerate(fixed_point(outlines)):
        cv2.fillConvexPoly(top, polygon, (index,), cv2.LINE_8, FRACTION_BITS)
    return top
