"""Split labels into train, val and test: by room, by video, or by blocks of time."""

import argparse
from pathlib import Path

from mmposemask.cli.options import add_overwrite, at_least
from mmposemask.compat import require_stack
from mmposemask.errors import InputError

NEEDS = ()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", type=Path, metavar="LABELS", help="a file of keypoint labels")
    add("--out", type=Path, required=True, metavar="DIR", help="for train, val and test.json")
    add("--images", type=Path, metavar="DIR", help="also find copies by their pixels")
    add("--val", type=float, default=0.1, metavar="SHARE", help="0 for none (default: 0.1)")
    add("--test", type=float, default=0.1, metavar="SHARE", help="0 for none (default: 0.1)")
    add("--seed", type=at_least(0), default=0, help="picks the rooms or videos (default: 0)")
    add_overwrite(parser)


def run(args: argparse.Namespace) -> None:
    from mmposemask.labels import read_labels
    from mmposemask.labels.split import split_labels, write_split

    if not (args.val >= 0 and args.test >= 0 and args.val + args.test < 1):
        raise InputError(
            f"--val is {args.val} and --test {args.test}; give shares with a sum below 1"
        )
    require_stack(["cv2"] if args.images else [])
    labels = read_labels(args.labels, images=args.images).require_poses(args.labels)
    shares = {"train": 1 - args.val - args.test, "val": args.val, "test": args.test}
    split = split_labels(labels, args.images, shares, args.seed)
    paths = {name: args.out / f"{name}.json" for name in shares}
    write_split(split, paths, source=args.labels, overwrite=args.overwrite)
    print(split.method)
    for name, part in split.parts.items():
        print(f"{paths[name]}: {len(part.images)} images, {part.has_pose.sum()} poses")
