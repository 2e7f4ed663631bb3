"""Let an MAE redraw the masked patches of each person, within their surroundings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import torch

from mmposemask.boxes import context_boxes, pixel_boxes
from mmposemask.labels import UNLABELLED, ImageEntry, Labels
from mmposemask.labels.frames import frame_sizes, image_paths, read_labelled_image
from mmposemask.masking.patches import patch_weights
from mmposemask.masking.sampler import MAE_RATIO, sample_generator, sample_mask
from mmposemask.masking.template import KeypointTemplate
from mmposemask.models import PoseMaskMAE

BATCH = 16
# A larger person is scaled down: a 384 px crop zoomed in twice shows about this much detail.
MAX_PERSON_SIDE = 640


@dataclass(frozen=True)
class Reconstruction:
    """What to reconstruct, and how."""

    labels: Path
    images: Path
    mae: str
    template: str = "coco"
    ratio: float = MAE_RATIO
    count: int | None = None  # a random choice of so many people; everybody if None
    seed: int = 0


@dataclass(frozen=True)
class Redrawn:
    """One person's surroundings before and after, and which pixels the MAE drew."""

    original: np.ndarray
    restored: np.ndarray
    masked: np.ndarray  # (H, W) bool


class Redrawer:
    """Cuts out each person's surroundings and lets the MAE redraw their box."""

    def __init__(self, job: Reconstruction, people: Labels, mae: PoseMaskMAE) -> None:
        self.job, self.people, self.mae = job, people, mae
        self.paths = image_paths(people, job.images, job.labels)
        self.regions = context_boxes(people.boxes, frame_sizes(people))
        self.labels = _labels_in_regions(people, self.regions, job.mae)
        self.boxes = pixel_boxes(self.labels.boxes, frame_sizes(self.labels))
        self.grid = tuple(mae.backbone.patch_resolution)
        template = torch.from_numpy(KeypointTemplate.load(job.template).weights)
        self.weights = patch_weights(template, self.grid)
        self._read = lru_cache(1)(read_labelled_image)

    def redraw(self, rows: np.ndarray) -> Iterator[Redrawn]:
        input_size = [self.mae.patch_size * patches for patches in self.grid[::-1]]
        for start in range(0, len(rows), BATCH):
            batch = rows[start : start + BATCH]
            originals = [self._surroundings(row) for row in batch]
            windows = [window_of(self.boxes[row]) for row in batch]
            crops = [resize(a[w], input_size) for a, w in zip(originals, windows, strict=True)]
            masks = torch.cat([self._mask(row) for row in batch])
            drawn = self.mae.restore(torch.from_numpy(np.stack(crops)).permute(0, 3, 1, 2), masks)
            drawn_crops = drawn.permute(0, 2, 3, 1).contiguous().cpu().numpy()
            grids = masks.byte().view(-1, *self.grid).numpy()
            yield from map(_paste, originals, windows, drawn_crops, grids)

    def _surroundings(self, row: int) -> np.ndarray:
        index = self.people.image_index[row]
        source, target = self.people.images[index], self.labels.images[row]
        frame = self._read(self.paths[index], (source.width, source.height))
        return resize(frame[window_of(self.regions[row])], (target.width, target.height))

    def _mask(self, row: int) -> torch.Tensor:
        generator = sample_generator(self.job.seed, self.people.ids[row])
        return sample_mask(self.weights, self.job.ratio, generator)


def _labels_in_regions(people: Labels, regions: np.ndarray, mae: str) -> Labels:
    """The same people, each alone in an image made from their region (N, 4) of the frame."""
    corners, spans = regions[:, :2], regions[:, 2:] - regions[:, :2]
    sides = (people.boxes[:, 2:] - people.boxes[:, :2]).max(axis=1, keepdims=True)
    sizes = np.ceil(spans * np.minimum(1, MAX_PERSON_SIDE / sides)).astype(int)
    zoom = sizes / spans
    # Resizing keeps the edges of pixels in line, and a keypoint names a pixel's centre.
    keypoints = (people.keypoints - corners[:, None] + 0.5) * zoom[:, None] - 0.5
    images = tuple(
        ImageEntry(
            number,
            f"restored_{person}.jpg",
            size[0],
            size[1],
            {"source": people.images[i].file_name},
        )
        for number, (person, size, i) in enumerate(
            zip(people.ids, sizes.tolist(), people.image_index, strict=True), start=1
        )
    )
    return replace(
        people,
        images=images,
        image_index=np.arange(len(people)),
        boxes=(people.boxes - np.tile(corners, 2)) * np.tile(zoom, 2),
        areas=people.areas * zoom.prod(axis=1),
        keypoints=keypoints * (people.visibility > UNLABELLED)[..., None],
        info={**people.info, "description": f"Generated: reconstructions by {Path(mae).name}"},
    )


def _paste(
    original: np.ndarray, window: tuple[slice, slice], drawn: np.ndarray, grid: np.ndarray
) -> Redrawn:
    """Put the masked patches of `drawn` back at the size of `window`. Visible pixels stay."""
    size = original[window].shape[1::-1]
    masked = np.zeros(original.shape[:2], bool)
    masked[window] = cv2.resize(grid, size, interpolation=cv2.INTER_NEAREST_EXACT)
    restored = original.copy()
    restored[masked] = resize(drawn, size)[masked[window]]
    return Redrawn(original, restored, masked)


def window_of(box: np.ndarray) -> tuple[slice, slice]:
    left, top, right, bottom = box
    return slice(top, bottom), slice(left, right)


def resize(image: np.ndarray, size: tuple[int, ...] | list[int]) -> np.ndarray:
    shrinks = size[0] * size[1] < image.shape[0] * image.shape[1]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)
