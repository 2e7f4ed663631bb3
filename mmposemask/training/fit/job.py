"""What `fit` is asked to do, and where it keeps each stage."""

from dataclasses import dataclass
from pathlib import Path

from mmposemask.errors import InputError

FROM_MAE = "mae"  # as `pose`: start the ViT from the MAE, as the paper does
_RECIPE = ("template", "pretrain", "reconstruct", "sidecar")  # Pose Mask's own stages


@dataclass(frozen=True)
class Stage:
    """One that trains."""

    title: str
    scalar: str  # that its validation logs
    measure: str  # the same in words


STAGES = {
    "pretrain": Stage("Pre-training the MAE", "mae/error", "loss"),
    "finetune": Stage("Fine-tuning", "crowd/AP", "AP"),
    "detector": Stage("Fine-tuning the detector", "person/AP", "box AP"),
}


@dataclass(frozen=True)
class FitJob:
    labels: Path
    images: Path
    val: Path | None = None  # the user's own splits; otherwise cut from `labels`
    test: Path | None = None
    unlabelled: tuple[Path, ...] = ()
    seats: Path | None = None
    upper_body: bool = False
    partly_labelled: bool = False

    pose: str | None = None  # None is the published ViTPose-B
    pose_config: str | None = None
    mae: str | None = "hf:facebook/vit-mae-base"  # None is random weights
    detector: str | None = None
    detector_config: str | None = None
    fit_detector: bool = False
    recipe: bool = False  # add `_RECIPE`; starting from the MAE does so too
    skip: tuple[str, ...] = ()  # of `_RECIPE`, cutout and finetune

    # None leaves these to `Budget`.
    epochs: float | None = None
    mae_epochs: float | None = None
    detector_epochs: float | None = None
    reconstructions: int | None = None
    learning_rate: float | None = None
    seed: int = 0

    # The shipped configs that each stage's own is derived from.
    pretrain_base: str = "posemask-mae_vit-b_hub-classpose"
    finetune_base: str = "sidecar_vit-s_short_classpose-256x192"

    def runs(self, stage: str) -> bool:
        if stage in self.skip or (stage in _RECIPE and not self.recipe and self.pose != FROM_MAE):
            return False
        if stage == "reconstruct":
            return self.runs("finetune")
        if stage == "pretrain":
            return self.runs("reconstruct") or self.pose == FROM_MAE
        return True

    def check(self) -> None:
        """Refuse options that do not go together."""
        faults = {
            "--pose mae trains the paper's model; skip neither sidecar nor finetune": (
                self.pose == FROM_MAE and not (self.runs("sidecar") and self.runs("finetune"))
            ),
            "--fit-detector would learn unlabelled people as background; give everybody a box and "
            "leave --partly-labelled out": self.fit_detector and self.partly_labelled,
            "--fit-detector trains MMDetection's models only; give one as --detector": (
                self.fit_detector and str(self.detector).startswith("hf:")
            ),
            "--unlabelled and --mae-epochs are for pre-training; add --recipe, and do not "
            "skip it": bool(self.unlabelled or self.mae_epochs) and not self.runs("pretrain"),
            "--reconstructions needs --recipe, with neither reconstruct nor finetune skipped": (
                bool(self.reconstructions) and not self.runs("reconstruct")
            ),
            "--detector-epochs needs --fit-detector": (
                bool(self.detector_epochs) and not self.fit_detector
            ),
            f"{self.images}: no such folder of images": not self.images.is_dir(),
        }
        for message, is_present in faults.items():
            if is_present:
                raise InputError(message)


class RunFolder:
    """The files of one run. Paths are absolute, so that its configs run from anywhere."""

    OUTPUTS = (
        *("splits", "blanked", "unlabelled", "configs", "template.json", "template.png", "start"),
        *("pretrain", "reconstructions", "finetune", "detector", "predictions"),
        *("model.pth", "detector.pth", "scores.json", "report.html"),
    )

    def __init__(self, root: Path) -> None:
        self.root = root = root.resolve()
        self.record = root / "fit.json"
        self.template = root / "template.json"
        self.blanked = root / "blanked"
        self.unlabelled = root / "unlabelled"
        self.unlabelled_boxes = self.unlabelled / "boxes.json"
        self.reconstructions = root / "reconstructions"
        self.start = root / "start" / "pose.pth"
        self.detector_start = root / "start" / "detector.pth"
        self.model = root / "model.pth"
        self.detector = root / "detector.pth"
        self.scores = root / "scores.json"
        self.report = root / "report.html"

    def images(self, job: FitJob) -> Path:
        """The folder of the frames that the splits name."""
        return self.blanked if job.seats else job.images

    def split(self, name: str) -> Path:
        return self.root / "splits" / f"{name}.json"

    def config(self, stage: str) -> Path:
        return self.root / "configs" / f"{stage}.py"

    def work_dir(self, stage: str) -> Path:
        return self.root / stage

    def predictions(self, name: str) -> Path:
        return self.root / "predictions" / f"{name}.json"
