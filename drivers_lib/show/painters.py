"""A Chart drawn by matplotlib."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_hex
from matplotlib.ticker import MaxNLocator

from drivers_lib.core.colors import readable
from drivers_lib.show import theme
from drivers_lib.show.numbers import number
from drivers_lib.show.point_labels import label_points
from drivers_lib.show.spec import Chart

MOST_VALUES = 16  # that a wide chart prints at its columns or along its line
CORNERS = [("left", "top"), ("right", "top"), ("left", "bottom"), ("right", "bottom")]


def axes_for(spec: Chart, width: float) -> Axes:
    if spec.kind != "bar":
        height = {"column": 3.0, "line": 2.9, "scatter": 4.6, "pie": 3.2}[spec.kind]
        if spec.kind == "scatter" and width < height:
            height = 6.0  # its labels need the room
        return theme.axes(height=height, width=width)
    groups, series = spec.data.shape
    lines = max((theme.wrap(name, 44).count("\n") + 1 for name in spec.data.index), default=1)
    row = max(0.12 + 0.14 * lines, 0.08 + 0.15 * series)
    return theme.axes(height=(0.9 if series > 1 else 0.6) + groups * row, width=width)


def paint(spec: Chart, ax: Axes, *, final: bool = True) -> None:
    """On axes that are not `final`, lines get a legend: new limits could hide a name at an end."""
    if spec.kind == "scatter":
        _scatter(spec, ax)
    elif spec.kind == "line":
        _lines(spec, ax, final)
    elif spec.kind == "pie":
        _pie(spec, ax)
    else:
        _bars(spec, ax)


def _bars(spec: Chart, ax: Axes) -> None:
    groups, series = spec.data.shape
    lying, room = spec.kind == "bar", theme.letters(ax)
    thickness = 0.7 / series
    for place, (name, column) in enumerate(spec.data.items()):
        values, colors = column.to_numpy(float, na_value=np.nan), spec.colors(place)
        middles = np.arange(groups) + (place - (series - 1) / 2) * thickness
        (ax.barh if lying else ax.bar)(middles, values, thickness, color=colors, label=f" {name}")
        if spec.low is not None:
            # Along the bar's edge, which leaves its end free for the value.
            whiskers, edges = ax.hlines if lying else ax.vlines, middles + thickness / 2
            whiskers(edges, *spec.intervals().T, color=theme.INK, linewidth=0.9)
        if lying or groups * series <= min(MOST_VALUES, room // 5):
            for middle, value in zip(middles, values, strict=True):
                _label_bar(ax, number(value, spec.format), middle, value, lying)

    names, amounts = (ax.yaxis, ax.xaxis) if lying else (ax.xaxis, ax.yaxis)
    width = 44 if lying else max(6, room // max(groups, 1))
    names.set_ticks(range(groups), [theme.wrap(name, width) for name in spec.data.index])
    ax.tick_params(length=0)
    amounts.grid(True)
    ax.set_axisbelow(True)  # the axes may be the user's
    (ax.axvline if lying else ax.axhline)(0, color=theme.MUTED, linewidth=0.6)
    ax.spines[:].set_visible(False)
    if lying:
        ax.margins(x=0.12)
        ax.set_ylim(groups - 0.5, -0.5)
    else:
        ax.margins(y=0.12)
    _format_axis(amounts, spec.format)
    _finish(ax, spec, legend=series > 1)


def _label_bar(ax: Axes, words: str, middle: float, end: float, lying: bool) -> None:
    gap = -3 if end < 0 else 3
    away = ("right", "top") if end < 0 else ("left", "bottom")
    point, offset = ((end, middle), (gap, 0)) if lying else ((middle, end), (0, gap))
    ha, va = (away[0], "center") if lying else ("center", away[1])
    _write(ax, words, point, offset, ha=ha, va=va, in_layout=False)


def _write(
    ax: Axes, words: str, point: tuple[float, float], offset: tuple[float, float], **style: Any
) -> None:
    ax.annotate(words, point, offset, textcoords="offset points", **style)


def _lines(spec: Chart, ax: Axes, final: bool) -> None:
    index, values = spec.data.index, spec.data.to_numpy(float, na_value=np.nan)
    named = index.dtype.kind not in "iuf"
    x = np.arange(len(index)) if named else index.to_numpy(float)
    colors = []
    for name, y in zip(spec.data, values.T, strict=True):
        known = ~np.isnan(y)
        (line,) = ax.plot(x[known], y[known], marker="o" if known.sum() <= 25 else "")
        line.set_label(f" {name}")
        colors.append(to_hex(line.get_color()))
    if spec.low is not None:
        ax.fill_between(x, *spec.intervals().T, color=colors[0], alpha=0.13, linewidth=0)
    ax.yaxis.grid(True)
    ax.yaxis.set_tick_params(length=0)
    ax.spines["left"].set_visible(False)
    if named:
        _name_ticks(ax, list(index.astype(str)))
    else:
        if index.dtype.kind in "iu":
            ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        _format_axis(ax.xaxis, spec.x_format)
    _format_axis(ax.yaxis, spec.format)
    several = len(colors) > 1
    if named and not several:
        _label_values(ax, values[:, 0], spec.format, colors[0])
    direct = several and final and _name_lines(ax, spec, x, values, colors)
    _finish(ax, spec, legend=several and not direct)


def _name_ticks(ax: Axes, names: list[str]) -> None:
    """As many as fit, counted back from the latest."""
    room = theme.letters(ax) - 5
    longest = max((len(word) for name in names for word in name.split()), default=1)
    step = max(1, math.ceil(len(names) * (longest + 2) / room))
    places = range(len(names) - 1, -1, -step)[::-1]
    width = max(longest, room // max(len(places), 1) - 1)
    ax.set_xticks(places, [theme.wrap(names[place], width) for place in places])


def _label_values(ax: Axes, values: np.ndarray, spec: str, color: str) -> None:
    """Every value if there is room, or else the first and the last."""
    known = np.flatnonzero(np.isfinite(values))
    roomy = len(values) <= min(MOST_VALUES, theme.letters(ax) // 6)
    ax.margins(0.06, 0.14)
    for order, place in enumerate(known):
        if roomy or place in known[[0, -1]]:
            dips = values[place] < values[known[max(order - 1, 0) : order + 2]].mean()
            style: dict[str, Any] = {"ha": "center", "va": "top" if dips else "bottom"}
            if place == known[-1]:
                style |= {"color": readable(color), "weight": "bold", "size": 11}
            words = number(values[place], spec)
            _write(ax, words, (int(place), values[place]), (0, -7 if dips else 5), **style)


def _name_lines(
    ax: Axes, spec: Chart, x: np.ndarray, values: np.ndarray, colors: list[str]
) -> bool:
    """Name each line at its end. Returns False if the ends are too close to tell apart."""
    if not len(x):
        return False
    names = [theme.wrap(name, theme.letters(ax) // 4) for name in spec.data]
    ends, points = values[x.argmax()], ax.bbox.height * 72 / ax.figure.dpi
    heights = ends / np.ptp(ax.get_ylim()) * points
    halves = np.array([5.5 * (name.count("\n") + 1) for name in names])
    order, spread = np.argsort(heights), heights.copy()
    for below, above in pairwise(order):
        spread[above] = max(spread[above], spread[below] + halves[below] + halves[above])
    nudges = spread - heights - (spread - heights).mean()
    if not (np.diff(heights[order]).min() > 2 and np.abs(nudges).max() < 12):  # or one is NaN
        return False
    for name, end, nudge, color in zip(names, ends, nudges, colors, strict=True):
        _write(ax, name, (x.max(), end), (7, nudge), va="center", color=readable(color))
    return True


def _scatter(spec: Chart, ax: Axes) -> None:
    points = spec.data.to_numpy(float, na_value=np.nan)
    muted = np.zeros(len(points), bool) if spec.muted is None else np.asarray(spec.muted, bool)
    sizes = np.where(muted, 30, 46)
    x, y = points.T[:2]
    ax.scatter(x, y, sizes, spec.colors(), edgecolors="white", linewidths=0.5, zorder=3)
    ax.margins(0.16, 0.14)
    _format_axis(ax.xaxis, spec.x_format)
    _format_axis(ax.yaxis, spec.format)
    if spec.crosshair:
        ax.axvline(spec.crosshair[0], color=theme.GREY, linewidth=0.8, linestyle="--")
        ax.axhline(spec.crosshair[1], color=theme.GREY, linewidth=0.8, linestyle="--")
        if spec.quadrants:
            _name_quadrants(ax, spec, spec.crosshair)
    _finish(ax, spec, legend=False)
    labels = [
        theme.wrap(name, min(26, theme.letters(ax) // 3), lines=5) for name in spec.data.index
    ]
    stressed = ~muted if muted.any() else muted
    label_points(ax, points[:, :2], labels, stressed, spec.crosshair)


def _name_quadrants(ax: Axes, spec: Chart, crosshair: tuple[float, float]) -> None:
    """In the corners, with the axes widened until each name lies in its own quadrant."""
    for place, (axis, limits) in enumerate([(ax.xaxis, "xlim"), (ax.yaxis, "ylim")]):
        middle = crosshair[place]
        low, high = axis.get_view_interval()
        least = 0.45 * max(middle - low, high - middle)
        low, high = min(low, middle - least), max(high, middle + least)
        ax.set(**{limits: (low, high)})
        if low < 0 <= spec.data.iloc[:, place].min():  # that room is for words, not values
            axis.set_ticks([tick for tick in axis.get_majorticklocs() if 0 <= tick <= high])
    for name, (ha, va) in zip(spec.quadrants, CORNERS, strict=True):
        x, y = 0.015 if ha == "left" else 0.995, 0.015 if va == "bottom" else 0.995
        words = theme.wrap(name, theme.letters(ax) // 3)
        ax.text(x, y, words, transform=ax.transAxes, ha=ha, va=va, c=theme.MUTED, style="italic")


def _pie(spec: Chart, ax: Axes) -> None:
    shares = spec.data.iloc[:, 0]
    ax.pie(shares, startangle=90, counterclock=False, wedgeprops={"edgecolor": "white"})
    labels = [theme.wrap(f"{number(v, spec.format)}  {name}", 50) for name, v in shares.items()]
    ax.legend(ax.patches, labels, loc="center left", bbox_to_anchor=(1, 0.5), labelspacing=0.8)


def _format_axis(axis: Axis, spec: str) -> None:
    if spec.endswith("%"):
        axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(lambda value, _: number(round(100 * value, 10), ".10g") + "%")
    else:
        axis.set_major_formatter(lambda value, _: number(round(value, 12), ",.10g"))


def _finish(ax: Axes, spec: Chart, *, legend: bool) -> None:
    ax.set(
        xlabel=theme.wrap(spec.x_label, min(70, theme.letters(ax))), ylabel=theme.wrap(spec.y_label)
    )
    if legend:
        theme.legend_above(ax)
