"""Train and test several models on the same data and budget, and write one table."""

import argparse
from pathlib import Path

from mmposemask.cli.options import (
    above_zero,
    add_config_of,
    add_device,
    add_gpus,
    add_out_folder,
    add_overwrite,
    at_least,
)
from mmposemask.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "entries",
        nargs="+",
        metavar="CONFIG",
        help="a config to train (a file, or the name of one of ours), or a checkpoint, an .onnx or "
        "an mmpose model's name to test as it is; the first is what the others are compared with",
    )
    add("--data", type=Path, required=True, metavar="DIR", help="with images/ and annotations/")
    add_out_folder(parser)
    add(
        "--test-data",
        type=Path,
        nargs="+",
        default=[],
        metavar="DIR",
        help="folders like --data to score on, each with test.json or val.json (default: --data)",
    )
    add_config_of("pose", parser)
    add_device(parser)
    add_overwrite(parser)

    training = parser.add_argument_group("training", "The same for every config.")
    add = training.add_argument
    add("--seeds", type=at_least(1), default=1, metavar="N", help="runs of each (default: 1)")
    add("--epochs", type=above_zero, default=10, metavar="N", help="over --data (default: 10)")
    add("--batch-size", type=at_least(2), default=16, metavar="N", help="a GPU (default: 16)")
    add("--cfg-options", nargs="+", default=[], metavar="KEY=VALUE", help="as in mim train")
    add_gpus(training)


def run(args: argparse.Namespace) -> None:
    from mmengine.config import DictAction

    from mmposemask.training.compare.job import CompareJob
    from mmposemask.training.compare.stages import compare_models

    if bare := [option for option in args.cfg_options if "=" not in option]:
        raise InputError(f"--cfg-options got {bare[0]}; give KEY=VALUE, after the configs")
    DictAction([], "cfg_options")(None, parsed := argparse.Namespace(), args.cfg_options)
    job = CompareJob(
        tuple(args.entries),
        args.data,
        tuple(args.test_data),
        args.seeds,
        args.epochs,
        args.batch_size,
        parsed.cfg_options,
        args.pose_config,
    )
    table = compare_models(
        job, args.out, device=args.device, gpus=args.gpus, overwrite=args.overwrite
    )
    print(f"{table.markdown()}\nTable and plot: {args.out / 'comparison'}.md, .csv and .png")
