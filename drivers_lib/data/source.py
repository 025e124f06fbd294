"""What every format's reader gives: an opened file, whose cells are read on request."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from drivers_lib.core.errors import DriversError

Range = tuple[float | str, float | str]  # of values that a file declares missing
# The largest data that we read. Each limit lies well above real use.
LIMITS = {
    "rows": 50_000_000,
    "columns": 50_000,
    "cells to load": 1_000_000_000,
    "cells on a sheet": 100_000_000,
    "bytes of unpacked workbook": 2_000_000_000,
    "bytes of unpacked text": 8_000_000_000,
}


class Block(NamedTuple):
    """Consecutive rows, with their numbers as a spreadsheet or statistics package shows them."""

    cells: pa.Table
    rows: np.ndarray


@dataclass(frozen=True)
class Source:
    name: str  # without its folder, since it reaches reports
    form: str  # completes "was read as ..."
    columns: list[str]
    # Given column positions, and whether the caller will hold all of their rows at once.
    blocks: Callable[[list[int], bool], Iterator[Block]]
    decimal: str | None = "."  # the mark for a column that leaves it open
    labels: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    footers: list[int] = field(default_factory=list)  # rows left out; grows as blocks are read
    value_labels: dict[str, dict[float | str, str]] = field(default_factory=dict)
    missing_ranges: dict[str, list[Range]] = field(default_factory=dict)
    scales: frozenset[str] = frozenset()  # columns declared to be ordinal
    decimal_stated: bool = False  # by the user
    # Of some columns, those formatted as percent; or None, if the formats cannot be read.
    fractions: Callable[[list[str]], set[str] | None] = lambda columns: set()
    # Where several files were appended: a row's own file, and its number there.
    place: Callable[[int], tuple[str, int]] | None = None

    def where(self, column: str, row: int) -> str:
        file, row = self.place(row) if self.place else (self.name, row)
        return f"{file}, column {column!r}, row {row}"


def joined(blocks: list[Block]) -> Block:
    cells, rows = zip(*blocks, strict=True)
    return Block(pa.concat_tables(cells), np.concatenate(rows))


def part(block: Block, rows: slice) -> Block:
    return Block(block.cells[rows], block.rows[rows])


def check_limit(file: str, amount: int, what: str) -> None:
    if amount > LIMITS[what]:
        raise DriversError(
            f"{file} has more than {LIMITS[what]:,} {what}, which is the limit. "
            "Save the part that you need as CSV or Parquet."
        )


def check_size(file: str, rows: int, columns: int) -> None:
    check_limit(file, rows, "rows")
    check_limit(file, rows * columns, "cells to load")
