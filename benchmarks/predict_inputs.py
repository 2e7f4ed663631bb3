"""The models and generated footage that the predict benchmarks share, made once in a folder."""

import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch

from mmposemask.inference.export import export
from mmposemask.inference.pipeline import PosePipeline
from mmposemask.inference.record import DEFAULT_POSE
from mmposemask.media import write_video
from mmposemask.outputs import fingerprint, whole_file, write_result
from mmposemask.synthetic import render_clip, render_frame

CLASS_SIZE, FULL_HD = 57, (1920, 1080)


def add_model_options(parser):
    parser.add_argument("--pose", help="a checkpoint with its config (default: random ViTPose-B)")
    parser.add_argument(
        "--cache",
        type=Path,
        default=Path(tempfile.gettempdir(), "mmposemask-benchmarks"),
        help="keeps exported models and footage between runs (default: %(default)s)",
    )
    parser.add_argument("--device")


def describe_hardware(device):
    hardware = torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"
    return f"{hardware}, {torch.get_num_threads()} threads, torch {torch.__version__}"


@cache
def classroom(people):
    """A 1080p frame and so many boxes. A wholly hidden person has none, so a few may repeat."""
    scene = render_frame(1, size=FULL_HD, people=people)
    return scene.image, np.resize(scene.labels.boxes, (people, 4)).astype(np.float32)


@dataclass(frozen=True)
class Inputs:
    folder: Path
    pose: str | None

    def checkpoint(self):
        """Random weights need no download, and take the same time as the published ones."""
        path = Path(self.pose or self.folder / "vitpose-b.pth")
        if not self.pose and not path.exists():
            from mmpose.apis import init_model

            from mmposemask.weights.model_index import find_published

            torch.manual_seed(0)
            model = init_model(str(find_published("mmpose", DEFAULT_POSE).config), None, "cpu")
            contents = {"state_dict": model.state_dict(), "meta": {"cfg": model.cfg.pretty_text}}
            with whole_file(path) as scratch:
                torch.save(contents, scratch)
        return path

    def onnx(self):
        path = self.folder / f"{fingerprint(self.checkpoint()).rpartition(':')[2]}.onnx"
        if not path.exists():
            export(path, {"pose": self.checkpoint()})
        return path

    def int8(self):
        """Calibrated on another room than the one that is timed."""
        path = (plain := self.onnx()).with_suffix(".int8.onnx")
        if not path.exists():
            room = render_frame(2, size=FULL_HD, people=24)
            pipeline = PosePipeline(plain, precision="int8")
            write_result(
                path, pipeline.calibrate([(room.image, room.labels.boxes)]), overwrite=True
            )
        return path

    def clip(self, frames):
        """The lesson of `classroom(CLASS_SIZE)`, at 30 frames a second."""
        path = self.folder / f"lesson-{frames}.mp4"
        if not path.exists():
            with write_video(path) as video:
                for index, scene in enumerate(render_clip(1, frames, FULL_HD, people=CLASS_SIZE)):
                    video.write(scene.image, index / 30)
        return path


def finding_the_class(detect):
    """Runs a detector in full, then reports the true boxes: generated people can fool it."""
    boxes = classroom(CLASS_SIZE)[1]

    def run(*arguments):
        detect(*arguments)
        return boxes, np.ones(len(boxes), np.float32)

    return run
