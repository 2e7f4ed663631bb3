"""A desk, a chair and an open book at every seat."""

from collections.abc import Iterator

import numpy as np

from mmposemask.synthetic import palette
from mmposemask.synthetic.room import DESK_HEIGHT, Room
from mmposemask.synthetic.solids import Solids

# A sitter's legs and torso lie between these layers, and their arms and head above both.
CHAIR_LAYER, DESK_LAYER = -10.0, 0.0
_HALF, _NEAR, _FAR = 0.33, -0.68, -0.23  # a desk's edges, from its seat


def furniture_solids(rng: np.random.Generator, room: Room) -> Solids:
    return Solids.concatenate([*_chairs(room), *_desks(room), *_books(rng, room)])


def _slab(
    seats: np.ndarray,
    edge: list[tuple[float, float, float]],
    radius: float,
    colour: np.ndarray,
    layer: float,
) -> Solids:
    """The flat solid between the two points of `edge` and their mirror images across the seat."""
    balls = [(seats + np.array([side * x, y, z]), radius) for x, y, z in edge for side in (1, -1)]
    return Solids.hulls(balls, colour, layer, shaded=False)


def _posts(seats: np.ndarray, x: float, y: float, height: float, layer: float) -> Iterator[Solids]:
    for side in (x, -x):
        ends = [(seats + np.array([side, y, z]), 0.013) for z in (0, height)]
        yield Solids.hulls(ends, palette.STEEL, layer, shaded=False)


def _chairs(room: Room) -> Iterator[Solids]:
    seats, colour = room.seats, room.chair_colour
    yield from _posts(seats, 0.17, 0.19, 0.7, CHAIR_LAYER)
    yield from _posts(seats, 0.17, -0.15, 0.42, CHAIR_LAYER)
    yield _slab(seats, [(0.17, -0.15, 0.42), (0.17, 0.15, 0.42)], 0.025, colour, CHAIR_LAYER)
    yield _slab(seats, [(0.16, 0.19, 0.66), (0.16, 0.2, 0.8)], 0.035, colour * 0.85, CHAIR_LAYER)


def _desks(room: Room) -> Iterator[Solids]:
    seats, colour, top = room.seats, room.desk_colour, DESK_HEIGHT
    inset = _HALF - 0.025
    yield from _posts(seats, inset, _FAR - 0.03, top - 0.02, DESK_LAYER)
    panel = [(inset, _NEAR + 0.03, 0.2), (inset, _NEAR + 0.03, top)]
    yield _slab(seats, panel, 0.0, colour * 0.68, DESK_LAYER)
    yield from _posts(seats, inset, _NEAR + 0.03, top - 0.02, DESK_LAYER)
    for z, gain in ((top - 0.025, 0.8), (top, 1.0)):
        yield _slab(seats, [(_HALF, _NEAR, z), (_HALF, _FAR, z)], 0.008, colour * gain, DESK_LAYER)


def _books(rng: np.random.Generator, room: Room) -> Iterator[Solids]:
    count = len(room.seats)
    spine = room.seats + rng.uniform(
        (-0.1, -0.52, DESK_HEIGHT), (0.1, -0.44, DESK_HEIGHT), (count, 3)
    )
    angle = rng.uniform(-0.3, 0.3, count)
    across = np.stack([np.cos(angle), np.sin(angle), np.zeros(count)], axis=1)
    along = across[:, [1, 0, 2]] * (-1, 1, 1)
    cover, pages = rng.choice(palette.SHIRTS, count), rng.choice(palette.BOOKS, count)
    leaves = (-0.15, 0.15, 0.11, cover), (-0.135, 0, 0.095, pages * 0.92), (0, 0.135, 0.095, pages)
    for left, right, half, colour in leaves:
        balls = [
            (spine + x * across + y * along, 0.0) for x in (left, right) for y in (-half, half)
        ]
        yield Solids.hulls(balls, colour, DESK_LAYER, shaded=False)
