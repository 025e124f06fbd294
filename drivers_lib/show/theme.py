"""The one look of every chart."""

import textwrap
import warnings
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from drivers_lib.core.records import palette

# Places in the palette, so that a brand's colours reach every chart.
PRIMARY, ACCENT = "C0", "C1"
INK, MUTED, FAINT = "#1f2933", "#6b7480", "#dfe3e8"
WIDTH = 7.6  # inches; fills the report's column

STYLE: dict[Any, Any] = {
    # Verdana has DejaVu's widths, so labels keep their places in browsers that lack it.
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 8.5,
    "text.color": INK,
    "text.parse_math": False,  # "$5 to $10" is a label, not a formula
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.formatter.useoffset": False,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "lines.markersize": 4.5,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "svg.fonttype": "none",
    "svg.hashsalt": "drivers",
}


def axes(
    rows: int = 1, columns: int = 1, *, height: float = 3.2, width: float = WIDTH, **options: Any
) -> Any:
    """New axes in the theme, as `Figure.subplots` returns them, on a figure of their own."""
    # A browser draws the labels, with its own fonts for the scripts that ours lacks.
    warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
    matplotlib.rcParams.update(STYLE)
    matplotlib.rcParams["axes.prop_cycle"] = cycler(color=palette())
    return Figure(figsize=(width, height), layout="constrained").subplots(rows, columns, **options)


def wrap(label: object, width: int = 42, lines: int = 3) -> str:
    return textwrap.fill(str(label), width, max_lines=lines, placeholder="…")


def legend_above(ax: Any) -> None:
    """Put the legend in a row over the figure, where it hides no data."""
    handles, labels = ax.get_legend_handles_labels()
    columns = max(1, min(len(labels), 95 // (max(map(len, labels)) + 6)))
    ax.figure.legend(handles, labels, loc="outside upper center", ncols=columns)
