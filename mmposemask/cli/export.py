"""Write a pose model as a verified ONNX file, in float or in int8."""

import argparse
from pathlib import Path

from mmposemask.cli.options import add_boxes, add_models, add_overwrite, add_seats, chosen_models
from mmposemask.compat.stack import EXPORT, PIPELINE

NEEDS = PIPELINE + EXPORT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="the .onnx to write"
    )
    add_overwrite(parser)
    add_models(parser)

    int8 = parser.add_argument_group("with --precision int8")
    int8.add_argument(
        "--calibrate",
        type=Path,
        nargs="+",
        default=[],
        metavar="INPUT",
        help="images, videos or folders like those that the model will see",
    )
    add_boxes(int8)
    add_seats(int8)


def run(args: argparse.Namespace) -> None:
    from mmposemask.inference.export import export

    models = chosen_models(args) | {"seats": args.seats}
    export(args.out, models, calibration=args.calibrate, boxes=args.boxes, overwrite=args.overwrite)
    print(f"{args.out}: {args.out.stat().st_size / 1e6:.0f} MB, verified on decoded keypoints")
