"""Make training images in which an MAE has redrawn the masked patches of each person."""

import argparse
from pathlib import Path

from mmposemask.cli.options import (
    add_device,
    add_images,
    add_mae,
    add_no_blur,
    add_out_folder,
    add_overwrite,
    add_seed,
    at_least,
    fraction,
)
from mmposemask.reports.counts import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", type=Path, metavar="LABELS", help="a file of keypoint labels")
    add_images(parser)
    add_out_folder(parser)
    add_mae(parser)
    add("--template", default="coco", help="coco, flat or a template file (default: %(default)s)")
    add("--ratio", type=fraction, default=0.75, help="the share to mask (default: %(default)s)")
    add(
        "--count",
        type=at_least(1),
        metavar="N",
        help="people, at random (default: all)",
    )
    add_seed(parser)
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
    print(f"{counted(len(made), 'reconstruction')}: {args.out / 'annotations.json'}")
    print(f"Picture: {args.out / 'preview.jpg'}")
