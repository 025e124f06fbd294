"""tables.xlsx: a contents sheet, and one sheet for each table."""

import io
import re
from datetime import datetime

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from drivers_lib.core.records import LIGHTS, ShownTable
from drivers_lib.export.description import Brand

HEADER_ROW = 3
CELL = {"bottom": 1, "bottom_color": "#e4e7eb", "valign": "top", "text_wrap": True}
MARKED = {"bold": True, "bg_color": "#fdeee3"}


class TextWorkbook(Workbook):
    """A workbook in which text stays text, and whose bytes don't depend on the day."""

    def __init__(self, buffer: io.BytesIO) -> None:
        super().__init__(buffer, {"in_memory": True})
        self.set_properties({"created": datetime(2000, 1, 1)})

    def add_worksheet(self, name: str | None = None) -> Worksheet:
        sheet = super().add_worksheet(name)
        # `write` would take "{=1+1}" for an array formula, whatever the workbook's options.
        sheet.add_write_handler(str, Worksheet.write_string)
        return sheet


def excel_format(spec: str) -> str:
    """Excel's spelling of a Python format spec such as ',.0f' or '+.1%'."""
    if not (parts := re.fullmatch(r"(\+?)(,?)(?:\.(\d+)([f%])|d)", spec)):
        return "General"
    signed, grouped, decimals, kind = parts.groups()
    digits = ("#,##0" if grouped else "0") + f".{'0' * int(decimals or 0)}".rstrip(".")
    digits += "%" if kind == "%" else ""
    return f"+{digits};-{digits};{digits}" if signed else digits


def workbook(title: str, tables: list[ShownTable], brand: Brand) -> bytes:
    header = {"bold": True, "font_color": "white", "bg_color": brand.palette[0], "text_wrap": True}
    with TextWorkbook(buffer := io.BytesIO()) as book:
        contents = _sheet(book, "Contents", title, brand.credits)
        contents.write_row(HEADER_ROW, 0, ["Table", "Contents"], book.add_format(header))
        contents.set_column(0, 0, 11)
        contents.set_column(1, 1, 110)
        for row, table in enumerate(tables, HEADER_ROW + 1):
            name = re.sub(r"\W", "_", table["name"])[:31]
            if name.lower() in ["", "history", *(sheet.lower() for sheet in book.sheetnames)]:
                name = table["number"]
            contents.write_url(row, 0, f"internal:'{name}'!A1", string=table["number"])
            contents.write(row, 1, table["caption"])
            _add_table(book, name, table, header)
    return buffer.getvalue()


def _sheet(book: Workbook, name: str, title: str, subtitle: str) -> Worksheet:
    sheet = book.add_worksheet(name)
    sheet.write(0, 0, title, book.add_format({"bold": True, "font_size": 13}))
    sheet.write(1, 0, subtitle)
    sheet.freeze_panes(HEADER_ROW + 1, 0)
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    return sheet


def _add_table(book: Workbook, name: str, table: ShownTable, header: dict[str, object]) -> None:
    sheet = _sheet(book, name, f"{table['number']}. {table['caption']}", table["finding"])
    for place, column in enumerate(table["columns"]):
        side = {"align": "right" if column["numeric"] else "left", "indent": 1}
        sheet.write(HEADER_ROW, place, column["header"], book.add_format(header | side))
        plain = CELL | side | {"num_format": excel_format(column["format"])}
        styles: dict[bool | str, Format]
        styles = {False: book.add_format(plain), True: book.add_format(plain | MARKED)}
        styles |= {k: book.add_format(plain | MARKED | {"bg_color": v}) for k, v in LIGHTS.items()}
        cells = zip(table["rows"], column["cells"], column["marked"], strict=True)
        for position, (row, shown, marked) in enumerate(cells, HEADER_ROW + 1):
            value = row[column["field"]]
            in_words = isinstance(value, bool) or "∞" in shown
            sheet.write(position, place, shown if in_words else value, styles[marked])
        longest = max(map(len, [*column["cells"], *column["header"].split()]), default=0)
        sheet.set_column(place, place, min(60, max(12, longest + 4)))
    below = HEADER_ROW + len(table["rows"]) + 2
    sheet.write(below, 0, table["note"], book.add_format({"italic": True}))
