"""Find the seats of a fixed camera from where people stay."""

from itertools import compress

import numpy as np
from scipy.spatial import KDTree

from mmposemask.actions.assignment import NO_SEAT, match, seat_costs
from mmposemask.actions.places import Places, rows_by_owner
from mmposemask.actions.recording import Recording
from mmposemask.seating.plan import SEAT, Region

_FRAMES = 400  # that are looked at, evenly through the video
_RADIUS = 0.45  # body sizes within which a pupil's shoulders mostly stay
_SHARES = (0.55, 0.4, 0.25, 0.15)  # of the time for which a place is held, round by round
_SETTLING_STEPS = 3
_SELDOM = 0.2  # of the time for which a place is held
_STANDING = 1.0  # body sizes; standing up raises the shoulders by more, slumping lowers them less


def find_seats(recording: Recording, places: Places, usable: np.ndarray) -> tuple[Region, ...]:
    """Seats S1, S2, ... from the top of the picture down, from the (N,) `usable` poses.

    The places that are held longest come first. Each later round looks only at the poses that no
    seat explains, so that the place where a pupil stands up or slumps is not a second seat.
    """
    frames = np.unique(recording.frames)
    frames = frames[:: len(frames) // _FRAMES + 1]
    rows = np.flatnonzero(usable & np.isin(recording.frames, frames))
    poses, in_frame = places[rows], recording.frames[rows]
    stays = _stays(recording.tracks, usable)[rows]
    groups: list[np.ndarray] = []
    left = np.arange(len(rows))
    for share in _SHARES:
        groups += [left[crowd] for crowd in _crowds(poses[left], share * len(frames))]
        groups = _one_a_pupil(groups, poses, in_frame, stays)
        for _ in range(_SETTLING_STEPS):
            owners = match(seat_costs(poses, poses.medians(groups)), in_frame)
            groups = rows_by_owner(owners, len(groups))
            groups = [own for own in groups if len(own) >= _SHARES[-1] * len(frames)]
        left = np.flatnonzero(owners == NO_SEAT)
    boxes = poses.medians(groups).boxes().round()
    boxes = boxes[np.lexsort((boxes[:, :2] + boxes[:, 2:]).T)].tolist()
    return tuple(Region(SEAT, f"S{i}", tuple(box)) for i, box in enumerate(boxes, start=1))


def _crowds(poses: Places, least: float) -> list[np.ndarray]:
    """Groups of at least so many poses about one place, densest first, each pose in one."""
    tree, radii = KDTree(poses.points), _RADIUS * poses.sizes
    counts = tree.query_ball_point(poses.points, radii, return_length=True)
    free, crowds = np.ones(len(poses), bool), []
    for centre in np.argsort(-counts / poses.sizes**2, kind="stable"):
        if free[centre] and counts[centre] >= least:
            near = np.array(tree.query_ball_point(poses.points[centre], radii[centre]))
            if len(crowd := near[free[near]]) >= least:
                crowds.append(crowd)
                free[crowd] = False
    return crowds


def _stays(tracks: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """(N,) a number that the poses of a track share until it walks off."""
    order, stays = np.argsort(tracks, kind="stable"), np.empty(len(tracks), int)
    stays[order] = np.cumsum((np.diff(tracks[order], prepend=-1) > 0) | ~usable[order])
    return stays


def _one_a_pupil(
    groups: list[np.ndarray], poses: Places, frames: np.ndarray, stays: np.ndarray
) -> list[np.ndarray]:
    """Less the places where a pupil stands or slumps for about as long as they sit.

    Two places are one pupil's if they are seldom held at once, and by somebody who does not walk
    from one to the other.
    """
    places, lengths = poses.medians(groups), np.array([len(own) for own in groups])
    at_once, by_one = (_shared(groups, keys) / lengths[:, None] for keys in (frames, stays))
    same = (np.maximum(at_once, at_once.T) < _SELDOM) & (np.maximum(by_one, by_one.T) > 0.5)
    heights = places.points[:, 1] - places.points[:, 1, None]  # of the row's over the column's
    heights /= (places.sizes + places.sizes[:, None]) / 2
    is_posture = (heights >= _STANDING) | ((heights > -_STANDING) & (heights < 0))
    return list(compress(groups, ~(same & is_posture).any(axis=1)))


def _shared(groups: list[np.ndarray], keys: np.ndarray) -> np.ndarray:
    """(G, G) how many of a row's poses have a key that one of the column's has."""
    known, keys = np.unique(keys, return_inverse=True)
    counts = np.zeros((len(groups), len(known)))
    for own, rows in zip(counts, groups, strict=True):
        np.add.at(own, keys[rows], 1)
    return counts @ (counts > 0).T
