"""Bars, columns and pies."""

from copy import deepcopy

from pptx.chart.point import Point
from pptx.chart.series import BarSeries
from pptx.enum import chart as xl
from pptx.enum.chart import XL_LABEL_POSITION as Side
from pptx.oxml.ns import qn
from pptx.oxml.xmlchemy import BaseOxmlElement
from pptx.util import Pt

from drivers_lib.core.records import ShownChart
from drivers_lib.export.office.boxes import Box
from drivers_lib.export.office.paints import GREY, Paints, fill
from drivers_lib.export.office.plot import (
    AXIS_TITLE,
    LEGEND,
    SIZE,
    TICKS,
    Limits,
    Plot,
    all_values,
    category_data,
    element,
)
from drivers_lib.export.office.words import (
    LINE_HEIGHT,
    abridged,
    formatted,
    numbered,
    text_width,
    wrapped,
)

MOST_BARS, MOST_COLUMN_LABELS = 25, 20
NAMES_SHARE = 0.45  # the most of a chart's width that the bars' names take
WIDEST_ROW = 80


def bars(spec: ShownChart, room: Box, paints: Paints) -> Plot:
    lying, several = spec["kind"] == "bar", len(spec["series"]) > 1
    names = [str(name) for name in spec["index"][: MOST_BARS if lying else None]]
    count = max(1, len(names) * len(spec["series"]))
    # Only a line's length shows a margin, so intervals need the axis even beside values.
    labelled = (room.height - LEGEND) / count >= 11 if lying else count <= MOST_COLUMN_LABELS
    has_axis = bool(spec["low"]) or not labelled
    scale = Limits([0.0, *all_values(spec)], spec["format"], margin=0.07)
    margins = TICKS if has_axis or not lying else 0, AXIS_TITLE if spec["x_label"] else 0
    inner = room.less(top=LEGEND if several else 4, right=20, bottom=sum(margins) + 4)
    short, size, value_size = names, SIZE, SIZE
    if lying:
        spare = max(0, inner.height - WIDEST_ROW * count)
        room, inner = room.less(bottom=spare), inner.less(bottom=spare)
        row = inner.height / max(1, len(names))
        size = 14 if row >= 36 else SIZE if row >= 16 else 10
        value_size = min(size, max(9, int(0.85 * inner.height / count)))
        short, width = _fitted(room, names, size, max(1, int(row / (size * LINE_HEIGHT))))
        inner = inner.less(left=width + 16 + (AXIS_TITLE if spec["y_label"] else 0))
    kind = xl.XL_CHART_TYPE.BAR_CLUSTERED if lying else xl.XL_CHART_TYPE.COLUMN_CLUSTERED
    plot = Plot(kind, category_data(spec, short), room, paints)
    plot.note = numbered(names) if short != names else ""
    if lying:  # PowerPoint finds better room for the names of columns, which it may tilt
        plot.place(inner)
    if several:
        plot.add_legend()
    _style_axes(plot, spec, scale, size, has_axis)
    _paint(plot, spec)
    if labelled:
        for series in plot.chart.plots[0].series:
            plot.label_values(series, spec["format"], Side.OUTSIDE_END, value_size)
            _unsign_zeros(series, spec["format"])
    if spec["low"] and spec["high"]:
        plot.add_intervals(plot.chart.plots[0].series[0].values, spec["low"], spec["high"])
        if labelled:
            _clear_intervals(plot, spec, inner, scale, size)
    plot.finish_labels(leaders=False)  # a leader would look like more of an interval
    return plot


def _fitted(room: Box, names: list[str], size: int, lines: int) -> tuple[list[str], float]:
    """Names that fit beside their bars, and the width that they take."""
    width = min(text_width("\n".join(names), size), NAMES_SHARE * room.width)
    short, letters = names, max(map(len, names), default=0)
    while letters > 12 and any(len(wrapped(name, width, size)) > lines for name in short):
        letters = int(0.9 * letters)
        short = [abridged(name, letters) for name in names]
    if len(set(short)) < len(set(names)):  # they must not read as one: the notes tell them apart
        short = [f"{n}. {abridged(name, letters - 4)}" for n, name in enumerate(names, 1)]
    return short, width


