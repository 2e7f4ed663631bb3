"""The whole recipe on generated classrooms, with a model small enough for two CPU cores."""

from dataclasses import dataclass
from pathlib import Path

from mmengine.config import Config

from mmposemask.config_files import find_config
from mmposemask.evaluation import Scores, score
from mmposemask.inference.pipeline import PosePipeline
from mmposemask.labels import read_labels, read_predictions
from mmposemask.media import draw_poses, read_image, write_image
from mmposemask.outputs import claim_run
from mmposemask.synthetic import write_classrooms
from mmposemask.training import runs
from mmposemask.training.reconstruct import reconstruct
from mmposemask.training.redraw import Reconstruction
from mmposemask.training.template import make_template


@dataclass(frozen=True)
class DemoSize:
    train_rooms: int = 60
    test_rooms: int = 6
    frames_per_room: int = 2
    reconstructions: int = 500
    mae_epochs: int = 2
    pose_epochs: int = 10


@dataclass(frozen=True)
class DemoResult:
    scores: Scores
    checkpoint: Path
    pictures: dict[str, Path]  # by what they show


def run_demo(out: Path, size: DemoSize, *, overwrite: bool = False) -> DemoResult:
    """Generate, template, pre-train, reconstruct, fine-tune and test. A second call resumes."""
    outputs = ("data", "template.*", "pretrain", "reconstructions", "finetune", "unseen_room.jpg")
    claim_run(out / "demo.json", vars(size), outputs=outputs, overwrite=overwrite)

    data, template = out / "data", out / "template.json"
    train_labels, test_labels = (data / "annotations" / f"{s}.json" for s in ("train", "val"))
    if not test_labels.exists():
        rooms = range(size.train_rooms + size.test_rooms)
        splits = {"train": rooms[: size.train_rooms], "val": rooms[size.train_rooms :]}
        write_classrooms(data, splits, size.frames_per_room)
    template_picture = make_template(train_labels, template, overwrite=True)

    mae = runs.train(_pretrain_config(out, size.mae_epochs), "Pre-training the MAE")
    job = Reconstruction(
        train_labels, data / "images", str(mae), str(template), count=size.reconstructions
    )
    reconstruct(job, out / "reconstructions", blur=False)  # nobody real is in these pictures

    config = _finetune_config(out, size.pose_epochs, mae)
    checkpoint = runs.train(config, "Fine-tuning SideCar")
    config.test_evaluator.outfile_prefix = str(out / "finetune" / "test")
    runs.test(config, checkpoint, "Testing on unseen rooms")
    truth = read_labels(test_labels)
    predictions = read_predictions(out / "finetune" / "test.keypoints.json", truth)

    room = read_image(data / "images" / truth.images[0].file_name)
    poses = PosePipeline(checkpoint)(room, boxes=truth.boxes[truth.image_index == 0])
    write_image(out / "unseen_room.jpg", draw_poses(room, poses, blur=False))
    pictures = {
        "Keypoint template": template_picture,
        "Reconstructions": out / "reconstructions" / "preview.jpg",
        "Poses in an unseen room": out / "unseen_room.jpg",
    }
    return DemoResult(score(truth, predictions), checkpoint, pictures)


def _config(name: str, work_dir: Path, epochs: int) -> Config:
    config = Config.fromfile(find_config(name))
    config.work_dir = str(work_dir)
    config.train_cfg.update(max_epochs=epochs, val_interval=epochs)
    return config


def _pretrain_config(out: Path, epochs: int) -> Config:
    config = _config("posemask-mae_tiny", out / "pretrain", epochs)
    for loader in (config.train_dataloader, config.val_dataloader):
        loader.dataset.data_root = str(out / "data")
        loader.dataset.pipeline[-2].template = str(out / "template.json")
    return config


def _finetune_config(out: Path, epochs: int, mae: Path) -> Config:
    config = _config("sidecar_tiny", out / "finetune", epochs)
    config.model.backbone.init_cfg.checkpoint = str(mae)
    frames, reconstructions = config.train_dataloader.dataset.datasets
    reconstructions.data_root = str(out / "reconstructions")
    for dataset in (frames, config.val_dataloader.dataset, config.test_dataloader.dataset):
        dataset.data_root = str(out / "data")
    return config
