"""CSV whose text stays text in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence


def spreadsheet_text(text: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    return f"'{text}" if text.startswith(tuple("=+-@\t\r")) else text


def encode_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 with the byte order mark by which Excel knows it."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig", errors="replace")
