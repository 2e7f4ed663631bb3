"""Split labels into train, val and test: by room, by video, or by blocks of time."""

import argparse
from pathlib import Path

from mmposemask.cli.options import add_images, add_out_folder, add_overwrite, add_seed, add_splits
from mmposemask.compat import require_stack
from mmposemask.reports.counts import counted

NEEDS = ()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", type=Path, metavar="LABELS", help="a file of keypoint labels")
    add_out_folder(parser)
    add_images(parser, "to find copies by their pixels")
    add_splits(parser)
    add_seed(parser)
    add_overwrite(parser)


def run(args: argparse.Namespace) -> None:
    from mmposemask.labels import read_labels
    from mmposemask.labels.split import DEFAULT_SPLITS, shares_of, split_labels, write_split

    shares = shares_of(args.splits or DEFAULT_SPLITS)
    require_stack(["cv2"] if args.images else [])
    labels = read_labels(args.labels, images=args.images).require_poses(args.labels)
    split = split_labels(labels, args.images, shares, args.seed)
    paths = {name: args.out / f"{name}.json" for name in shares}
    write_split(split, paths, source=args.labels, overwrite=args.overwrite)
    print(split.method)
    for name, part in split.parts.items():
        images, poses = counted(len(part.images), "image"), counted(part.has_pose.sum(), "pose")
        print(f"{paths[name]}: {images}, {poses}")
