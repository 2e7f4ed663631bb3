"""Flesh and clothes on the joints."""

from collections.abc import Iterator

import numpy as np

from mmposemask.synthetic import palette
from mmposemask.synthetic.bodies import FACE, Bodies
from mmposemask.synthetic.camera import Camera, unit
from mmposemask.synthetic.furniture import DESK_LAYER
from mmposemask.synthetic.looks import Looks
from mmposemask.synthetic.room import DESK_HEIGHT
from mmposemask.synthetic.solids import Balls, Part, Solids

_LEG_LAYER, _TORSO_LAYER, _UPPER_LAYER = DESK_LAYER - 6, DESK_LAYER - 2, DESK_LAYER + 3


def figure_solids(bodies: Bodies, looks: Looks, camera: Camera) -> Solids:
    solids = [*_torso(bodies, looks), *_head(bodies, looks, camera)]
    for side in (0, 1):
        solids += [*_leg(bodies, looks, camera, side), *_arm(bodies, looks, camera, side)]
    return Solids.concatenate(solids)


def faces_camera(bodies: Bodies, camera: Camera) -> np.ndarray:
    """(N, 5): whether the nose, eyes and ears are on the side of the head that the camera sees."""
    outward = unit(FACE @ bodies.head_axes)
    cosines = (outward * unit(camera.position - bodies.head)[:, None]).sum(axis=2)
    return cosines > (-0.3, 0.1, 0.1, -0.3, -0.3)  # nose and ears stick out


def _nearness(points: np.ndarray, bodies: Bodies, camera: Camera) -> np.ndarray:
    """(N,): metres from the shoulders' middle towards the camera, over the floor."""
    chest = bodies.on_torso(0, 0, 0)
    return ((points - chest) * unit((camera.position - chest) * (1, 1, 0))).sum(axis=1)


def _torso(bodies: Bodies, looks: Looks) -> Iterator[Solids]:
    girth, at = looks.girth, bodies.on_torso
    hips = [(bodies.joints[:, joint], 0.082 * girth) for joint in (11, 12)]
    chest = [(at(x, 0, -0.035), 0.098 * girth) for x in (0.075, -0.075)]
    waist = [(at(x, 0, -0.35), 0.095 * girth) for x in (0.06, -0.06)]
    stripe = [(at(x, -0.075, -0.15), 0.024) for x in (0.085, -0.085)]
    collar = [(at(0, -0.02, 0.02), 0.062)]
    neck = [(at(0, -0.02, 0.025), 0.042), (bodies.on_head(0, 0, -0.07), 0.04)]
    yield Solids.hulls(hips, looks.trousers, _TORSO_LAYER, Part.TORSO)
    yield Solids.hulls(chest + waist, looks.shirt * 0.88, _TORSO_LAYER, Part.TORSO)
    yield Solids.hulls(stripe, looks.trim * 0.88, _TORSO_LAYER, Part.TORSO, shaded=False)
    yield Solids.hulls(collar, looks.trim * 0.7, _TORSO_LAYER, Part.TORSO, shaded=False)
    yield Solids.hulls(neck, looks.skin * 0.8, _TORSO_LAYER, Part.TORSO, shaded=False)


def _leg(bodies: Bodies, looks: Looks, camera: Camera, side: int) -> Iterator[Solids]:
    hip, knee, ankle = (bodies.joints[:, joint + side] for joint in (11, 13, 15))
    toe = ankle - 0.13 * unit(bodies.torso_axes[:, 1] * (1, 1, 0)) - (0, 0, 0.04)
    girth, part = looks.girth, Part(Part.LEFT_LEG + side)
    layer = _LEG_LAYER + _nearness(hip, bodies, camera)
    yield Solids.hulls([(ankle - (0, 0, 0.025), 0.045), (toe, 0.038)], looks.shoes, layer, part)
    yield Solids.hulls([(knee, 0.057 * girth), (ankle, 0.042)], looks.trousers, layer, part)
    yield Solids.hulls([(hip, 0.08 * girth), (knee, 0.06 * girth)], looks.trousers, layer, part)


