"""List every fault of a dataset, and the leaks between its splits."""

import argparse
from pathlib import Path

from mmposemask.cli.options import add_images
from mmposemask.compat import require_stack

NEEDS = ()
HAS_ERRORS = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", type=Path, nargs="+", metavar="LABELS", help="a label file for each split")
    add_images(parser, "to read each and look for copies")


def run(args: argparse.Namespace) -> int:
    from mmposemask.labels.check import check_labels

    require_stack(["cv2"] if args.images else [])
    faults = check_labels(args.labels, args.images)
    for fault in faults:
        print(fault)
    errors = sum(fault.severity == "error" for fault in faults)
    unread = "" if args.images else " The images were not read; add --images to check them."
    print(f"Errors: {errors}. Warnings: {len(faults) - errors}.{unread}")
    return HAS_ERRORS if errors else 0
