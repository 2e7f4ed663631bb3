"""Lay small pictures out in a titled grid."""

from collections.abc import Sequence

import cv2
import numpy as np

_GAP = 6
_TITLE_HEIGHT = 22
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_FONT_SCALE = 0.5


def contact_sheet(
    rows: Sequence[Sequence[np.ndarray]] | np.ndarray,
    *,
    row_titles: Sequence[str] = (),
    column_titles: Sequence[str] = (),
) -> np.ndarray:
    """One picture of equally long rows of equally sized (H, W, 3) uint8 tiles, on white."""
    tiles = np.asarray(rows)
    row_count, column_count, height, width, _ = tiles.shape
    left = _GAP + max((_text_width(title) + _GAP for title in row_titles), default=0)
    top = _TITLE_HEIGHT if column_titles else _GAP
    column_width = max([width, *map(_text_width, column_titles)])
    xs = range(left, left + column_count * (column_width + _GAP), column_width + _GAP)
    ys = range(top, top + row_count * (height + _GAP), height + _GAP)

    sheet = np.full((ys.stop, xs.stop, 3), 255, np.uint8)
    for y, row in zip(ys, tiles, strict=True):
        for x, tile in zip(xs, row, strict=True):
            sheet[y : y + height, x : x + width] = tile
    for y, title in zip(ys, row_titles, strict=bool(row_titles)):
        _write(sheet, title, (_GAP, y + height // 2 + _GAP))
    for x, title in zip(xs, column_titles, strict=bool(column_titles)):
        _write(sheet, title, (x, top - _GAP))
    return sheet


def _text_width(text: str) -> int:
    return cv2.getTextSize(text, _FONT, _FONT_SCALE, 1)[0][0]


def _write(sheet: np.ndarray, text: str, origin: tuple[int, int]) -> None:
    cv2.putText(sheet, text, origin, _FONT, _FONT_SCALE, (0, 0, 0), 1, cv2.LINE_AA)
