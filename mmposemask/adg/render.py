"""Cut the planned crops out of their frames."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from mmposemask.labels import ImageEntry
from mmposemask.media import image_size, read_image, write_image
from mmposemask.seating.consent import blank_zones
from mmposemask.seating.plan import SeatPlan

_DECODED_BYTES = 2_200_000_000  # of all the frames in memory at once: two of PANDA's


def render_crops(
    crops: Iterable[ImageEntry],
    sources: Path,
    out: Path,
    workers: int | None = None,
    seats: SeatPlan | None = None,
) -> None:
    """Write each of `crops` that `out` lacks. A frame is decoded once, and only if it is needed."""
    for scratch in out.glob(".*.partial.jpg"):  # left by a kill
        scratch.unlink()
    by_source: Mapping[Path, list[ImageEntry]] = defaultdict(list)
    for crop in crops:
        if not (out / crop.file_name).exists():
            by_source[sources / crop.extra["source"]].append(crop)
    if not by_source:
        return
    workers = workers or os.cpu_count() or 1
    largest = max(3 * width * height for width, height in map(image_size, by_source))
    decoders = ThreadPoolExecutor(max(1, min(workers, _DECODED_BYTES // largest)))
    encoders = ThreadPoolExecutor(workers)  # OpenCV and libvips release the GIL

    def render_frame(source: Path) -> int:
        frame = blank_zones(read_image(source), seats) if seats else read_image(source)
        write = partial(_write_crop, frame, out)
        return len(list(encoders.map(write, by_source[source])))

    total = sum(map(len, by_source.values()))
    try:
        with tqdm(desc="Rendering", total=total, unit="crop", disable=None) as progress:
            for written in decoders.map(render_frame, by_source):
                progress.update(written)
    finally:  # so that an interruption does not wait for the whole queue
        for pool in (encoders, decoders):
            pool.shutdown(cancel_futures=True)


def _write_crop(frame: np.ndarray, out: Path, crop: ImageEntry) -> None:
    left, top, width, height = crop.extra["crop"]
    pixels = frame[top : top + height, left : left + width]
    if (width, height) != (crop.width, crop.height):
        pixels = cv2.resize(pixels, (crop.width, crop.height), interpolation=cv2.INTER_AREA)
    write_image(out / crop.file_name, pixels)
