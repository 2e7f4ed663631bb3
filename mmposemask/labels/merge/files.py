"""Merge label files into one, with a table of the disagreements beside it."""

from collections.abc import Sequence
from pathlib import Path

from mmposemask.errors import InputError
from mmposemask.labels.merge.consensus import Disagreement, Merged, merge_labels
from mmposemask.labels.reader import read_labels
from mmposemask.labels.saving import write_together
from mmposemask.labels.writer import encode_labels
from mmposemask.reports.spreadsheet import encode_csv


def merge_files(
    paths: Sequence[Path], out: Path, *, images: Path | None = None, overwrite: bool = False
) -> tuple[Merged, Path]:
    """Write the labels to `out`, on the first file's joints. Also returns the table's path."""
    if len({path.resolve() for path in paths}) < max(2, len(paths)):
        raise InputError("merging needs two or more files; give each labeller's once")
    if out.suffix.lower() != ".json":
        raise InputError(f"{out}: end the name with .json")
    first = read_labels(paths[0], images=images).require_poses(paths[0])
    files = {str(paths[0]): first}
    for path in paths[1:]:
        files[str(path)] = read_labels(path, first.skeleton, images).require_poses(path)
    merged = merge_labels(files)
    table = out.with_suffix(".disagreements.csv")
    rows = [Disagreement._fields, *merged.disagreements]
    contents = {out: encode_labels(merged.labels), table: encode_csv(rows)}
    write_together(contents, paths, overwrite=overwrite)
    return merged, table
