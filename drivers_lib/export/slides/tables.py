"""Native tables, continued over as many slides as they need."""

from itertools import pairwise

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.slide import Slide
from pptx.table import Table
from pptx.util import Pt

from drivers_lib.core.records import LIGHTS, ShownColumn
from drivers_lib.export.office.boxes import INSET, Box, write
from drivers_lib.export.office.paints import GREY, TINT, Paints, fill, line_xml
from drivers_lib.export.office.words import column_widths, text_height, text_width

SIZES = (16, 14, 12)  # the largest that takes no more slides than the last is used
SMALLEST = 10  # for one whose columns would otherwise break words
BROAD = 1.25  # bold letters in a wide font, against ordinary ones
GUTTER = 14  # between numbers, which keep right, and the words of the next column
NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"


class PagedTable:
    """A table's measures on slides that have this much room."""

    def __init__(self, columns: list[ShownColumn], room: Box) -> None:
        self.columns = columns
        self.texts = [[" ".join(t.split()) for t in [c["header"], *c["cells"]]] for c in columns]
        numeric = [False, *(column["numeric"] for column in columns)]
        self.gutters = [GUTTER if left and not own else 0 for left, own in pairwise(numeric)]
        self.pages = self._lay_out(room, SIZES[-1])
        if not self.whole_words:
            self.pages = self._lay_out(room, SMALLEST)
            return
        fewest = len(self.pages)
        for size in SIZES:
            self.pages = self._lay_out(room, size)
            if self.whole_words and len(self.pages) <= fewest:
                break

    def _lay_out(self, room: Box, size: int) -> list[range]:
        self.size = size
        self.whole_words = self._measure(room.width - sum(self.gutters))
        return self._pages(room.height)

    def _measure(self, width: float) -> bool:
        """Set the columns' widths and the rows' heights. Returns whether words stay whole."""
        least, most = [], []
        for column, (header, *cells) in zip(self.columns, self.texts, strict=True):
            unbroken = cells if column["numeric"] else " ".join(cells).split()
            least.append(min(self._widest(header.split() + unbroken, BROAD), width / 3))
            most.append(max(least[-1], self._widest(cells)))
        if sum(most) <= width:
            full = [
                max(need, self._widest(t[:1])) for need, t in zip(most, self.texts, strict=True)
            ]
            least, most = most, full
        self.widths = column_widths(least, most, width)
        heights = [
            [text_height(text, each - 2 * INSET, self.size) for text in texts]
            for texts, each in zip(self.texts, self.widths, strict=True)
        ]
        self.heights = [max(row) + max(4, 2 * self.size - 19) for row in zip(*heights, strict=True)]
        return sum(least) <= width

    def _widest(self, texts: list[str], stretch: float = 1) -> float:
        return text_width("\n".join(texts), stretch * self.size) + 2 * INSET

    def _pages(self, room: float) -> list[range]:
        """The rows of each slide, spread so that the last gets no lone row."""
        split = self._split(room)
        for percent in range(95, 50, -5):
            tighter = self._split(room * percent / 100)
            if len(tighter) > len(split) or self._breaks(tighter) > self._breaks(split):
                break
            split = tighter
        return split

    def _split(self, room: float) -> list[range]:
        starts, end = [1], len(self.heights)
        for row in range(2, end):
            if self.heights[0] + sum(self.heights[starts[-1] : row + 1]) > room:
                # Rows under one name, such as a variable's bins, stay together if they can.
                halfway = (starts[-1] + row) // 2
                starts.append(next(filter(self._opens, range(row, halfway, -1)), row))
        return [range(start, stop) for start, stop in pairwise([*starts, end])]

    def _breaks(self, split: list[range]) -> int:
        return sum(not self._opens(rows.start) for rows in split[1:])

    def _opens(self, row: int) -> bool:
        return self.texts[0][row] not in ("", self.texts[0][row - 1])

    def add(self, slide: Slide, box: Box, rows: range, paints: Paints) -> None:
        heights = [self.heights[row] for row in [0, *rows]]
        widths = [width + gutter for width, gutter in zip(self.widths, self.gutters, strict=True)]
        table = ruled_table(slide, box, widths, heights, paints)
        for line, row in zip(table.rows, [0, *rows], strict=True):
            parts = zip(line.cells, self.columns, self.texts, self.gutters, strict=True)
            for cell, column, texts, gutter in parts:
                if gutter:
                    cell.margin_left = Pt(INSET + gutter)
                text, marked = texts[row], row > 0 and column["marked"][row - 1]
                if texts is self.texts[0] and row == rows.start > 1:  # a group that goes on
                    text = next(filter(None, texts[row:0:-1]), "")
                write(cell.text_frame, text, self.size, paints.ink, bold=bool(marked) or not row)
                if column["numeric"]:
                    cell.text_frame.paragraphs[0].alignment = PP_ALIGN.RIGHT
                if isinstance(marked, str):
                    fill(cell.fill, LIGHTS[marked], 0.7)
                elif marked:
                    fill(cell.fill, paints.nth(1), TINT)


def ruled_table(
    slide: Slide, box: Box, widths: list[float], heights: list[float], paints: Paints
) -> Table:
    """An empty table. Its text lies on the slide itself, and so is readable in any colours."""
    table = slide.shapes.add_table(len(heights), len(widths), *box.lengths).table
    table._tbl.xpath(".//a:tableStyleId")[0].text, table.horz_banding = NO_STYLE, False
    for place, width in enumerate(widths):
        table.columns[place].width = Pt(width)
    for place, (row, height) in enumerate(zip(table.rows, heights, strict=True)):
        row.height = Pt(height)
        rule = line_xml("lnB", GREY, 0.5) if place else line_xml("lnB", paints.nth(0), 1.5)
        for cell in row.cells:
            cell.margin_top = cell.margin_bottom = Pt(1)
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            cell._tc.get_or_add_tcPr().append(parse_xml(rule))
    return table
