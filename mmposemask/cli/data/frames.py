"""Sample varied frames from videos, to label."""

import argparse
from pathlib import Path

from mmposemask.cli.options import (
    add_models,
    add_out_folder,
    add_overwrite,
    add_seats,
    at_least,
    chosen_models,
)
from mmposemask.compat import require_stack
from mmposemask.errors import InputError
from mmposemask.reports.counts import counted

NEEDS = ("cv2",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("videos", type=Path, nargs="+", metavar="VIDEO", help="a video file")
    add_out_folder(parser)
    add("--count", type=at_least(1), default=100, metavar="N", help="in all (default: 100)")
    add("--unsure", action="store_true", help="prefer frames that the pose model is unsure of")
    add_seats(parser)
    add_overwrite(parser)
    add_models(parser)


def run(args: argparse.Namespace) -> None:
    from mmposemask.seating.consent import read_zones
    from mmposemask.training.frames import IMAGES, INDEX, sample_frames

    seats = read_zones(args.seats) if args.seats else None
    ranking = None
    if args.unsure:
        require_stack()
        from mmposemask.training.unsure import unsure_ranking

        ranking = unsure_ranking({**chosen_models(args), "seats": args.seats})
    elif args.pose or args.detector:
        raise InputError("--pose and --detector only rank frames; add --unsure")
    frames = sample_frames(
        args.videos, args.out, args.count, ranking=ranking, seats=seats, overwrite=args.overwrite
    )
    short = ", all that the videos gave" if len(frames) < args.count else ""
    print(f"{args.out / IMAGES}: {counted(len(frames), 'frame')}{short}")
    print(f"{args.out / INDEX}: the video and time of each")
