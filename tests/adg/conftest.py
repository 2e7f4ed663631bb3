import numpy as np
import pytest

from mmposemask.boxes import body_areas
from mmposemask.labels import VISIBLE, ImageEntry, Labels
from mmposemask.skeleton import COCO


@pytest.fixture(scope="session")
def squares():
    """Labels alone: six 6000 x 4000 frames of 240 people in loose groups."""
    rng = np.random.default_rng(0)
    centres = rng.uniform(300, (5700, 3700), (480, 2)).repeat(3, axis=0)
    centres += rng.normal(0, 40, centres.shape)
    halves = rng.uniform(40, 140, (len(centres), 1)) * (0.4, 1)
    boxes = np.hstack([centres - halves, centres + halves])
    return Labels(
        skeleton=COCO,
        images=tuple(ImageEntry(n, f"{n}/frame.jpg", 6000, 4000) for n in range(6)),
        image_index=np.arange(6).repeat(240),
        ids=np.arange(1, len(boxes) + 1),
        boxes=boxes,
        areas=body_areas(boxes),
        is_crowd=rng.random(len(boxes)) < 0.03,
        keypoints=centres[:, None] + rng.uniform(-1, 1, (len(boxes), 17, 2)) * halves[:, None],
        visibility=VISIBLE * (rng.random((len(boxes), 17)) < 0.8),
    )
