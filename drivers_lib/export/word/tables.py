"""Tables, sized to their contents. One that is too wide for the page is shown in parts."""

import re
from collections.abc import Sequence
from heapq import nlargest
from typing import NamedTuple

from drivers_lib.core.records import LIGHTS, ShownColumn
from drivers_lib.export.office.words import column_widths, text_width
from drivers_lib.export.word.styles import size
from drivers_lib.export.word.text import BOLD, KEEP_WITH_NEXT, character_style, paragraph, run

SIZES = (9, 8, 7)  # points; the largest at which the table fits is used
SPARE = 1.15  # since a template's font may be wide, and numbers must not wrap
PADDING = 190  # of a cell. Widths on the page are in twentieths of a point.
WRAPS_AT, LONGEST, LONGEST_HEADING = 11, 32, 8  # in ems: a column of long texts lies in between
KEPT_WHOLE = 14  # rows; a longer table may go on over the page
NUMBER = re.compile(r"[-+−]?[$€£]?[\d.,]+(e[-+−]?\d+)?%?|NaN|<NA>|[-−]?inf|–|\.\.\.|")
SHADE = '<w:shd w:val="clear" w:fill="FDEEE3"/>'


class _Need(NamedTuple):
    """A column's width in ems: with its texts wrapped, and with none wrapped."""

    least: float
    most: float


def table(columns: Sequence[ShownColumn], room: int, note: str = "") -> str:
    """A table and its note. A paragraph must follow a table, or Word joins it to the next."""
    needs = [_need(column) for column in columns]
    parts = [
        _table([columns[c] for c in part], [needs[c] for c in part], room, noted=bool(note))
        for part in _parts(needs, room)
    ]
    gap = paragraph(run(" ", size(1)), "Table Text")
    return gap.join(parts) + (paragraph(run(note), "Exhibit Note") or gap)


def text_column(header: str, cells: Sequence[str]) -> ShownColumn:
    """For a table that has no record. It is numeric if it looks so."""
    numeric = any(cells) and all(map(NUMBER.fullmatch, cells))
    marked: list[bool | str] = [False] * len(cells)
    return ShownColumn(
        field="", header=header, format="", numeric=numeric, cells=list(cells), marked=marked
    )


def _need(column: ShownColumn) -> _Need:
    longest = text_width("\n".join(nlargest(5, column["cells"], key=len)), 1)
    word = 1.05 * text_width("\n".join(column["header"].split()), 1)  # it is bold
    least = max(min(SPARE * max(word, longest), WRAPS_AT), 1)
    heading = min(text_width(column["header"], 1), LONGEST_HEADING)
    return _Need(least, max(least, min(longest, LONGEST), heading))


def _width(ems: float, points: int) -> float:
    return 20 * ems * points + PADDING


def _fits(needs: list[_Need], points: int, room: int) -> bool:
    return sum(_width(need.least, points) for need in needs) <= room


def _parts(needs: list[_Need], room: int) -> list[list[int]]:
    """The columns of each part. All start with the first, which names the rows."""
    parts = [[0]] if needs else []
    for place in range(1, len(needs)):
        if parts[-1][1:] and not _fits([needs[c] for c in [*parts[-1], place]], SIZES[-1], room):
            parts.append([0])
        parts[-1].append(place)
    return parts


def _table(columns: list[ShownColumn], needs: list[_Need], room: int, *, noted: bool) -> str:
    points = next((each for each in SIZES if _fits(needs, each, room)), SIZES[-1])
    least, most = ([_width(ems, points) for ems in side] for side in zip(*needs, strict=True))
    widths = [int(width) for width in column_widths(least, most, room)]
    look = "" if points == SIZES[0] else size(points)
    rows = len(columns[0]["cells"])
    # A short table stays whole. A long one leaves no lone row at either end.
    kept = [rows <= KEPT_WHOLE or row < 2 or row >= rows - 2 for row in range(rows)]
    kept[-1:] = [noted][:rows]
    head, *body = zip(
        *(_cells(column, width, look, kept) for column, width in zip(columns, widths, strict=True)),
        strict=True,
    )
    has_header = not rows or any(column["header"] for column in columns)
    return grid(widths, "".join(head) if has_header else "", list(map("".join, body)))


def grid(widths: list[int], header: str, rows: list[str]) -> str:
    """A table, from the cells of its header, if it has one, and of each row."""
    columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    head = header and f"<w:tr><w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>{header}</w:tr>"
    body = "".join(f"<w:tr><w:trPr><w:cantSplit/></w:trPr>{row}</w:tr>" for row in rows)
    look = '<w:tblLook w:val="0620" w:firstRow="1"/>' if header else '<w:tblLook w:val="0600"/>'
    return (
        f'<w:tbl><w:tblPr><w:tblStyle w:val="Report Table"/><w:tblW w:w="{sum(widths)}" '
        f'w:type="dxa"/><w:tblLayout w:type="fixed"/>{look}</w:tblPr>'
        f"<w:tblGrid>{columns}</w:tblGrid>{head}{body}</w:tbl>"
    )


def cell(inside: str, width: int, setting: str = "") -> str:
    return f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{setting}</w:tcPr>{inside}</w:tc>'


def _cells(column: ShownColumn, width: int, look: str, kept: list[bool]) -> list[str]:
    """The column's heading, and then its cells."""
    style = "Table Number" if column["numeric"] else "Table Text"

    def one(words: str, look: str, setting: str, *, keep: bool) -> str:
        inside = paragraph(run(words, look) or "<w:r/>", style, KEEP_WITH_NEXT if keep else "")
        return cell(inside, width, setting)

    cells = [one(column["header"], BOLD + look, '<w:vAlign w:val="bottom"/>', keep=True)]
    for words, marked, keep in zip(column["cells"], column["marked"], kept, strict=True):
        if isinstance(marked, str):
            shade = f'<w:shd w:val="clear" w:fill="{LIGHTS[marked][1:]}"/>'
            cells.append(one(words, BOLD + look, shade, keep=keep))
        elif marked:
            cells.append(one(words, character_style("Marked") + look, SHADE, keep=keep))
        else:
            cells.append(one(words, look, "", keep=keep))
    return cells
