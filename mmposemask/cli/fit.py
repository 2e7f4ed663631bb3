"""Fit a pose model to your own labelled frames, and test it."""

import argparse
import shlex
from pathlib import Path

from mmposemask.cli.options import (
    above_zero,
    add_config_of,
    add_device,
    add_gpus,
    add_images,
    add_mae,
    add_no_blur,
    add_out_folder,
    add_overwrite,
    add_partly_labelled,
    add_seats,
    add_seed,
    add_upper_body,
    at_least,
)

_HOW = ("device", "gpus", "blur", "overwrite")
_NOT_THE_JOB = ("run", "needs", "out", *_HOW)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", type=Path, metavar="LABELS", help="keypoint labels, in any format that we read")
    add_images(parser)
    add_out_folder(parser)
    add_device(parser)
    add_no_blur(parser)
    add_overwrite(parser)

    data = parser.add_argument_group("data")
    add = data.add_argument
    add("--val", type=Path, metavar="LABELS", help="your own validation split (default: 15%%)")
    add("--test", type=Path, metavar="LABELS", help="your own test split (default: 15%%)")
    add(
        "--unlabelled",
        type=Path,
        nargs="+",
        default=[],
        metavar="PATH",
        help="other footage, or a file of boxes, for the MAE",
    )
    add_seats(data)
    add_upper_body(data)
    add_partly_labelled(data)

    models = parser.add_argument_group("models")
    add = models.add_argument
    add(
        "--pose",
        help="the model to start from, or `mae` for the MAE's encoder (default: ViTPose-B)",
    )
    add_config_of("pose", models)
    add_mae(models)
    add("--detector", help="as in predict; the test is then also scored with its boxes")
    add_config_of("detector", models)
    add("--fit-detector", action="store_true", help="fine-tune the detector on your boxes too")

    training = parser.add_argument_group("training", "Lengths suit the data and device by default.")
    add = training.add_argument
    add(
        "--recipe",
        action="store_true",
        help="add Pose Mask's stages: template, pretrain, reconstruct and sidecar",
    )
    stages = ("template", "pretrain", "reconstruct", "sidecar", "cutout", "finetune")
    add(
        "--skip",
        nargs="+",
        default=[],
        choices=stages,
        metavar="STAGE",
        help=f"leave out any of: {', '.join(stages)}",
    )
    add("--epochs", type=above_zero, metavar="N", help="passes over the data in fine-tuning")
    add("--mae-epochs", type=above_zero, metavar="N", help="the same for the MAE")
    add("--detector-epochs", type=above_zero, metavar="N", help="the same for the detector")
    add("--reconstructions", type=at_least(1), metavar="N", help="how many people to reconstruct")
    add(
        "--learning-rate",
        type=above_zero,
        metavar="RATE",
        help="of fine-tuning, for a batch of 16 (default for a trained model: 0.00002)",
    )
    add_seed(training)
    add_gpus(training)


def run(args: argparse.Namespace) -> None:
    from mmposemask.training.fit.job import FitJob, RunFolder
    from mmposemask.training.fit.stages import fit

    options = {name: value for name, value in vars(args).items() if name not in _NOT_THE_JOB}
    options |= {"unlabelled": tuple(args.unlabelled), "skip": tuple(sorted(args.skip))}
    folder = RunFolder(args.out)
    outcome = fit(FitJob(**options), folder, **{name: getattr(args, name) for name in _HOW})
    print(f"{outcome.summary()}\n\nReport: {args.out / folder.report.name}")
    models = ["--pose", args.out / folder.model.name]
    models += ["--detector", args.out / folder.detector.name] * args.fit_detector
    models += ["--seats", args.seats] * bool(args.seats)
    print(f"Use it: mmposemask predict INPUT {shlex.join(map(str, models))} --out DIR")
