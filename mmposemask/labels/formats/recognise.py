"""Tell which format a file or folder is in, and read it."""

from pathlib import Path
from typing import Any

from mmposemask.errors import InputError
from mmposemask.labels.folders import files_under
from mmposemask.labels.formats.cvat_xml import read_cvat_xml
from mmposemask.labels.formats.labelme import is_labelme, read_labelme
from mmposemask.labels.formats.panda import is_panda, read_panda
from mmposemask.labels.formats.yolo import read_yolo
from mmposemask.labels.formats.yolo_layout import (
    YAML_SUFFIXES,
    descriptions_in,
    find_layout,
    label_files,
)
from mmposemask.labels.schema import complaints_about, load_json
from mmposemask.skeleton import Skeleton


def load_as_coco(path: Path, expected: Skeleton | None, images: Path | None) -> tuple[Any, bool]:
    """The labels as a parsed COCO document, not yet checked, and whether they were one already."""
    if path.is_dir():
        return _load_folder(path, expected, images)
    if not path.exists():
        raise InputError("is not a file or a folder; check the path")
    suffix = path.suffix.lower()
    if suffix == ".zip":
        raise InputError("is an archive; unpack it, and give the folder or the labels in it")
    if suffix == ".xml":
        return read_cvat_xml(path, expected, images), False
    if suffix in (".txt", *YAML_SUFFIXES):
        return read_yolo(path, expected, images), False
    document = load_json(path)
    if isinstance(document, dict) and "keypoint_visible" in document:
        raise InputError(
            "is in OCHuman's own layout; give an `ochuman_coco_format` file of that dataset"
        )
    if is_labelme(document):
        return read_labelme({path: document}, path, expected, images), False
    return (read_panda(document), False) if is_panda(document) else (document, True)


def source_files(path: Path) -> list[Path]:
    """The files that the labels at `path` are read from."""
    if not path.is_dir():
        return [path, *find_layout(path).files] if path.suffix.lower() in YAML_SUFFIXES else [path]
    if described := descriptions_in(path):
        return source_files(described[0])
    whole = files_under(path, {".json", ".xml"})
    return list(_labelme_documents(whole, path)) or whole or label_files(path)


def _load_folder(folder: Path, expected: Skeleton | None, images: Path | None) -> tuple[Any, bool]:
    whole = descriptions_in(folder)
    if not whole:
        whole = files_under(folder, {".json", ".xml"})
        if documents := _labelme_documents(whole, folder):
            return read_labelme(documents, folder, expected, images), False
    if len(whole) == 1 and (whole[0].suffix.lower() in YAML_SUFFIXES or not label_files(folder)):
        with complaints_about(whole[0].relative_to(folder)):
            return load_as_coco(whole[0], expected, images)
    if whole:
        names = ", ".join(
            str(each.relative_to(folder)) for each in [*whole, *label_files(folder)][:3]
        )
        raise InputError(f"holds several sets of labels, such as {names}; give one of them")
    if not label_files(folder):
        raise InputError("holds no .json, .xml or .txt labels; check the path")
    return read_yolo(folder, expected, images), False


def _labelme_documents(files: list[Path], folder: Path) -> dict[Path, Any]:
    documents = {}
    for file in files:
        if file.suffix.lower() == ".json":
            with complaints_about(file.relative_to(folder)):
                document = load_json(file)
            if is_labelme(document):
                documents[file] = document | {"imageData": None}  # a whole image, in each file
    return documents
