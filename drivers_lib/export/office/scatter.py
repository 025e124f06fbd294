"""A map: points with their names, in named quadrants."""

import math
from typing import NamedTuple

from pptx.chart.data import XyChartData
from pptx.enum import chart as xl
from pptx.enum.chart import XL_LABEL_POSITION as Side
from pptx.enum.dml import MSO_LINE

from drivers_lib.core.records import ShownChart
from drivers_lib.export.excel import excel_format
from drivers_lib.export.office.boxes import INSET, Box
from drivers_lib.export.office.labels import NEAR, SIDES, Seat, Spot, are_clear, beside, find_seats
from drivers_lib.export.office.paints import GREY, Paints
from drivers_lib.export.office.plot import SIZE, Limits, Plot, mark, within_axes
from drivers_lib.export.office.words import LINE_HEIGHT, abridged, numbered, wrapped

SMALL = 11
# Ever smaller forms of the names: their most letters, width and size, and what using one costs.
FORMS = [(60, 220, SIZE, 0), (60, 110, SIZE, 50), (60, 110, SMALL, 150), (36, 110, SMALL, 2000)]
KEY_SHARE = 0.36
# Where the quadrants' names start, as shares of the axes, and the way that they run.
CORNERS = [(0.001, 0.96, 1), (0.999, 0.96, -1), (0.001, 0.04, 1), (0.999, 0.04, -1)]


class _Naming(NamedTuple):
    labels: list[str]
    size: int
    spots: list[Spot]
    seats: list[Seat]
    cost: float  # infinite if labels collide


def scatter(spec: ShownChart, room: Box, paints: Paints) -> Plot:
    return _Map(spec).draw(room, paints)


class _Map:
    def __init__(self, spec: ShownChart) -> None:
        self.spec = spec
        xs, ys = (series["values"] for series in spec["series"])
        rows = enumerate(zip(xs, ys, strict=True))
        self.points = {row: (x, y) for row, (x, y) in rows if x is not None and y is not None}
        self.names = [str(spec["index"][row]) for row in self.points]
        middle = spec["crosshair"] or []
        self.across = Limits([*xs, *middle[:1]], spec["x_format"], margin=0.12)
        self.up = Limits([*ys, *middle[1:]], spec["format"], margin=0.14)
        self.corners = list(zip(spec["quadrants"], CORNERS, strict=False))
        if spec["x_format"].endswith("%") and all(0 <= x < 1 for x, _ in self.points.values()):
            self.across.high = min(self.across.high, 1)
        lowest = min((self.up.share(y) for _, y in self.points.values()), default=1)
        self.has_foot = bool(self.corners) and self.up.low == 0 and lowest < 0.1
        if self.has_foot:  # room below zero for the quadrants' names
            self.up.low = -self.up.step

    def draw(self, room: Box, paints: Paints) -> Plot:
        naming, key = self._name(room), ""
        if naming.cost == math.inf and any(len(name) > 3 for name in self.names):
            key = self._key(KEY_SHARE * room.width, room.height)
            room = room.less(right=KEY_SHARE * room.width)
            naming = self._seat(room, [str(n + 1) for n in range(len(self.names))], SIZE, 0)
        labels, size, spots, seats, _ = naming
        plot = Plot(xl.XL_CHART_TYPE.XY_SCATTER, self._data(), room, paints, self.names)
        if " ".join(labels).split() != " ".join(self.names).split():
            plot.note, plot.key = numbered(self.names), key
        plot.place(within_axes(room, self.spec, self.up))
        self._style(plot)
        points = plot.chart.plots[0].series[0].points
        for at, ((x, y), (box, side, *_)) in enumerate(zip(spots, seats, strict=True)):
            plot.name(points[at], labels[at], side or Side.CENTER, size)
            if not side:
                right, down = box.left + box.width / 2 - x, box.top + box.height / 2 - y
                plot.move_label(points[at], right, down)
        for at, (words, (_, _, way)) in enumerate(self.corners):
            unseen = plot.chart.plots[0].series[1]
            unseen.marker.style = xl.XL_MARKER_STYLE.NONE
            plot.name(unseen.points[at], words, SIDES[way, 0], SIZE, bold=True)
        plot.finish_labels(leaders=True)
        return plot

    def _name(self, room: Box) -> _Naming:
        """The names in the form that reads best."""
        best = None
        for letters, width, size, cost in FORMS:
            short = [abridged(name, letters) for name in self.names]
            labels = ["\n".join(wrapped(name, width, size)) for name in short]
            if best is None or (cost < best.cost and len(set(short)) == len(set(self.names))):
                naming = self._seat(room, labels, size, cost)
                best = naming if best is None or naming.cost < best.cost else best
        assert best is not None
        return best

    def _seat(self, room: Box, labels: list[str], size: int, cost: float) -> _Naming:
        inner = within_axes(room, self.spec, self.up)

        def spot(x: float, y: float) -> Spot:
            return inner.left + x * inner.width, inner.bottom - y * inner.height

        taken = [beside(spot(x, y), n, SIZE, (way, 0), NEAR) for n, (x, y, way) in self.corners]
        spots = [spot(self.across.share(x), self.up.share(y)) for x, y in self.points.values()]
        seats = find_seats(spots, labels, size, inner, taken)
        cost += sum(seat.cost for seat in seats) if are_clear(seats, spots, taken) else math.inf
        return _Naming(labels, size, spots, seats, cost)

    def _key(self, width: float, height: float) -> str:
        most = max(2, int((height - INSET) / (SMALL * LINE_HEIGHT)))
        letters = int((width - 2 * INSET) / (0.6 * SMALL) - 4) * max(1, most // len(self.names))
        key = numbered([abridged(name, letters) for name in self.names])
        if len(self.names) > most:
            key = "\n".join([*key.split("\n")[: most - 1], "The others are in the notes."])
        return key

    def _data(self) -> XyChartData:
        data = XyChartData()
        series = data.add_series(self.spec["series"][1]["name"])
        for point in self.points.values():
            series.add_data_point(*point)
        if self.corners:  # unseen points carry the names, so that these move with the chart
            series = data.add_series("Quadrants")
            for _, (x, y, _) in self.corners:
                series.add_data_point(self.across.at(x), self.up.at(y))
        return data

    def _style(self, plot: Plot) -> None:
        spec, axes = self.spec, (plot.chart.category_axis, plot.chart.value_axis)
        plot.style(axes[0], spec["x_label"])
        plot.style(axes[1], spec["y_label"])
        self.across.fix(axes[0])
        self.up.fix(axes[1])
        if self.has_foot:
            axes[1].tick_labels.number_format = "{0};;{0}".format(
                excel_format(self.up.spec.lstrip("+"))
            )
        for axis, middle in zip(axes, spec["crosshair"] or [], strict=False):
            axis.crosses_at = middle  # this places the other axis along this one
            axis.format.line.dash_style = MSO_LINE.DASH
        plot.chart.plots[0].vary_by_categories = False
        series = plot.chart.plots[0].series[0]
        mark(series.marker, plot.paints.nth(0), 11)
        for point, row in zip(series.points, self.points, strict=True):
            if spec["muted"] and spec["muted"][row]:
                mark(point.marker, GREY, 9)  # LibreOffice ignores one of the series' own size
