"""Offline reconstruction: training images in which an MAE redrew each person's masked patches."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import torch
from tqdm import tqdm

from mmposemask.datasets.loading import read_labelled_image
from mmposemask.errors import InputError
from mmposemask.labels import UNLABELLED, ImageEntry, Labels, read_labels, write_labels
from mmposemask.labels.frames import context_boxes, frame_sizes, has_size, image_paths, pixel_boxes
from mmposemask.masking.patches import patch_weights
from mmposemask.masking.sampler import MAE_RATIO, sample_mask
from mmposemask.masking.template import KeypointTemplate
from mmposemask.media import blur_faces, contact_sheet, write_image
from mmposemask.models import PoseMaskMAE, load_mae
from mmposemask.models.hardware import choose_device
from mmposemask.outputs import claim_run, fingerprint

BATCH = 16
PREVIEW_PEOPLE = 8
PREVIEW_TILE = (144, 192)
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
class _Redrawn:
    """One person's surroundings before and after, and which pixels the MAE drew."""

    original: np.ndarray
    restored: np.ndarray
    masked: np.ndarray  # (H, W) bool


def reconstruct(
    job: Reconstruction,
    out: Path,
    *,
    device: str | None = None,
    blur: bool = True,
    overwrite: bool = False,
) -> Labels:
    """Write `out/images`, `out/annotations.json` and `out/preview.jpg`, and return the labels.

    Each image holds one labelled person, with as much of the frame as augmentation can show.
    The same job resumes; a person's mask depends only on the seed and their id.
    """
    everybody = read_labels(job.labels).require_poses(job.labels)
    people = _choose_people(job, everybody)
    redrawer = _Redrawer(job, people, load_mae(job.mae).to(choose_device(device)))
    settings = {
        **vars(job),
        "labels": fingerprint(job.labels),
        "images": job.images.resolve(),
        "mae": fingerprint(job.mae),
        "template": fingerprint(job.template),
    }
    outputs = ("annotations.json", "preview.jpg", "images/restored_*.jpg")
    claim_run(out / "reconstruct.json", settings, outputs=outputs, overwrite=overwrite)

    result = redrawer.labels
    files = [out / "images" / image.file_name for image in result.images]
    pending = np.flatnonzero([not file.exists() for file in files])
    done = len(files) - len(pending)
    with tqdm(desc="Reconstructing", total=len(files), initial=done, unit="person") as bar:
        for row, person in zip(pending, redrawer.redraw(pending), strict=True):
            write_image(files[row], person.restored)
            bar.update()
    write_image(out / "preview.jpg", _preview(redrawer, everybody if blur else None))
    write_labels(result, out / "annotations.json")
    return result


def _choose_people(job: Reconstruction, labels: Labels) -> Labels:
    """The people to reconstruct, frame by frame."""
    if not 0 < job.ratio < 1:
        raise InputError(f"--ratio is {job.ratio}; give a share between 0 and 1")
    in_frame = has_size(pixel_boxes(labels.boxes, frame_sizes(labels)))
    rows = np.flatnonzero(labels.has_pose & has_size(labels.boxes) & in_frame)
    if not len(rows):
        raise InputError(f"{job.labels}: nobody's box lies inside their image; check the export")
    rows = np.sort(np.random.default_rng(job.seed).permutation(rows)[: job.count])
    return labels[rows[np.argsort(labels.image_index[rows], kind="stable")]]


class _Redrawer:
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

    def redraw(self, rows: np.ndarray) -> Iterator[_Redrawn]:
        input_size = [self.mae.patch_size * patches for patches in self.grid[::-1]]
        for start in range(0, len(rows), BATCH):
            batch = rows[start : start + BATCH]
            originals = [self._surroundings(row) for row in batch]
            windows = [_window(self.boxes[row]) for row in batch]
            crops = [_resize(a[w], input_size) for a, w in zip(originals, windows, strict=True)]
            masks = torch.cat([self._mask(row) for row in batch])
            drawn = self.mae.restore(torch.from_numpy(np.stack(crops)).permute(0, 3, 1, 2), masks)
            drawn_crops = drawn.permute(0, 2, 3, 1).contiguous().cpu().numpy()
            grids = masks.byte().view(-1, *self.grid).numpy()
            yield from map(_paste, originals, windows, drawn_crops, grids)

    def _surroundings(self, row: int) -> np.ndarray:
        index = self.people.image_index[row]
        source, target = self.people.images[index], self.labels.images[row]
        frame = self._read(self.paths[index], (source.width, source.height))
        return _resize(frame[_window(self.regions[row])], (target.width, target.height))

    def _mask(self, row: int) -> torch.Tensor:
        seed = np.random.default_rng([self.job.seed, self.people.ids[row]]).integers(2**31)
        return sample_mask(self.weights, self.job.ratio, torch.Generator().manual_seed(int(seed)))


def _labels_in_regions(people: Labels, regions: np.ndarray, mae: str) -> Labels:
    """The same people, each alone in an image made from their region (N, 4) of the frame."""
    corners, spans = regions[:, :2], regions[:, 2:] - regions[:, :2]
    sides = (people.boxes[:, 2:] - people.boxes[:, :2]).max(axis=1, keepdims=True)
    sizes = np.ceil(spans * np.minimum(1, MAX_PERSON_SIDE / sides)).astype(int)
    zoom = sizes / spans
    # Resizing keeps the edges of pixels in line, and a keypoint names a pixel's centre.
    keypoints = (people.keypoints - corners[:, None] + 0.5) * zoom[:, None] - 0.5
    images = tuple(
        ImageEntry(number, f"restored_{person}.jpg", *size, {"source": people.images[i].file_name})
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
) -> _Redrawn:
    """Put the masked patches of `drawn` back at the size of `window`. Visible pixels stay."""
    size = original[window].shape[1::-1]
    masked = np.zeros(original.shape[:2], bool)
    masked[window] = cv2.resize(grid, size, interpolation=cv2.INTER_NEAREST_EXACT)
    restored = original.copy()
    restored[masked] = _resize(drawn, size)[masked[window]]
    return _Redrawn(original, restored, masked)


def _preview(redrawer: _Redrawer, everybody: Labels | None) -> np.ndarray:
    """Some people in the three states, with the faces of `everybody` blurred, neighbours too."""
    labels, people = redrawer.labels, redrawer.people
    larger_half = np.flatnonzero(labels.areas >= np.median(labels.areas))
    rows = np.unique(larger_half[np.linspace(0, len(larger_half) - 1, PREVIEW_PEOPLE).astype(int)])
    columns = []
    for row, person in zip(rows, redrawer.redraw(rows), strict=True):
        original, restored = person.original, person.restored
        if everybody is not None:
            corner, end = redrawer.regions[row].reshape(2, 2)
            faces = everybody.poses(everybody.image_index == people.image_index[row])
            faces = faces.moved(-corner, original.shape[1::-1] / (end - corner))
            original, restored = blur_faces(original, faces), blur_faces(restored, faces)
        hidden = np.where(person.masked[..., None], np.uint8(128), original)
        window = _window(redrawer.boxes[row])
        columns.append([_resize(a[window], PREVIEW_TILE) for a in (original, hidden, restored)])
    return contact_sheet(np.swapaxes(columns, 0, 1), row_titles=("Original", "Masked", "Restored"))


def _window(box: np.ndarray) -> tuple[slice, slice]:
    left, top, right, bottom = box
    return slice(top, bottom), slice(left, right)


def _resize(image: np.ndarray, size: tuple[int, ...] | list[int]) -> np.ndarray:
    shrinks = size[0] * size[1] < image.shape[0] * image.shape[1]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)
