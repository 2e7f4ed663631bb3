"""Time reading, checking and scoring generated labels, with pycocotools beside the scorer."""

import argparse
import contextlib
import io
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from pycocotools.coco import COCO as StockCoco
from pycocotools.cocoeval import COCOeval

from mmposemask.boxes import body_areas
from mmposemask.evaluation import score
from mmposemask.labels import (
    ImageEntry,
    Labels,
    read_labels,
    read_predictions,
    write_labels,
    write_results,
)
from mmposemask.skeleton import COCO

PEOPLE_A_FRAME = 57


def generated_labels(frames: int, rng: np.random.Generator) -> Labels:
    people = frames * PEOPLE_A_FRAME
    starts, sizes = rng.uniform(0, (1700, 800), (people, 2)), rng.uniform(40, 200, (people, 2))
    boxes = np.hstack([starts, starts + sizes])
    return Labels(
        skeleton=COCO,
        images=tuple(ImageEntry(id_, f"{id_}.jpg", 1920, 1080) for id_ in range(1, frames + 1)),
        image_index=np.arange(people) // PEOPLE_A_FRAME,
        ids=np.arange(1, people + 1),
        boxes=boxes,
        areas=body_areas(boxes),
        is_crowd=np.zeros(people, bool),
        keypoints=(starts[:, None] + sizes[:, None] * rng.random((people, len(COCO), 2))).round(2),
        visibility=rng.choice(3, (people, len(COCO)), p=(0.2, 0.2, 0.6)),
    )


def our_ap(truth_file: Path, results_file: Path) -> float | None:
    truth = read_labels(truth_file)
    return score(truth, read_predictions(results_file, truth)).overall.ap


def stock_ap(truth_file: Path, results_file: Path) -> float:
    with contextlib.redirect_stdout(io.StringIO()):
        truth = StockCoco(truth_file)
        evaluation = COCOeval(truth, truth.loadRes(str(results_file)), "keypoints")
        evaluation.params.maxDets = [PEOPLE_A_FRAME]
        evaluation.evaluate()
        evaluation.accumulate()
    return float(evaluation.eval["precision"][:, :, 0, 0, 0].mean())


def timed(job: Callable[[], object]) -> tuple[float, object]:
    start = time.perf_counter()
    result = job()
    return round(time.perf_counter() - start, 2), result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=1000)
    frames, rng = parser.parse_args().frames, np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        truth_file, results_file = Path(folder, "truth.json"), Path(folder, "results.json")
        for count in 10 * frames, frames:
            truth = generated_labels(count, rng)
            write_labels(truth, truth_file)
            command = [sys.executable, "-m", "mmposemask", "data", "check", truth_file]
            check = partial(subprocess.run, command, check=True, capture_output=True)
            seconds = statistics.median(timed(check)[0] for _ in range(3))
            print(json.dumps({"people": len(truth), "data_check_s": seconds}))

        guesses = (truth.keypoints + rng.normal(0, 5, truth.keypoints.shape)).round(2)
        write_results(
            replace(truth, keypoints=guesses, scores=rng.random(len(truth))), results_file
        )
        for scorer, job in ("mmposemask", our_ap), ("pycocotools", stock_ap):
            seconds, ap = timed(partial(job, truth_file, results_file))
            print(json.dumps({"scorer": scorer, "read_score_s": seconds, "AP": ap}))


if __name__ == "__main__":
    main()
