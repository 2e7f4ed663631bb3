"""The result of scoring, and its two printed forms."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

MEASURES = ("AP", "AP50", "AP75", "AR", "F1")


@dataclass(frozen=True)
class Accuracy:
    """COCO's measures over some people, from 0 to 1; all None if there are no such people."""

    people: int
    ap: float | None = None
    ap50: float | None = None
    ap75: float | None = None
    ar: float | None = None
    f1: float | None = None
    found: float | None = None  # the share of them matched at OKS 0.5

    def measures(self) -> dict[str, float | None]:
        return dict(zip(MEASURES, (self.ap, self.ap50, self.ap75, self.ar, self.f1), strict=True))


@dataclass(frozen=True)
class JointAccuracy:
    """One joint, wherever it is labelled. On a person whom no pose matches it has similarity 0."""

    labelled: int
    correct: float | None = None  # the share with a keypoint similarity of 0.5 or more
    similarity: float | None = None  # the mean


@dataclass(frozen=True)
class Scores:
    overall: Accuracy
    breakdowns: Mapping[str, Mapping[str, Accuracy]]  # by size, crowding and joints; then by part
    joints: Mapping[str, JointAccuracy]  # those that were scored, by name
    unscored_joints: tuple[str, ...]  # labelled joints that the model does not have
    images: int
    predictions: int
    excused: int  # poses that fit nobody, yet cost nothing, as they lie near an unscored box
    ignored: int | None  # poses of unlabelled people, if the frames are partly labelled
    max_people: int | None
    labelled_by: str | None  # the model that made the truth, if one did

    def measures(self) -> dict[str, float | None]:
        """Every figure from 0 to 1: `AP` to `F1`, `found`, then `AP_small` and the like."""
        by_part = {
            f"{name}_{part}": value
            for parts in self.breakdowns.values()
            for part, accuracy in parts.items()
            for name, value in accuracy.measures().items()
        }
        return {**self.overall.measures(), "found": self.overall.found, **by_part}

    def as_dict(self) -> dict[str, Any]:
        """One object for JSON, with None where there is nothing to score."""
        return {
            **self.measures(),
            "images": self.images,
            "people": self.overall.people,
            "predictions": self.predictions,
            "excused": self.excused,
            "ignored": self.ignored,
            "max_people": self.max_people,
            "model_labelled": self.labelled_by is not None,
            "labelled_by": self.labelled_by,
            "joints": {name: asdict(joint) for name, joint in self.joints.items()},
            "unscored_joints": list(self.unscored_joints),
        }

    def table(self) -> str:
        rows = {"all": self.overall} | {
            f"{by}: {part}": accuracy
            for by, parts in self.breakdowns.items()
            for part, accuracy in parts.items()
        }
        lines = [_line("", ["people", *MEASURES])]
        for name, accuracy in rows.items():
            lines.append(_line(name, [accuracy.people, *accuracy.measures().values()]))
        lines += ["", _line("", ["people", "correct", "similar"])]
        for name, joint in self.joints.items():
            lines.append(_line(name, [joint.labelled, joint.correct, joint.similarity]))
        return "\n".join([*lines, "", *self._notes()])

    def _notes(self) -> list[str]:
        notes = [f"Images: {self.images}. Predicted poses: {self.predictions}."]
        if self.overall.found is not None:
            notes.append(f"Labelled people found (OKS 0.5): {self.overall.found:.1%}.")
        notes.append(f"Poses excused by boxes without keypoints or crowd regions: {self.excused}.")
        if self.ignored is not None:
            notes.append(
                f"Partly labelled: {self.ignored} poses on no labelled person are ignored, "
                "so invented people do not lower AP."
            )
        if self.unscored_joints:
            notes.append(f"Not scored, as the model lacks them: {', '.join(self.unscored_joints)}.")
        if self.max_people is not None:
            notes.append(f"Only the best {self.max_people} poses of each image count.")
        if self.labelled_by is not None:
            notes.append(
                f"The truth is model-labelled, by {self.labelled_by}: "
                "these figures measure agreement with that model."
            )
        return notes


def _line(name: str, cells: list[str | float | None]) -> str:
    texts = [f"{cell:.3f}" if isinstance(cell, float) else cell for cell in cells]
    return f"{name:<20}" + "".join(f"{'n/a' if text is None else text:>8}" for text in texts)
