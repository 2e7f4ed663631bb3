"""Time PosePipeline against mmpose's `inference_topdown`, with the same weights and flip test.

Both get a decoded, generated 1080p frame and its boxes. Without --pose the model is ViTPose-B with
random weights, which needs no download and takes the same time as the published one.
"""

import argparse
import statistics
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import torch

from mmposemask import PosePipeline
from mmposemask.inference.pose_model import DEFAULT_POSE
from mmposemask.models.hardware import choose_device
from mmposemask.synthetic import render_frame
from mmposemask.weights.model_index import find_published


def interleaved_medians(calls, rounds):
    """Seconds for each call. They take turns, so that a busy moment costs them all alike."""
    times = {name: [] for name in calls}
    for _ in range(rounds):
        for name, call in calls.items():
            start = time.perf_counter()
            call()
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(own) for name, own in times.items()}


def time_poses(args, device, scratch):
    from mmpose.apis import inference_topdown, init_model

    config = args.pose_config or find_published("mmpose", DEFAULT_POSE).config
    stock = init_model(str(config), args.pose, str(device))
    if not args.pose:
        torch.save(stock.state_dict(), scratch / "random.pth")
    runs = {"stock": partial(inference_topdown, stock)} | {
        precision: PosePipeline(
            args.pose or scratch / "random.pth",
            pose_config=config,
            device=str(device),
            precision=precision,
        )
        for precision in args.precisions
    }
    print("| People | Stock |", " | ".join(args.precisions), "|")
    print("| ---: " * (len(runs) + 1) + "|")
    for people in args.people:
        scene = render_frame(1, size=(1920, 1080), people=people)
        # A person who is wholly hidden has no box, so repeat some to make up the number.
        boxes = np.resize(scene.labels.boxes, (people, 4)).astype(np.float32)
        for run in runs.values():
            run(scene.image, boxes if device.type == "cuda" else boxes[:4])
        calls = {name: partial(run, scene.image, boxes) for name, run in runs.items()}
        seconds = interleaved_medians(calls, max(args.rounds, 20 // people))
        slow = seconds.pop("stock")
        cells = [f"{own:.3g} s ({slow / own:.1f}x)" for own in seconds.values()]
        print(f"| {people} | {slow:.3g} s |", " | ".join(cells), "|", flush=True)


def time_detector(args, device):
    from mmposemask.inference.detection import load_detector

    detectors = {
        precision: load_detector(args.detector, device=device, precision=precision)
        for precision in args.precisions
    }
    print("\n| Frame |", " | ".join(args.precisions), "|")
    print("| ---: " * (len(detectors) + 1) + "|")
    for width, height in ((640, 360), (1920, 1080), (3840, 2160)):
        image = render_frame(1, size=(width, height), people=57).image
        calls = {name: partial(detector, image) for name, detector in detectors.items()}
        interleaved_medians(calls, 1)
        cells = [f"{own:.3g} s" for own in interleaved_medians(calls, args.rounds).values()]
        print(f"| {width} x {height} |", " | ".join(cells), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pose", help="a checkpoint")
    parser.add_argument("--pose-config", help="its config (default: ViTPose-B)")
    parser.add_argument("--detector", help="also time this detector, tiles included")
    parser.add_argument("--people", type=int, nargs="*", default=[1, 10, 57, 200])
    parser.add_argument("--precisions", nargs="+", default=["auto", "fp32"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--device")
    args = parser.parse_args()
    warnings.simplefilter("ignore")

    device = choose_device(args.device)
    hardware = torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"
    print(f"{hardware}, {torch.get_num_threads()} threads, torch {torch.__version__}\n")
    if args.people:
        with tempfile.TemporaryDirectory() as scratch:
            time_poses(args, device, Path(scratch))
    if args.detector:
        time_detector(args, device)


if __name__ == "__main__":
    main()
