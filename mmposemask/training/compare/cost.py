"""What a model costs to run: its size, and its speed on this machine."""

import math
import time
from itertools import cycle, islice

import numpy as np
from torch import nn

from mmposemask.boxes import has_size
from mmposemask.inference.load import is_onnx, load_onnx
from mmposemask.inference.pipeline import PosePipeline
from mmposemask.inference.pose_model import load_pose_model
from mmposemask.labels.frames import boxes_in_frame
from mmposemask.media import read_image
from mmposemask.training.compare.job import Split

_CROPS = {"cpu": 16, "cuda": 1024}  # in one timed call
_SECONDS = 2.0


def count_parameters(network: nn.Module) -> int:
    return sum(parameter.numel() for parameter in network.parameters())


def parameters_in(pose: str, config: str | None) -> int:
    """Of a model as `PosePipeline` takes it. An ONNX file's are the numbers that it stores."""
    if not is_onnx(pose):
        return count_parameters(load_pose_model(pose, config).network)
    nodes = load_onnx(pose, config, None).graph.get_ops()
    return sum(math.prod(node.shape) for node in nodes if node.get_type_name() == "Constant")


def crops_a_second(pipeline: PosePipeline, test: Split) -> float:
    """From the most crowded test frame to its poses."""
    people = test.labels[test.labels.has_pose & has_size(boxes_in_frame(test.labels))]
    crowded = np.bincount(people.image_index).argmax()
    frame = read_image(test.images / people.images[crowded].file_name)
    own = boxes_in_frame(people)[people.image_index == crowded]
    boxes = np.array(list(islice(cycle(own), _CROPS.get(pipeline.device.type, _CROPS["cpu"]))))
    pipeline(frame, boxes)  # sets kernels and buffers up
    times: list[float] = []
    while sum(times) < _SECONDS:
        start = time.perf_counter()
        pipeline(frame, boxes)
        times.append(time.perf_counter() - start)
    return len(boxes) / float(np.median(times))
