"""Who is where, doing what, as time passes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from mmposemask.synthetic.postures import WALK, draw_postures, fidget, stride
from mmposemask.synthetic.room import WALKWAY, Room

HOLD = (3.0, 9.0)  # seconds for which a posture is kept
CHANGE = 1.0  # seconds from one posture to the next
PACE = 0.9  # metres a second


@dataclass(frozen=True, eq=False)
class Moment:
    postures: np.ndarray  # (N,) names
    controls: np.ndarray  # (N, 9, 3)
    places: np.ndarray  # (N, 3)
    headings: np.ndarray  # (N,)


def lesson(rng: np.random.Generator, room: Room, fps: float, *, walker: bool) -> Iterator[Moment]:
    """The moments of an endless lesson; the walker, if any, is the last person."""
    people = room.people
    places = rng.permutation(room.seats)[:people]
    names, controls = draw_postures(rng, people)
    next_names, next_controls = draw_postures(rng, people)
    phases = rng.random(controls.shape)
    change_at = rng.uniform(0, HOLD[1], people)
    for frame in count():
        time = frame / fps
        done = time >= change_at + CHANGE
        names[done], controls[done] = next_names[done], next_controls[done]
        next_names[done], next_controls[done] = draw_postures(rng, int(done.sum()))
        change_at[done] = time + rng.uniform(*HOLD, done.sum())
        progress = ((time - change_at) / CHANGE).clip(0, 1)
        eased = (progress**2 * (3 - 2 * progress))[:, None, None]
        seated = Moment(
            np.where(progress < 0.5, names, next_names),
            controls + eased * (next_controls - controls) + fidget(phases, time),
            places,
            np.zeros(people),
        )
        yield _with_walker(seated, room, time) if walker else seated


def _with_walker(seated: Moment, room: Room, time: float) -> Moment:
    """Add someone who paces to and fro before the desks, and turns by way of the camera."""
    reach = 0.35 * room.half_width
    phase = PACE * time / reach
    heading = 1.3 * np.tanh(4 * np.cos(phase))
    return Moment(
        np.append(seated.postures, WALK),
        np.concatenate([seated.controls, stride(PACE * time)]),
        np.concatenate([seated.places, [(reach * np.sin(phase), WALKWAY, 0)]]),
        np.append(seated.headings, heading),
    )
