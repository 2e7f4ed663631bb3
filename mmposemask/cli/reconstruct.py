"""Make training images in which an MAE has redrawn the masked patches of each person."""

import argparse
from pathlib import Path

from mmposemask.cli.options import add_device, add_no_blur, add_overwrite, at_least


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", type=Path, metavar="LABELS", help="a file of keypoint labels")
    add("--images", type=Path, required=True, metavar="DIR", help="the folder of its images")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder to write")
    add(
        "--mae",
        default="hf:facebook/vit-mae-base",
        help="a pre-training checkpoint or hf:<hub id> (default: %(default)s)",
    )
    add("--template", default="coco", help="coco, flat or a template file (default: %(default)s)")
    add("--ratio", type=float, default=0.75, help="the share to mask (default: %(default)s)")
    add("--count", type=at_least(1), help="how many people, chosen at random (default: all)")
    add("--seed", type=at_least(0), default=0, help="for the masks (default: %(default)s)")
    add_device(parser)
    add_no_blur(parser)
    add_overwrite(parser)


def run(args: argparse.Namespace) -> None:
    from mmposemask.training.reconstruct import reconstruct
    from mmposemask.training.redraw import Reconstruction

    job = Reconstruction(
        args.labels, args.images, args.mae, args.template, args.ratio, args.count, args.seed
    )
    made = reconstruct(job, args.out, device=args.device, blur=args.blur, overwrite=args.overwrite)
    print(f"{len(made)} reconstructions: {args.out / 'annotations.json'}")
    print(f"Picture: {args.out / 'preview.jpg'}")
