"""Which joints a pose has, and how they relate."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

_SIDES = {"left": "left", "l": "left", "right": "right", "r": "right"}
_OTHER_SIGMA = 0.067  # the mean of COCO's, for joints whose spread nobody has measured


def joint_key(name: str) -> str:
    """The spelling under which `Left Eye`, `left-eye`, `leftEye` and `eye_l` are one joint."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=^[LR])(?=[A-Z][a-z])", " ", name)
    words = re.findall(r"[^\W_]+", spaced.lower())
    sides = [_SIDES[word] for word in words if word in _SIDES]
    return "_".join(sides + [word for word in words if word not in _SIDES])


@dataclass(frozen=True)
class Skeleton:
    """Joint names, their OKS spreads, and the limbs to draw as pairs of 0-based indices."""

    names: tuple[str, ...]
    sigmas: tuple[float, ...]
    limbs: tuple[tuple[int, int], ...] = ()

    def __len__(self) -> int:
        return len(self.names)

    def subset(self, joints: Sequence[int]) -> "Skeleton":
        """Those joints in that order, with the limbs between them."""
        place = {joint: index for index, joint in enumerate(joints)}
        return Skeleton(
            tuple(self.names[joint] for joint in joints),
            tuple(self.sigmas[joint] for joint in joints),
            tuple((place[a], place[b]) for a, b in self.limbs if a in place and b in place),
        )

    @classmethod
    def from_names(cls, names: Sequence[str], limbs: Sequence[tuple[int, int]] = ()) -> "Skeleton":
        """Those joints in that order. COCO's get its spelling, its sigmas and its limbs."""
        sigma_of = dict(zip(COCO.names, COCO.sigmas, strict=True))
        spelled = tuple(joint_key(name) if joint_key(name) in sigma_of else name for name in names)
        if spelled == COCO.names:
            return COCO
        coco_limbs = [
            (spelled.index(COCO.names[start]), spelled.index(COCO.names[end]))
            for start, end in COCO.limbs
            if {COCO.names[start], COCO.names[end]} <= set(spelled)
        ]
        sigmas = tuple(sigma_of.get(name, _OTHER_SIGMA) for name in spelled)
        return cls(spelled, sigmas, tuple(limbs or coco_limbs))

    @classmethod
    def from_metainfo(cls, dataset_meta: Mapping[str, Any]) -> "Skeleton":
        """The skeleton of an mmpose dataset's `metainfo`, or of a model's `dataset_meta`."""
        names = [name for _, name in sorted(dataset_meta["keypoint_id2name"].items())]
        # mmpose keeps sigmas as float32, which would turn 0.026 into 0.0260000005.
        sigmas = tuple(round(float(sigma), 7) for sigma in dataset_meta["sigmas"])
        limbs = tuple((int(start), int(end)) for start, end in dataset_meta["skeleton_links"])
        return cls(tuple(names), sigmas or cls.from_names(names).sigmas, limbs)


# fmt: off
COCO = Skeleton(
    names=(
        "nose", "left_eye", "right_eye", "left_ear", "right_ear",
        "left_shoulder", "right_shoulder", "left_elbow", "right_elbow", "left_wrist", "right_wrist",
        "left_hip", "right_hip", "left_knee", "right_knee", "left_ankle", "right_ankle",
    ),
    sigmas=(
        0.026, 0.025, 0.025, 0.035, 0.035, 0.079, 0.079, 0.072, 0.072, 0.062, 0.062,
        0.107, 0.107, 0.087, 0.087, 0.089, 0.089,
    ),
    limbs=(
        (15, 13), (13, 11), (16, 14), (14, 12), (11, 12), (5, 11), (6, 12), (5, 6), (5, 7), (6, 8),
        (7, 9), (8, 10), (1, 2), (0, 1), (0, 2), (1, 3), (2, 4), (3, 5), (4, 6),
    ),
)
# fmt: on
