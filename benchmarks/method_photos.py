"""Do reconstructions and SideCar help? Fine-tune a trained ViTPose-S six ways, with equal steps.

Each is scored on the held-out photos as they are, and with a desk drawn in front of each person.
With `--adapt` it trains on photos with desks too, which is as new to the model as a user's room.
"""

import argparse
from pathlib import Path

from desk_occluders import write_occluded
from method_trials import MASKS, pretrain, run, write_arm
from mmengine import Config

from mmposemask.config_files import find_config
from mmposemask.labels import read_labels
from mmposemask.training.fit.configs import CUTOUT

MAE, POSE = "posemask-mae_vit-b_hub-classpose", "sidecar_vit-s_short_classpose-256x192"
MAE_SAMPLES = 960
RATE = 2e-5
ARMS = {
    "plain": {},
    "cutout": {"cutout": True},
    "random-mask": {"mask": "random-mask"},
    "pose-mask": {"mask": "pose-mask"},
    "sidecar": {"sidecar": True},
    "sidecar+pose-mask": {"sidecar": True, "mask": "pose-mask"},
    "plain-rate-1e-4": {"rate": 1e-4},
}


def reconstructions(mask: str, data: Path, people: int, out: Path) -> Path:
    """Of half the people, by an MAE that was continued on them with the same mask."""
    folder = out / f"reconstructions_{mask}"
    if not (folder / "annotations.json").exists():
        mae = pretrain(MAE, MASKS[mask], data, MAE_SAMPLES, 0, out / f"mae_{mask}")
        source = data / "annotations" / "train.json", "--images", data / "images"
        options = "--mae", mae, "--template", MASKS[mask], "--count", people // 2
        run("reconstruct", *source, *options, "--out", folder)
    return folder


def arm(start: Path, copies: Path | None, sidecar=False, cutout=False, rate=RATE) -> Config:
    config = Config.fromfile(find_config(POSE))
    config.load_from = str(start)
    config.optim_wrapper.optimizer.lr = rate
    dataset = config.train_dataloader.dataset
    if copies:
        dataset.datasets[1].data_root = str(copies)
    else:
        del dataset.datasets[1]
    if not sidecar:
        config.model.backbone.type, config.model.head.type = "mmposemask.PoseViT", "HeatmapHead"
        del config.model.backbone.sidecar, config.model.head.sidecar_channels
    if cutout:
        dataset.pipeline.insert(-2, CUTOUT)
    return config


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="with images/ and annotations/{train,val}.json")
    parser.add_argument("start", type=Path, help="a trained ViTPose-S with six heads")
    parser.add_argument("out", type=Path)
    parser.add_argument("--samples", type=int, default=3200, help="of each fine-tuning")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--arms", nargs="+", choices=["start", *ARMS], default=[*ARMS, "start"])
    parser.add_argument("--adapt", action="store_true")
    args = parser.parse_args()
    data, start, out = (path.resolve() for path in (args.data, args.start, args.out))

    desks = out / "desks"
    for split in ("val", "train")[: 1 + args.adapt]:
        if not (desks / "annotations" / f"{split}.json").exists():
            labels = read_labels(data / "annotations" / f"{split}.json")
            write_occluded(labels, data / "images", desks, split)
    tests = data, desks
    if args.adapt:
        data, out = desks, out / "adapt"
    people = int(read_labels(data / "annotations" / "train.json").has_pose.sum())
    entries = []
    for name in args.arms:
        options = dict(ARMS.get(name, {}))
        mask = options.pop("mask", None)
        config = arm(start, mask and reconstructions(mask, data, people, out), **options)
        entries.append(start if name == "start" else write_arm(config, name, out))
    budget = "--epochs", args.samples / people, "--seeds", args.seeds
    run("compare", *entries, "--data", data, "--test-data", *tests, *budget, "--out", out / "runs")


if __name__ == "__main__":
    main()
