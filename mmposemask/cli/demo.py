"""Run the whole recipe on generated classrooms, with no download."""

import argparse
import logging
import shlex
import sys
from pathlib import Path

from mmposemask.cli.options import add_overwrite

logger = logging.getLogger("mmposemask")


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
    logger.warning("Pose Mask on generated classrooms: about four minutes on two cores.")
    from mmposemask.training.demo import PICTURE, DemoSize, run_demo

    outcome, out = run_demo(args.out, DemoSize(), overwrite=args.overwrite), args.out
    print("\nScores on unseen rooms. The data is generated, so they show that the recipe learns,")
    print(f"and say nothing about real footage.\n\n{outcome.summary()}\n")
    pictures = {
        "Poses in an unseen room": PICTURE,
        "Keypoint template": "template.png",
        "Reconstructions": "reconstructions/preview.jpg",
        "Report": "report.html",
    }
    for title, name in pictures.items():
        print(f"{title + ':':<25}{out / name}")
    program = [sys.executable, "-m", "mmposemask"] if sys.argv[0].endswith(".py") else sys.argv[:1]
    command = [*program, "predict", out / "data/images", "--boxes", out / "splits/test.json"]
    command += ["--pose", out / "model.pth", "--draw", "--out", out / "predicted"]
    print(f"\nNext, draw all the unseen rooms:\n  {shlex.join(map(str, command))}")
