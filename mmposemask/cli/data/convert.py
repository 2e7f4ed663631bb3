"""Rewrite labels from any tool as COCO, as YOLO-pose, or for correction in CVAT."""

import argparse
from pathlib import Path

from mmposemask.cli.options import add_images, add_overwrite, add_upper_body

NEEDS = ()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        type=Path,
        metavar="SRC",
        help="a file or folder of COCO, CVAT XML, Labelme, YOLO-pose or PANDA labels",
    )
    parser.add_argument("out", type=Path, metavar="OUT", help="a .json file; for YOLO, a folder")
    add_images(parser, "for their sizes or a copy")
    parser.add_argument(
        "--to",
        choices=("coco", "yolo", "cvat"),
        default="coco",
        help="cvat also writes the skeleton to paste into its label editor (default: coco)",
    )
    add_upper_body(parser)
    parser.add_argument(
        "--blur-faces",
        action="store_true",
        help="write a copy of the images with every labelled person's face blurred",
    )
    add_overwrite(parser)


def run(args: argparse.Namespace) -> None:
    from mmposemask.labels.convert import Conversion, convert_labels

    labels, written = convert_labels(
        Conversion(
            args.source,
            args.out,
            to=args.to,
            images=args.images,
            upper_body=args.upper_body,
            blur_faces=args.blur_faces,
            overwrite=args.overwrite,
        )
    )
    print(
        f"Images: {len(labels.images)}. People: {(~labels.is_crowd).sum()}, "
        f"{labels.has_pose.sum()} with poses. Joints: {len(labels.skeleton)}."
    )
    for path in written:
        print(f"Wrote {path}")
    if args.blur_faces:
        print("Only labelled people are blurred: look through the images before you share them.")
    if args.to == "cvat":
        print(
            f"In CVAT, paste the text of {written[1]} into the Raw tab of a new task's labels, "
            f'then upload {written[0]} as "COCO Keypoints 1.0" annotations.'
        )
