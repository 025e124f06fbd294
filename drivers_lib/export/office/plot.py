"""What native, editable charts share: their data, axes, intervals and labels."""

import io
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from pptx.chart.axis import CategoryAxis, ValueAxis
from pptx.chart.chart import Chart
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.chart.marker import Marker
from pptx.chart.point import Point
from pptx.chart.series import BarSeries, LineSeries, PieSeries
from pptx.enum import chart as xl
from pptx.enum.chart import XL_LABEL_POSITION as Side
from pptx.opc.oxml import serialize_part_xml
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.oxml.xmlchemy import BaseOxmlElement
from pptx.util import Pt

from drivers_lib.core.records import ShownChart
from drivers_lib.export.excel import TextWorkbook, excel_format
from drivers_lib.export.office.boxes import Box, write
from drivers_lib.export.office.paints import RULE, Paint, Paints, fill, line_xml
from drivers_lib.export.office.words import text_height, text_width

SIZE = 12
TICKS, AXIS_TITLE, LEGEND = 24, 22, 28  # the room that each takes beside a plot
Values = Sequence[float | None]


def element(tag: str, content: str = "", attributes: str = "") -> BaseOxmlElement:
    return parse_xml(f"<c:{tag} {nsdecls('c', 'a')} {attributes}>{content}</c:{tag}>")


def category_data(spec: ShownChart, names: list[str]) -> CategoryChartData:
    data = CategoryChartData(number_format=excel_format(spec["format"]))
    data.categories = names
    for series in spec["series"]:
        data.add_series(series["name"], series["values"][: len(names)])
    return data


class Plot:
    """A chart that fills a box. Its plot is placed, so that labels can be too."""

    def __init__(
        self,
        kind: xl.XL_CHART_TYPE,
        data: CategoryChartData | XyChartData,
        box: Box,
        paints: Paints,
        names: Sequence[str] = (),
    ) -> None:
        self.box, self.paints = box, paints
        self.note = ""  # in full, the names that it had to shorten
        self.key = ""  # to numbered points, for the room that it has left on its right
        xml = data.xml_bytes(kind)
        self.xlsx_blob = _workbook(_Sheet(xml, tuple(names), data))
        self.root = parse_xml(xml)
        self.chart = Chart(self.root, None)
        self.chart.has_title = self.chart.has_legend = False
        self.chart.font.size = Pt(SIZE)
        fill(self.chart.font.fill, self.paints.ink)

    def find(self, path: str) -> list[BaseOxmlElement]:
        return self.root.xpath(f".//{path}")

    def xml_bytes(self, _: object = None) -> bytes:
        return serialize_part_xml(self.root)

    def place(self, inner: Box) -> None:
        box = self.box
        x, y = (inner.left - box.left) / box.width, (inner.top - box.top) / box.height
        shares = {"x": x, "y": y, "w": inner.width / box.width, "h": inner.height / box.height}
        manual = '<c:layoutTarget val="inner"/><c:xMode val="edge"/><c:yMode val="edge"/>'
        manual += "".join(f'<c:{key} val="{share:.4f}"/>' for key, share in shares.items())
        for old in self.find("c:plotArea/c:layout"):
            old.getparent().remove(old)
        layout = element("layout", f"<c:manualLayout>{manual}</c:manualLayout>")
        self.find("c:plotArea")[0].insert(0, layout)

    def add_legend(self, side: xl.XL_LEGEND_POSITION = xl.XL_LEGEND_POSITION.TOP) -> None:
        self.chart.has_legend = True
        self.chart.legend.position, self.chart.legend.include_in_layout = side, False

    def style(self, axis: CategoryAxis | ValueAxis, title: str, *, grid: bool = False) -> None:
        axis.tick_label_position = xl.XL_TICK_LABEL_POSITION.LOW
        axis.major_tick_mark, axis.has_major_gridlines = xl.XL_TICK_MARK.NONE, grid
        if grid:
            fill(axis.major_gridlines.format.line.fill, self.paints.ink, RULE)
            axis.format.line.fill.background()
        else:
            fill(axis.format.line.fill, self.paints.ink, 0.5)
        if title:
            write(axis.axis_title.text_frame, title, SIZE, self.paints.ink, bold=False)

    def add_intervals(self, values: Values, low: Values, high: Values) -> None:
        sides = ""
        for side, ends, sign in [("plus", high, 1), ("minus", low, -1)]:
            points = "".join(
                f'<c:pt idx="{place}"><c:v>{sign * (end - value)}</c:v></c:pt>'
                for place, (value, end) in enumerate(zip(values, ends, strict=False))
                if value is not None and end is not None
            )
            count = f'<c:formatCode>General</c:formatCode><c:ptCount val="{len(values)}"/>'
            sides += f"<c:{side}><c:numLit>{count}{points}</c:numLit></c:{side}>"
        settings = "" if self.find("c:barChart") else '<c:errDir val="y"/>'
        settings += '<c:errBarType val="both"/><c:errValType val="cust"/><c:noEndCap val="1"/>'
        line = f"<c:spPr>{line_xml('ln', self.paints.ink, 1)}</c:spPr>"
        data = self.find("c:ser/*[self::c:cat or self::c:xVal]")[0]
        data.addprevious(element("errBars", settings + sides + line))

    def label_values(
        self, series: BarSeries | LineSeries | PieSeries, spec: str, side: Side, size: int
    ) -> None:
        labels = series.data_labels
        labels.show_value, labels.position = True, side
        labels.number_format, labels.font.size = excel_format(spec), Pt(size)
        fill(labels.font.fill, self.paints.ink)
        # Or LibreOffice breaks a long number in a low chart.
        labels._element.xpath("c:txPr/a:bodyPr")[0].set("wrap", "none")

    def name(self, point: Point, words: str, side: Side, size: int, bold: bool = False) -> None:
        label = point.data_label
        write(label.text_frame, words, size, self.paints.ink, bold)
        label.text_frame.word_wrap, label.position = False, side

    def move_label(self, point: Point, right: float, down: float) -> None:
        x, y = right / self.box.width, down / self.box.height
        manual = f'<c:manualLayout><c:x val="{x:.5f}"/><c:y val="{y:.5f}"/></c:manualLayout>'
        point.data_label._get_or_add_dLbl().idx.addnext(element("layout", manual))

    def finish_labels(self, *, leaders: bool) -> None:
        """Say whether a line joins a moved label to its point, as only an extension can."""
        for labels in self.find("c:ser/c:dLbls"):
            for old in labels.xpath("c:showLeaderLines"):  # here it is only for a pie
                labels.remove(old)
            extension = (
                '<c:ext uri="{CE6537A1-D6FC-4f65-9D91-7224C49458BB}" '
                'xmlns:c15="http://schemas.microsoft.com/office/drawing/2012/chart">'
                f'<c15:showLeaderLines val="{leaders:d}"/></c:ext>'
            )
            labels.append(element("extLst", extension))


