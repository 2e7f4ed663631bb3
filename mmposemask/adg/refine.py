"""Move single crops a little, for targets near the edge of what the frames can give."""

from collections.abc import Sequence

import numpy as np

from mmposemask.adg.candidates import NEAR_COPY_IOU, Candidates, measure, nudge
from mmposemask.adg.goals import goals_for
from mmposemask.adg.targets import Targets
from mmposemask.evaluation.crowding import box_overlaps
from mmposemask.labels import Labels

_MOVES, _PATIENCE, _TRIED = 300, 20, 200


def refine(
    frames: Sequence[Labels], crops: Candidates, targets: Targets, rng: np.random.Generator
) -> Candidates:
    """Replace one crop at a time by the best of some neighbours, until the goals are met.

    Where frames are crowded with crops, thinning out near-copies leaves too little to choose from.
    """
    images, peopled, failures = len(crops), int(np.count_nonzero(crops.people)), 0
    for _ in range(_MOVES):
        now = np.flatnonzero(crops.people)
        if failures == _PATIENCE or all(
            goal.is_met(now) for goal in goals_for(crops, targets, images, peopled)
        ):
            break
        index = crops.frame[rng.choice(now)]
        own = np.flatnonzero(crops.frame == index)
        windows = nudge(frames[index], crops.windows[rng.choice(own, _TRIED)], targets, rng)
        new = measure(frames[index], index, windows, targets)
        # A neighbour may replace the one crop that it nearly copies, or any if it copies none.
        copies = box_overlaps(crops.windows[own], new.windows) > NEAR_COPY_IOU
        allowed = (copies.sum(axis=0) == copies) & (crops.people[own, None] > 0) & (new.people > 0)
        places, entering = np.nonzero(allowed)
        both = Candidates.concatenate([crops, new])
        # The first move, a crop for itself, is the one to beat.
        leaving, entering = np.append(now[0], own[places]), np.append(now[0], images + entering)
        costs = sum(
            (goal.errors_after(now, leaving, entering) ** 2)
            for goal in goals_for(both, targets, images, peopled)
        )
        best = np.argmin(costs)
        failures = 0 if best else failures + 1
        rows = np.arange(images)
        rows[leaving[best]] = entering[best]
        crops = both[rows]
    return crops
