"""The keypoint template: where in a person's box the joints tend to be."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mmposemask.boxes import has_size
from mmposemask.errors import InputError
from mmposemask.labels import UNLABELLED, Labels

BLOCKS = 8
# The paper's heat levels, from the busiest blocks down: (weight, number of blocks).
LEVELS = ((4, 20), (3, 16), (2, 20), (1, 8))
FORMAT = 1
MAX_FILE_BYTES = 1_000_000

_BUNDLED = Path(__file__).with_name("coco_template.json")


@dataclass(frozen=True, eq=False)
class KeypointTemplate:
    """Positive weights on a grid of blocks laid over a person's box, top row first."""

    weights: np.ndarray  # (rows, columns)
    source: str = ""  # how it was made

    @classmethod
    def from_labels(cls, labels: Labels, name: str) -> "KeypointTemplate":
        """Rank the blocks by the labelled joints that fall in them. `name` is the labels' own."""
        people = labels[labels.has_pose & has_size(labels.boxes)]
        corner, size = (
            people.boxes[:, None, :2],
            people.boxes[:, None, 2:] - people.boxes[:, None, :2],
        )
        x, y = ((people.keypoints - corner) / size)[people.visibility > UNLABELLED].T
        counts = np.histogram2d(y, x, bins=BLOCKS, range=((0, 1), (0, 1)))[0].ravel()
        if not counts.any():
            raise InputError(f"{name}: no keypoint lies inside its box; export poses, not boxes")
        by_rank = np.array([weight for weight, blocks in LEVELS for _ in range(blocks)])
        weights = np.empty(BLOCKS * BLOCKS)
        weights[np.argsort(-counts, kind="stable")] = by_rank
        weights[counts == 0] = by_rank[-1]  # with few labels, empty blocks must not outrank others
        source = f"{int(counts.sum())} keypoints of {len(people)} people in {name}"
        return cls(weights.reshape(BLOCKS, BLOCKS), source)

    @classmethod
    def load(cls, template: str | Path) -> "KeypointTemplate":
        """`coco` (bundled), `flat` (random masking), or a file from `mmposemask template`."""
        if template == "flat":
            return cls(np.ones((BLOCKS, BLOCKS)), "flat")
        path = _BUNDLED if template == "coco" else Path(template)
        remedy = "give coco, flat or a file from `mmposemask template`"
        if not path.is_file():
            raise InputError(f"{path}: no such template; {remedy}")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: over {MAX_FILE_BYTES:,} bytes, so not a template; {remedy}")
        try:
            stored = json.loads(path.read_bytes())
            weights = np.array(stored["weights"], dtype=float)
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
            raise InputError(f"{path}: not a template ({error}); {remedy}") from error
        if stored.get("format", FORMAT) not in (FORMAT, str(FORMAT)):
            raise InputError(
                f"{path}: has `format` {stored['format']}; this release reads {FORMAT}"
            )
        if (
            weights.ndim != 2
            or not weights.size
            or not (np.isfinite(weights) & (weights > 0)).all()
        ):
            raise InputError(f"{path}: `weights` must be rows of numbers above 0")
        return cls(weights, str(stored.get("source", "")))

    def to_json(self) -> str:
        """The stored form, a row of blocks a line so that it can be read and edited."""
        rows = ",\n".join(f"    [{', '.join(f'{w:g}' for w in row)}]" for row in self.weights)
        header = f'  "format": {FORMAT},\n  "source": {json.dumps(self.source)},\n'
        return f'{{\n{header}  "weights": [\n{rows}\n  ]\n}}\n'
