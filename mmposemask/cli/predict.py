"""Find the pose of every person in images, folders and video."""

import argparse
from pathlib import Path

from mmposemask.cli.options import USER_ERROR, add_device, add_no_blur, add_overwrite

SOME_SKIPPED = 1
_MODEL_OPTIONS = ("pose", "pose_config", "detector", "detector_config", "min_score")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", type=Path, nargs="+", metavar="INPUT", help="an image, a video or a folder")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder to write")
    add("--draw", action="store_true", help="also write pictures or video, with faces blurred")
    add("--skeletons", action="store_true", help="draw the skeletons alone, with no footage")
    add_no_blur(parser)
    add("--table", choices=("csv", "parquet"), help="also write one table with a row a joint")
    add_overwrite(parser)

    models = parser.add_argument_group("models")
    add = models.add_argument
    add("--pose", help="an mmpose model's name, a checkpoint or hf:<hub id> (default: ViTPose-B)")
    add("--pose-config", metavar="FILE", help="for a checkpoint with no config inside")
    add(
        "--detector",
        help="an mmdet model's name, a checkpoint or hf:<hub id> (default: Cascade R-CNN)",
    )
    add("--detector-config", metavar="FILE", help="for a checkpoint with no config inside")
    add("--min-score", type=float, metavar="SCORE", help="of a detection (default: by detector)")
    add("--boxes", type=Path, metavar="LABELS", help="use this file's boxes and no detector")
    add(
        "--precision",
        choices=("auto", "fp32", "bf16"),
        default="auto",
        help="auto is bf16 on hardware that is fast at it (default: auto)",
    )
    add(
        "--flip-test",
        action=argparse.BooleanOptionalAction,
        help="average with the mirror image, at twice the time (default: as the model's config)",
    )
    add_device(parser)

    add = parser.add_argument_group("video").add_argument
    add("--fps", type=float, help="frames to take each second (default: all)")
    add("--start", type=seconds, default=0.0, metavar="TIME", help="in seconds, or [H:]MM:SS")
    add("--end", type=seconds, metavar="TIME", help="in seconds, or [H:]MM:SS")


def seconds(text: str) -> float:
    return sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))


def run(args: argparse.Namespace) -> int:
    from mmposemask.inference.predict.job import predict
    from mmposemask.inference.predict.run import Drawing, Selection

    names = (*_MODEL_OPTIONS, "device", "precision", "flip_test")
    done = predict(
        args.inputs,
        args.out,
        {name: getattr(args, name) for name in names},
        boxes=args.boxes,
        selection=Selection(args.fps, args.start, args.end),
        drawing=Drawing(args.blur, not args.skeletons) if args.draw or args.skeletons else None,
        table=args.table,
        overwrite=args.overwrite,
    )
    for line in done.written:
        print(line)
    return USER_ERROR if not done.written else SOME_SKIPPED if done.faults else 0
