"""The one look of every chart."""

import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.rcsetup import cycler
from matplotlib.text import Text
from matplotlib.ticker import LogFormatter, LogFormatterMathtext

from drivers_lib.core.records import palette

# Places in the palette, so that a brand's colours reach every chart.
PRIMARY, ACCENT = "C0", "C1"
INK, MUTED, FAINT = "#1f2933", "#6b7480", "#dfe3e8"
GREY = "#b4bcc6"  # for the bars and points that should not stand out
WIDTH = 7.6  # inches; fills the report's column

STYLE: dict[Any, Any] = {
    # Matplotlib brings DejaVu, so the layout is the same on every machine.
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


_plotting = ContextVar("plotting", default=False)
_applied = ContextVar("applied", default=False)


class ThemedFigure(Figure):
    """Its texts are shown as typed, whenever they were added."""

    def draw(self, renderer: RendererBase) -> None:
        plain_log_ticks(self)
        with applied():
            for text in self.findobj(Text):
                text.set_parse_math(False)
            engine = self.get_layout_engine()
            if self.canvas.is_saving() and isinstance(engine, ConstrainedLayoutEngine):
                engine.execute(self)  # all that saving wants of the first of its two draws
            else:
                super().draw(renderer)


def axes(
    rows: int = 1, columns: int = 1, *, height: float = 3.2, width: float = WIDTH, **options: Any
) -> Any:
    """New axes in the theme, as `Figure.subplots` returns them, on a figure of their own."""
    # A browser draws the labels, with its own fonts for the scripts that ours lacks.
    warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
    size: dict[str, Any] = {"figsize": (width, height), "layout": "constrained"}
    with applied():
        if _plotting.get():
            figure = import_module("matplotlib.pyplot").figure(FigureClass=ThemedFigure, **size)
        else:
            figure = ThemedFigure(**size)
        made = figure.subplots(rows, columns, **options)
    for ax in figure.axes:  # ticks are made later, when the user's own settings are back
        ax.tick_params(labelsize=STYLE["font.size"], color=MUTED, labelcolor=INK)
    return made


def plain_log_ticks(figure: Figure) -> None:
    """A log axis labels itself with formulas, which the theme would print as their source."""
    for axis in (each for ax in figure.axes for each in (ax.xaxis, ax.yaxis)):
        if isinstance(axis.get_major_formatter(), LogFormatterMathtext):
            axis.set_major_formatter("{x:,.12g}")
        if isinstance(axis.get_minor_formatter(), LogFormatterMathtext):
            axis.set_minor_formatter(LogFormatter())


@contextmanager
def applied() -> Iterator[None]:
    """The theme holds in the block, and then the user's own settings come back."""
    if _applied.get():
        yield
        return
    # Not rc_context, which would also undo the start of Jupyter's backend.
    style, token = _style(), _applied.set(True)
    before = {key: matplotlib.rcParams[key] for key in style}
    matplotlib.rcParams.update(style)
    try:
        yield
    finally:
        matplotlib.rcParams.update(before)
        _applied.reset(token)


@contextmanager
def plotting() -> Iterator[None]:
    """For a public `plot_` function, whose new axes are pyplot's."""
    token = _plotting.set(True)
    try:
        with applied():
            yield
    finally:
        _plotting.reset(token)


def _style() -> dict[Any, Any]:
    return STYLE | {"axes.prop_cycle": cycler(color=palette())}


def wrap(label: object, width: int = 42, lines: int = 3) -> str:
    return textwrap.fill(str(label), width, max_lines=lines, placeholder="…")


def letters(ax: Axes) -> int:
    """About how many fit across the figure."""
    return int(12.5 * ax.figure.bbox.width / ax.figure.dpi)


def legend_above(ax: Axes) -> None:
    """Put the legend in a row over the figure, where it hides no data."""
    if _plotting.get():  # the figure may be the user's, with other axes on it
        ax.legend()
        return
    handles, labels = ax.get_legend_handles_labels()
    columns = max(1, min(len(labels), letters(ax) // (max(map(len, labels)) + 6)))
    ax.figure.legend(handles, labels, loc="outside upper center", ncols=columns)
