"""Recognise one picture in two files, even re-encoded or resized."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial import KDTree
from tqdm import tqdm

from mmposemask.errors import InputError
from mmposemask.media.images import read_image

_SIDE, _COARSE_SIDE = 64, 8
_TOLERANCE, _COARSE_TOLERANCE = 7, 5  # grey levels by which re-encoding moves a cell
_RESIZED_PEAK = 10  # a resized copy's worst cell, in its usual gaps
_RESIZED_NOISE = 0.3  # the most that its usual gap can be, in the picture's contrast
_THREADS = 4


@dataclass(frozen=True, eq=False)
class Thumbnail:
    size: tuple[int, int]  # the image's width and height
    cells: np.ndarray  # (64, 64) uint8 grey


def read_thumbnails(paths: Sequence[Path]) -> list[Thumbnail | InputError]:
    """For each file, its thumbnail or the reason why it cannot be read."""
    with ThreadPoolExecutor(_THREADS) as pool:
        found = pool.map(_read_thumbnail, paths)
        return list(tqdm(found, "Reading images", len(paths), leave=False, disable=None))


def alike_pairs(thumbnails: Sequence[Thumbnail | InputError]) -> Iterator[tuple[int, int]]:
    """(earlier, later) indices that pair each repeated picture with its first appearance.

    Every cell has to agree. Two frames of a fixed camera agree on average, but not where
    somebody has moved.
    """
    read = {i: each for i, each in enumerate(thumbnails) if isinstance(each, Thumbnail)}
    if not read:
        return
    indices, sizes = list(read), np.array([each.size for each in read.values()])
    cells = np.array([each.cells for each in read.values()], np.int16)
    block = _SIDE // _COARSE_SIDE
    coarse = cells.reshape(-1, _COARSE_SIDE, block, _COARSE_SIDE, block).mean(axis=(2, 4))
    tree = KDTree(coarse.reshape(len(cells), -1))
    first = np.ones(len(cells), bool)  # matching only these keeps a slow drift from chaining
    for row, point in enumerate(tree.data):
        near = np.sort(tree.query_ball_point(point, _COARSE_TOLERANCE, p=np.inf))
        near = near[(near < row) & first[near]]
        gaps = np.abs(cells[near] - cells[row]).reshape(-1, _SIDE**2)
        worst, allowed = gaps.max(axis=1), np.full(len(near), float(_TOLERANCE))
        # Resizing disturbs every edge a little, while a movement disturbs a few places a lot.
        resized = (sizes[near] != sizes[row]).any(axis=1)
        usual = np.quantile(gaps[resized], 0.9, axis=1)
        allowed[resized] += _RESIZED_PEAK * usual * (usual <= _RESIZED_NOISE * cells[row].std())
        if (alike := worst <= allowed).any():
            first[row] = False
            yield indices[near[alike][worst[alike].argmin()]], indices[row]


def _read_thumbnail(path: Path) -> Thumbnail | InputError:
    try:
        grey = cv2.cvtColor(read_image(path), cv2.COLOR_BGR2GRAY)
    except InputError as error:
        return error
    cells = cv2.resize(grey, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    return Thumbnail((grey.shape[1], grey.shape[0]), cells)
