"""Find images that are missing, unreadable, or not the size at which they were labelled."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mmposemask.errors import InputError
from mmposemask.labels.check.fault import Fault, Severity
from mmposemask.labels.table import Labels
from mmposemask.media.thumbnails import Thumbnail


def image_faults(
    files: Sequence[tuple[Path, Labels]], thumbnails: Sequence[Thumbnail | InputError]
) -> Iterator[Fault]:
    """`thumbnails` are those of every file's images in turn."""
    entries = [
        (path, image, len(rows))
        for path, labels in files
        for image, rows in zip(labels.images, labels.rows_by_image(), strict=True)
    ]
    for (path, image, people), found in zip(entries, thumbnails, strict=True):
        severity: Severity = "error" if people else "warning"
        place = f"image {image.file_name!r}"
        if isinstance(found, InputError):
            missing = isinstance(found.__cause__, FileNotFoundError)
            yield Fault(severity, path, place, f"{'missing' if missing else 'unreadable'}: {found}")
        elif found.size != (image.width, image.height):
            message = (
                f"is {found.size[0]} x {found.size[1]}, but was labelled at {image.width} x "
                f"{image.height}; use the image that was labelled, neither resized nor rotated"
            )
            yield Fault(severity, path, place, message)
