"""Choose the windows of a frame that the network looks through. A window is xyxy, in pixels."""

import math

import numpy as np

Window = tuple[int, int, int, int]

OVERLAP = 0.2  # the share of a tile's side that its neighbour sees too
_WHOLE_SHRINK = 1.25  # a frame that the network shrinks by no more than this needs no tiles
_TILE_SHRINK = 1.7  # how much it may shrink the finest tiles
# Someone too big for the overlap at one scale must still be easy to see at the next.
_SCALE_STEP = 3.5
_PHOTO_SIDE = 640
_SMALLEST_SPLIT = 300  # pixels; a narrower window holds too little of anyone


def shrinkage(width: int, height: int, input_size: tuple[int, int]) -> float:
    """By what factor a network with that longer and shorter side shrinks an image."""
    return max(max(width, height) / input_size[0], min(width, height) / input_size[1])


def plan_windows(width: int, height: int, input_size: tuple[int, int]) -> list[list[Window]]:
    """The whole frame, then ever finer grids of tiles if it is too large for one pass."""
    frame = (0, 0, width, height)
    longer, shorter = (max(side, _PHOTO_SIDE) for side in input_size)
    shrink = shrinkage(width, height, (longer, shorter))
    if shrink <= _WHOLE_SHRINK:
        return [[frame]]
    finest = min(_TILE_SHRINK, shrink / _span(2))
    scales = math.ceil(math.log(shrink / finest, _SCALE_STEP))
    across, down = (longer, shorter) if width >= height else (shorter, longer)
    grids = [[frame]]
    for scale in np.geomspace(shrink, finest, scales + 1)[1:]:
        grids.append(_grid(frame, _count(width / scale / across), _count(height / scale / down)))
    return grids


def halves(window: Window, boxes: np.ndarray) -> list[Window]:
    """Two overlapping tiles that share out the people of a crowded window; none if it is tiny."""
    divisible = np.subtract(window[2:], window[:2]) >= _SMALLEST_SPLIT
    if not divisible.any():
        return []
    spread = (boxes[:, :2] + boxes[:, 2:]).std(axis=0) if len(boxes) else np.zeros(2)
    side_by_side = np.where(divisible, spread, -1).argmax() == 0
    return _grid(window, 2, 1) if side_by_side else _grid(window, 1, 2)


def _span(count: int) -> float:
    """The length of a row of `count` tiles, in tiles."""
    return count - (count - 1) * OVERLAP


def _count(span: float) -> int:
    return max(1, math.ceil(round((span - OVERLAP) / (1 - OVERLAP), 6)))


def _grid(window: Window, columns: int, rows: int) -> list[Window]:
    left, top, right, bottom = window
    return [
        (x0, y0, x1, y1)
        for y0, y1 in _intervals(top, bottom, rows)
        for x0, x1 in _intervals(left, right, columns)
    ]


def _intervals(start: int, stop: int, count: int) -> list[tuple[int, int]]:
    side = math.ceil((stop - start) / _span(count))
    return [(round(at), round(at) + side) for at in np.linspace(start, stop - side, count)]
