"""What a job of `fit` names. Each is read when it is first needed, and once only."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from mmposemask.config_files import find_config, load_config
from mmposemask.errors import InputError
from mmposemask.inference.detection import DEFAULT_DETECTOR, PersonDetector, load_detector
from mmposemask.inference.pose_model import PoseModel, load_pose_model
from mmposemask.inference.record import DEFAULT_POSE
from mmposemask.labels import Labels, read_labels, select_joints
from mmposemask.labels.frames import labels_fingerprint
from mmposemask.models.mae import mae_config
from mmposemask.outputs import fingerprint
from mmposemask.seating.consent import read_zones, zone_record
from mmposemask.seating.plan import SeatPlan
from mmposemask.training.fit.data import check_files, split_frames
from mmposemask.training.fit.job import FROM_MAE, FitJob
from mmposemask.training.fit.start import start_contents
from mmposemask.training.machine import Machine
from mmposemask.weights import read_checkpoint
from mmposemask.weights.sources import NamedModel, read_model

_MODELS = ("pose", "pose_config", "mae", "detector", "detector_config")


class Inputs:
    def __init__(self, job: FitJob, machine: Machine) -> None:
        self.job, self.machine = job, machine

    def paths(self) -> list[str | Path | None]:
        job = self.job
        data = job.labels, job.images, job.val, job.test, job.seats, *job.unlabelled
        return [*data, *(getattr(job, name) for name in _MODELS)]

    def record(self) -> dict[str, Any]:
        """What has to be the same for a run to resume."""
        job = self.job
        return {
            "format": 1,
            **vars(job),
            **{name: labels_fingerprint(labels) for name, labels in self.labelled.items()},
            **{name: fingerprint(source) for name in _MODELS if (source := getattr(job, name))},
            "images": job.images.resolve(),
            "unlabelled": [path.resolve() for path in job.unlabelled],
            "seats": job.seats and zone_record(self.seats),
            "gpus": self.machine.ranks,
        }

    def check(self) -> None:
        """Read all that the job will need, so that a mistake shows before anything is replaced."""
        job = self.job
        if missing := [path for path in job.unlabelled if not path.exists()]:
            raise InputError(f"{missing[0]}: no such file or folder; check the path")
        needed = {
            "splits": True,
            "start": job.pose != FROM_MAE,
            "mae": True,
            "detector": job.detector and not job.fit_detector,
            "detector_to_fit": job.fit_detector,
        }
        for name in filter(needed.get, needed):
            getattr(self, name)

    @cached_property
    def labelled(self) -> dict[str, Labels]:
        """`labels`, and the user's own `val` and `test`, with the joints that are to be learnt."""
        job = self.job
        labels = read_labels(job.labels, images=job.images).require_poses(job.labels)
        skeleton = labels.skeleton.upper_body() if job.upper_body else labels.skeleton
        return {"labels": select_joints(labels, skeleton).require_poses(job.labels)} | {
            name: read_labels(path, skeleton, images=job.images).require_poses(path)
            for name, path in (("val", job.val), ("test", job.test))
            if path
        }

    @cached_property
    def seats(self) -> SeatPlan | None:
        return read_zones(self.job.seats) if self.job.seats else None

    @cached_property
    def splits(self) -> dict[str, Labels]:
        labelled = self.labelled  # first, as a file that does not read has a message of its own
        check_files(self.job)
        splits = split_frames(labelled, self.job)
        if self.seats:
            for image in (image for part in splits.values() for image in part.images):
                self.seats.require_size((image.width, image.height), image.file_name)
        return splits

    @cached_property
    def pose(self) -> PoseModel:
        return load_pose_model(self.job.pose or DEFAULT_POSE, self.job.pose_config)

    @cached_property
    def start(self) -> dict[str, Any]:
        """The checkpoint of `pose` for the labels' joints."""
        skeleton = self.labelled["labels"].skeleton
        return start_contents(self.pose, skeleton, self.job.pose or DEFAULT_POSE)

    @cached_property
    def mae(self) -> Mapping[str, Any]:
        """The `model` section of the MAE to start from."""
        job = self.job
        if job.mae and (job.runs("reconstruct") or job.pose == FROM_MAE):
            return mae_config(read_checkpoint(job.mae))
        return load_config(find_config(job.pretrain_base)).model

    @cached_property
    def detector(self) -> PersonDetector:
        job = self.job
        return load_detector(job.detector, config=job.detector_config, device=self.machine.device)

    @cached_property
    def detector_to_fit(self) -> NamedModel:
        source = self.job.detector or DEFAULT_DETECTOR
        return read_model("mmdet", source, self.job.detector_config, "--detector")
