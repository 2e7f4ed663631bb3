"""Generate a training set to order from large images (ADG-Pose)."""

import argparse
from pathlib import Path

from mmposemask.cli.options import (
    above_zero,
    add_boxes,
    add_models,
    add_no_blur,
    add_out_folder,
    add_overwrite,
    add_seats,
    add_seed,
    add_splits,
    at_least,
    chosen_models,
    fraction,
)

NEEDS = ("cv2",)  # labelling asks for the rest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    whole = at_least(1)
    add = parser.add_argument
    add("images", type=Path, metavar="IMAGES", help="the folder of the source frames")
    add_out_folder(parser)
    add_seats(parser)
    add_seed(parser)
    add("--workers", type=whole, metavar="N", help="threads that render (default: one a core)")
    add("--closest", action="store_true", help="go on even if a target is out of reach")
    add_no_blur(parser)
    add_overwrite(parser)

    targets = parser.add_argument_group("targets", "Options override --like, and it --preset.")
    add = targets.add_argument
    add("--preset", choices=("panda-pose",), help="the targets of the paper's dataset")
    add("--like", type=Path, metavar="LABELS", help="measure the targets on these labels")
    add("--count", type=whole, metavar="N", help="images in all (default: 1000)")
    add_splits(targets)
    add(
        "--crop-width",
        type=whole,
        nargs=2,
        metavar=("MIN", "MAX"),
        help="in the source's pixels (default: 480, or the output width, to 3840)",
    )
    add("--output-width", type=whole, metavar="N", help="shrink wider crops to this")
    add("--aspect", type=ratio, metavar="W:H", help="of every image (default: 4:3)")
    add("--min-people", type=whole, metavar="N", help="in an image that is not empty (default: 1)")
    add("--max-people", type=whole, metavar="N", help="in an image")
    add("--mean-people", type=above_zero, metavar="N", help="over all images")
    add("--mean-iou", type=fraction, metavar="IOU", help="of each person with their closest")
    add(
        "--scales",
        type=above_zero,
        nargs="+",
        metavar="SCALE",
        help="of sqrt(box area / image area): one is the median, three are the quartiles",
    )
    add("--empty-share", type=fraction, metavar="SHARE", help="of images with nobody (default: 0)")
    add("--joints", nargs="+", default=(), metavar="NAME", help="keep only these, in this order")

    models = add_models(parser)
    given = models.add_mutually_exclusive_group()
    add_boxes(given)
    add = given.add_argument
    add("--labels", type=Path, metavar="LABELS", help="use this file's poses and no model")
    add = models.add_argument
    add("--cache", type=Path, metavar="DIR", help="of the models' labels (default: in --out)")
    add(
        "--min-joint-score",
        type=above_zero,
        default=0.3,
        metavar="SCORE",
        help="a joint that the model is less sure of is unlabelled (default: 0.3)",
    )


def ratio(text: str) -> float:
    width, _, height = text.partition(":")
    return above_zero(width) / above_zero(height or "1")


def run(args: argparse.Namespace) -> None:
    from dataclasses import fields

    from mmposemask.adg.job import REPORT, Sources, generate
    from mmposemask.adg.targets import Targets

    stated = {
        field.name: tuple(value) if isinstance(value, list) else value
        for field in fields(Targets)
        if (value := getattr(args, field.name)) is not None
    }
    sources = Sources(
        args.images,
        args.labels,
        args.boxes,
        chosen_models(args),
        args.cache,
        args.min_joint_score,
        args.joints,
        args.seats,
    )
    table = generate(
        sources,
        Targets.combine(args.preset, args.like, stated),
        args.out,
        seed=args.seed,
        closest=args.closest,
        workers=args.workers,
        blur=args.blur,
        overwrite=args.overwrite,
    )
    for name, *cells in table:
        print(f"{name:<26}" + "".join(f"{cell:>15}" for cell in cells))
    print(f"\nReport: {args.out / REPORT}")
