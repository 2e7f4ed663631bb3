"""Split labels so that no part shows what another has seen."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from mmposemask.errors import InputError
from mmposemask.labels.copies import find_copies
from mmposemask.labels.origins import SAME_MOMENT, Origin, find_origins
from mmposemask.labels.saving import write_together
from mmposemask.labels.table import Labels
from mmposemask.labels.writer import encode_labels

SPLITS = ("train", "val", "test")
DEFAULT_SPLITS = (80.0, 10.0, 10.0)

_LEFT_OUT = -1
_SHUFFLES = 64
_LEAST_OF_SHARE = 0.25  # whole rooms or videos must give each part this much of what it asked for
_MOST_FOR_GAP = 0.25  # of a block; in a short clip the gap would take it all


@dataclass(frozen=True)
class Split:
    parts: dict[str, Labels]  # in the order of the shares
    method: str  # one sentence


def shares_of(weights: Sequence[float]) -> dict[str, float]:
    """The share of each of `SPLITS`, from weights in any unit."""
    if not (min(weights) >= 0 and 0 < sum(weights) < np.inf):
        raise InputError("--splits needs shares of 0 or more, and one above 0")
    return {name: weight / sum(weights) for name, weight in zip(SPLITS, weights, strict=True)}


def split_labels(
    labels: Labels, images: Path | None, shares: Mapping[str, float], seed: int = 0
) -> Split:
    """Split by room, else by video, else by blocks of time. Copies of a photo stay together.

    `shares` weigh the images that have poses; a share of 0 gets no part, and every other part
    has poses. With the folder `images`, copies are found by their pixels as well as their names.
    """
    names = [name for name, share in shares.items() if share != 0]
    wanted = np.array([shares[name] for name in names], float)
    if not names or not (np.isfinite(wanted) & (wanted > 0)).all():
        raise InputError(f"cannot split in the shares {dict(shares)}; give shares from 0 to 1")
    wanted /= wanted.sum()
    origins = find_origins(labels.images)
    copies = list(find_copies(labels.images, origins, _alike(labels, images)))
    posed = np.bincount(labels.image_index[labels.has_pose], minlength=len(origins)) > 0
    photos = _groups(range(len(origins)), copies)
    if (distinct := len(np.unique(photos[posed]))) < len(names):
        raise InputError(
            f"the labels have poses in only {distinct} different images, too few for "
            f"{', '.join(names)}; label more frames"
        )

    for unit, keys in _groupings(origins):
        groups = _groups(keys, copies)
        weights = np.bincount(groups, posed)
        dealt = _deal(weights, wanted, np.random.default_rng(seed))
        if dealt is not None:
            part_of, method = dealt[groups], f"Split by {unit}, of which there are {len(weights)}."
            break
    else:
        part_of = _blocks_of_time(labels, origins, photos, posed, wanted)
        gaps = np.count_nonzero(part_of == _LEFT_OUT)
        method = "Split by blocks of time, as there are too few videos to hold whole ones out"
        method += f"; {gaps} frames are left out as gaps between the blocks." if gaps else "."
    return Split({name: labels.of_images(part_of == i) for i, name in enumerate(names)}, method)


def write_split(split: Split, paths: Mapping[str, Path], *, source: Path, overwrite: bool) -> None:
    """Write each part to its path, or none: files of two different splits would leak."""
    contents = {paths[name]: encode_labels(part) for name, part in split.parts.items()}
    write_together(dict.fromkeys(paths.values()) | contents, [source], overwrite=overwrite)


def _alike(labels: Labels, images: Path | None) -> Iterable[tuple[int, int]]:
    if images is None:
        return ()
    from mmposemask.media.thumbnails import alike_pairs, read_thumbnails

    thumbnails = read_thumbnails([images / image.file_name for image in labels.images])
    for index in np.unique(labels.image_index):
        if isinstance(fault := thumbnails[index], InputError):  # its copies would go unseen
            raise fault
    return alike_pairs(thumbnails)


def _groupings(origins: Sequence[Origin]) -> Iterable[tuple[str, list[Hashable]]]:
    """From the strictest down, each unit of splitting and the one that each image is in."""
    videos: list[Hashable] = [origin.video or index for index, origin in enumerate(origins)]
    if any(origin.room for origin in origins):
        rooms = [origin.room for origin in origins]
        yield "room", [(room,) if room else v for room, v in zip(rooms, videos, strict=True)]
    in_videos = sum(origin.video is not None for origin in origins)
    yield "video" if 2 * in_videos > len(origins) else "photo", videos


def _groups(keys: Sequence[Hashable], copies: list[tuple[int, int]]) -> np.ndarray:
    """A group number for each image, shared by those with one key and by copies."""
    first: dict[Hashable, int] = {}
    links = [(first.setdefault(key, index), index) for index, key in enumerate(keys)] + copies
    ends = np.array(links, int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(links)), tuple(ends)), shape=(len(keys), len(keys)))
    return connected_components(graph, directed=False)[1]


def _cut(weights: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The part of each item, in consecutive runs near `shares` that each have some weight."""
    weighty = np.flatnonzero(weights)
    middles = (np.cumsum(weights) - weights / 2)[weighty] / weights.sum()
    starts = np.searchsorted(middles, np.cumsum(shares)[:-1])
    least = np.arange(1, len(shares))  # a start leaves an item for each part before and after it
    starts = np.maximum.accumulate((starts - least).clip(0, len(weighty) - len(shares))) + least
    return np.searchsorted(weighty[starts], np.arange(len(weights)), side="right")


def _deal(weights: np.ndarray, shares: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
    """The part of each whole group, or None if the groups are too few or too uneven."""
    if np.count_nonzero(weights) < len(shares):
        return None
    best, least_error = None, np.inf
    for _ in range(_SHUFFLES):
        order = rng.permutation(len(weights))
        parts = np.empty(len(weights), int)
        parts[order] = _cut(weights[order], shares)
        given = np.bincount(parts, weights) / weights.sum()
        error = np.abs(given - shares).sum()
        if error < least_error and (given >= _LEAST_OF_SHARE * shares).all():
            best, least_error = parts, error
    return best


def _blocks_of_time(
    labels: Labels,
    origins: Sequence[Origin],
    photos: np.ndarray,
    posed: np.ndarray,
    shares: np.ndarray,
) -> np.ndarray:
    """The part of each image, with one block of every video in each part."""
    weights = np.bincount(photos, posed)
    leads = np.unique(photos, return_index=True)[1]  # the first copy stands for the others
    times = np.array([origins[lead].time for lead in leads], float)

    def moment(photo: int) -> tuple[float, int, str]:
        origin = origins[leads[photo]]
        return origin.time or 0, origin.number or 0, labels.images[leads[photo]].file_name

    by_video = defaultdict(list)
    for photo in sorted(range(len(leads)), key=moment):
        by_video[origins[leads[photo]].video].append(photo)
    videos = [np.array(video) for video in by_video.values()]
    long = [video for video in videos if np.count_nonzero(weights[video]) >= len(shares)]
    parts = np.full(len(leads), shares.argmax())
    for video in long or [np.concatenate(videos)]:
        parts[video] = _cut(weights[video], shares)
        blocks = [video[parts[video] == part] for part in range(len(shares))]
        for block, following in pairwise(blocks):
            gap = block[np.abs(times[following[0]] - times[block]) < SAME_MOMENT]
            if weights[gap].sum() <= _MOST_FOR_GAP * weights[block].sum():
                parts[gap] = _LEFT_OUT
    return parts[photos]
