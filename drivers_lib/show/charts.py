"""Figures. A common chart is a small record that PowerPoint can draw too; others are pictures."""

import io
import sys
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import FigureBase
from matplotlib.ticker import MaxNLocator

from drivers_lib.show import theme
from drivers_lib.show.exhibit import Exhibit, Record, captioned
from drivers_lib.show.numbers import number

Values: TypeAlias = Sequence[float] | np.ndarray | pd.Series
Drawing: TypeAlias = Axes | FigureBase
GAPS = np.array([7, 13, 20, 30, 42, 55, 72, 92, 115])  # pixels between a point and its label
# Beside the point is the easiest place to read, so those directions come first.
ANGLES = np.radians([0, 180, 90, 270, 30, 330, 150, 210, 60, 300, 120, 240])


@dataclass(frozen=True)
class Chart:
    """`data` has a column for each series. Its index holds the categories, or a line's x values.

    A scatter's two columns are x and y, and its index labels the points.
    """

    kind: Literal["bar", "column", "line", "scatter", "pie"]
    data: pd.DataFrame
    x_label: str = ""  # the horizontal axis, which carries a bar's value
    y_label: str = ""
    format: str = ""  # of the values; a scatter's y
    x_format: str = ""  # of a line's or a scatter's x
    low: Values | None = None  # intervals, for a single series of bars or columns, or a line
    high: Values | None = None
    accented: Values | None = None  # flags the bars or columns that take the second colour
    crosshair: tuple[float, float] | None = None  # divides a scatter into quadrants
    quadrants: Sequence[str] = ()  # their names: upper left and right, then lower left and right
    muted: Values | None = None  # flags the bars or points that are grey, so that others stand out


@dataclass(eq=False)
class Figure(Exhibit):
    """A Chart, which is native on a slide, or else your own drawing, by its figure or its axes.

    Its alt text is the caption and the finding, unless one is given.
    """

    drawing: Chart | Drawing
    caption: str
    _: KW_ONLY
    alt: str = ""
    finding: str = ""
    note: str = ""
    base: str = ""  # who it rests on, if not those that the title names
    slide: bool = False

    @theme.applied()
    def render(self) -> tuple[Markup, Record]:
        alt = self.alt or f"{self.caption.rstrip('.')}. {self.finding}".strip()
        words = {"caption": self.caption, "finding": self.finding, "note": self.note}
        record: Record = {"kind": "figure", "alt": alt, **words, "slide": self.slide}
        record["base"] = self.base
        drawing = self.drawing
        if isinstance(drawing, Chart):
            chart, drawing = drawing, draw(drawing)
            record["chart"] = _native(chart, drawing)
        elif self.slide:
            record["png"] = _encode(drawing, "png", dpi=170)
        # Or Jupyter would show one of pyplot's figures a second time.
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close(drawing.get_figure(root=True))
        return captioned("figure", image_html(drawing, alt), **words), record


@theme.applied()
def image_html(drawing: Drawing, alt: str) -> Markup:
    """The bare picture, for a widget."""
    svg = _encode(drawing, "svg", metadata=dict.fromkeys(["Date", "Creator", "Type", "Format"]))
    return Markup('<img alt="{}" src="data:image/svg+xml;base64,{}">').format(alt, svg)


def draw(spec: Chart, ax: Axes | None = None) -> Axes:
    painters = {"bar": _bars, "column": _bars, "line": _lines, "scatter": _scatter, "pie": _pie}
    return painters[spec.kind](spec, ax)


def _native(spec: Chart, ax: Axes) -> Record:
    native: Record = {key: value for key, value in vars(spec).items() if key != "data"}
    native["index"] = spec.data.index
    native["series"] = [{"name": str(name), "values": each} for name, each in spec.data.items()]
    if spec.kind == "scatter":
        native["labels"] = [(label.get_text(), *label.get_position()) for label in ax.texts]
    return native


def _encode(drawing: Drawing, kind: str, **options: Any) -> str:
    buffer, figure = io.BytesIO(), drawing.get_figure(root=True)
    assert figure is not None
    figure.savefig(buffer, format=kind, **options)
    return b64encode(buffer.getvalue()).decode()


