"""Sample varied frames from videos, to label."""

import argparse
from pathlib import Path

from mmposemask.cli.options import (
    add_models,
    add_out_folder,
    add_overwrite,
    at_least,
    chosen_models,
)
from mmposemask.compat import require_stack
from mmposemask.errors import InputError

NEEDS = ("cv2",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("videos", type=Path, nargs="+", metavar="VIDEO", help="a video file")
    add_out_folder(parser)
    add("--count", type=at_least(1), default=100, metavar="N", help="in all (default: 100)")
    add("--unsure", action="store_true", help="prefer frames that the pose model is unsure of")
    add_overwrite(parser)
    add_models(parser)


def run(args: argparse.Namespace) -> None:
    from mmposemask.training.frames import IMAGES, INDEX, sample_frames

    ranking = None
    if args.unsure:
        require_stack()
        from mmposemask.training.unsure import unsure_ranking

        ranking = unsure_ranking(chosen_models(args))
    elif args.pose or args.detector:
        raise InputError("--pose and --detector only rank frames; add --unsure")
    frames = sample_frames(
        args.videos, args.out, args.count, ranking=ranking, overwrite=args.overwrite
    )
    short = ", all that the videos gave" if len(frames) < args.count else ""
    print(f"{args.out / IMAGES}: {len(frames)} frames{short}")
    print(f"{args.out / INDEX}: the video and time of each")
