"""From boxes to poses, a batch of people at a time on the device."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mmposemask.evaluation.ranking import rank_poses
from mmposemask.inference.batching import BoxedFrame, in_batches
from mmposemask.inference.network import PoseNetwork
from mmposemask.inference.prefetch import prefetched
from mmposemask.inference.transfer import upload
from mmposemask.poses import Poses


class PoseEstimator:
    def __init__(self, network: PoseNetwork) -> None:
        usage = network.usage
        self.network, self.cropping = network, usage.cropping
        self.skeleton = usage.skeleton.subset(usage.kept_joints)
        self.batch_size = max(1, network.pass_size // (1 + usage.flip_test))

    def map(self, frames: Iterable[BoxedFrame]) -> Iterator[tuple[Any, Poses]]:
        """Each frame's key, and its poses in the order of their boxes, less duplicates."""
        estimated: Iterator = map(self._estimate, in_batches(frames, self.batch_size))
        if self.network.device.type == "cuda":  # the GPU must not wait for ranking and tracking
            estimated = prefetched(estimated, ahead=1)
        for batch in estimated:
            for key, poses, windows in batch:
                yield key, rank_poses(poses, windows[:, 2] * windows[:, 3], keep_order=True)

    def _estimate(self, frames: list[BoxedFrame]) -> list[tuple[Any, Poses, np.ndarray]]:
        """The key, the unranked poses and their windows, for each frame."""
        windows = [self.cropping.windows(frame.boxes) for frame in frames]
        results = self._joints([frame.image for frame in frames], windows)
        ends = np.cumsum([len(own) for own in windows])[:-1]
        keypoints, scores = (np.split(array.astype(np.float32), ends) for array in results)
        return [
            (frame.key, Poses(joints, sure, frame.boxes, frame.scores, self.skeleton), own)
            for frame, own, joints, sure in zip(frames, windows, keypoints, scores, strict=True)
        ]

    @torch.inference_mode()
    def _joints(
        self, images: Sequence[np.ndarray], windows: Sequence[np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Joints (N, K, 2) and scores (N, K) for the windows of all the BGR `images`, in order."""
        owners = np.repeat(np.arange(len(images)), [len(own) for own in windows])
        every = np.concatenate(windows)
        if not len(every):
            return np.zeros((0, len(self.skeleton), 2)), np.zeros((0, len(self.skeleton)))
        frames = {i: self._on_device(images[i]) for i in np.unique(owners)}
        results = []
        for batch in np.array_split(np.arange(len(every)), -(-len(every) // self.batch_size)):
            crops = [
                self.cropping.cut(frames[i], every[batch[owners[batch] == i]])
                for i in np.unique(owners[batch])
            ]
            results.append(self.network(torch.cat(crops).to(self.network.device)))
        keypoints, scores = (
            torch.cat(part).cpu().numpy()[:, self.network.usage.kept_joints]
            for part in zip(*results, strict=True)
        )
        return self.cropping.to_frame(keypoints, every), scores

    def _on_device(self, image: np.ndarray) -> np.ndarray | Tensor:
        device = self.network.device
        return upload(image, torch.uint8, device) if device.type == "cuda" else image
