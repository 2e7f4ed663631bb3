"""Build one self-contained HTML page. All text is escaped, so users' names stay text."""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from mmposemask.outputs import write_result

_LONGEST_SIDE = 1280  # pixels; keeps a page of samples small enough to mail


class Page:
    """Blocks in the order added. Figures and images that follow one another share a row."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._blocks: list[dict[str, Any]] = []

    def heading(self, text: str) -> None:
        self._blocks.append({"kind": "heading", "text": text})

    def paragraph(self, text: str, *, warning: bool = False) -> None:
        self._blocks.append({"kind": "paragraph", "text": text, "warning": warning})

    def table(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        """The first column names the rows. The others are set to the right, as numbers are."""
        self._blocks.append({"kind": "table", "header": header, "rows": list(rows)})

    def facts(self, values: Mapping[str, object]) -> None:
        """A few headline figures, each over its name."""
        self._blocks.append({"kind": "facts", "facts": dict(values)})

    def figure(self, figure: Figure | bytes, caption: str = "") -> None:
        """A Matplotlib figure, or the bytes of a PNG."""
        if isinstance(figure, Figure):
            png = io.BytesIO()
            figure.savefig(png, format="png", dpi=150)
            figure = png.getvalue()
        self._picture("figures", "png", figure, caption)

    def image(self, image: np.ndarray, caption: str = "") -> None:
        """A (H, W, 3) uint8 BGR picture, shown as it is: blur its faces first."""
        zoom = _LONGEST_SIDE / max(image.shape[:2])
        if zoom < 1:
            size = [max(1, round(side * zoom)) for side in image.shape[1::-1]]
            image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        _, jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 85])
        self._picture("images", "jpeg", jpeg.tobytes(), caption)

    def html(self) -> str:
        templates = Environment(
            loader=PackageLoader("mmposemask.reports", "."),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
        )
        return templates.get_template("page.html").render(title=self._title, blocks=self._blocks)

    def write(self, path: Path, *, overwrite: bool = True) -> None:
        """Write the page whole. Without `overwrite`, a file that holds another is refused."""
        write_result(path, self.html().encode(errors="replace"), overwrite=overwrite)

    def _picture(self, kind: str, form: str, content: bytes, caption: str) -> None:
        if not self._blocks or self._blocks[-1]["kind"] != kind:
            self._blocks.append({"kind": kind, "pictures": []})
        source = f"data:image/{form};base64,{base64.b64encode(content).decode()}"
        self._blocks[-1]["pictures"].append((source, caption))
