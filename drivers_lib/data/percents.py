"""Which columns of a sheet are formatted as percent, so that they hold 0.45 and show 45%.

calamine reads no formats, and openpyxl would first read all of a workbook's strings. So the XML is
streamed, only as far as the rows asked for, and not at all if no style has a percent sign.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

BUILT_IN = ("9", "10")  # Excel's ids for 0% and 0.00%
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # a percent sign within these scales nothing
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"

Number = tuple[int, int, bool]  # a cell's row and column, from 0, and whether it shows as percent


def percent_columns(path: Path, sheet: str, rows: range) -> set[int] | None:
    """Those in which most numbers of these rows are. None for .xls and .xlsb, which are binary."""
    if not is_zipfile(path):
        return None
    votes = Counter[int]()
    with ZipFile(path) as archive:
        if "xl/workbook.xml" in archive.namelist():
            numbers = _excel_numbers(archive, sheet)
        elif "content.xml" in archive.namelist():
            numbers = _open_document_numbers(archive, sheet)
        else:
            return None
        try:
            for row, column, percent in numbers:
                if row >= rows.stop:
                    break
                if row >= rows.start:
                    votes[column] += 1 if percent else -1
        except (ElementTree.ParseError, KeyError, ValueError):
            return None
    return {column for column, lead in votes.items() if lead > 0}


def _excel_numbers(archive: ZipFile, sheet: str) -> Iterator[Number]:
    if not (styles := _percent_styles(archive)):
        return
    from xlsxwriter.utility import xl_cell_to_rowcol

    row = -1
    with archive.open(_sheet_part(archive, sheet)) as stream:
        for _, element in ElementTree.iterparse(stream):
            if not element.tag.endswith("}row"):
                continue
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element:
                reference = cell.get("r")
                column = xl_cell_to_rowcol(reference)[1] if reference else column + 1
                if cell.get("t", "n") == "n" and cell.findtext("{*}v"):
                    yield row, column, int(cell.get("s", 0)) in styles
            element.clear()


def _percent_styles(archive: ZipFile) -> set[int]:
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = dict.fromkeys(BUILT_IN, "%")
    for each in styles.iterfind("{*}numFmts/{*}numFmt"):
        codes[each.attrib["numFmtId"]] = _LITERAL.sub("", each.attrib["formatCode"])
    used = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return {place for place, style in used if "%" in codes.get(style.get("numFmtId", ""), "")}


def _sheet_part(archive: ZipFile, sheet: str) -> str:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    entries = {each.get("name"): each.attrib for each in book.iterfind("{*}sheets/{*}sheet")}
    [link] = [value for name, value in entries[sheet].items() if name.endswith("}id")]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _open_document_numbers(archive: ZipFile, sheet: str) -> Iterator[Number]:
    row, inside = 0, False
    with archive.open("content.xml") as stream:
        for event, element in ElementTree.iterparse(stream, ("start", "end")):
            if element.tag == f"{_TABLE}table":
                if inside:
                    return
                inside = element.get(f"{_TABLE}name") == sheet
            elif element.tag == f"{_TABLE}table-row" and event == "end":
                if inside:
                    yield from _open_document_row(element, row)
                    row += int(element.get(f"{_TABLE}number-rows-repeated", 1))
                element.clear()


def _open_document_row(cells: ElementTree.Element, row: int) -> Iterator[Number]:
    end = 0
    for cell in cells:
        start, end = end, end + int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if (kind := cell.get(_VALUE_TYPE)) in ("float", "percentage"):
            yield from ((row, column, kind == "percentage") for column in range(start, end))
