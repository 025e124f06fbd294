"""A map: points with their names, in named quadrants."""

import math
from itertools import product
from typing import NamedTuple

from pptx.chart.data import XyChartData
from pptx.enum import chart as xl
from pptx.enum.dml import MSO_LINE

from drivers_lib.core.records import ShownChart
from drivers_lib.export.slides.canvas import Canvas
from drivers_lib.export.slides.charts import SIZE, Plot, Scale, Side, mark, within_axes
from drivers_lib.export.slides.shapes import Box
from drivers_lib.export.slides.theme import GREY, fill
from drivers_lib.export.slides.words import LINE_HEIGHT, abridged, text_width, wrapped

LONGEST_NAME, NAME_WIDTH, MOST_SEARCHED = 60, 190, 40
NEAR = 8  # between a point's middle and a name beside it
SIDES = {(1, 0): Side.RIGHT, (-1, 0): Side.LEFT, (0, -1): Side.ABOVE, (0, 1): Side.BELOW}
DIRECTIONS = [*SIDES, *product((1, -1), repeat=2)]
GAPS = (NEAR, 20, 36, 56, 84)
# Where the quadrants' names start, as shares of the axes, and the side that they lie on.
CORNERS = [(0.001, 0.96, 1), (0.999, 0.96, -1), (0.001, 0.04, 1), (0.999, 0.04, -1)]
Spot = tuple[float, float]


class _Seat(NamedTuple):
    """Where a name may go. One that is not right beside its point has a leader."""

    box: Box
    side: Side | None
    cost: float


def add_scatter(canvas: Canvas, spec: ShownChart, alt: str) -> None:
    xs, ys = (series["values"] for series in spec["series"])
    rows = enumerate(zip(xs, ys, strict=True))
    points = {row: (x, y) for row, (x, y) in rows if x is not None and y is not None}
    middle = spec["crosshair"] or [None, None]
    across = Scale([*xs, middle[0]], spec["x_format"], margin=0.12)
    up = Scale([*ys, middle[1]], spec["format"], margin=0.14)
    corners = list(zip(spec["quadrants"], CORNERS, strict=False))
    data = XyChartData()
    series = data.add_series(spec["series"][1]["name"])
    for point in points.values():
        series.add_data_point(*point)
    if corners:  # unseen points carry the names, so that these move with the chart
        series = data.add_series("Quadrants")
        for _, (x, y, _) in corners:
            series.add_data_point(across.at(x), up.at(y))
    names = [str(spec["index"][row]) for row in points]
    plot = Plot(canvas, xl.XL_CHART_TYPE.XY_SCATTER, data, alt, names)
    plot.place(inner := within_axes(plot.box, spec, up))
    _style(plot, spec, across, up, list(points))

    def spot(x: float, y: float) -> Spot:
        return inner.left + x * inner.width, inner.bottom - y * inner.height

    taken = []
    for place, (words, (x, y, right)) in enumerate(corners):
        unseen = plot.chart.plots[0].series[1]
        unseen.marker.style = xl.XL_MARKER_STYLE.NONE
        plot.name(unseen.points[place], words.upper(), SIDES[right, 0], 11, bold=True)
        taken.append(_beside(spot(x, y), words.upper(), 11, (right, 0), NEAR))
    size = SIZE if len(points) <= 14 else 11
    short = [abridged(name, LONGEST_NAME) for name in names]
    if short != names:
        canvas.note("\n".join(names))
    labels = ["\n".join(wrapped(name, NAME_WIDTH, size)) for name in short]
    spots = [spot(across.share(x), up.share(y)) for x, y in points.values()]
    seats = _seats(spots, labels, size, inner, taken)
    drawn = plot.chart.plots[0].series[0].points
    for point, (x, y), label, (box, side, _) in zip(drawn, spots, labels, seats, strict=True):
        plot.name(point, label, side or Side.CENTER, size)
        if not side:
            plot.move_label(point, box.left + box.width / 2 - x, box.top + box.height / 2 - y)
    plot.finish_labels(leaders=True)


def _style(plot: Plot, spec: ShownChart, across: Scale, up: Scale, rows: list[int]) -> None:
    axes = plot.chart.category_axis, plot.chart.value_axis
    for axis, scale, title in zip(
        axes, (across, up), (spec["x_label"], spec["y_label"]), strict=True
    ):
        plot.style(axis, title)
        scale.fix(axis)
    for axis, middle in zip(axes, spec["crosshair"] or [], strict=False):
        axis.crosses_at = middle  # this places the other axis along this one
        axis.format.line.dash_style = MSO_LINE.DASH
    plot.chart.plots[0].vary_by_categories = False
    series = plot.chart.plots[0].series[0]
    mark(series.marker, plot.paints.nth(0), 10)
    for point, row in zip(series.points, rows, strict=True):
        if spec["muted"] and spec["muted"][row]:
            mark(point.marker, GREY, 10)
            fill(point.format.fill, GREY)  # where LibreOffice looks
            point.format.line.fill.background()


def _seats(
    spots: list[Spot], labels: list[str], size: int, inner: Box, taken: list[Box]
) -> list[_Seat]:
    """Give each name its best free place. Later rounds let the first give way to the last."""
    searched = len(spots) <= MOST_SEARCHED
    dots = [Box(x - NEAR, y - NEAR, 2 * NEAR, 2 * NEAR) for x, y in spots]
    choices = []
    for own, (spot, label) in enumerate(zip(spots, labels, strict=True)):
        others = dots[:own] + dots[own + 1 :] if searched else []
        seats = []
        for gap, (order, way) in product(GAPS, enumerate(DIRECTIONS)):
            side = SIDES.get(way) if gap == NEAR else None
            box = _beside(spot, label, size, way, gap)
            outside = box.width * box.height - _overlap(box, [inner])
            cost = 10 * (_overlap(box, taken + others) + outside) + order
            # A name that is as near to another point could be taken for that one's.
            cost += _overlap(box.less(-NEAR, -NEAR, -NEAR, -NEAR), others)
            seats.append(_Seat(box, side, cost if side else cost + 60 + 3 * gap))
        choices.append(sorted(seats, key=lambda seat: seat.cost))
    chosen = [seats[0] for seats in choices]
    for _, own in product(range(3 if searched else 0), range(len(spots))):
        others = [seat.box for seat in chosen[:own] + chosen[own + 1 :]]
        chosen[own] = _cheapest(choices[own], others)
    return chosen


def _cheapest(seats: list[_Seat], others: list[Box]) -> _Seat:
    """The seats are in order of their own cost."""
    best, least = seats[0], math.inf
    for seat in seats:
        if seat.cost < least and (cost := seat.cost + 10 * _overlap(seat.box, others)) < least:
            best, least = seat, cost
    return best


def _beside(spot: Spot, label: str, size: int, way: tuple[int, ...], gap: float) -> Box:
    width, height = text_width(label, size) + 4, (label.count("\n") + 1) * size * LINE_HEIGHT + 2
    x, y = spot[0] + way[0] * (gap + width / 2), spot[1] + way[1] * (gap + height / 2)
    return Box(x - width / 2, y - height / 2, width, height)


def _overlap(box: Box, others: list[Box]) -> float:
    left, top, right, bottom = box.left, box.top, box.right, box.bottom
    return sum(
        (min(right, x + width) - max(left, x)) * (min(bottom, y + height) - max(top, y))
        for x, y, width, height in others
        if x < right and y < bottom and x + width > left and y + height > top
    )
