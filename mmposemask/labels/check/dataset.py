"""Run every check over the files of one dataset."""

from collections.abc import Sequence
from pathlib import Path

from mmposemask.errors import InputError
from mmposemask.labels.check.entries import read_sound_entries
from mmposemask.labels.check.fault import Fault, Severity
from mmposemask.labels.check.geometry import geometry_faults
from mmposemask.labels.check.leaks import leak_faults
from mmposemask.labels.image_names import require_folder
from mmposemask.labels.schema import without_cycle_collection
from mmposemask.labels.table import Labels


@without_cycle_collection()
def check_labels(paths: Sequence[Path], images: Path | None = None) -> list[Fault]:
    """The faults of each file and the leaks between them, errors first.

    Several `paths` are the splits of one dataset. With the folder `images`, every image is read.
    """
    require_folder(images)
    if missing := [path for path in paths if not path.exists()]:
        raise InputError(f"{missing[0]}: no such file; check the path")
    faults: list[Fault] = []
    files: list[tuple[Path, Labels]] = []
    for path in paths:
        try:
            labels, place_of = read_sound_entries(path, images, faults)
        except InputError as error:
            faults.append(_of_file("error", path, error))
            continue
        files.append((path, labels))
        faults += geometry_faults(path, labels, place_of)
        try:
            labels.require_poses(path)
        except InputError as error:  # boxes alone still train a detector
            faults.append(_of_file("warning" if len(labels) else "error", path, error))

    alike: list[tuple[int, int]] = []
    if images is not None:
        from mmposemask.labels.check.pixels import image_faults
        from mmposemask.media.thumbnails import alike_pairs, read_thumbnails

        entries = [image for _, labels in files for image in labels.images]
        thumbnails = read_thumbnails([images / image.file_name for image in entries])
        faults += image_faults(files, thumbnails)
        # Crops of bare wall or sky look the same whatever frames they are from.
        bare = [
            "crop" in image.extra and not len(rows)
            for _, labels in files
            for image, rows in zip(labels.images, labels.rows_by_image(), strict=True)
        ]
        alike = [(a, b) for a, b in alike_pairs(thumbnails) if not (bare[a] and bare[b])]
    faults += leak_faults(files, alike)
    return sorted(faults, key=lambda fault: fault.severity != "error")


def _of_file(severity: Severity, path: Path, error: InputError) -> Fault:
    return Fault(severity, path, "", str(error).removeprefix(f"{path}: "))
