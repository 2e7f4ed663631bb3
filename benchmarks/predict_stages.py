"""Each stage's share of a whole `predict` run, on generated 1080p video of 57 people.

The detector runs in full, and the pose model then gets the true boxes. Kernels that are set up
at their first use count towards their stage.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter

CHILD = "--timed-child"


def timed_predict(started, boxes, arguments):
    """Run the command with a stopwatch on each stage, and print their seconds as JSON."""
    import numpy as np

    from mmposemask.cli.main import main
    from mmposemask.inference.detection import PersonDetector
    from mmposemask.inference.estimator import PoseEstimator
    from mmposemask.inference.predict import videos
    from mmposemask.inference.tracking import Tracker

    seconds = Counter()

    def timed(stage, call):
        def run(*args):
            start = time.time()
            if stage == "Detect":
                seconds.setdefault("Start-up", start - started)
            result = call(*args)
            seconds[stage] += time.time() - start
            return result

        return run

    detect, readable = timed("Detect", PersonDetector.__call__), videos._readable
    truth = np.array(boxes, np.float32), np.ones(len(boxes), np.float32)
    PersonDetector.__call__ = lambda *args: detect(*args) and truth
    PoseEstimator._joints = timed("Pose", PoseEstimator._joints)
    Tracker.update = timed("Track", Tracker.update)
    videos.append_line = timed("Write", videos.append_line)
    videos.Line.of = timed("Write", videos.Line.of)

    def decoded(*args):
        frames = readable(*args)
        return iter(lambda: timed("Decode, in its own thread", next)(frames, None), None)

    videos._readable = decoded
    status = main(["predict", *arguments])
    print(json.dumps(seconds))
    return status


def main():
    # Here, so that the timed process imports nothing that `predict` would not.
    from predict_inputs import CLASS_SIZE, Inputs, add_model_options, classroom, describe_hardware
    from predict_speed import print_table

    from mmposemask.models.hardware import choose_device

    parser = argparse.ArgumentParser(description=__doc__)
    add_model_options(parser)
    parser.add_argument("--detector", help="default: Cascade R-CNN")
    parser.add_argument("--precisions", nargs="+", default=["auto", "int8"])
    parser.add_argument("--frames", type=int, default=5)
    args = parser.parse_args()

    inputs, device = Inputs(args.cache, args.pose), choose_device(args.device)
    boxes, runs = json.dumps(classroom(CLASS_SIZE)[1].tolist()), {}
    for precision in args.precisions:
        pose = inputs.int8() if precision == "int8" else inputs.checkpoint()
        options = [inputs.clip(args.frames), "--pose", pose, "--precision", precision]
        options += ["--detector", args.detector] if args.detector else []
        options += ["--device", args.device] if args.device else []
        with tempfile.TemporaryDirectory() as out:
            start = time.time()
            command = [sys.executable, __file__, CHILD, str(start), boxes, *options, "--out", out]
            printed = subprocess.check_output(command, text=True)
            runs[precision] = json.loads(printed.splitlines()[-1]) | {"All": time.time() - start}

    print(describe_hardware(device), end="\n\n")
    stages = "Start-up", "Decode, in its own thread", "Detect", "Pose", "Track", "Write", "All"
    rows = [
        [stage, *(f"{run[stage]:.3g} s ({run[stage] / run['All']:.1%})" for run in runs.values())]
        for stage in stages
    ]
    print_table([f"{args.frames} frames", *runs], rows)


if __name__ == "__main__":
    if sys.argv[1:2] == [CHILD]:
        sys.exit(timed_predict(float(sys.argv[2]), json.loads(sys.argv[3]), sys.argv[4:]))
    main()
