"""Read a file past its faulty entries, and note each of them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from mmposemask.errors import InputError
from mmposemask.labels.check.fault import Fault, Severity
from mmposemask.labels.coco import parse_dataset, repair_areas
from mmposemask.labels.columns import EntryError
from mmposemask.labels.image_names import locate_images
from mmposemask.labels.reader import read_labels
from mmposemask.labels.schema import Annotation, Image, convert, load_json
from mmposemask.labels.table import Labels

T = TypeVar("T")
Note = Callable[[Severity, int, str], None]  # of the entry at a position in its list


def read_sound_entries(
    path: Path, images: Path | None, faults: list[Fault]
) -> tuple[Labels, Callable[[int], str]]:
    """The labels that can be read, and what names the place of a row of them.

    Adds to `faults` each entry of a COCO file that the reader would refuse or mend.
    """
    document = load_json(path) if path.suffix.lower() == ".json" and path.is_file() else None
    if isinstance(document, dict) and all(
        isinstance(document.get(key), list) for key in ("images", "annotations")
    ):
        labels, place_of = _read_coco(path, document, faults)
        if images is not None:
            labels = replace(labels, images=locate_images(labels.images, images))
        return labels, place_of
    labels = read_labels(path, images=images)
    return labels, lambda row: f"person {labels.ids[row]} in {_image_name(labels, row)!r}"


def _read_coco(
    path: Path, document: dict[str, Any], faults: list[Fault]
) -> tuple[Labels, Callable[[int], str]]:
    raw = document["annotations"]

    def note_image(severity: Severity, position: int, message: str) -> None:
        faults.append(Fault(severity, path, f"images[{position}]", message))

    def place(position: int) -> str:
        fields = raw[position] if isinstance(raw[position], dict) else {}
        return f"annotations[{position}]" + (f" (id {fields['id']!r})" if "id" in fields else "")

    def note(severity: Severity, position: int, message: str) -> None:
        faults.append(Fault(severity, path, place(position), message))

    images = _sound_images(document["images"], note_image)
    records = dict(_records(raw, Annotation, note))
    _note_repeated_ids(records, note)
    for position, record in records.items():
        record.id = position + 1  # so that each row of the labels leads back to its entry
    while True:
        sound = {**document, "images": images, "annotations": list(records.values())}
        try:
            labels = repair_areas(parse_dataset(sound, None), str(path))
            break
        except EntryError as error:
            for position in np.array(list(records))[error.positions].tolist():
                note("error", position, error.complaint)
                del records[position]

    for position, record in records.items():
        if record.bbox and 0 in record.bbox[2:]:
            note("warning", position, "`bbox` has no size; its keypoints, if any, give the box")
    counts = np.count_nonzero(labels.visibility, axis=1).tolist()
    for position, count in zip((labels.ids - 1).tolist(), counts, strict=True):
        if (stated := raw[position].get("num_keypoints")) not in (None, count, str(count)):
            note("warning", position, f"`num_keypoints` is {stated!r}, but {count} are labelled")
    return labels, lambda row: f"{place(labels.ids[row] - 1)} in {_image_name(labels, row)!r}"


def _records(raw: list[Any], form: type[T], note: Note) -> Iterator[tuple[int, T]]:
    for position, fields in enumerate(raw):
        try:
            yield position, convert(fields, form)
        except InputError as error:
            note("error", position, str(error))


def _sound_images(raw: list[Any], note: Note) -> list[Any]:
    first: dict[int, tuple[int, str]] = {}
    for position, image in _records(raw, Image, note):
        earlier, name = first.setdefault(image.id, (position, image.file_name))
        if name != image.file_name:
            message = f"duplicate id {image.id}, for both {name!r} and {image.file_name!r}"
            note("error", position, f"{message}; give each image its own id")
        elif earlier != position:
            note("warning", position, f"duplicate of images[{earlier}]; it is read once")
    return [raw[position] for position, _ in first.values()]


def _note_repeated_ids(records: dict[int, Annotation], note: Note) -> None:
    first: dict[str, int] = {}
    for position, record in records.items():
        earlier = first.setdefault(str(record.id), position)
        if record.id is not None and earlier != position:
            note("warning", position, f"duplicate id, as in annotations[{earlier}]; renumbered")


def _image_name(labels: Labels, row: int) -> str:
    return labels.images[labels.image_index[row]].file_name
