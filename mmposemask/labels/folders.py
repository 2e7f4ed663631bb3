"""List the files of a user's folder."""

import logging
from collections.abc import Collection
from os import walk
from pathlib import Path

logger = logging.getLogger("mmposemask")


def files_under(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """Files at any depth and in linked folders, in order, less hidden ones such as `._a.jpg`."""
    files = []
    for parent, folders, names in walk(folder, onerror=_report, followlinks=True):
        folders[:] = [n for n in folders if not n.startswith(".") and not _loops(Path(parent, n))]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(file for file in files if file.suffix.lower() in suffixes)


def _loops(folder: Path) -> bool:
    """Whether it is a link that leads back to a folder on the way to it."""
    return folder.is_symlink() and any(
        each.resolve().is_relative_to(folder.resolve()) for each in folder.parents
    )


def _report(error: OSError) -> None:
    if isinstance(error, PermissionError):
        logger.warning("%s: leaving out this folder; check its permissions", error.filename)