def _bars(spec: Chart, ax: Axes | None) -> Axes:
    groups, series = spec.data.shape
    lying = spec.kind == "bar"
    labels = [theme.wrap(name, 44 if lying else max(6, 88 // groups)) for name in spec.data.index]
    lines = max(label.count("\n") for label in labels) + 1
    row_height = max(0.1 + 0.14 * lines, 0.08 + 0.15 * series)
    ax = ax or theme.axes(height=0.6 + 0.3 * (series > 1) + groups * row_height if lying else 3.0)
    thickness = 0.72 / series
    for place, (name, column) in enumerate(spec.data.items()):
        values = column.to_numpy(float)
        middles = np.arange(groups) + (place - (series - 1) / 2) * thickness
        accented = np.zeros(groups) if spec.accented is None else spec.accented
        colors = list(np.where(accented, theme.ACCENT, f"C{place}"))
        (ax.barh if lying else ax.bar)(middles, values, thickness, color=colors, label=f" {name}")
        ends = values
        if spec.low is not None and spec.high is not None:
            whiskers = ax.hlines if lying else ax.vlines
            whiskers(middles, spec.low, spec.high, color=theme.INK, linewidth=0.9)
            ends = np.where(values < 0, np.fmin(spec.low, values), np.fmax(spec.high, values))
        if lying or groups * series <= 16:
            for middle, end, value in zip(middles, ends, values, strict=True):
                _label_bar(ax, number(value, spec.format), middle, end, lying)

    names, amounts = (ax.yaxis, ax.xaxis) if lying else (ax.xaxis, ax.yaxis)
    names.set_ticks(range(groups), labels)
    names.set_tick_params(length=0)
    amounts.grid(True)
    ax.set_axisbelow(True)  # the axes may be the user's
    (ax.axvline if lying else ax.axhline)(0, color=theme.MUTED, linewidth=0.6)
    ax.spines["left" if lying else "bottom"].set_visible(False)
    if lying:
        ax.margins(x=0.12)
        ax.set_ylim(groups - 0.5, -0.5)
    else:
        ax.margins(y=0.12)
    _format_axis(amounts, spec.format)
    return _finish(ax, spec, legend=series > 1)


def _label_bar(ax: Axes, words: str, middle: float, end: float, lying: bool) -> None:
    gap = -3 if end < 0 else 3
    away = ("right", "top") if end < 0 else ("left", "bottom")
    point, offset = ((end, middle), (gap, 0)) if lying else ((middle, end), (0, gap))
    ha, va = (away[0], "center") if lying else ("center", away[1])
    ax.annotate(
        words, point, offset, textcoords="offset points", ha=ha, va=va, fontsize=8, in_layout=False
    )


def _lines(spec: Chart, ax: Axes | None) -> Axes:
    ax = ax or theme.axes()
    for name, column in spec.data.items():
        values = column.dropna()
        ax.plot(values.index, values, marker="o" if len(values) <= 25 else "", label=f" {name}")
    ax.grid(True)
    if spec.data.index.dtype.kind in "iu":
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    _format_axis(ax.xaxis, spec.x_format)
    _format_axis(ax.yaxis, spec.format)
    return _finish(ax, spec, legend=spec.data.shape[1] > 1)


def _scatter(spec: Chart, ax: Axes | None) -> Axes:
    ax = ax or theme.axes(height=4.6)
    points = spec.data.to_numpy(float)
    ax.scatter(points[:, 0], points[:, 1], s=26, zorder=3)
    ax.margins(0.16, 0.1)
    if spec.crosshair:
        ax.axvline(spec.crosshair[0], color=theme.MUTED, linewidth=0.6, linestyle="--")
        ax.axhline(spec.crosshair[1], color=theme.MUTED, linewidth=0.6, linestyle="--")
    _format_axis(ax.xaxis, spec.x_format)
    _format_axis(ax.yaxis, spec.format)
    _finish(ax, spec, legend=False)
    _label_points(ax, points, [theme.wrap(name, 24) for name in spec.data.index])
    return ax


def _label_points(ax: Axes, points: np.ndarray, labels: Sequence[str]) -> None:
    """Give each label the nearest free place, highest point first. This fixes the layout."""
    figure = ax.get_figure(root=True)
    assert figure is not None
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    pixels = ax.transData.transform(points)
    taken = np.hstack([pixels - 4, pixels + 4])  # boxes: left, bottom, right, top
    frame = np.array(ax.get_window_extent().extents)
    gaps = np.repeat(GAPS, len(ANGLES))[:, None]
    directions = np.tile(np.c_[np.cos(ANGLES), np.sin(ANGLES)], (len(GAPS), 1))
    style: dict[str, Any] = {"fontsize": 7.5, "ha": "center", "va": "center"}
    texts = [ax.text(x, y, words, **style) for (x, y), words in zip(points, labels, strict=True)]
    for point in np.argsort(-points[:, 1], kind="stable"):
        label = texts[point]
        half = np.array(label.get_window_extent().size) * 0.52 + 1
        reach = directions / np.abs(directions).max(axis=1, keepdims=True)
        centres = pixels[point] + reach * (gaps + half)
        boxes = np.hstack([centres - half, centres + half])
        outside = (2 * half).prod() - _overlap(boxes, frame[None])[:, 0]
        best = np.argmin(np.round(_overlap(boxes, taken).sum(axis=1) + outside))
        taken = np.vstack([taken, boxes[best]])
        to_data = ax.transData.inverted().transform
        label.set_position(tuple(to_data(centres[best])))
        if gaps[best, 0] > GAPS[0]:
            edge = np.clip(pixels[point], boxes[best, :2], boxes[best, 2:])
            leader = to_data([pixels[point], edge]).T
            ax.plot(*leader, color=theme.MUTED, linewidth=0.5, scalex=False, scaley=False)


def _overlap(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The area that each of `boxes` shares with each of `others`."""
    lows = np.maximum(boxes[:, None, :2], others[None, :, :2])
    highs = np.minimum(boxes[:, None, 2:], others[None, :, 2:])
    return np.clip(highs - lows, 0, None).prod(axis=2)


def _pie(spec: Chart, ax: Axes | None) -> Axes:
    ax = ax or theme.axes(height=3.2)
    shares = spec.data.iloc[:, 0]
    ax.pie(shares, startangle=90, counterclock=False, wedgeprops={"edgecolor": "white"})
    labels = [theme.wrap(f"{number(v, spec.format)}  {name}", 50) for name, v in shares.items()]
    ax.legend(ax.patches, labels, loc="center left", bbox_to_anchor=(1, 0.5), labelspacing=0.8)
    return ax


def _format_axis(axis: Axis, spec: str) -> None:
    if spec.endswith("%"):
        axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(lambda value, _: number(round(100 * value, 10), ".10g") + "%")
    else:
        axis.set_major_formatter(lambda value, _: number(round(value, 12), ",.10g"))


def _finish(ax: Axes, spec: Chart, *, legend: bool) -> Axes:
    ax.set(xlabel=theme.wrap(spec.x_label, 70), ylabel=theme.wrap(spec.y_label))
    if legend:
        theme.legend_above(ax)
    return ax
