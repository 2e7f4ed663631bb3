"""Try ADG-Pose's claim: does a generated far-away set make its own labeller better far away?

The test is real labelled photos, shrunk until their median person is as large as the generated
set's. The same photos at full size show what the fine-tuning costs near the camera.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from method_trials import run

from mmposemask.boxes import box_areas
from mmposemask.labels import Labels, read_labels, write_labels
from mmposemask.labels.frames import frame_sizes
from mmposemask.media import read_image, write_image
from mmposemask.training.scoring import SplitPredictor

TARGETS = "--count 800 --splits 95 5 0 --crop-width 320 640 --output-width 96"


def median_size(labels: Labels) -> float:
    return float(np.median(np.sqrt(box_areas(labels.boxes[labels.has_pose]))))


def shrink(labels: Labels, zoom: float, images: Path, out: Path) -> Labels:
    entries = []
    for entry in labels.images:
        width, height = round(entry.width * zoom), round(entry.height * zoom)
        name = f"far/{entry.file_name}"
        photo = read_image(images / entry.file_name)
        write_image(out / name, cv2.resize(photo, (width, height), interpolation=cv2.INTER_AREA))
        entries.append(replace(entry, file_name=name, width=width, height=height))
    small = replace(labels, images=tuple(entries))
    zooms = frame_sizes(small) / frame_sizes(labels)
    return replace(
        small,
        boxes=labels.boxes * np.tile(zooms, 2),
        areas=labels.areas * zooms.prod(axis=1),
        keypoints=labels.keypoints * zooms[:, None],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="the photos of both label files")
    parser.add_argument("boxes", type=Path, help="boxes on photos that the model has not seen")
    parser.add_argument("test", type=Path, help="keypoints on other such photos")
    parser.add_argument("pose", type=Path, help="the checkpoint that labels, and is fine-tuned")
    parser.add_argument("out", type=Path)
    parser.add_argument("--samples", type=int, default=2000, help="of training")
    args = parser.parse_args()

    data, fitted, far = args.out / "set", args.out / "fit", args.out / "far.json"
    train, val = (data / "annotations" / f"{name}.json" for name in ("train", "val"))
    labeller = "--pose", args.pose
    run("generate", args.images, "--boxes", args.boxes, *labeller, "--out", data, *TARGETS.split())

    generated, near = read_labels(train), read_labels(args.test)
    zoom = median_size(generated) / median_size(near)
    write_labels(shrink(near, zoom, args.images, data / "images"), far)
    print(f"Median person: {median_size(generated):.0f} px. The test is shrunk by {zoom:.3f}.")

    splits = train, "--val", val, "--test", far, "--images", data / "images"
    length = "--epochs", args.samples / generated.has_pose.sum()
    run(
        "fit",
        *splits,
        *labeller,
        *length,
        "--skip",
        "cutout",
        "--learning-rate",
        1e-4,
        "--out",
        fitted,
    )

    for name, truth, images in (("far", far, data / "images"), ("near", args.test, args.images)):
        files = [args.out / f"{name}_{moment}.json" for moment in ("before", "after")]
        for file, model in zip(files, (args.pose, fitted / "model.pth"), strict=True):
            SplitPredictor(pose=model)(read_labels(truth), images, file, file.stem)
        print(f"\n{name}: before and after")
        run("evaluate", truth, *files)


if __name__ == "__main__":
    main()
