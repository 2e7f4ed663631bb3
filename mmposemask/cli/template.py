"""Compute a keypoint template for PoseMask from labels, and draw it."""

import argparse
from pathlib import Path

from mmposemask.cli.options import add_images, add_overwrite

NEEDS = ("cv2",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labels", type=Path, metavar="LABELS", help="a file of keypoint labels")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("template.json"),
        metavar="FILE",
        help="the template; its picture goes beside it (default: %(default)s)",
    )
    add_images(parser, "for formats that state no sizes")
    add_overwrite(parser)


def run(args: argparse.Namespace) -> None:
    from mmposemask.training.template import make_template

    picture = make_template(args.labels, args.out, images=args.images, overwrite=args.overwrite)
    print(f"Template: {args.out}\nPicture:  {picture}")
    print(f"Use it with dict(type='mmposemask.PoseMask', template={str(args.out)!r})")
