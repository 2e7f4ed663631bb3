"""A picture of a keypoint template."""

import io
import textwrap

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

# The paper's four heat levels: blue, orange, bright red, dark red.
_LEVELS = ListedColormap(["#4575b4", "#f4a340", "#e5352b", "#8b0f16"])


def plot_template(weights: np.ndarray, caption: str) -> bytes:
    """A PNG of the blocks of `weights`, from 1 to 4, as they lie over a person's box."""
    figure = Figure(figsize=(4.6, 5.6), layout="constrained")
    axes = figure.subplots()
    axes.pcolormesh(weights, cmap=_LEVELS, vmin=0.5, vmax=4.5, edgecolors="white")
    for (row, column), weight in np.ndenumerate(weights):
        axes.text(column + 0.5, row + 0.5, f"{weight:g}", color="white", ha="center", va="center")
    axes.invert_yaxis()
    axes.set(xticks=[], yticks=[], title="Masking weight over a person's box", frame_on=False)
    axes.set_xlabel(textwrap.fill(caption, 56), parse_math=False)  # `wrap` would parse "$"
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=110)
    return png.getvalue()
