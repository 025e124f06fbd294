"""Bars as the rows of a table, as on the page. Each is a shaded paragraph between two indents."""

from drivers_lib.core.records import ShownChart
from drivers_lib.export.office.plot import all_values
from drivers_lib.export.office.words import formatted
from drivers_lib.export.word.styles import size
from drivers_lib.export.word.tables import KEPT_WHOLE, PADDING, cell, grid
from drivers_lib.export.word.text import KEEP_WITH_NEXT, paragraph, run

GREY = "#b8b8b8"
THINNEST = 30  # of a bar, in twentieths of a point


def bar_rows(spec: ShownChart, palette: tuple[str, ...], room: int) -> str:
    """A name, a bar and a value for each row of each series."""
    widths = [int(share * room) for share in (0.3, 0.5, 0.2)]
    ends = [0, *filter(None, all_values(spec))]
    least, most = min(ends), max(ends)
    scale = (widths[1] - PADDING - THINNEST) / (most - least or 1)
    keep = KEEP_WITH_NEXT if len(spec["index"]) * len(spec["series"]) <= KEPT_WHOLE else ""
    rows = []
    for row, name in enumerate(spec["index"]):
        for place, series in enumerate(spec["series"]):
            value, color = series["values"][row], _color(spec, palette, row, place)
            bar = keep
            if value:
                left, right = scale * (min(value, 0) - least), scale * (most - max(value, 0))
                bar += f'<w:shd w:val="clear" w:fill="{color[1:]}"/>'
                bar += f'<w:ind w:left="{left:.0f}" w:right="{right:.0f}"/>'
            label = f"{name}: {series['name']}" if spec["series"][1:] else str(name)
            texts = [
                paragraph(run(label or " "), "Table Number", keep),
                paragraph(run(" ", size(1)), "Table Text", bar),
                paragraph(run(_value(spec, row, value)), "Table Text", keep),
            ]
            rows.append("".join(map(cell, texts, widths)))
    return grid(widths, "", rows)


def _color(spec: ShownChart, palette: tuple[str, ...], row: int, place: int) -> str:
    if spec["muted"] and spec["muted"][row]:
        return GREY
    return palette[1 if spec["accented"] and spec["accented"][row] else place % len(palette)]


def _value(spec: ShownChart, row: int, value: float | None) -> str:
    """With its interval, if it has one."""
    low, high = (ends[row] if ends else None for ends in (spec["low"], spec["high"]))
    words, start, end = (_number(each, spec["format"]) for each in (value, low, high))
    return words if low is None or high is None else f"{words} ({start} to {end})"


def _number(value: float | None, spec: str) -> str:
    return "–" if value is None else formatted(value, spec).replace("-", "−")
