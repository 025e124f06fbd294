"""Lines: over numbers, or over names such as waves."""

from pptx.chart.data import XyChartData
from pptx.chart.series import LineSeries
from pptx.enum import chart as xl
from pptx.enum.chart import XL_LABEL_POSITION as Side
from pptx.util import Pt

from drivers_lib.core.records import ShownChart
from drivers_lib.export.office.boxes import Box
from drivers_lib.export.office.paints import RULE, Paints, fill
from drivers_lib.export.office.plot import (
    LEGEND,
    SIZE,
    Limits,
    Plot,
    all_values,
    category_data,
    element,
    mark,
    within_axes,
)
from drivers_lib.export.office.words import LINE_HEIGHT, abridged, formatted, text_width

MOST_MARKERS, MOST_VALUES, LONGEST_NAME = 25, 14, 30


def lines(spec: ShownChart, room: Box, paints: Paints) -> Plot:
    draw = _over_names if any(isinstance(x, str) for x in spec["index"]) else _over_numbers
    return draw(spec, room, paints)


def _over_numbers(spec: ShownChart, room: Box, paints: Paints) -> Plot:
    data = XyChartData()
    for line in spec["series"]:
        series = data.add_series(line["name"])
        for point in zip(spec["index"], line["values"], strict=True):
            if None not in point:
                series.add_data_point(*point)
    plot = Plot(xl.XL_CHART_TYPE.XY_SCATTER_LINES, data, room, paints)
    up = Limits(all_values(spec), spec["format"])
    Limits(spec["index"], spec["x_format"]).fix(plot.chart.category_axis)
    _style(plot, spec, up)
    # Curves such as ROC's end at one point, where their names would not tell them apart.
    if several := len(spec["series"]) > 1:
        plot.add_legend()
    plot.place(within_axes(room, spec, up).less(top=LEGEND if several else 0))
    if spec["low"] and spec["high"]:
        rows = zip(
            spec["index"], spec["series"][0]["values"], spec["low"], spec["high"], strict=True
        )
        if drawn := [row[1:] for row in rows if None not in row[:2]]:
            plot.add_intervals(*zip(*drawn, strict=True))
    return plot


def _over_names(spec: ShownChart, room: Box, paints: Paints) -> Plot:
    names = [str(name) for name in spec["index"]]
    data, low, high = category_data(spec, names), spec["low"] or [], spec["high"] or []
    spans = [b - a for a, b in zip(low, high, strict=True) if a is not None and b is not None]
    # An area would drop to zero where a value is missing.
    if has_band := len(spans) == len(names) > 1:
        data.add_series("Margin of error: lower end", low)
        data.add_series("Margin of error: width", spans)
    plot = Plot(xl.XL_CHART_TYPE.LINE_MARKERS, data, room, paints)
    up = Limits(all_values(spec), spec["format"], margin=0.08)
    drawn = _style(plot, spec, up)
    inner = within_axes(room, spec, up)
    if text_width("\n".join(names), SIZE) > inner.width / len(names):  # they wrap, or tilt
        inner = inner.less(bottom=30)
    if len(drawn) > 1:
        inner = _name_ends(plot, spec, drawn, inner, up)
    elif len(names) <= MOST_VALUES:
        side = Side.RIGHT if spans and not has_band else Side.ABOVE
        plot.label_values(drawn[0], spec["format"], side, 14)
        drawn[0].data_labels.font.bold = True
    plot.place(inner)
    plot.finish_labels(leaders=True)
    if has_band:
        _make_band(plot)
    elif spans:
        plot.add_intervals(spec["series"][0]["values"], low, high)
    return plot


def _style(plot: Plot, spec: ShownChart, up: Limits) -> list[LineSeries]:
    plot.style(plot.chart.category_axis, spec["x_label"])
    plot.style(plot.chart.value_axis, spec["y_label"], grid=True)
    up.fix(plot.chart.value_axis)
    drawn = list(plot.chart.plots[0].series)[: len(spec["series"])]
    for place, line in enumerate(drawn):
        fill(line.format.line.fill, plot.paints.nth(place))
        line.format.line.width, line.marker.style = Pt(2.5), xl.XL_MARKER_STYLE.NONE
        if len(spec["index"]) <= MOST_MARKERS:
            mark(line.marker, plot.paints.nth(place), 7)
    return drawn


def _name_ends(
    plot: Plot, spec: ShownChart, drawn: list[LineSeries], inner: Box, up: Limits
) -> Box:
    """Name each line at its last point. Returns the plot, less the room that the names take."""
    ends = []
    for line in drawn:
        if known := [(at, value) for at, value in enumerate(line.values) if value is not None]:
            at, value = known[-1]
            words = (
                f"{abridged(line.name, LONGEST_NAME)} {formatted(value, spec['format'] or '.3g')}"
            )
            ends.append((inner.height * (1 - up.share(value)), words, line.points[at]))
    free = 0.0
    for depth, words, point in sorted(ends, key=lambda end: end[0]):
        plot.name(point, words, Side.RIGHT, SIZE, bold=True)
        if depth < free:
            plot.move_label(point, 0, free - depth)
        free = max(depth, free) + SIZE * LINE_HEIGHT
    widest = text_width("\n".join(words for _, words, _ in ends), SIZE)
    return inner.less(right=max(0, widest - inner.width / len(spec["index"]) / 3))


def _make_band(plot: Plot) -> None:
    """Turn the last two lines into stacked areas behind the others, the lower one unseen."""
    area = element("areaChart", '<c:grouping val="stacked"/><c:varyColors val="0"/>')
    lower, width = list(plot.chart.plots[0].series)[-2:]
    lower.format.fill.background()
    fill(width.format.fill, plot.paints.nth(0), RULE)
    for series in (lower, width):
        series.format.line.fill.background()
        for part in series._element.xpath("c:marker | c:smooth"):
            series._element.remove(part)
        area.append(series._element)
    for axis in plot.find("c:lineChart/c:axId"):
        area.append(element("axId", "", f'val="{axis.get("val")}"'))
    plot.find("c:lineChart")[0].addprevious(area)
    # Or the areas would move the first and last points to the plot's edges.
    plot.find("c:valAx/c:majorUnit")[0].addprevious(element("crossBetween", "", 'val="between"'))
