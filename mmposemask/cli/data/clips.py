"""Make an action dataset, split by actor, from the poses of a folder of clips for each class."""

import argparse
from pathlib import Path

from mmposemask.cli.options import add_overwrite
from mmposemask.errors import InputError
from mmposemask.reports.counts import counted

NEEDS = ("cv2",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("poses", type=Path, metavar="POSES", help="the folder that `predict` wrote for the clips")
    add("--out", type=Path, required=True, metavar="FILE", help="the .pkl file to write")
    add(
        "--actor",
        default="^[^_]+(?=_)",
        metavar="REGEX",
        help="matches the actor in a clip's name (default: all before the first underscore)",
    )
    add("--val-actors", nargs="+", default=(), metavar="NAME", help="default: a sixth of them")
    add("--test-actors", nargs="+", default=(), metavar="NAME", help="default: the last quarter")
    add_overwrite(parser)


def run(args: argparse.Namespace) -> None:
    from mmposemask.actions.clips import gather_clips
    from mmposemask.labels.clips import encode_clips
    from mmposemask.outputs import write_result

    if args.out.suffix != ".pkl":  # MMAction2 reads no other
        raise InputError(f"{args.out}: end the name with .pkl")
    clips, classes, splits = gather_clips(args.poses, args.actor, args.val_actors, args.test_actors)
    write_result(args.out, encode_clips(clips, classes), overwrite=args.overwrite)
    print(f"{args.out}: {counted(len(classes), 'class')}: {', '.join(classes)}")
    for split in ("train", "val", "test"):
        found = [clip.scores.any() for clip in clips if clip.split == split]
        actors = ", ".join(actor for actor, own in splits.items() if own == split)
        empty = len(found) - sum(found)
        print(f"{split}: {counted(len(found), 'clip')}, {empty} with nobody found; {actors}")