@dataclass(frozen=True)
class _Sheet:
    xml: bytes  # of the bare chart, which holds all the data
    names: tuple[str, ...]  # of a map's points
    data: CategoryChartData | XyChartData = field(compare=False)


@lru_cache(maxsize=32)  # a slide's chart has just been made for Word
def _workbook(source: _Sheet) -> bytes:
    """python-pptx's own would turn a label such as "=1+1" into a formula."""
    with TextWorkbook(buffer := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        source.data._workbook_writer._populate_worksheet(book, sheet)
        sheet.write_column(1, 2, source.names)
    return buffer.getvalue()


class Limits:
    """Round limits that hold some values."""

    def __init__(self, values: Iterable[object], spec: str, margin: float = 0) -> None:
        known = [value for value in values if isinstance(value, int | float)]
        low, high = min(known, default=0), max(known, default=0)
        spare = margin * (high - low)
        # A margin doesn't carry an axis across zero.
        low, high = max(low - spare, 0) if low >= 0 else low - spare, high and high + spare
        rough = (high - low) / 8 or abs(high) / 8 or 1
        power = 10 ** math.floor(math.log10(rough))
        self.step = next(k * power for k in (1, 2, 5, 10) if k * power >= rough)
        if all(isinstance(value, int) for value in known):
            self.step = max(self.step, 1)
        self.low = math.floor(low / self.step + 1e-9) * self.step
        self.high = max(math.ceil(high / self.step - 1e-9) * self.step, self.low + self.step)
        # A tick has as many decimals as the step needs.
        percent = spec.endswith("%")
        decimals = max(0, -math.floor(math.log10(self.step) + 1e-9) - (2 if percent else 0))
        self.spec = f"{'+' if '+' in spec else ''}{',' if ',' in spec else ''}.{decimals}"
        self.spec += "%" if percent else "f"

    @property
    def tick_width(self) -> float:
        return text_width(f"{self.low:{self.spec}}\n{self.high:{self.spec}}", SIZE) + 14

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    def at(self, share: float) -> float:
        return self.low + share * (self.high - self.low)

    def fix(self, axis: ValueAxis) -> None:
        axis.minimum_scale, axis.maximum_scale, axis.major_unit = self.low, self.high, self.step
        axis.tick_labels.number_format = excel_format(self.spec)


def mark(marker: Marker, paint: Paint, size: int) -> None:
    marker.style, marker.size = xl.XL_MARKER_STYLE.CIRCLE, size
    fill(marker.format.fill, paint)
    marker.format.line.fill.background()


def all_values(spec: ShownChart) -> list[float | None]:
    values = [value for series in spec["series"] for value in series["values"]]
    return [*values, *(spec["low"] or []), *(spec["high"] or [])]


def within_axes(room: Box, spec: ShownChart, up: Limits) -> Box:
    """The plot of a chart whose values run upwards."""
    left, below = (
        text_height(title, 0.8 * length, SIZE) + 8 if title else 0
        for title, length in [(spec["y_label"], room.height), (spec["x_label"], room.width)]
    )
    return room.less(up.tick_width + left, 10, 20, TICKS + below)
