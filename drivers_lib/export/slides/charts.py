"""Native, editable charts, from the record that `show.chart` leaves."""

import io
import math
from collections.abc import Iterable
from typing import Any

from pptx.chart.axis import ValueAxis
from pptx.chart.chart import Chart
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.chart.point import Point
from pptx.chart.series import BarSeries, PieSeries
from pptx.enum import chart as xl
from pptx.enum.dml import MSO_LINE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.slide import Slide
from pptx.util import Pt

from drivers_lib.core.errors import DriversError
from drivers_lib.core.records import ShownChart
from drivers_lib.export.excel import TextWorkbook, excel_format
from drivers_lib.export.slides.shapes import Box, Paint, describe, fill, set_color

MOST_BARS, MOST_LABELS = 25, 28
PLOT_SHARE = 0.88  # about how much of a chart's width or height lies within its axes
TYPES = {
    "bar": xl.XL_CHART_TYPE.BAR_CLUSTERED,
    "column": xl.XL_CHART_TYPE.COLUMN_CLUSTERED,
    "line": xl.XL_CHART_TYPE.XY_SCATTER_LINES_NO_MARKERS,
    "scatter": xl.XL_CHART_TYPE.XY_SCATTER,
    "pie": xl.XL_CHART_TYPE.PIE,
}
NO_LEADER_LINES = (
    f'<c:extLst {nsdecls("c")}><c:ext uri="{{CE6537A1-D6FC-4f65-9D91-7224C49458BB}}" '
    'xmlns:c15="http://schemas.microsoft.com/office/drawing/2012/chart">'
    '<c15:showLeaderLines val="0"/></c:ext></c:extLst>'
)


def add_chart(slide: Slide, box: Box, spec: ShownChart, paints: list[Paint], alt: str) -> None:
    kind = spec["kind"]
    data: Any = _xy_data(spec) if kind in ("line", "scatter") else _category_data(spec)
    # python-pptx annotates both the data that this takes and the frame that it returns wrongly.
    frame: Any = slide.shapes.add_chart(TYPES[kind], *box.lengths, data)
    describe(frame, alt)
    chart = frame.chart
    chart.part.chart_workbook.update_from_xlsx_blob(_workbook(data, spec))
    chart.font.size = Pt(10 if kind == "bar" and len(spec["index"]) > 14 else 12)
    chart.has_title = False
    chart.has_legend = kind == "pie" or len(data) > 1
    if chart.has_legend:
        sides = xl.XL_LEGEND_POSITION
        chart.legend.position = sides.RIGHT if kind == "pie" else sides.TOP
        chart.legend.include_in_layout = False
    if kind != "pie":
        _style_axes(chart, spec)
    painters = {"bar": _bars, "column": _bars, "line": _lines, "scatter": _scatter, "pie": _pie}
    painters[kind](chart, spec, paints * (len(spec["index"]) + len(spec["series"])))


def _category_data(spec: ShownChart) -> CategoryChartData:
    shown = slice(MOST_BARS if spec["kind"] == "bar" else None)
    data = CategoryChartData(number_format=excel_format(spec["format"]))
    data.categories = [str(name) for name in spec["index"][shown]]
    for series in spec["series"]:
        data.add_series(series["name"], series["values"][shown])
    return data


def _xy_data(spec: ShownChart) -> XyChartData:
    is_scatter = spec["kind"] == "scatter"
    xs = spec["series"][0]["values"] if is_scatter else spec["index"]
    if any(isinstance(x, str) for x in xs):
        raise DriversError("A line on a slide needs numbers for its x values. Use a column chart.")
    data = XyChartData()
    for line in spec["series"][1:] if is_scatter else spec["series"]:
        series = data.add_series(line["name"])
        for point in zip(xs, line["values"], strict=True):
            if None not in point:
                series.add_data_point(*point)
    return data


