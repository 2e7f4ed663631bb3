"""Plan the Panda-Pose preset on 555 generated frames of 4,000 people, or on real boxes."""

import argparse
import time
from dataclasses import replace
from pathlib import Path

from huge_frames import crowd, standing

from mmposemask.adg.plan import plan_crops
from mmposemask.adg.targets import PRESETS, Targets
from mmposemask.evaluation.distribution import Distribution
from mmposemask.labels import read_labels


def main() -> None:
    preset = Targets(**PRESETS["panda-pose"])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--boxes", type=Path, help="each is taken for a person with every joint")
    parser.add_argument("--count", type=int, default=preset.count)
    args = parser.parse_args()
    sources = standing(read_labels(args.boxes)) if args.boxes else crowd(555)

    start = time.perf_counter()
    plan = plan_crops(sources, replace(preset, count=args.count), seed=0)
    print(f"Planned, with the crops' labels, in {time.perf_counter() - start:.1f} s. {plan.method}")
    for name, labels in plan.splits.items():
        got = Distribution.of(labels)
        print(
            f"{name}: {len(labels.images):,} images, {got.mean_people:.2f} people, "
            f"IoU {got.mean_iou:.3f}, {got.empty_share:.1%} empty"
        )
    print(*plan.misses, sep="\n")


if __name__ == "__main__":
    main()
