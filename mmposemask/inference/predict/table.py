"""All the poses in an output folder as one long table: a row a joint."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
from pyarrow.csv import CSVWriter
from pyarrow.parquet import ParquetWriter

from mmposemask.errors import InputError
from mmposemask.inference.predict.layout import IMAGES_RECORD, JOURNAL, POSES_SUFFIX, RECORD_SUFFIX
from mmposemask.inference.predict.lines import Line, read_lines
from mmposemask.outputs import own_file
from mmposemask.reports.spreadsheet import spreadsheet_text

_SCHEMA = pa.schema(
    {
        "source": pa.string(),
        "frame": pa.int64(),
        "time": pa.float64(),
        "person": pa.int64(),
        "track_id": pa.int64(),
        "score": pa.float32(),
        "joint": pa.string(),
        "x": pa.float32(),
        "y": pa.float32(),
        "joint_score": pa.float32(),
    }
)
_FRAMES_A_BATCH = 200


class _Record(msgspec.Struct):
    joints: list[str]


def write_table(path: Path, *, overwrite: bool) -> None:
    """Write a .csv or .parquet of every result in its folder, in constant memory."""
    is_csv = path.suffix == ".csv"
    as_text = spreadsheet_text if is_csv else str
    with (
        own_file(path, overwrite=overwrite) as scratch,
        (CSVWriter if is_csv else ParquetWriter)(str(scratch), _SCHEMA) as writer,
    ):
        for name, poses, record in _results(path.parent):
            joints = [as_text(joint) for joint in _joint_names(record)]
            lines = (line for line in read_lines(poses) if line.people)
            while batch := list(islice(lines, _FRAMES_A_BATCH)):
                names = [as_text(line.photo.name if line.photo else name) for line in batch]
                writer.write_table(_rows(batch, names, joints))


def _results(out: Path) -> Iterator[tuple[str, Path, Path]]:
    """The name, the lines and the settings of each result."""
    if (out / IMAGES_RECORD).exists():
        yield "", out / JOURNAL, out / IMAGES_RECORD
    for record in sorted(out.rglob(f"*{RECORD_SUFFIX}")):
        name = record.relative_to(out).as_posix().removesuffix(RECORD_SUFFIX)
        yield name, out / f"{name}{POSES_SUFFIX}", record


def _joint_names(record: Path) -> list[str]:
    try:
        return msgspec.json.decode(record.read_bytes(), type=_Record).joints
    except msgspec.DecodeError as error:
        raise InputError(
            f"{record}: is unfinished or damaged, so no table is written; "
            "predict its input again with --overwrite"
        ) from error


def _rows(lines: list[Line], names: list[str], joints: list[str]) -> pa.Table:
    people = [person for line in lines for person in line.people]
    counts = [len(line.people) for line in lines]
    of_person = np.arange(len(people)).repeat(len(joints))
    of_line = np.arange(len(lines)).repeat(counts)[of_person]
    x, y = np.reshape([person.keypoints for person in people], (-1, 2)).T
    columns = [
        pa.array(names).take(of_line),
        pa.array([line.frame for line in lines], pa.int64()).take(of_line),
        pa.array([line.time for line in lines], pa.float64()).take(of_line),
        np.concatenate([np.arange(count) for count in counts])[of_person],
        pa.array([person.track_id for person in people], pa.int64()).take(of_person),
        np.array([person.score for person in people])[of_person],
        pa.array(joints).take(np.tile(np.arange(len(joints)), len(people))),
        x,
        y,
        np.ravel([person.keypoint_scores for person in people]),
    ]
    return pa.table(columns, names=_SCHEMA.names).cast(_SCHEMA)
