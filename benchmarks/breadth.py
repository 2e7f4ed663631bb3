"""Time and peak memory of every command and of the Python API, each as a whole process.

Each runs on a small generated input, a usual one, and one ten times the usual. The models are the
demo's tiny ones, so that the network does not hide what the rest costs. "Growth" is the time that
the large input adds to the usual one, over what the usual one adds to the small: 10 is linear.
"""

import argparse
import shlex
import tempfile
from pathlib import Path

from processes import measure

SIZES = 4, 40, 400  # frames of 57 people; the other inputs are multiples of it
DETECTOR = "hf:facebook/detr-resnet-50"
NOISE = 2.0  # seconds; a smaller difference gives no ratio worth printing

TRAIN = "{data}/annotations/train.json --images {data}/images"
HELD_OUT = "--val {data}/annotations/val.json --test {data}/annotations/test.json"
POSE, MAE = "--pose {demo}/model.pth", "{demo}/pretrain/epoch_10.pth"
BOXES = "{data}/images --boxes {data}/annotations/train.json"
STREAM = """
import sys, numpy, mmposemask
boxes = numpy.load(sys.argv[2] + "/boxes.npy")
pipeline = mmposemask.PosePipeline(sys.argv[1])
for _ in pipeline.stream(sys.argv[2] + "/video.mp4", boxes=[boxes] * 9999): pass
"""
CALL = """
import sys, glob, numpy, mmposemask
pipeline, boxes = mmposemask.PosePipeline(sys.argv[1]), numpy.load(sys.argv[2] + "/boxes.npy")
for path in glob.glob(sys.argv[2] + "/images/*"): pipeline(path, boxes)
"""

# Name: (the usual input, the command).
GROWING = {
    "predict --boxes": ("20 frames", f"predict {BOXES} {POSE} --out {{out}}"),
    "predict --boxes --draw": ("20 frames", f"predict {BOXES} {POSE} --draw --out {{out}}"),
    "predict with DETR": (
        "2 frames of video",
        f"predict {{data}}/video.mp4 {POSE} --detector {DETECTOR} --fps 0.25 --out {{out}}",
    ),
    "PosePipeline()": ("40 frames", f"-c {shlex.quote(CALL)} {{demo}}/model.pth {{data}}"),
    "PosePipeline.stream": ("80 frames", f"-c {shlex.quote(STREAM)} {{demo}}/model.pth {{data}}"),
    "evaluate": ("57,000 people", "evaluate {data}/labels.json {data}/results.json"),
    "data check": ("20 frames", f"data check {TRAIN}"),
    "data convert": ("57,000 people", "data convert {data}/labels.json {out}/labels.json"),
    "data merge": (
        "57,000 people",
        "data merge {data}/labels.json {data}/second.json --out {out}/merged.json",
    ),
    "data split": ("20 frames", f"data split {TRAIN} --splits 9 1 0 --out {{out}}"),
    "data stats": ("20 frames", f"data stats {TRAIN} --out {{out}}/stats.html"),
    "data frames": ("80 frames", "data frames {data}/video.mp4 --count {size} --out {out}"),
    "data clips": ("120 clips", "data clips {data}/clips --out {out}/clips.pkl"),
    "template": ("57,000 people", "template {data}/labels.json --out {out}/template.json"),
    "reconstruct": ("40 people", f"reconstruct {TRAIN} --mae {MAE} --count {{size}} --out {{out}}"),
    "generate": (
        "200 crops",
        "generate {data}/images --labels {data}/annotations/train.json --count {crops} "
        "--splits 1 0 0 --mean-people 9 --crop-width 240 960 --closest --out {out}",
    ),
    "fit": ("40 frames", f"fit {TRAIN} {HELD_OUT} {POSE} --epochs 0.25 --out {{out}}"),
    "compare": (
        "30 frames",
        "compare {demo}/configs/finetune.py {demo}/model.pth --data {data} --epochs 0.25 "
        "--out {out}",
    ),
    "actions": ("5,400 frames", "actions {data}/lesson.poses.jsonl --out {out}"),
}
FIXED = {
    "--help": "--help",
    "config": "config",
    "doctor": "doctor",
    "export": f"export {POSE} --out {{out}}/model.onnx",
    "seats": "seats {data}/video.mp4 {out}/room.csv --out {out}/room.png",
}


def run(command: str, folder: Path, size: int):
    with tempfile.TemporaryDirectory(dir=folder) as out:
        names = {"data": folder / str(size), "demo": folder / "demo", "out": out}
        words = [w.format(size=size, crops=5 * size, **names) for w in shlex.split(command)]
        return measure(*([] if words[0] == "-c" else ["-m", "mmposemask"]), *words)


def cell(usage) -> str:
    return f"{usage.seconds:.{1 + (usage.seconds < 1)}f} s, {usage.gigabytes:.2f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the inputs (3 GB) for next time")
    parser.add_argument("--only", nargs="+", choices=[*GROWING, *FIXED], metavar="NAME")
    args = parser.parse_args()
    folder = args.folder.resolve()
    for size in SIZES:
        if not (folder / str(size) / "lesson.poses.settings.json").exists():
            measure(Path(__file__).with_name("breadth_inputs.py"), folder / str(size), size)

    print("| Command | Usual input | Small | Usual | Ten times | Growth |")
    print("| --- | --- | ---: | ---: | ---: | ---: |")
    if not (folder / "demo" / "unseen_room.jpg").exists():
        usage = measure("-m", "mmposemask", "demo", "--out", folder / "demo")
        print(f"| `demo` | | | {cell(usage)} | | |", flush=True)
    for name in args.only or [*FIXED, *GROWING]:
        if name in FIXED:
            print(f"| `{name}` | | | {cell(run(FIXED[name], folder, SIZES[0]))} | | |", flush=True)
            continue
        usual_input, command = GROWING[name]
        small, usual, large = usages = [run(command, folder, size) for size in SIZES]
        step = usual.seconds - small.seconds
        growth = f"{(large.seconds - usual.seconds) / step:.1f}" if step > NOISE else ""
        print(
            f"| `{name}` | {usual_input} | {' | '.join(map(cell, usages))} | {growth} |", flush=True
        )


if __name__ == "__main__":
    main()
