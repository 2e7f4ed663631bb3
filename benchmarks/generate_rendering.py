"""Time rendering beside a plain OpenCV loop, on generated 25,000 x 14,000 frames.

Both get the same crops and every core. The plain loop reads each frame once, and is timed by step.
"""

import argparse
import os
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
from huge_frames import crowd, write_frame

from mmposemask.adg import render
from mmposemask.adg.plan import plan_crops
from mmposemask.adg.targets import PRESETS, Targets
from mmposemask.labels import ImageEntry

CROPS_A_FRAME = 187  # as in Panda-Pose


def plain_loop(crops: Sequence[ImageEntry], frames: Path, out: Path) -> dict[str, float]:
    seconds: Any = Counter()

    def timed(step: str, function: Callable, *args: Any, **options: Any) -> Any:
        start = time.perf_counter()
        result = function(*args, **options)
        seconds[step] += time.perf_counter() - start
        return result

    out.mkdir()
    for source in dict.fromkeys(crop.extra["source"] for crop in crops):
        frame = timed("decode", cv2.imread, str(frames / source))
        for crop in (crop for crop in crops if crop.extra["source"] == source):
            x, y, width, height = crop.extra["crop"]
            pixels, size = frame[y : y + height, x : x + width], (crop.width, crop.height)
            pixels = timed("resize", cv2.resize, pixels, size, interpolation=cv2.INTER_AREA)
            timed("encode", cv2.imwrite, str(out / crop.file_name), pixels)
    return seconds


def timing(function: Callable, seconds: list[float]) -> Callable:
    def call(*args: Any) -> Any:
        start = time.perf_counter()
        result = function(*args)
        seconds.append(time.perf_counter() - start)
        return result

    return call


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=4)
    parser.add_argument("--output-width", type=int)
    args = parser.parse_args()
    targets = replace(
        Targets(**PRESETS["panda-pose"]),
        count=CROPS_A_FRAME * args.frames,
        splits=(1, 0, 0),
        output_width=args.output_width,
    )
    sources = crowd(args.frames)
    crops = plan_crops(sources, targets, seed=0).splits["train"].images
    with tempfile.TemporaryDirectory() as scratch:
        frames = Path(scratch, "frames")
        write_frame(frames / "0.jpg")
        for image in sources.images[1:]:
            shutil.copy(frames / "0.jpg", frames / image.file_name)

        start = time.perf_counter()
        steps = plain_loop(crops, frames, Path(scratch, "plain"))
        plain, start, busy = time.perf_counter() - start, time.perf_counter(), time.process_time()
        decoding: list[float] = []
        render.read_image = timing(render.read_image, decoding)
        render.render_crops(crops, frames, Path(scratch, "ours"))
        ours, busy = time.perf_counter() - start, time.process_time() - busy

    shares = ", ".join(f"{step} {seconds / plain:.0%}" for step, seconds in steps.items())
    print(f"Plain loop: {plain:.1f} s for {len(crops)} crops ({shares})")
    print(f"Ours: {ours:.1f} s, with {busy / ours:.1f} of {os.cpu_count()} cores busy")
    theirs = steps["decode"] / args.frames
    print(
        f"Decoding a frame: {theirs:.1f} s in OpenCV, {sum(decoding) / len(decoding):.1f} s in ours"
    )
    print(f"Decoding takes {sum(decoding) / ours / os.cpu_count():.0%} of our core time")
    print(f"Speed: {plain / ours:.2f}x")


if __name__ == "__main__":
    main()