def _workbook(data: CategoryChartData | XyChartData, spec: ShownChart) -> bytes:
    """python-pptx's own workbook would turn a label such as "=1+1" into a formula."""
    with TextWorkbook(buffer := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        data._workbook_writer._populate_worksheet(book, sheet)
        if spec["kind"] == "scatter":
            sheet.write_column(1, 2, spec["index"])
    return buffer.getvalue()


def _style_axes(chart: Chart, spec: ShownChart) -> None:
    across, up = chart.category_axis, chart.value_axis
    up.tick_labels.number_format = excel_format(spec["format"].replace(".1%", ".0%"))
    if spec["kind"] in ("line", "scatter"):
        across.tick_labels.number_format = excel_format(spec["x_format"])
    across.has_major_gridlines = False
    up.has_major_gridlines = spec["kind"] != "scatter"
    if up.has_major_gridlines:
        set_color(up.major_gridlines.format.line.color, "#dfe3e8")
    if spec["kind"] == "bar":
        across.reverse_order = True
        across, up = up, across
    for axis, label in [(across, spec["x_label"]), (up, spec["y_label"])]:
        axis.tick_label_position = xl.XL_TICK_LABEL_POSITION.LOW
        axis.major_tick_mark = xl.XL_TICK_MARK.NONE
        if label:
            axis.axis_title.text_frame.text = label
            font = axis.axis_title.text_frame.paragraphs[0].runs[0].font
            font.size, font.bold = Pt(11), False
    if spec["kind"] == "bar":  # the reversed order has put "low" at the top
        across.tick_label_position = xl.XL_TICK_LABEL_POSITION.HIGH


def _bars(chart: Chart, spec: ShownChart, paints: list[Paint]) -> None:
    plot = chart.plots[0]
    plot.gap_width, plot.vary_by_categories = 45, False
    bars = sum(len(series.values) for series in plot.series)
    for series, paint in zip(plot.series, paints, strict=False):
        fill(series.format.fill, paint)
        series.invert_if_negative = False
        for point, accented in zip(series.points, spec["accented"] or [], strict=False):
            if accented:
                fill(point.format.fill, paints[1])
        if bars <= MOST_LABELS:
            _label_values(series, spec)
            series.data_labels.font.size = Pt(12 if bars <= 16 else 9)
    for point in chart.part._element.xpath(".//c:dPt/c:idx"):
        point.addnext(parse_xml(f'<c:invertIfNegative {nsdecls("c")} val="0"/>'))
    if spec["low"] and spec["high"]:
        _add_intervals(chart, spec["low"], spec["high"])
        span = _scale(chart.value_axis, [0, *spec["low"], *spec["high"]])
        for place, (value, high) in enumerate(zip(series.values, spec["high"], strict=False)):
            if value is not None and high is not None and value >= 0:
                # A label at the bar's end would lie on the interval.
                beyond = 0.8 * max(0, high - value) / span
                shift = (beyond, 0) if spec["kind"] == "bar" else (0, -beyond)
                _move_label(series.points[place], shift, spec["format"])
        # A line from the bar to its label would look like more of the interval.
        chart.part._element.xpath(".//c:ser/c:dLbls")[0].append(parse_xml(NO_LEADER_LINES))


def _add_intervals(chart: Chart, low: list[float | None], high: list[float | None]) -> None:
    values = chart.plots[0].series[0].values
    sides = ""
    for side, ends, sign in [("plus", high, 1), ("minus", low, -1)]:
        points = "".join(
            f'<c:pt idx="{place}"><c:v>{sign * (end - value)}</c:v></c:pt>'
            for place, (value, end) in enumerate(zip(values, ends, strict=False))
            if None not in (value, end)
        )
        count = f'<c:formatCode>General</c:formatCode><c:ptCount val="{len(values)}"/>'
        sides += f"<c:{side}><c:numLit>{count}{points}</c:numLit></c:{side}>"
    settings = '<c:errBarType val="both"/><c:errValType val="cust"/><c:noEndCap val="1"/>'
    bars = parse_xml(f"<c:errBars {nsdecls('c')}>{settings}{sides}</c:errBars>")
    chart.part._element.xpath(".//c:ser/c:cat")[0].addprevious(bars)


def _lines(chart: Chart, spec: ShownChart, paints: list[Paint]) -> None:
    _scale(chart.category_axis, spec["index"])
    _scale(chart.value_axis, [value for line in spec["series"] for value in line["values"]])
    for series, paint in zip(chart.plots[0].series, paints, strict=False):
        set_color(series.format.line.color, paint)
        series.format.line.width = Pt(2)


def _scatter(chart: Chart, spec: ShownChart, paints: list[Paint]) -> None:
    series = chart.plots[0].series[0]
    series.marker.style, series.marker.size = xl.XL_MARKER_STYLE.CIRCLE, 8
    fill(series.marker.format.fill, paints[0])
    series.marker.format.line.fill.background()
    if spec["crosshair"]:
        # Each of these settings places the other axis along the one that it is set on.
        chart.category_axis.crosses_at, chart.value_axis.crosses_at = spec["crosshair"]
        for axis in (chart.category_axis, chart.value_axis):
            axis.format.line.dash_style = MSO_LINE.DASH
    # Labels keep the places that the report's figure found for them, where none overlap.
    xs, ys = (column["values"] for column in spec["series"])
    width = _scale(chart.category_axis, xs + [x for _, x, _ in spec["labels"]])
    height = _scale(chart.value_axis, ys + [y for _, _, y in spec["labels"]])
    labelled = zip(xs, ys, spec["labels"], strict=True)
    drawn = [(x, y, label) for x, y, label in labelled if x is not None and y is not None]
    for point, (x, y, (words, label_x, label_y)) in zip(series.points, drawn, strict=True):
        label = point.data_label
        label.text_frame.text, label.position = words, xl.XL_LABEL_POSITION.CENTER
        for paragraph in label.text_frame.paragraphs:
            for run in paragraph.runs:
                run.font.size = Pt(9)
        shift = PLOT_SHARE * (label_x - x) / width, PLOT_SHARE * (y - label_y) / height
        _move_label(point, shift)


def _pie(chart: Chart, spec: ShownChart, paints: list[Paint]) -> None:
    series = chart.plots[0].series[0]
    for point, paint in zip(series.points, paints, strict=False):
        fill(point.format.fill, paint)
    _label_values(series, spec)


def _label_values(series: BarSeries | PieSeries, spec: ShownChart) -> None:
    labels = series.data_labels
    labels.show_value, labels.position = True, xl.XL_LABEL_POSITION.OUTSIDE_END
    labels.number_format = excel_format(spec["format"])


def _move_label(point: Point, shift: tuple[float, float], spec: str = "") -> None:
    """Shift one label by shares of the chart's size."""
    right, down = shift
    label = point.data_label._get_or_add_dLbl()
    manual = f'<c:manualLayout><c:x val="{right:.5f}"/><c:y val="{down:.5f}"/></c:manualLayout>'
    layout = parse_xml(f"<c:layout {nsdecls('c')}>{manual}</c:layout>")
    label.idx.addnext(layout)
    if not label.xpath("c:tx"):
        label.xpath("c:showSerName")[0].set("val", "0")
        code = f'formatCode="{excel_format(spec)}" sourceLinked="0"'
        layout.addnext(parse_xml(f"<c:numFmt {nsdecls('c')} {code}/>"))


def _scale(axis: ValueAxis, values: Iterable[object]) -> float:
    """Fix an axis at round limits that hold the values. Returns its length."""
    known = [value for value in values if isinstance(value, int | float)]
    low, high = min(known, default=0), max(known, default=0)
    rough = (high - low) / 9 or 1
    power = 10 ** math.floor(math.log10(rough))
    axis.major_unit = step = next(k * power for k in (1, 2, 5, 10) if k * power >= rough)
    axis.minimum_scale = math.floor(low / step + 1e-9) * step
    axis.maximum_scale = max(math.ceil(high / step - 1e-9) * step, axis.minimum_scale + step)
    return axis.maximum_scale - axis.minimum_scale
