"""Describe a dataset on one HTML page, with plots and sample pictures."""

import argparse
from pathlib import Path

from mmposemask.cli.options import add_images, add_no_blur, add_overwrite

NEEDS = ("cv2",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", type=Path, metavar="LABELS", help="a file of keypoint labels")
    add_images(parser, "for sample pictures")
    add("--out", type=Path, required=True, metavar="FILE", help="the page, ending in .html")
    add_no_blur(parser)
    add_overwrite(parser)


def run(args: argparse.Namespace) -> None:
    from mmposemask.reports.dataset import write_stats

    write_stats(args.labels, args.images, args.out, blur=args.blur, overwrite=args.overwrite)
    print(args.out)
