"""Write files that belong together, so that those of two results never mix."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from mmposemask.errors import InputError
from mmposemask.labels.formats.recognise import source_files
from mmposemask.outputs import whole_file

Files = Mapping[Path, bytes | None]  # None for a file that this result does not have


def files_to_replace(files: Files, sources: Iterable[Path], *, overwrite: bool) -> list[Path]:
    """Those that hold something else: refused without `overwrite`, and always if in `sources`."""
    stale = [path for path, new in files.items() if path.exists() and path.read_bytes() != new]
    inputs = {file.resolve() for source in sources if stale for file in source_files(source)}
    for path in stale:
        if path.resolve() in inputs:
            raise InputError(f"{path}: is an input, and would be replaced; write somewhere else")
    if stale and not overwrite:
        raise InputError(f"{stale[0]}: holds another result; write elsewhere or add --overwrite")
    return stale


def write_together(files: Files, sources: Iterable[Path], *, overwrite: bool) -> None:
    """The earlier files go only once all the new ones are on the disk."""
    stale = files_to_replace(files, sources, overwrite=overwrite)
    with ExitStack() as stack:
        for path, content in files.items():
            if content is not None:
                stack.enter_context(whole_file(path)).write_bytes(content)
        for path in stale:
            path.unlink()
