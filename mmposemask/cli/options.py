"""Options that mean the same in every command."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

USER_ERROR = 2  # the exit status, as argparse has it

_Options = argparse._ActionsContainer  # a parser, or a group of its options


def at_least(lowest: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if int(text) < lowest:
            raise argparse.ArgumentTypeError(f"{text} is below {lowest}")
        return int(text)

    return whole_number


def above_zero(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError(f"{text} is not above 0")
    return float(text)


def fraction(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not from 0 to 1")
    return float(text)


def add_out_folder(parser: _Options) -> None:
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the folder to write"
    )


def add_images(parser: _Options, use: str | None = None) -> None:
    """Required, unless `use` says what else the images are good for."""
    text = "the folder of the labels' images" + (f", {use}" if use else "")
    parser.add_argument("--images", type=Path, required=not use, metavar="DIR", help=text)


def add_boxes(parser: _Options) -> None:
    parser.add_argument(
        "--boxes", type=Path, metavar="LABELS", help="use this file's boxes and no detector"
    )


def add_seats(parser: _Options) -> None:
    parser.add_argument(
        "--seats", type=Path, metavar="FILE", help="blank this seats file's no-consent zones first"
    )


def add_splits(parser: _Options) -> None:
    parser.add_argument(
        "--splits",
        type=float,
        nargs=3,
        metavar=("TRAIN", "VAL", "TEST"),
        help="their shares of the images; 0 for none (default: 80 10 10)",
    )


def add_seed(parser: _Options) -> None:
    parser.add_argument(
        "--seed",
        type=at_least(0),
        default=0,
        metavar="N",
        help="of random choices (default: 0)",
    )


def add_upper_body(parser: _Options) -> None:
    parser.add_argument("--upper-body", action="store_true", help="leave out knees and ankles")


def add_partly_labelled(parser: _Options) -> None:
    parser.add_argument(
        "--partly-labelled",
        action="store_true",
        help="only some people of each frame are labelled: ignore the poses of the others",
    )


def add_mae(parser: _Options) -> None:
    parser.add_argument(
        "--mae",
        default="hf:facebook/vit-mae-base",
        help="a pre-training checkpoint or hf:<hub id> (default: %(default)s)",
    )


def add_config_of(model: str, parser: _Options) -> None:
    parser.add_argument(
        f"--{model}-config", metavar="FILE", help="for a checkpoint with no config inside"
    )


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier result")


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", help="such as cpu or cuda:1 (default: a GPU if there is one)")


def add_gpus(parser: _Options) -> None:
    parser.add_argument(
        "--gpus", type=at_least(1), default=1, metavar="N", help="train on so many (default: 1)"
    )


def add_no_blur(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-blur", dest="blur", action="store_false", help="leave faces sharp in pictures"
    )


def add_models(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    """The options of `PosePipeline`."""
    models = parser.add_argument_group("models")
    add = models.add_argument
    add(
        "--pose",
        help="an mmpose model's name, a checkpoint, hf:<hub id> or an .onnx (default: ViTPose-B)",
    )
    add_config_of("pose", models)
    add(
        "--detector",
        help="an mmdet model's name, a checkpoint or hf:<hub id> (default: Cascade R-CNN)",
    )
    add_config_of("detector", models)
    add("--min-score", type=fraction, metavar="SCORE", help="of a person found (default: by model)")
    add(
        "--precision",
        choices=("auto", "fp32", "bf16", "int8"),
        default="auto",
        help="auto is bf16 on hardware that is fast at it; int8 is for the pose model on a CPU, "
        "and is calibrated on your frames (default: auto)",
    )
    add(
        "--flip-test",
        action=argparse.BooleanOptionalAction,
        help="average with the mirror image, at twice the time (default: as the model's config)",
    )
    add_device(parser)
    return models


def chosen_models(args: argparse.Namespace) -> dict[str, Any]:
    """The arguments of `PosePipeline`, from the options of `add_models`."""
    sources = "pose", "pose_config", "detector", "detector_config"
    settings = "min_score", "device", "precision", "flip_test"
    return {name: getattr(args, name) for name in sources + settings}
