"""Native tables, continued over as many slides as they need."""

import math

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.slide import Slide
from pptx.util import Emu, Pt

from drivers_lib.core.records import ShownColumn
from drivers_lib.export.slides.shapes import LETTER_WIDTH, Box, Paint, fill, set_color, text_height

SIZES = (16, 14, 12, 11)  # the largest at which a table fits on one slide is used
Columns = list[ShownColumn]


def pages(columns: Columns, box: Box) -> list[range]:
    """The rows of each slide, spread evenly so that the last slide gets no lone row."""
    header, *heights = _heights(columns, box, SIZES[-1])
    every = range(len(heights))
    for slides in range(1, len(heights) + 1):
        size = math.ceil(len(heights) / slides)
        split = [every[start : start + size] for start in every[::size]]
        if size == 1 or all(header + sum(heights[r] for r in rows) <= box.height for rows in split):
            return split
    return [range(0)]


def add_table(slide: Slide, box: Box, columns: Columns, rows: range, paints: list[Paint]) -> None:
    table = slide.shapes.add_table(len(rows) + 1, len(columns), *box.lengths).table
    size = _size(columns, box)
    heights = _heights(columns, box, size)
    for place, width in enumerate(_widths(columns, box)):
        table.columns[place].width = Emu(width)
    for line, row in enumerate([-1, *rows]):
        table.rows[line].height = Emu(heights[row + 1])
        for cell, column in zip(table.rows[line].cells, columns, strict=True):
            marked = line > 0 and column["marked"][row]
            cell.text = " ".join((column["cells"][row] if line else column["header"]).split())
            cell.margin_top = cell.margin_bottom = _padding(size)
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            band = ("#f4f6f8", "#ffffff")[line % 2] if line else paints[0]
            fill(cell.fill, "#fdeee3" if marked else band)
            paragraph = cell.text_frame.paragraphs[0]
            paragraph.alignment = PP_ALIGN.RIGHT if column["numeric"] else PP_ALIGN.LEFT
            paragraph.font.size, paragraph.font.bold = Pt(size), marked or not line
            set_color(paragraph.font.color, "#1f2933" if line else "#ffffff")


def _size(columns: Columns, box: Box) -> int:
    letters = sum(_letters(column) for column in columns)
    room = 0.88 * box.height  # a wider font than the template's may wrap a row more
    narrow_enough = (size for size in SIZES if letters * Pt(size) * LETTER_WIDTH <= box.width)
    return next((s for s in narrow_enough if sum(_heights(columns, box, s)) <= room), SIZES[-1])


def _padding(size: int) -> Pt:
    return Pt(size - 8.5)


def _letters(column: ShownColumn) -> int:
    return min(60, max(6, *map(len, column["cells"] + column["header"].split()))) + 4


def _widths(columns: Columns, box: Box) -> list[int]:
    needs = [_letters(column) for column in columns]
    return [box.width * need // sum(needs) for need in needs]


def _heights(columns: Columns, box: Box, size: int) -> list[int]:
    """The header's height, and then each row's."""
    cells = [
        [text_height(text, width, size) for text in [column["header"], *column["cells"]]]
        for column, width in zip(columns, _widths(columns, box), strict=True)
    ]
    return [int(max(row)) + 2 * _padding(size) for row in zip(*cells, strict=True)]
