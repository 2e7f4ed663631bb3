"""What tells one person from another."""

from dataclasses import dataclass

import numpy as np

from mmposemask.synthetic import palette


@dataclass(frozen=True, eq=False)
class Looks:
    stature: np.ndarray  # (N,) about 1
    girth: np.ndarray  # (N,) about 1
    hair_length: np.ndarray  # (N,) metres below the centre of the head; 0 is short
    parting: np.ndarray  # (N,) from -1 at the right temple to 1 at the left
    has_long_sleeves: np.ndarray  # (N,)
    skin: np.ndarray  # (N, 3) BGR, as are the rest
    hair: np.ndarray
    shirt: np.ndarray
    trim: np.ndarray
    trousers: np.ndarray
    shoes: np.ndarray


def draw_looks(rng: np.random.Generator, people: int) -> Looks:
    def dye(colours: np.ndarray, spread: float) -> np.ndarray:
        return rng.choice(colours, people) + rng.uniform(-spread, spread, (people, 3))

    stature, shirt = rng.uniform(0.9, 1.08, people), dye(palette.SHIRTS, 12)
    skin = dye(palette.SKIN, 3)
    return Looks(
        stature=stature,
        girth=stature * rng.uniform(0.92, 1.12, people),
        hair_length=rng.uniform(0.05, 0.17, people) * (rng.random(people) < 0.45),
        parting=rng.uniform(-1, 1, people),
        has_long_sleeves=rng.random(people) < 0.5,
        skin=skin,
        hair=np.minimum(dye(palette.HAIR, 3), 0.004 * skin[:, 1:2] * skin),  # darker than the face
        shirt=shirt,
        trim=np.where(rng.random((people, 1)) < 0.4, dye(palette.SHIRTS, 12), shirt),
        trousers=dye(palette.TROUSERS, 6),
        shoes=dye(palette.SHOES, 4),
    )
