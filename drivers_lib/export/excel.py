"""tables.xlsx: a contents sheet, and one sheet for each table."""

import io
import re
from datetime import datetime
from functools import cache
from typing import Any

from xlsxwriter import Workbook

from drivers_lib.export.brand import Brand

HEADER_ROW = 3


def new_workbook(buffer: io.BytesIO) -> Workbook:
    """A workbook in which text stays text, and whose bytes don't depend on the day."""
    book = Workbook(
        buffer, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    )
    book.set_properties({"created": datetime(2000, 1, 1)})
    return book


def write_value(sheet: Any, row: int, column: int, value: Any, style: Any = None) -> None:
    # `write` would take "{=1+1}" for an array formula, whatever the workbook's options.
    (sheet.write_string if isinstance(value, str) else sheet.write)(row, column, value, style)


def excel_format(spec: str) -> str:
    """Excel's spelling of a Python format spec such as ',.0f' or '+.1%'."""
    if not (parts := re.fullmatch(r"(\+?)(,?)(?:\.(\d+)([f%])|d)", spec)):
        return "General"
    signed, grouped, decimals, kind = parts.groups()
    digits = ("#,##0" if grouped else "0") + f".{'0' * int(decimals or 0)}".rstrip(".")
    digits += "%" if kind == "%" else ""
    return f"+{digits};-{digits};{digits}" if signed else digits


def workbook(title: str, tables: list[dict[str, Any]], brand: Brand) -> bytes:
    buffer = io.BytesIO()
    book = new_workbook(buffer)
    style = cache(lambda **options: book.add_format(options))
    header = {"bold": True, "font_color": "white", "bg_color": brand.palette[0], "text_wrap": True}

    contents = _sheet(book, "Contents", title, brand.credits, style)
    contents.write_row(HEADER_ROW, 0, ["Table", "Contents"], style(**header))
    contents.set_column(0, 0, 11)
    contents.set_column(1, 1, 110)
    for row, table in enumerate(tables, HEADER_ROW + 1):
        name = re.sub(r"\W", "_", table["name"])[:31]
        if name.lower() in ["", "history", *(sheet.lower() for sheet in book.sheetnames)]:
            name = table["number"]
        contents.write_url(row, 0, f"internal:'{name}'!A1", string=table["number"])
        contents.write_string(row, 1, table["caption"])
        sheet = _sheet(
            book, name, f"{table['number']}. {table['caption']}", table["finding"], style
        )
        for place, column in enumerate(table["columns"]):
            side = "right" if column["numeric"] else "left"
            sheet.write_string(
                HEADER_ROW, place, column["header"], style(**header, align=side, indent=1)
            )
            _write_column(sheet, place, column, table["rows"], style)
        sheet.write_string(
            HEADER_ROW + len(table["rows"]) + 2, 0, table["note"], style(italic=True)
        )
    book.close()
    return buffer.getvalue()


def _sheet(book: Workbook, name: str, title: str, subtitle: str, style: Any) -> Any:
    sheet = book.add_worksheet(name)
    sheet.write_string(0, 0, title, style(bold=True, font_size=13))
    sheet.write_string(1, 0, subtitle)
    sheet.freeze_panes(HEADER_ROW + 1, 0)
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    return sheet


def _write_column(
    sheet: Any, place: int, column: dict[str, Any], rows: list[dict[str, Any]], style: Any
) -> None:
    plain = {"num_format": excel_format(column["format"]), "bottom": 1, "bottom_color": "#e4e7eb"}
    plain |= {
        "align": "right" if column["numeric"] else "left",
        "valign": "top",
        "indent": 1,
        "text_wrap": True,
    }
    styles = [style(**plain), style(**plain, bold=True, bg_color="#fdeee3")]
    cells = zip(rows, column["cells"], column["marked"], strict=True)
    for position, (row, shown, marked) in enumerate(cells, HEADER_ROW + 1):
        value = row[column["field"]]
        in_words = isinstance(value, bool) or "∞" in shown
        write_value(sheet, position, place, shown if in_words else value, styles[marked])
    longest = max(map(len, [*column["cells"], *column["header"].split()]), default=0)
    sheet.set_column(place, place, min(60, max(12, longest + 4)))