def _arm(bodies: Bodies, looks: Looks, camera: Camera, side: int) -> Iterator[Solids]:
    shoulder, elbow, wrist = (bodies.joints[:, joint + side] for joint in (5, 7, 9))
    girth, part = looks.girth, Part(Part.LEFT_ARM + side)
    upper, lower = (_nearness((elbow + end) / 2, bodies, camera) for end in (shoulder, wrist))
    # The far arm passes behind the torso, but never under the desk on which it rests.
    is_free = wrist[:, 2] > DESK_HEIGHT + 0.1
    upper, lower = (
        nearness + np.where(is_free & (nearness < -0.08), _TORSO_LAYER, _UPPER_LAYER)
        for nearness in (upper, np.maximum(upper, lower))
    )
    along = unit(wrist - elbow)
    hand = [(wrist + 0.025 * along, 0.036), (wrist + 0.075 * along, 0.031)]
    sleeve = np.where(looks.has_long_sleeves[:, None], looks.shirt * 1.06, looks.skin)
    yield Solids.hulls(
        [(shoulder, 0.052 * girth), (elbow, 0.045 * girth)], looks.shirt, upper, part
    )
    yield Solids.hulls([(elbow, 0.042 * girth), (wrist, 0.031 * girth)], sleeve, lower, part)
    yield Solids.hulls(hand, looks.skin, lower, part)


def _head(bodies: Bodies, looks: Looks, camera: Camera) -> Iterator[Solids]:
    at, skin, hair = bodies.on_head, looks.skin, looks.hair
    layer = _UPPER_LAYER + 0.1 + _nearness(bodies.head, bodies, camera)
    is_seen = faces_camera(bodies, camera)
    nose, *pairs = bodies.joints[:, :5].swapaxes(0, 1)

    drop = looks.hair_length[:, None] * (0, 0, 1)
    ends = np.where(looks.hair_length > 0, 0.06, 0.0)
    left, right = (at(x, 0.04, 0) - drop for x in (0.065, -0.065))
    mane: Balls = [(at(0, 0.02, 0.01), 0.1), (left, ends), (right, ends)]
    yield Solids.hulls(mane, hair * 0.85, _TORSO_LAYER - 1, Part.HEAD, shaded=False)
    yield Solids.hulls([(at(0, 0.008, 0.018), 0.12)], hair * 1.15, layer, Part.HEAD)
    for ear, seen in zip(pairs[2:], is_seen.T[3:], strict=True):
        yield Solids.hulls(
            [(ear, 0.026)], skin * 0.95, np.where(seen, layer, layer - 0.01), Part.HEAD
        )
    face = [(at(0, -0.025, -0.005), 0.097), (at(0, -0.048, -0.062), 0.062)]
    yield Solids.hulls(face, skin, layer, Part.HEAD)
    parting = at(0, -0.055, 0.09) + 0.04 * looks.parting[:, None] * bodies.head_axes[:, 0]
    for x in (0.078, -0.078):
        fringe = [(parting, 0.033), (at(x, -0.04, 0.048), 0.02), (at(x / 2, 0, 0.075), 0.048)]
        yield Solids.hulls(fringe, hair * 1.15, layer, Part.HEAD, shaded=False)

    mouth = [(at(x, -0.095, -0.061), 0.003) for x in (0.023, -0.023)]
    mouth += [(at(x, -0.095, -0.068), 0.006) for x in (0.008, -0.008)]
    marks = [
        (mouth, (skin + 2 * palette.LIPS) * 0.3, 0),
        ([(nose, 0.014)], skin * (0.62, 0.66, 0.78), 0),
    ]
    for joint, eye in enumerate(pairs[:2], start=1):
        marks += [([(eye, 0.0185)], palette.PAPER, joint), ([(eye, 0.014)], palette.INK, joint)]
    for balls, colour, joint in marks:
        yield Solids.hulls(balls, colour, layer, Part.HEAD, shaded=False)[is_seen[:, joint]]