def _style_axes(plot: Plot, spec: ShownChart, scale: Limits, size: int, has_axis: bool) -> None:
    names, amounts = plot.chart.category_axis, plot.chart.value_axis
    lying = spec["kind"] == "bar"
    plot.style(names, spec["y_label" if lying else "x_label"])
    plot.style(amounts, spec["x_label" if lying else "y_label"], grid=True)
    scale.fix(amounts)
    names.tick_labels.font.size = Pt(size)
    fill(names.tick_labels.font.fill, plot.paints.ink)
    if lying:  # the first bar is at the top, and the values' axis stays below
        names.reverse_order = True
        plot.find("c:valAx/c:crosses")[0].set("val", "max")
        amounts.tick_label_position = xl.XL_TICK_LABEL_POSITION.NEXT_TO_AXIS
        plot.find("c:catAx/c:noMultiLvlLbl")[0].addprevious(element("tickLblSkip", "", 'val="1"'))
    if not has_axis:
        amounts.has_major_gridlines = False
        amounts.tick_label_position = xl.XL_TICK_LABEL_POSITION.NONE


def _paint(plot: Plot, spec: ShownChart) -> None:
    group = plot.chart.plots[0]
    group.gap_width, group.vary_by_categories = 55, False
    opacity = 0.7 if spec["low"] else 1  # an interval's line must show on its bar
    for place, series in enumerate(group.series):
        fill(series.format.fill, plot.paints.nth(place), opacity)
        series.invert_if_negative = False
        for row, point in enumerate(series.points):
            if spec["muted"] and spec["muted"][row]:
                fill(point.format.fill, GREY)
            elif spec["accented"] and spec["accented"][row]:
                fill(point.format.fill, plot.paints.nth(1), opacity)
    for index in plot.find("c:dPt/c:idx"):
        index.addnext(element("invertIfNegative", "", 'val="0"'))


def _clear_intervals(plot: Plot, spec: ShownChart, inner: Box, scale: Limits, size: int) -> None:
    """Move each value off its interval: beside the line, or past its end if rows are close."""
    series = plot.chart.plots[0].series[0]
    roomy = inner.height / len(series.values) >= 1.7 * size
    rows = zip(series.points, series.values, spec["low"] or [], spec["high"] or [], strict=False)
    for point, value, low, high in rows:
        if value is None or low is None or high is None:
            continue
        _own_label(series, point)
        if spec["kind"] == "column":
            plot.move_label(point, text_width(formatted(value, spec["format"]), size) / 2 + 3, 0)
        elif roomy:
            plot.move_label(point, 0, -0.72 * size)
        else:
            end = min(low, value) if value < 0 else max(high, value)
            plot.move_label(point, inner.width * (scale.share(end) - scale.share(value)), 0)


def _own_label(series: BarSeries, point: Point) -> BaseOxmlElement:
    """A point's own label inherits nothing, so it starts as a copy of the series'."""
    if (label := point.data_label._dLbl) is None:
        shared = series._element.xpath("c:dLbls/*[not(self::c:showLeaderLines or self::c:dLbl)]")
        label = point.data_label._get_or_add_dLbl()
        label[1:] = map(deepcopy, shared)
    return label


def _unsign_zeros(series: BarSeries, spec: str) -> None:
    """Or a value that rounds to nothing would read "-0.0"."""
    zero = formatted(0, spec)
    for point, value in zip(series.points, series.values, strict=False):
        if value and formatted(value, spec) == zero:
            _own_label(series, point).find(qn("c:numFmt")).set("formatCode", f'"{zero}";"{zero}"')


def pie(spec: ShownChart, room: Box, paints: Paints) -> Plot:
    data = category_data(spec, [str(name) for name in spec["index"]])
    plot = Plot(xl.XL_CHART_TYPE.PIE, data, room, paints)
    plot.add_legend(xl.XL_LEGEND_POSITION.RIGHT)
    series = plot.chart.plots[0].series[0]
    for place, point in enumerate(series.points):
        fill(point.format.fill, plot.paints.nth(place))
    plot.label_values(series, spec["format"], Side.OUTSIDE_END, SIZE)
    return plot
