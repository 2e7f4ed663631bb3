"""Propose windows on a frame, and measure them from geometry alone."""

from dataclasses import dataclass

import cv2
import numpy as np

from mmposemask.adg.crops import sight
from mmposemask.adg.targets import Targets
from mmposemask.boxes import box_areas, to_xywh
from mmposemask.labels import ImageEntry, Labels

NEAR_COPY_IOU = 0.7  # no two crops of a frame overlap by more
_NUDGE = 0.25  # of a window's size, in place and in width
_PAIRS_AT_ONCE = 1_000_000


@dataclass(frozen=True, eq=False)
class Candidates:
    """W windows, each with the sums over its people from which a split's means follow."""

    frame: np.ndarray  # (W,)
    windows: np.ndarray  # (W, 4) xyxy, in whole pixels
    people: np.ndarray  # (W,)
    overlap: np.ndarray  # (W,) the sum of each person's highest IoU
    smaller: np.ndarray  # (W, S) the people below each of the targets' scales

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, rows: np.ndarray) -> "Candidates":
        return Candidates(*(column[rows] for column in vars(self).values()))

    @classmethod
    def concatenate(cls, parts: list["Candidates"]) -> "Candidates":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def distinct(self, priority: np.ndarray) -> np.ndarray:
        """The rows that are no near-copy of one that is kept and has a higher `priority` (W,)."""
        order = np.lexsort((-priority, self.frame))
        kept = []
        for rows in np.split(order, np.flatnonzero(np.diff(self.frame[order])) + 1):
            boxes, scores = to_xywh(self.windows[rows]).tolist(), range(len(rows), 0, -1)
            kept.append(rows[np.array(cv2.dnn.NMSBoxes(boxes, scores, 0, NEAR_COPY_IOU), int)])
        return np.concatenate(kept)


def widest_crop(image: ImageEntry, targets: Targets) -> int:
    return min(targets.crop_width[1], image.width, int(image.height * targets.aspect))


def propose(
    frame: Labels, count: int, targets: Targets, rng: np.random.Generator, *, on_people: bool
) -> np.ndarray:
    """(count, 4) windows of log-uniform width, each on a random person or else anywhere."""
    least, most = np.log([targets.crop_width[0], widest_crop(frame.images[0], targets)])
    widths = np.exp(rng.uniform(least, most, count))
    if on_people:
        boxes = frame.boxes[rng.choice(np.flatnonzero(frame.has_pose), count)]
        shifts = rng.uniform(-0.5, 0.5, (count, 2)) * widths[:, None] / (1, targets.aspect)
        centres = (boxes[:, :2] + boxes[:, 2:]) / 2 + shifts
    else:
        centres = rng.random((count, 2)) * (frame.images[0].width, frame.images[0].height)
    return _place(frame, centres, widths, targets)


def nudge(
    frame: Labels, windows: np.ndarray, targets: Targets, rng: np.random.Generator
) -> np.ndarray:
    """A neighbour of each window. Nudging the useful ones finds what chance would rarely hit."""
    sizes = windows[:, 2:] - windows[:, :2]
    steps = rng.normal(0, _NUDGE, (len(windows), 3)) * rng.random((len(windows), 1)) * 2
    centres = windows[:, :2] + sizes * (0.5 + steps[:, :2])
    return _place(frame, centres, sizes[:, 0] * np.exp(steps[:, 2]), targets)


def measure(frame: Labels, index: int, windows: np.ndarray, targets: Targets) -> Candidates:
    """Those windows that have an allowed number of people, or show no box at all."""
    seen = sight(frame, windows)
    people = np.bincount(seen.window[seen.is_person], minlength=len(windows))
    allowed = (targets.min_people <= people) & (people <= (targets.max_people or np.inf))
    is_empty = np.bincount(seen.window, minlength=len(windows)) == 0
    counted = seen.is_person & allowed[seen.window]
    window, boxes = seen.window[counted], seen.boxes[counted]
    scales = np.sqrt(box_areas(boxes) / box_areas(windows)[window])
    smaller = np.zeros((len(windows), len(targets.scales)))
    for column, scale in enumerate(targets.scales):
        smaller[:, column] = np.bincount(window[scales < scale], minlength=len(windows))
    overlap = _overlap_sums(boxes.astype(np.float32), people * allowed)
    found = Candidates(np.full(len(windows), index), windows, people, overlap, smaller)
    return found[allowed | is_empty]


def _place(frame: Labels, centres: np.ndarray, widths: np.ndarray, targets: Targets) -> np.ndarray:
    """Windows in whole pixels, moved into the frame."""
    widths = (
        widths.round()
        .clip(targets.crop_width[0], widest_crop(frame.images[0], targets))
        .astype(int)
    )
    sizes = np.column_stack([widths, targets.height(widths)])
    room = (frame.images[0].width, frame.images[0].height) - sizes
    corners = (centres - sizes / 2).round().clip(0, room).astype(int)
    return np.hstack([corners, corners + sizes])


def _overlap_sums(boxes: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The sum of `highest_overlaps` for each run of `counts` boxes; equal runs share a batch."""
    sums, starts = np.zeros(len(counts)), np.cumsum(counts) - counts
    for count in np.unique(counts[counts > 1]):
        runs, places = np.flatnonzero(counts == count), np.arange(count)
        for batch in np.array_split(runs, 1 + len(runs) * count**2 // _PAIRS_AT_ONCE):
            x1, y1, x2, y2 = boxes.T[:, places[:, None] + starts[batch]]  # (count, batch) each
            shared = np.maximum(np.minimum(x2, x2[:, None]) - np.maximum(x1, x1[:, None]), 0)
            shared *= np.maximum(np.minimum(y2, y2[:, None]) - np.maximum(y1, y1[:, None]), 0)
            areas = (x2 - x1) * (y2 - y1)
            shared /= areas + areas[:, None] - shared
            shared[places, places] = 0
            sums[batch] = shared.max(axis=0).sum(axis=0)
    return sums
