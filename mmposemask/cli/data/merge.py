"""Average several people's labels of the same frames, and list where they disagree."""

import argparse
from collections import Counter
from pathlib import Path

from mmposemask.cli.options import add_images, add_overwrite
from mmposemask.reports.counts import counted

NEEDS = ()
_JOINTS_SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", type=Path, nargs="+", metavar="LABELS", help="one file from each labeller")
    add("--out", type=Path, required=True, metavar="FILE", help="a CSV file goes beside it")
    add_images(parser, "for formats that state no sizes")
    add_overwrite(parser)


def run(args: argparse.Namespace) -> None:
    from mmposemask.labels.merge.files import merge_files

    merged, table = merge_files(args.labels, args.out, images=args.images, overwrite=args.overwrite)
    kinds = Counter(each.kind for each in merged.disagreements)
    joints = Counter(each.joint for each in merged.disagreements if each.joint)
    people, images = len(merged.labels), len(merged.labels.images)
    print(f"{args.out}: {counted(people, 'person')} in {counted(images, 'image')}")
    print(f"{table}: the disagreements")
    print(f"  People whom no majority labelled (kept): {kinds['person']}")
    print(f"  Joints placed apart: {kinds['position']}")
    print(f"  Joints of disputed visibility: {kinds['visibility']}")
    if joints:
        worst = ", ".join(f"{name} ({n})" for name, n in joints.most_common(_JOINTS_SHOWN))
        print(f"  Most often: {worst}")
