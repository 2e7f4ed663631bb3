"""The empty room: floor, walls, windows, a board and posters."""

from collections.abc import Iterator

import numpy as np

from mmposemask.synthetic import palette
from mmposemask.synthetic.camera import UP, Camera
from mmposemask.synthetic.canvas import Canvas
from mmposemask.synthetic.room import Room

NEAR = 0.2  # metres from the lens, where surfaces are cut off

# Left, bottom, right and top in metres on a flat surface, and a colour.
Patch = tuple[float, float, float, float, np.ndarray]


def paint_backdrop(rng: np.random.Generator, room: Room) -> Canvas:
    wall, wainscot, floor = map(rng.choice, (palette.WALLS, palette.WAINSCOTS, palette.FLOORS))
    half, length = room.half_width, room.length
    across, along = np.eye(3)[:2]
    side = [*_wall(length, wall * 0.93, wainscot * 0.93), *_windows(length)]
    back = [*_wall(2 * half, wall, wainscot), *_displays(rng, 2 * half)]
    shadows = [(x - 0.39, y - 0.72, x + 0.39, y + 0.24, floor * 0.84) for x, y, _ in room.seats]
    surfaces = [
        ((-half, 0, 0), across, along, list(_floor(rng, 2 * half, length, floor))),
        ((0, 0, 0), across, along, shadows),
        ((-half, 0, 0), along, UP, side),
        ((half, 0, 0), along, UP, side),
        ((-half, length, 0), across, UP, back),
    ]
    canvas = Canvas.blank(room.camera.size, floor)
    for origin, u, v, patches in surfaces:
        for left, bottom, right, top, colour in patches:
            corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
            corners = _ahead(room.camera, origin + corners @ np.stack([u, v]))
            if len(corners):
                canvas.fill(room.camera.project(corners)[0][None], colour[None])
    return canvas


def _ahead(camera: Camera, polygon: np.ndarray) -> np.ndarray:
    """The part of a convex (M, 3) polygon that lies beyond the near plane."""
    clearance = camera.depth(polygon) - NEAR
    kept = []
    for i in range(len(polygon)):
        if (clearance[i - 1] > 0) != (clearance[i] > 0):
            share = clearance[i - 1] / (clearance[i - 1] - clearance[i])
            kept.append(polygon[i - 1] + share * (polygon[i] - polygon[i - 1]))
        if clearance[i] > 0:
            kept.append(polygon[i])
    return np.array(kept)


def _floor(
    rng: np.random.Generator, width: float, length: float, colour: np.ndarray
) -> Iterator[Patch]:
    yield 0, 0, width, length, colour * 0.88
    tile = rng.uniform(0.7, 1.0)
    for x in np.arange(0, width, tile).tolist():
        for y in np.arange(0, length, tile).tolist():
            yield x, y, x + tile - 0.015, y + tile - 0.015, colour * rng.uniform(0.97, 1.03)


def _wall(width: float, colour: np.ndarray, wainscot: np.ndarray) -> Iterator[Patch]:
    yield 0, 0, width, 20, colour
    yield 0, 0, width, 0.95, wainscot * 0.85
    yield 0, 0.1, width, 0.9, wainscot


def _windows(width: float) -> Iterator[Patch]:
    for x in np.arange(width - 2.0, 0, -2.1).tolist():
        yield x - 0.1, 1.08, x + 1.6, 1.16, palette.PAPER * 0.78
        yield x - 0.06, 1.14, x + 1.56, 2.76, palette.PAPER
        for left in (x, x + 0.78):
            yield left, 1.2, left + 0.72, 2.2, palette.SKY
            yield left, 2.26, left + 0.72, 2.7, palette.SKY * (1, 0.96, 0.9)


def _displays(rng: np.random.Generator, width: float) -> Iterator[Patch]:
    """A board with notes pinned to it, between rows of posters."""
    left, right = 0.28 * width, 0.72 * width
    yield left - 0.05, 1.15, right + 0.05, 2.4, palette.DESKS[1] * 0.85
    yield left, 1.2, right, 2.35, rng.choice(palette.BOARDS)
    for x in np.arange(left + 0.15, right - 0.4, 0.48).tolist():
        y = rng.uniform(1.3, 1.9)
        yield x, y, x + 0.27, y + 0.36, rng.choice(palette.BOOKS)
    for inset in np.arange(0.4, left - 0.7, 0.85).tolist():
        for x in (inset, width - inset - 0.55):
            y, colour = rng.uniform(1.4, 1.6), rng.choice(palette.SHIRTS)
            yield x, y, x + 0.55, y + 0.75, palette.PAPER
            yield x + 0.04, y + 0.25, x + 0.51, y + 0.71, colour
            yield x + 0.08, y + 0.11, x + 0.47, y + 0.15, palette.STEEL
