"""Read a CSV file that somebody typed, or saved from a spreadsheet."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mmposemask.clock import seconds
from mmposemask.errors import InputError
from mmposemask.labels.schema import complaints_about, read_text

_NUMBER = re.compile(r"[-+]?(\d{1,9}([.,]\d*)?|[.,]\d+)([eE][-+]?0?\d)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_FORMULA_GUARD = re.compile(r"^'(?=[-=+@])")


def word_key(text: str) -> str:
    """The spelling under which `Hand Raised` and `hand-raised` are `hand_raised`."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


@dataclass(frozen=True)
class Row:
    place: str  # the file and the line, for messages
    cells: dict[str, str]  # by the `word_key` of their column
    decimal_mark: str  # the one that goes with the file's delimiter

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def fault(self, column: str, remedy: str) -> InputError:
        return InputError(f"{self.place}: {column} is {self[column][:40]!r}; {remedy}")

    def choice(self, column: str, choices: Collection[str]) -> str:
        for choice in choices:
            if word_key(choice) == word_key(self[column]):
                return choice
        raise self.fault(column, f"write one of {', '.join(choices)}")

    def number(self, column: str) -> float:
        text = self[column]
        if not _NUMBER.fullmatch(text):
            raise self.fault(column, "write a plain number")
        if (grouped := _GROUPED.fullmatch(text)) and grouped[1] != self.decimal_mark:
            raise self.fault(column, "that may be thousands or a fraction, so take the mark out")
        return float(text.replace(",", "."))

    def time(self, column: str) -> float:
        """Seconds, from a number of them or from [H:]MM:SS."""
        if ":" not in self[column]:
            return self.number(column)
        try:
            return seconds(self[column].replace(",", "."))
        except ValueError:
            raise self.fault(column, "write seconds, or [H:]MM:SS from the video's start") from None


def read_rows(path: Path, columns: Sequence[str]) -> list[Row]:
    """The rows under the header that names `columns`, less empty ones and `# comments`."""
    with complaints_about(path):
        text = read_text(path)
    for delimiter, mark in (",", "."), (";", ","), ("\t", "."):
        for number, header in _records(path, text, delimiter, strict=False):
            names = [word_key(cell) for cell in header]
            if set(columns) <= set(names):
                if twice := [name for name in columns if names.count(name) > 1]:
                    raise InputError(f"{path}: has two columns named {twice[0]}; keep one")
                records = _records(path, text, delimiter, strict=True)
                return list(_under_header(path, records, number, names, mark))
    raise InputError(f"{path}: has no header row of {', '.join(columns)}; add it, and save as CSV")


def _under_header(
    path: Path, records: Iterator[tuple[int, list[str]]], header: int, names: list[str], mark: str
) -> Iterator[Row]:
    for number, cells in records:
        place = f"{path}: line {number}"
        if number < header and sum(map(bool, cells)) > 3:  # more than a title has
            raise InputError(f"{place} stands above the header; move it below")
        if number > header and [word_key(cell) for cell in cells] != names:
            if any(cells[len(names) :]):
                raise InputError(f"{place} has more cells than the header; look for a stray comma")
            yield Row(place, dict(zip(names, cells, strict=False)), mark)


def _records(
    path: Path, text: str, delimiter: str, *, strict: bool
) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        for record in reader:
            cells = [_FORMULA_GUARD.sub("", cell.strip()) for cell in record]
            if any(cells[1:]) or (any(cells) and not cells[0].startswith("#")):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{path}: line {reader.line_num}: {error}; check its quotes") from None
