"""Run a model over splits as `predict` would, and keep its poses until the model changes."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from mmposemask.boxes import has_size
from mmposemask.inference.pipeline import PosePipeline
from mmposemask.inference.prefetch import prefetched
from mmposemask.labels import Labels, read_labels, read_predictions, write_labels
from mmposemask.labels.frames import boxes_in_frame, read_labelled_image
from mmposemask.outputs import fingerprint
from mmposemask.poses import Poses


class SplitPredictor:
    """`models` go to `PosePipeline`, which is built once, and only if poses are missing."""

    def __init__(self, device: str | None = None, **models: Any) -> None:
        self._device, self._models = device, models
        self._made_by = ", ".join(fingerprint(source) for source in models.values() if source)

    @cached_property
    def pipeline(self) -> PosePipeline:
        return PosePipeline(**self._models, device=self._device)

    def __call__(
        self, truth: Labels, images: Path, path: Path, title: str, *, detect: bool = False
    ) -> Labels:
        """Poses from the labelled boxes, or from the detector's. They are kept in `path`."""
        if not path.exists() or read_labels(path).info.get("model") != self._made_by:
            found = self._poses(truth, images, title, detect)
            nobody = Poses.empty(self.pipeline.skeleton)
            pairs = [(entry, found.get(i, nobody)) for i, entry in enumerate(truth.images)]
            info = {"model_labelled": True, "model": self._made_by}
            write_labels(Labels.from_poses(pairs, info=info), path)
        return read_predictions(path, truth)

    def _poses(self, truth: Labels, images: Path, title: str, detect: bool) -> dict[int, Poses]:
        people = truth[truth.has_pose & has_size(boxes_in_frame(truth))]
        boxes, rows = boxes_in_frame(people), people.rows_by_image()
        entries = {i: truth.images[i] for i in np.unique((truth if detect else people).image_index)}
        frames = (
            (
                i,
                read_labelled_image(str(images / entry.file_name), (entry.width, entry.height)),
                None if detect else boxes[rows[i]],
            )
            for i, entry in entries.items()
        )
        found = self.pipeline.map(prefetched(frames, 1))
        return dict(tqdm(found, title, len(entries), unit="image"))
