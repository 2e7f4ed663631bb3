"""Run the whole recipe on generated classrooms, with no download."""

import argparse
import shlex
import sys
from pathlib import Path

from mmposemask.cli.options import add_overwrite


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("runs/demo"),
        metavar="DIR",
        help="the folder to write (default: %(default)s)",
    )
    add_overwrite(parser)


def run(args: argparse.Namespace) -> None:
    print("Pose Mask on generated classrooms: about five minutes on two cores.", file=sys.stderr)
    from mmposemask.training.demo import DemoSize, run_demo

    result = run_demo(args.out, DemoSize(), overwrite=args.overwrite)
    print("\nScores on unseen rooms, with given boxes. The data is generated, so they show that")
    print(f"the recipe learns, and say nothing about real footage.\n\n{result.scores.table()}\n")
    for title, path in {**result.pictures, "Model": result.checkpoint}.items():
        print(f"{title + ':':<25}{path}")
    data, out = args.out / "data", args.out / "predicted"
    command = [sys.argv[0], "predict", data / "images", "--boxes", data / "annotations/val.json"]
    command += ["--pose", result.checkpoint, "--draw", "--out", out]
    print(f"\nNext, draw all the unseen rooms:\n  {shlex.join(map(str, command))}")
