"""Choose the frames of a fixed camera that differ most in what moves."""

from collections.abc import Iterable

import cv2
import numpy as np

_CELLS = 96, 54  # across and down; averaging so many pixels removes sensor noise
_LIGHT_REACH = 4  # cells over which light counts as even
_BLACK = 16  # grey levels added, so that noise in the dark is not magnified
_CHANGED = 0.08  # relative brightness
_RESTLESS_WEIGHT = 0.02


def varied_frames(images: Iterable[np.ndarray], count: int) -> list[int]:
    """The rising positions of `count` of these BGR frames of one video, given in order of time.

    Each next one is the frame that differs in most places from the likest one already chosen.
    Where nothing moves, they are spread over time.
    """
    shapes = np.array([_without_light(image) for image in images])
    if len(shapes) <= count:
        return list(range(len(shapes)))
    weights = _cell_weights(shapes).ravel()
    shapes = shapes.reshape(len(shapes), -1)
    moments = np.linspace(0, 1, len(shapes))  # in all, worth one changed cell
    chosen = [len(shapes) // 2]
    nearest = np.full(len(shapes), np.inf)
    while len(chosen) < count:
        changed = np.abs(shapes - shapes[chosen[-1]]) > _CHANGED
        nearest = np.minimum(nearest, changed @ weights + np.abs(moments - moments[chosen[-1]]))
        chosen.append(int(nearest.argmax()))
    return sorted(chosen)


def _without_light(image: np.ndarray) -> np.ndarray:
    """Each cell's log brightness against its surroundings, which flicker and exposure leave."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    cells = np.log(cv2.resize(grey, _CELLS, interpolation=cv2.INTER_AREA) + np.float32(_BLACK))
    return cells - cv2.GaussianBlur(cells, (0, 0), _LIGHT_REACH)


def _cell_weights(shapes: np.ndarray) -> np.ndarray:
    """Low where something changes in every frame, as a burnt-in clock or a fan does."""
    changes = (np.abs(np.diff(shapes, axis=0)) > _CHANGED).astype(np.uint8)
    nearby = np.stack([cv2.dilate(each, np.ones((5, 5))) for each in changes]).mean(axis=0)
    return np.maximum(1 - nearby, _RESTLESS_WEIGHT).astype(np.float32)
