"""Where a YOLO dataset keeps its labels, its images and its description."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal

import msgspec
import yaml

from mmposemask.errors import InputError
from mmposemask.labels.folders import files_under
from mmposemask.labels.schema import complaints_about, convert, read_limited, read_text

logger = logging.getLogger("mmposemask")

YAML_SUFFIXES = (".yaml", ".yml")
MAX_YAML_BYTES = 2**20
_NOTES = ("classes.txt", "labels.txt", "readme", "license", "train.txt", "val.txt", "test.txt")
_LABEL_LINE = re.compile(rb"\W*\d+( +[-\d.e]+){4}")


class Description(msgspec.Struct):
    """A dataset's YAML file."""

    path: str | None = None
    train: str | list[str] | None = None
    val: str | list[str] | None = None
    test: str | list[str] | None = None
    names: dict[int, str | int] | list[str | int] = []
    kpt_shape: tuple[Annotated[int, msgspec.Meta(gt=0, le=1000)], Literal[2, 3]] | None = None
    kpt_names: dict[int | str, list[str | int]] = {}
    flip_idx: list[int] | None = None
    info: dict[str, str | bool | int | float | None] = {}


@dataclass(frozen=True)
class Layout:
    description: Description
    files: dict[Path, str]  # each label file, and its image's name without a suffix
    images: Path  # the folder where those names start, unless the user gives another


def find_layout(source: Path) -> Layout:
    """`source` is a dataset's YAML file, a folder of label files, or one of them."""
    source = source.absolute()
    if source.suffix.lower() in YAML_SUFFIXES:
        return _described(source)
    folder = source if source.is_dir() else source.parent
    files = label_files(source) if source.is_dir() else [source]
    nearby = [each for place in (folder, *folder.parents)[:3] for each in descriptions_in(place)]
    with complaints_about(nearby[0] if nearby else ""):
        description = _load(nearby[0]) if nearby else Description()
    twin = _swap(folder, "labels", "images")
    root = twin if twin.is_dir() else folder
    return Layout(description, {file: _stem(file, folder, root) for file in files}, root)


def descriptions_in(folder: Path) -> list[Path]:
    """The YAML files that describe a pose dataset."""
    files = sorted(each for each in folder.glob("*.[yY]*") if each.suffix.lower() in YAML_SUFFIXES)
    small = [each for each in files if each.stat().st_size <= MAX_YAML_BYTES]
    return [each for each in small if b"kpt_shape" in each.read_bytes()]


def label_files(folder: Path) -> list[Path]:
    """The text files, less the lists and notes that datasets keep beside their labels."""
    return [
        each
        for each in files_under(folder, {".txt"})
        if not each.name.lower().startswith(_NOTES) or _LABEL_LINE.match(each.read_bytes())
    ]


def _described(path: Path) -> Layout:
    description = _load(path)
    root = path.parent / PureWindowsPath(description.path or ".").as_posix()
    root = root if root.is_dir() else path.parent  # `path` is often that of another computer
    files: list[Path] = []
    for entries in (description.train, description.val, description.test):
        for entry in [entries] if isinstance(entries, str) else entries or []:
            found = _split_files(root, PureWindowsPath(entry).as_posix())
            if not found:
                logger.warning("%s: found no labels for %r", path, entry)
            files += found
    if not files:
        raise InputError("lists no folder that has labels; mend `train`, or give the labels folder")
    return Layout(description, {file: _stem(file, root, root) for file in files}, root)


def _split_files(root: Path, entry: str) -> list[Path]:
    # Roboflow writes `../train/images` for a folder that lies beside the YAML file.
    place = root / entry if (root / entry).exists() else root / entry.removeprefix("../")
    if not place.is_file():
        return label_files(_swap(place, "images", "labels"))
    listed = [PureWindowsPath(line.strip()) for line in read_text(place).splitlines()]
    images = [place.parent / each.as_posix() for each in listed if each.name]
    files = [_swap(image, "images", "labels").with_suffix(".txt") for image in images]
    return [file for file in files if file.is_file()]


def _stem(file: Path, folder: Path, images: Path) -> str:
    name = file.relative_to(folder) if file.is_relative_to(folder) else Path(file.name)
    twin = _swap(name, "labels", "images")
    return (twin if (images / twin).parent.is_dir() else name).with_suffix("").as_posix()


def _swap(path: Path, old: str, new: str) -> Path:
    """YOLO's rule: labels and images differ in the last folder with one of those names."""
    parts = list(path.parts)
    if old in parts:
        parts[len(parts) - 1 - parts[::-1].index(old)] = new
    return Path(*parts)


def _load(path: Path) -> Description:
    try:
        document: Any = yaml.safe_load(read_limited(path, MAX_YAML_BYTES))
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"is not valid YAML ({' '.join(str(error).split())}); mend it") from None
    return convert(document, Description, "YOLO")
