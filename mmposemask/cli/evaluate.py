"""Score predicted poses against labels, with no cap on people."""

import argparse
import json
from pathlib import Path

from mmposemask.cli.options import add_images, add_partly_labelled, at_least

NEEDS = ()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("truth", type=Path, metavar="TRUTH", help="labels, in any format")
    parser.add_argument(
        "predictions",
        type=Path,
        metavar="PREDICTIONS",
        help="a COCO results list, or a whole dataset file",
    )
    parser.add_argument(
        "second",
        type=Path,
        nargs="?",
        metavar="SECOND",
        help="other predictions: give the change from the first, with a paired bootstrap interval",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object, not a table")
    parser.add_argument(
        "--max-people",
        type=at_least(1),
        metavar="N",
        help="score only the best N poses of each image; 20 gives stock COCO's figures",
    )
    add_partly_labelled(parser)
    add_images(parser, "for formats that state no sizes")


def run(args: argparse.Namespace) -> None:
    from mmposemask.evaluation import Comparison, Scores, compare, score
    from mmposemask.labels import read_labels, read_predictions

    truth = read_labels(args.truth, images=args.images).require_poses(args.truth)
    predictions = read_predictions(args.predictions, truth)
    options = {"max_people": args.max_people, "partly_labelled": args.partly_labelled}
    scores: Comparison | Scores = (
        compare(truth, predictions, read_predictions(args.second, truth), **options)
        if args.second
        else score(truth, predictions, **options)
    )
    print(json.dumps(scores.as_dict(), indent=2) if args.json else scores.table())
