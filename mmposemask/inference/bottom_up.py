"""From a whole frame to its poses, with no detector."""

from dataclasses import replace

import numpy as np
import torch
from mmpose.datasets.transforms import PackPoseInputs
from mmpose.registry import TRANSFORMS

from mmposemask.boxes import box_areas, enclosing, has_size, joint_extents, widened
from mmposemask.errors import InputError
from mmposemask.evaluation.ranking import CONFIDENT_JOINT, rank_poses
from mmposemask.inference.acceleration import accelerate
from mmposemask.inference.pose_model import PoseSource, kind_of
from mmposemask.media.faces import head_joints
from mmposemask.poses import Poses
from mmposemask.weights.build import build_registered

DEFAULT_MIN_SCORE = 0.1
_MAX_ASPECT = 10  # the short side sets the scale, so a strip would be enlarged without bound
_BODY_MARGIN = 0.15  # of the longer side of the box round the joints


class BottomUpEstimator:
    """A model with our `HigherResolutionHead`, run as its config's test runs it."""

    def __init__(
        self, source: PoseSource, device: torch.device, dtype: torch.dtype, flip_test: bool | None
    ) -> None:
        self.name, self.device = source.name, device
        if kind_of(source.settings["model"].get("head") or {}) != "HigherResolutionHead":
            raise InputError(
                f"{self.name}: of bottom-up models, only those of configs/bottomup run here; "
                "give one of them, or a top-down pose model"
            )
        steps = source.test_steps(known={"BottomupResize"})
        if "BottomupResize" not in steps:
            raise InputError(
                f"{self.name}: states no input size; give a whole config as --pose-config"
            )
        self._resize = build_registered(TRANSFORMS, steps["BottomupResize"], "mmpose", self.name)
        self.skeleton, self._flip_indices = source.joints()
        self.network = source.build().to(device)
        if flip_test is not None:
            self.network.test_cfg["flip_test"] = flip_test
        self.flip_test = bool(self.network.test_cfg.get("flip_test"))
        accelerate(self.network, r"backbone|head\.deconv_layers", dtype, device)

    def require_size(self, size: tuple[int, int], source: object) -> None:
        if max(size) > _MAX_ASPECT * min(size):
            raise InputError(
                f"{source}: {size[0]} x {size[1]} is too long for a bottom-up model, which takes "
                f"up to {_MAX_ASPECT}:1; cut it into parts, or give a top-down pose model"
            )

    @torch.inference_mode()
    def __call__(self, image: np.ndarray, min_score: float | None) -> Poses:
        """The poses in a BGR image that score at least `min_score`, best first."""
        height, width = image.shape[:2]
        frame = dict(img=image, ori_shape=(height, width), flip_indices=list(self._flip_indices))
        packed = PackPoseInputs()(self._resize(frame))
        (sample,) = self.network.test_step({name: [value] for name, value in packed.items()})
        found = sample.pred_instances
        keypoints = found.keypoints.astype(np.float32)
        extents = joint_extents(keypoints, found.keypoint_scores > 0)
        poses = Poses(keypoints, found.keypoint_scores, extents, found.bbox_scores, self.skeleton)
        poses = rank_poses(poses, box_areas(extents))
        boxes = _body_boxes(poses).clip(0, np.array([width, height] * 2, np.float32))
        # A box has no size if its pose is a lone joint, or lies in the padding round the frame.
        kept = (poses.scores >= (min_score or DEFAULT_MIN_SCORE)) & has_size(boxes)
        return replace(poses, boxes=boxes)[kept]


def _body_boxes(poses: Poses) -> np.ndarray:
    """Boxes that hold each head and the confident joints. A weak joint may be a far, stray peak.

    Face blur keeps near a person's box, so that of two eyes and a nose has to hold a face.
    """
    head = (poses.keypoint_scores > 0) & head_joints(poses.skeleton)
    counts = head.sum(axis=1, keepdims=True)
    confident = head | (poses.keypoint_scores > CONFIDENT_JOINT)
    body = widened(joint_extents(poses.keypoints, confident), _BODY_MARGIN)
    face = widened(joint_extents(poses.keypoints, head), 2 / counts.clip(min=1))
    return np.where(counts > 0, enclosing(body, face), body).astype(np.float32)
