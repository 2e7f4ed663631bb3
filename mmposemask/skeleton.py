"""Which joints a pose has, and how they relate."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

_SIDES = {"left": "left", "l": "left", "right": "right", "r": "right"}
_OPPOSITE = {"left": "right", "right": "left"}
_LEG_PARTS = "knee|ankle|foot|feet|heel|toe|leg|shin|thigh"
_PAIRED_PARTS = f"eye|ear|shoulder|elbow|wrist|hand|hip|{_LEG_PARTS}"
_OTHER_SIGMA = 0.067  # the mean of COCO's, for joints whose spread nobody has measured
_LOSS_WEIGHTS = {"elbow": 1.2, "knee": 1.2, "wrist": 1.5, "ankle": 1.5}  # mmpose's, for COCO
_SIDE_COLOURS = {"left": [0, 255, 0], "right": [255, 128, 0], "": [51, 153, 255]}


@lru_cache(maxsize=1024)  # readers ask for every joint of every person
def joint_key(name: str) -> str:
    """The spelling under which `Left Eye`, `left-eye`, `leye` and `eye_l` are one joint."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=^[LR])(?=[A-Z][a-z])", " ", name)
    spaced = re.sub(rf"^(left|right|[lr](?={_PAIRED_PARTS}))", r"\1 ", spaced.lower())
    words = re.findall(r"[^\W_]+", spaced)
    sides = [_SIDES[word] for word in words if word in _SIDES]
    return "_".join(sides + [word for word in words if word not in _SIDES])


def _side_and_part(name: str) -> tuple[str, str]:
    """`Left Big Toe` -> (`left`, `big_toe`); `nose` -> (``, `nose`)."""
    side, _, part = joint_key(name).partition("_")
    return (side, part) if side in _OPPOSITE else ("", joint_key(name))


def _is_leg(name: str) -> bool:
    return re.search(rf"(?:^|_|big|small)(?:{_LEG_PARTS})", joint_key(name)) is not None


@dataclass(frozen=True)
class Skeleton:
    """Joint names, their OKS spreads, and the limbs to draw as pairs of 0-based indices."""

    names: tuple[str, ...]
    sigmas: tuple[float, ...]
    limbs: tuple[tuple[int, int], ...] = ()

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """The `joint_key` of each name."""
        return tuple(map(joint_key, self.names))

    @property
    def flip_indices(self) -> tuple[int, ...]:
        """The joint that each becomes in a mirror: its namesake on the other side, or itself."""
        joints = [_side_and_part(name) for name in self.names]
        index_of = {joint: index for index, joint in enumerate(joints)}
        return tuple(
            index_of.get((_OPPOSITE[side], part), index) if side else index
            for index, (side, part) in enumerate(joints)
        )

    @property
    def can_mirror(self) -> bool:
        """Whether the names pair the sides up. If not, a mirror image has the wrong labels."""
        sided = [joint for joint, name in enumerate(self.names) if _side_and_part(name)[0]]
        return bool(sided) and all(self.flip_indices[joint] != joint for joint in sided)

    def lines_up_with(self, other: "Skeleton") -> bool:
        """Whether they have as many joints, and each name that they share is at the same place."""
        found = enumerate(self.indices(other.names))
        return len(self) == len(other) and all(at in (None, place) for place, at in found)

    def indices(self, names: Sequence[str]) -> list[int | None]:
        """Where each of `names`, in any spelling, is among these joints; None if it is not."""
        index_of = {key: index for index, key in enumerate(self.keys)}
        return [index_of.get(joint_key(name)) for name in names]

    def upper_body(self) -> "Skeleton":
        """The joints that show above a desk: all but those of the legs. The hips stay."""
        return self.subset([joint for joint, name in enumerate(self.names) if not _is_leg(name)])

    def subset(self, joints: Sequence[int]) -> "Skeleton":
        """Those joints in that order, with the limbs between them."""
        place = {joint: index for index, joint in enumerate(joints)}
        return Skeleton(
            tuple(self.names[joint] for joint in joints),
            tuple(self.sigmas[joint] for joint in joints),
            tuple((place[a], place[b]) for a, b in self.limbs if a in place and b in place),
        )

    def to_metainfo(self, name: str) -> dict[str, Any]:
        """Plain data for the `metainfo` of an mmpose dataset called `name`."""
        sides, parts = zip(*map(_side_and_part, self.names), strict=True)
        joints = {
            index: {
                "name": joint,
                "id": index,
                "color": list(_SIDE_COLOURS[sides[index]]),
                "type": "lower" if _is_leg(joint) or parts[index] == "hip" else "upper",
                "swap": "" if mirrored == index else self.names[mirrored],
            }
            for index, (joint, mirrored) in enumerate(
                zip(self.names, self.flip_indices, strict=True)
            )
        }
        limbs = {
            index: {
                "link": (self.names[start], self.names[end]),
                "id": index,
                "color": list(_SIDE_COLOURS[sides[start] if sides[start] == sides[end] else ""]),
            }
            for index, (start, end) in enumerate(self.limbs)
        }
        return {
            "dataset_name": name,
            "keypoint_info": joints,
            "skeleton_info": limbs,
            "joint_weights": [_LOSS_WEIGHTS.get(part, 1.0) for part in parts],
            "sigmas": list(self.sigmas),
        }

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
