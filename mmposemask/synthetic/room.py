"""The plan of a classroom: its seats, walls, colours and camera."""

from dataclasses import dataclass

import numpy as np

from mmposemask.synthetic import palette
from mmposemask.synthetic.camera import Camera

FRONT_ROW = 4.2  # metres from the front wall, on which the camera hangs
WALKWAY = FRONT_ROW - 1.05
DESK_HEIGHT = 0.7


@dataclass(frozen=True, eq=False)
class Room:
    seats: np.ndarray  # (S, 3) on the floor; everyone faces the front wall, y = 0
    people: int
    half_width: float
    length: float
    camera: Camera
    desk_colour: np.ndarray  # (3,) BGR
    chair_colour: np.ndarray


def plan_room(rng: np.random.Generator, size: tuple[int, int], people: int | None) -> Room:
    usual = int(rng.integers(28, 61))
    people = usual if people is None else people
    seats = _seat_grid(rng, people)
    half_width, length = seats[:, 0].max() + 1.2, seats[:, 1].max() + 1.1
    side = rng.choice([-0.65, 0.0, 0.65]) + rng.uniform(-0.15, 0.15)
    # Larger rooms have higher ceilings, or their back rows would be wholly hidden.
    position = np.array([side * half_width, 0.0, rng.uniform(1.7, 2.2) + 0.19 * length])
    # Tight at the sides, so that the frame now and then cuts off an arm.
    headroom = np.array(
        [[-0.15, 0, 2.0], [0.15, 0, 2.0], [-0.15, -0.6, 0.6], [0.15, -0.6, 0.6], [0, -0.6, 0.3]]
    )
    camera = Camera.framing((seats[:, None] + headroom).reshape(-1, 3), position, size)
    desk, chair = rng.choice(palette.DESKS), rng.choice(palette.CHAIRS)
    return Room(seats, people, half_width, length, camera, desk, chair)


def _seat_grid(rng: np.random.Generator, people: int) -> np.ndarray:
    """Rows of seats in blocks between aisles, with a few more seats than people."""
    wanted = people * rng.uniform(1.0, 1.1)
    rows = round(np.sqrt(wanted / rng.uniform(1.2, 1.7)))
    columns = np.arange(np.ceil(wanted / rows))
    x = columns * rng.uniform(0.7, 0.76) + columns // rng.integers(2, 5) * rng.uniform(0.3, 0.45)
    y = FRONT_ROW + np.arange(rows) * rng.uniform(1.1, 1.25)
    return np.stack(np.meshgrid(x - x[-1] / 2, y, 0.0), axis=-1).reshape(-1, 3)
