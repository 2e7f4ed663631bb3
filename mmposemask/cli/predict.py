"""Find the pose of every person in images, folders and video."""

import argparse
from pathlib import Path

from mmposemask.cli.options import (
    USER_ERROR,
    above_zero,
    add_boxes,
    add_models,
    add_no_blur,
    add_out_folder,
    add_overwrite,
    add_seats,
    chosen_models,
)
from mmposemask.clock import seconds
from mmposemask.compat.stack import PIPELINE

NEEDS = PIPELINE
SOME_SKIPPED = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", type=Path, nargs="+", metavar="INPUT", help="an image, a video or a folder")
    add_out_folder(parser)
    add("--draw", action="store_true", help="also write pictures or video, with faces blurred")
    add("--skeletons", action="store_true", help="draw the skeletons alone, with no footage")
    add_no_blur(parser)
    add_seats(parser)
    add("--table", choices=("csv", "parquet"), help="also write one table with a row a joint")
    add_overwrite(parser)

    add_boxes(add_models(parser))

    add = parser.add_argument_group("video").add_argument
    add("--fps", type=above_zero, metavar="N", help="frames to take each second (default: all)")
    add("--start", type=seconds, default=0.0, metavar="TIME", help="in seconds, or [H:]MM:SS")
    add("--end", type=seconds, metavar="TIME", help="in seconds, or [H:]MM:SS")


def run(args: argparse.Namespace) -> int:
    from mmposemask.inference.predict.job import predict
    from mmposemask.inference.predict.run import Drawing, Selection

    done = predict(
        args.inputs,
        args.out,
        chosen_models(args) | {"seats": args.seats},
        boxes=args.boxes,
        selection=Selection(args.fps, args.start, args.end),
        drawing=Drawing(args.blur, not args.skeletons) if args.draw or args.skeletons else None,
        table=args.table,
        overwrite=args.overwrite,
    )
    for line in done.written:
        print(line)
    return USER_ERROR if not done.written else SOME_SKIPPED if done.faults else 0
