"""Write generated classrooms as a COCO keypoints dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count, product
from pathlib import Path

import numpy as np

from mmposemask.labels import Labels, write_labels
from mmposemask.media import write_image
from mmposemask.synthetic.scene import render_frame


def write_classrooms(
    root: Path,
    splits: Mapping[str, Sequence[int]],
    frames_per_room: int,
    size: tuple[int, int] = (1280, 720),
    people: int | None = None,
) -> None:
    """Write `root/images/*.jpg` and, for each split's rooms, `root/annotations/<split>.json`.

    Image and annotation ids are unique across the splits.
    """
    image_ids, annotation_ids = count(1), count(1)
    for split, rooms in splits.items():
        parts = []
        for room, frame in product(rooms, range(frames_per_room)):
            scene = render_frame(room, frame, size, people)
            entry = replace(scene.labels.images[0], id=next(image_ids))
            write_image(root / "images" / entry.file_name, scene.image)
            parts.append(replace(scene.labels, images=(entry,)))
        labels = Labels.concatenate(parts)
        ids = np.fromiter(annotation_ids, np.int64, len(labels))
        write_labels(replace(labels, ids=ids), root / "annotations" / f"{split}.json")
