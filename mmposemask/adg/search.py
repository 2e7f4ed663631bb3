"""Search the frames of one split for crops that meet the targets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mmposemask.adg.candidates import Candidates, measure, nudge, propose
from mmposemask.adg.goals import Goal, goals_for
from mmposemask.adg.refine import refine
from mmposemask.adg.selection import choose, draw_priorities
from mmposemask.adg.targets import Targets
from mmposemask.errors import InputError
from mmposemask.labels import Labels

_ROUNDS = 12
_LEAST_PROPOSALS = 3000  # in a round
_PROPOSALS_A_CROP = 2
_MARGIN = 0.5  # of each tolerance: within it, the search stops early


@dataclass(frozen=True)
class Found:
    crops: Candidates
    misses: tuple[str, ...]  # a sentence for each target that is out of reach


def search(
    frames: Sequence[Labels], images: int, targets: Targets, rng: np.random.Generator
) -> Found:
    """`images` distinct crops of `frames`, as near to the targets as the search gets.

    Each round proposes new windows and neighbours of the chosen ones, thins out near-copies in
    favour of the more useful, and chooses again.
    """
    wanted_empty = min(round(targets.empty_share * images), images - 1)
    empty = _find_empty(frames, wanted_empty, targets, rng)
    peopled = images - len(empty)
    proposals = max(_LEAST_PROPOSALS, _PROPOSALS_A_CROP * peopled)
    posed = np.array([np.count_nonzero(frame.has_pose) for frame in frames])
    pool, chosen = empty[np.arange(0)], np.arange(0)
    for _ in range(_ROUNDS):
        parents = pool[rng.choice(chosen, proposals // 2 if len(chosen) else 0)]
        fresh = rng.multinomial(proposals - len(parents), posed / posed.sum())
        parts, earlier = [pool], len(pool)
        for index in np.flatnonzero(posed).tolist():
            frame = frames[index]
            new = propose(frame, fresh[index], targets, rng, on_people=True)
            near = nudge(frame, parents.windows[parents.frame == index], targets, rng)
            parts.append(measure(frame, index, np.vstack([new, near]), targets))
        pool = Candidates.concatenate(parts)
        pool = pool[pool.people > 0]
        if not len(pool):
            continue
        priority = draw_priorities(_deviations(pool, targets, images, peopled), peopled, rng)
        both = Candidates.concatenate([pool, empty])
        kept = both.distinct(np.append(priority, np.full(len(empty), np.inf)))
        pool = pool[kept[kept < len(pool)]]
        if len(pool) < peopled:
            chosen = np.arange(len(pool))
            if earlier and len(pool) + _ROUNDS * (len(pool) - earlier) < peopled / 2:
                break  # the frames are full, and far short of the count
            continue
        chosen = choose(_deviations(pool, targets, images, peopled), peopled, rng)
        if all(goal.is_met(chosen, _MARGIN) for goal in goals_for(pool, targets, images, peopled)):
            break

    if len(pool) < peopled:
        raise InputError(
            f"a count of {images:,} is out of reach: {len(frames):,} frames give about "
            f"{len(pool) + len(empty):,} distinct crops with an allowed number of people; lower "
            "--count, widen --crop-width or the range of people, or add frames"
        )
    crops = refine(frames, Candidates.concatenate([pool[chosen], empty]), targets, rng)
    final = np.arange(peopled)
    pool = Candidates.concatenate([crops[final], pool[np.setdiff1d(np.arange(len(pool)), chosen)]])
    goals = goals_for(pool, targets, images, peopled)
    misses = [_miss(goal, final) for goal in goals if not goal.is_met(final)]
    if len(empty) < wanted_empty:
        misses.append(
            f"empty share {targets.empty_share:g} is out of reach "
            f"(0 to {len(empty) / images:.3f} is possible)"
        )
    return Found(crops, tuple(misses))


def _find_empty(
    frames: Sequence[Labels], count: int, targets: Targets, rng: np.random.Generator
) -> Candidates:
    """Up to `count` distinct windows that touch no box."""
    found = measure(frames[0], 0, np.zeros((0, 4), int), targets)
    proposals = max(_LEAST_PROPOSALS, 2 * _PROPOSALS_A_CROP * count)
    for _ in range(_ROUNDS):
        if len(found) >= count:
            break
        shares = rng.multinomial(proposals, np.full(len(frames), 1 / len(frames)))
        parts = [
            measure(frame, index, propose(frame, share, targets, rng, on_people=False), targets)
            for index, (frame, share) in enumerate(zip(frames, shares, strict=True))
        ]
        found = Candidates.concatenate([found, *parts])
        found = found[found.people == 0]
        found = found[found.distinct(-np.arange(len(found)))]
    return found[rng.permutation(len(found))[:count]]


def _deviations(pool: Candidates, targets: Targets, images: int, peopled: int) -> np.ndarray:
    """(W, goals), in tolerances."""
    people = targets.mean_people * images / peopled if targets.mean_people else pool.people.mean()
    columns = [
        goal.deviations(people if goal.bases is pool.people else images / peopled)
        for goal in goals_for(pool, targets, images, peopled)
    ]
    return np.array(columns).reshape(-1, len(pool)).T


def _miss(goal: Goal, chosen: np.ndarray) -> str:
    low, high = goal.reach(len(chosen))
    return (
        f"{goal.name} {goal.wanted:.3g} is out of reach (about {low:.3g} to {high:.3g} is possible "
        f"on its own, and {goal.value(chosen):.3g} is the closest with all the targets)"
    )
