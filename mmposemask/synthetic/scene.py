"""Render a classroom, as a still frame or a clip."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from mmposemask.errors import InputError
from mmposemask.labels import ImageEntry, Labels
from mmposemask.synthetic.annotate import annotate
from mmposemask.synthetic.backdrop import paint_backdrop
from mmposemask.synthetic.bodies import pose_bodies
from mmposemask.synthetic.figures import figure_solids
from mmposemask.synthetic.furniture import furniture_solids
from mmposemask.synthetic.lesson import lesson
from mmposemask.synthetic.looks import draw_looks
from mmposemask.synthetic.room import Room, plan_room
from mmposemask.synthetic.sensor import draw_lighting, expose
from mmposemask.synthetic.solids import Solids

MAX_PEOPLE = 200


@dataclass(frozen=True, eq=False)
class Scene:
    """A generated picture and its labels. People who are all but hidden have no row."""

    image: np.ndarray  # (H, W, 3) BGR uint8
    labels: Labels  # of this one image
    postures: tuple[str, ...]  # for each row: sit, write, raise_hand, slump, stand or walk
    person_map: np.ndarray  # (H, W): the id of the person seen at each pixel, 0 for nobody

    @property
    def person_ids(self) -> np.ndarray:
        """(N,) for each row, from 1; a person keeps theirs through a clip."""
        return self.labels.ids


def render_frame(
    room: int, frame: int = 0, size: tuple[int, int] = (1280, 720), people: int | None = None
) -> Scene:
    """One picture of `size` (width, height).

    `room` seeds the room, its camera and, unless `people` is given, the size of the class.
    `frame` seeds who sits where, in which posture and under what light.
    """
    return next(_scenes(room, frame, size, people, fps=1.0, walker=False))


def render_clip(
    room: int,
    frames: int,
    size: tuple[int, int] = (1280, 720),
    fps: float = 10.0,
    people: int | None = None,
    *,
    walker: bool = False,
) -> Iterator[Scene]:
    """Consecutive frames of a lesson. `walker` adds one person, who paces before the desks."""
    if fps <= 0:
        raise InputError(f"fps is {fps}; give a rate above 0")
    return islice(_scenes(room, 0, size, people, fps, walker), frames)


def _scenes(
    room: int, frame: int, size: tuple[int, int], people: int | None, fps: float, walker: bool
) -> Iterator[Scene]:
    if people is not None and not 1 <= people <= MAX_PEOPLE:
        raise InputError(f"people is {people}; a generated room holds 1 to {MAX_PEOPLE}")
    if min(size) < 1:
        raise InputError(f"size is {size}; give a width and a height of at least 1 pixel")
    room_rng = np.random.default_rng([0, room])
    lesson_rng, rng = (np.random.default_rng([stream, room, frame]) for stream in (1, 2))
    plan = plan_room(room_rng, size, people)
    camera, backdrop = plan.camera, paint_backdrop(room_rng, plan)
    furniture, lighting = furniture_solids(rng, plan), draw_lighting(rng, size)
    looks = draw_looks(rng, plan.people + walker)
    for index, moment in enumerate(lesson(lesson_rng, plan, fps, walker=walker), start=frame):
        bodies = pose_bodies(moment.controls, looks.stature, moment.places, moment.headings)
        solids = _back_to_front(
            plan, furniture, figure_solids(bodies, looks, camera), moment.places
        )
        canvas = backdrop.copy()
        canvas.fill(*solids.tones(camera))
        entry = ImageEntry(index + 1, f"room{room:03d}_{index:04d}.jpg", *size, {"room": room})
        labels, person_map = annotate(bodies, solids, camera, entry)
        postures = tuple(moment.postures[labels.ids - 1].tolist())
        yield Scene(expose(rng, canvas.picture(), lighting), labels, postures, person_map)


def _back_to_front(room: Room, furniture: Solids, figures: Solids, places: np.ndarray) -> Solids:
    """Painting order: row by row, each from its ends towards the camera, each seat by layer."""
    solids = Solids.concatenate([furniture, figures])
    x, y, _ = np.concatenate([room.seats[furniture.owners], places[figures.owners]]).T
    return solids[np.lexsort((solids.layers, -np.abs(x - room.camera.position[0]), -y))]
