"""`fit` on generated classrooms, with a model small enough for two CPU cores."""

from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

from mmposemask.inference.pipeline import PosePipeline
from mmposemask.media import draw_poses, read_image, write_image
from mmposemask.outputs import claim_run
from mmposemask.synthetic import write_classrooms
from mmposemask.training.fit.job import FROM_MAE, FitJob, RunFolder
from mmposemask.training.fit.outcome import Outcome
from mmposemask.training.fit.stages import fit

PICTURE = "unseen_room.jpg"


@dataclass(frozen=True)
class DemoSize:
    train_rooms: int = 60
    val_rooms: int = 2
    test_rooms: int = 6
    frames_per_room: int = 2
    reconstructions: int = 400
    mae_epochs: float = 8
    pose_epochs: float = 9


def run_demo(out: Path, size: DemoSize, *, overwrite: bool = False) -> Outcome:
    """Generate rooms, fit a model to them, and draw its poses in one that it has not seen."""
    claim_run(out / "demo.json", vars(size), outputs=("data", PICTURE), overwrite=overwrite)
    rooms = count()
    splits = {
        name: list(islice(rooms, getattr(size, f"{name}_rooms")))
        for name in ("train", "val", "test")
    }
    train, val, test = (out / "data" / "annotations" / f"{name}.json" for name in splits)
    if not test.exists():
        write_classrooms(out / "data", splits, size.frames_per_room)

    job = FitJob(
        train,
        out / "data" / "images",
        val,
        test,
        pose=FROM_MAE,
        mae=None,
        epochs=size.pose_epochs,
        mae_epochs=size.mae_epochs,
        reconstructions=size.reconstructions,
        pretrain_base="posemask-mae_tiny",
        finetune_base="sidecar_tiny",
    )
    folder = RunFolder(out)
    outcome = fit(job, folder, blur=False, overwrite=overwrite)  # nobody real is in the pictures

    truth = outcome.splits["test"]
    room = read_image(job.images / truth.images[0].file_name)
    poses = PosePipeline(folder.model)(room, boxes=truth.boxes[truth.image_index == 0])
    write_image(out / PICTURE, draw_poses(room, poses, blur=False))
    return outcome
