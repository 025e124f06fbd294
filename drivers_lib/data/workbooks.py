"""Excel and OpenDocument workbooks: the sheet, and its cells."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from drivers_lib.core.errors import DriversError, listing, suggestion
from drivers_lib.data.body import data_rows
from drivers_lib.data.cells import file_marks
from drivers_lib.data.header import HEAD_ROWS, find_header
from drivers_lib.data.names import fold
from drivers_lib.data.numerals import looks_numeric, plain
from drivers_lib.data.percents import percent_columns
from drivers_lib.data.source import Block, Source, check_limit

FORMAT_ROWS = 10  # those whose formats are read, unless a column's numbers start later


@contextmanager
def opened(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
            check_limit(path.name, size, "bytes of unpacked workbook")
        with CalamineWorkbook.from_path(path) as book:
            yield book
    except (CalamineError, zipfile.BadZipFile) as error:
        if wanted := re.search(r"(\d+) cells requested", str(error)):
            check_limit(path.name, int(wanted[1]), "cells on a sheet")
        raise OSError(error) from None


def rows_of(file: str, sheet: CalamineSheet, most: int | None = None) -> list[list]:
    bottom, right = sheet.end or (0, 0)
    check_limit(file, (bottom + 1) * (right + 1), "cells on a sheet")
    return sheet.to_python(skip_empty_area=False, nrows=most)


def open_workbook(path: Path, sheet: str | int | None, header_row: int | None) -> Source:
    with opened(path) as book:
        chosen = _sheet(path.name, book, sheet)
    top = rows_of(path.name, chosen, HEAD_ROWS + (header_row or 0))
    header = find_header(path.name, [list(map(plain, row)) for row in top], header_row)
    footers: list[int] = []
    first_numbers: dict[str, int] = {}  # their rows, known once the cells are read

    def blocks(positions: list[int], whole: bool) -> Iterator[Block]:
        rows = rows_of(path.name, chosen)[header.start :]
        wanted = {header.names[position] for position in positions}
        if rows:
            columns = list(zip(*rows, strict=True))
            for name, j in zip(header.names, header.positions, strict=True):
                numbers = (i for i, cell in enumerate(columns[j]) if type(cell) in (float, int))
                if name in wanted and (first := next(numbers, None)) is not None:
                    first_numbers[name] = header.start + first
            cells = pa.table([_column(columns[j]) for j in header.positions], header.names)
            block = Block(cells, np.arange(len(rows)) + header.start + 1)
            yield from data_rows(path.name, [block], positions, footers)

    @cache
    def percents(last: int) -> set[int] | None:
        return percent_columns(path, chosen.name, range(header.start, last + FORMAT_ROWS))

    def fractions(names: list[str]) -> set[str] | None:
        firsts = [first_numbers[name] for name in names if name in first_numbers]
        if (found := percents(max(firsts)) if firsts else set()) is None:
            return None
        return {name for name, j in zip(header.names, header.positions, strict=True) if j in found}

    marks = file_marks(top[header.start :], header.numeric)
    decimal = marks.pop() if len(marks) == 1 else None
    form = f"a workbook, from the sheet “{chosen.name}”"
    return Source(
        path.name,
        form,
        header.names,
        blocks,
        decimal,
        header.labels,
        header.notes,
        footers,
        fractions=fractions,
    )


def _sheet(file: str, book: CalamineWorkbook, sheet: str | int | None) -> CalamineSheet:
    if sheet is None:
        return _data_sheet(file, book)
    sheets = book.sheets_metadata
    named = [each for each in sheets if fold(each.name) == fold(sheet)]
    if isinstance(sheet, int) and 1 <= sheet <= len(sheets):
        named = [sheets[sheet - 1]]
    if not named:
        raise DriversError(f"{file} has no sheet {sheet!r}. {suggestion(sheet, book.sheet_names)}")
    if named[0].typ != SheetTypeEnum.WorkSheet:
        raise DriversError(
            f"{file}: the sheet {named[0].name!r} has no cells. Set sheet to another."
        )
    return book.get_sheet_by_name(named[0].name, load_merged_cells=False)


def _data_sheet(file: str, book: CalamineWorkbook) -> CalamineSheet:
    """The largest visible sheet, unless another holds a table of numbers too."""
    # A chart may have a sheet of its own, which has no cells.
    grids = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if not grids:
        raise DriversError(f"{file} has no sheet of cells.")
    visible = [each for each in grids if each.visible == SheetVisibleEnum.Visible]
    sheets = [_sheet(file, book, each.name) for each in visible or grids]
    largest = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    tables = [sheet.name for sheet in sheets if sheet is largest or _has_numbers(sheet)]
    if len(tables) > 1:
        raise DriversError(
            f"{file} has tables on the sheets {listing(map(repr, tables), most=20)}. "
            "Set sheet to one of them."
        )
    return largest


def _has_numbers(sheet: CalamineSheet) -> bool:
    rows = [[plain(cell) for cell in row if cell != ""] for row in sheet.to_python(nrows=HEAD_ROWS)]
    return sum(len(row) > 1 and any(map(looks_numeric, row)) for row in rows) > 2


def _column(cells: Sequence[object]) -> pa.Array:
    """Numbers where the sheet has only numbers, and otherwise text."""
    cells = [None if cell == "" else cell for cell in cells]
    if set(map(type, cells)) <= {float, int, type(None)}:
        return pa.array(np.array(cells, dtype=float), from_pandas=True)
    return pa.array([None if cell is None else _unmistakable(cell) for cell in cells], pa.string())


def _unmistakable(cell: object) -> str:
    """The number 1.234 becomes 1.2340, which nobody takes for thousands."""
    text = plain(cell)
    three_decimals = isinstance(cell, float) and text[-4:-3] == "." and "e" not in text
    return text + "0" if three_decimals else text
