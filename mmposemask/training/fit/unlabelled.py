"""Person boxes in footage without labels, for the MAE."""

from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from mmposemask.errors import InputError
from mmposemask.inference.predict.inputs import find_sources
from mmposemask.labels import ImageEntry, Labels, read_labels, write_labels
from mmposemask.media import read_image
from mmposemask.poses import Poses
from mmposemask.seating.consent import blank_zones
from mmposemask.training.fit.consent import without_zones
from mmposemask.training.fit.data import labelled_frames
from mmposemask.training.fit.inputs import Inputs
from mmposemask.training.fit.job import RunFolder
from mmposemask.training.frames import sample_frames

_Frame = tuple[ImageEntry, Poses]  # under its absolute name


def unlabelled_people(inputs: Inputs, folder: RunFolder, frames: int) -> Labels | None:
    """Boxes from label files as they are, and from footage. Held-out frames are left out."""
    job = inputs.job
    if not job.unlabelled:
        return None
    if not folder.unlabelled_boxes.exists():
        files = [each for each in job.unlabelled if each.suffix.lower() in (".json", ".xml")]
        found = [frame for file in files for frame in _listed(file, job.images)]
        if footage := [each for each in job.unlabelled if each not in files]:
            found += _detected(inputs, _frames(inputs, footage, folder, frames))
        held_out = {
            _absolute(job.images / image.file_name)
            for name in ("val", "test")
            for image in inputs.splits[name].images
        }
        found = [(image, people) for image, people in found if image.file_name not in held_out]
        numbered = ((replace(image, id=n), people) for n, (image, people) in enumerate(found, 1))
        labels = labelled_frames(Labels.from_poses(numbered))
        if inputs.seats:
            labels = without_zones(labels, job.images, inputs.seats, folder.blanked, "unlabelled")
        if not len(labels):
            raise InputError(f"{job.unlabelled[0]}: nobody was found; leave --unlabelled out")
        write_labels(labels, folder.unlabelled_boxes)
    return read_labels(folder.unlabelled_boxes)


def _listed(file: Path, images: Path) -> list[_Frame]:
    labels = read_labels(file, images=images)
    labels = labels[~labels.is_crowd]
    return [
        (
            replace(image, file_name=_absolute(images / image.file_name)),
            Poses.of_boxes(labels.boxes[rows], labels.poses(rows).scores),
        )
        for image, rows in zip(labels.images, labels.rows_by_image(), strict=True)
    ]


def _frames(inputs: Inputs, footage: list[Path], folder: RunFolder, count: int) -> list[Path]:
    """At most `count` photos, evenly spaced, and as many varied frames of the videos."""
    sources = find_sources(footage, folder.root)
    photos = [source.path for source in sources if not source.is_video]
    videos = [source.path for source in sources if source.is_video]
    out = folder.unlabelled / "frames"
    sampled = sample_frames(videos, out, count, seats=inputs.seats) if videos else []
    return [*photos[:: max(1, -(-len(photos) // count))], *sampled]


def _detected(inputs: Inputs, frames: list[Path]) -> list[_Frame]:
    found = []
    for path in tqdm(frames, "Finding people in unlabelled frames", unit="frame"):
        image = read_image(path)
        entry = ImageEntry(0, _absolute(path), image.shape[1], image.shape[0])
        if inputs.seats:
            inputs.seats.require_size((entry.width, entry.height), path)
            image = blank_zones(image, inputs.seats)
        found.append((entry, Poses.of_boxes(*inputs.detector(image))))
    return found


def _absolute(path: Path) -> str:
    return path.resolve().as_posix()
