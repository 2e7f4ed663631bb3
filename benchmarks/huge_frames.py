"""Generated frames of PANDA's size, for the benchmarks of `generate`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyvips

from mmposemask.boxes import body_areas
from mmposemask.labels import VISIBLE, ImageEntry, Labels
from mmposemask.skeleton import COCO
from mmposemask.synthetic import render_frame

SIZE = (25_000, 14_000)
PEOPLE = 4000
_GROUP = 3  # people who walk together, on average


def standing(labels: Labels) -> Labels:
    """The same boxes, each with joints down its middle: all that planning needs of a pose."""
    places = np.column_stack([np.full(len(COCO), 0.5), np.linspace(0.05, 0.95, len(COCO))])
    low, high = labels.boxes[:, None, :2], labels.boxes[:, None, 2:]
    flags = np.full((len(labels), len(COCO)), VISIBLE)
    return replace(labels, skeleton=COCO, keypoints=low + places * (high - low), visibility=flags)


def crowd(frames: int) -> Labels:
    """People in small groups, who grow from 100 to 600 px towards the bottom of each frame."""
    rng, people = np.random.default_rng(0), frames * PEOPLE
    groups = rng.uniform(0.04, 0.96, (people // _GROUP, 2)) ** (1, 2) * SIZE + (0, 100)
    centres = groups[rng.integers(len(groups) // frames, size=people)]
    heights = 100 + 500 * centres[:, 1:] / SIZE[1]
    centres += rng.normal(0, (0.2, 0.08), (people, 2)) * heights
    halves = heights * (0.2, 0.5)
    boxes = np.hstack([centres - halves, centres + halves]).clip(0, SIZE * 2)
    images = tuple(
        ImageEntry(n, f"{n}.jpg", *SIZE, {"video": f"scene {n % 15}"}) for n in range(frames)
    )
    index, ids = np.repeat(np.arange(frames), PEOPLE), np.arange(1, people + 1)
    none = np.zeros(0)
    crowds = np.zeros(people, bool)
    return standing(Labels(COCO, images, index, ids, boxes, body_areas(boxes), crowds, none, none))


def write_frame(path: Path) -> None:
    """A JPEG tiled with a generated classroom, for a photo's cost in the codec."""
    tile = pyvips.Image.new_from_array(render_frame(0).image[..., ::-1].copy())
    path.parent.mkdir(parents=True, exist_ok=True)
    tile.embed(0, 0, *SIZE, extend="repeat").jpegsave(str(path), Q=90)
