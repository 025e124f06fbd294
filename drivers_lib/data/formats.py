"""Opening a data file of any format, and reading its cells."""

import csv
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypedDict

import pandas as pd
import pyarrow as pa

from drivers_lib.core.errors import DriversError, check_choice
from drivers_lib.data.delimited import open_delimited
from drivers_lib.data.source import Block, Source, check_limit, check_size
from drivers_lib.data.typed import PACKAGES, open_frame, open_package, open_parquet
from drivers_lib.data.workbooks import open_workbook

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


class Reading(TypedDict, total=False):
    """What overrides the reader's own findings."""

    encoding: str | None
    sheet: str | int | None
    header_row: int | None
    decimal: str | None


def open_source(
    path: str | Path | pd.DataFrame,
    *,
    encoding: str | None = None,
    sheet: str | int | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
) -> Source:
    check_choice("decimal", decimal, (".", ",", None))
    if isinstance(path, pd.DataFrame):
        source = open_frame(path)
    else:
        source = _open_file(Path(path).expanduser(), encoding, sheet, header_row)
    check_limit(source.name, len(source.columns), "columns")
    return replace(source, decimal=decimal or source.decimal, decimal_stated=bool(decimal))


def _open_file(
    path: Path, encoding: str | None, sheet: str | int | None, header_row: int | None
) -> Source:
    if not path.is_file():
        raise DriversError(f"There is no file {str(path)!r}.")
    if not path.stat().st_size:
        raise DriversError(f"{path.name} is empty.")
    suffix = path.suffix.lower()
    with clear_errors(path.name):
        if suffix in WORKBOOKS:
            return open_workbook(path, sheet, header_row)
        if suffix in PACKAGES:
            return open_package(path, encoding)
        if suffix in (".parquet", ".pq"):
            return open_parquet(path)
        return open_delimited(path, encoding, header_row)


def read_blocks(source: Source, columns: list[str], *, whole: bool) -> Iterator[Block]:
    """The cells of some columns. With `whole`, the caller keeps them all, so limits apply."""
    uses = Counter(source.columns)
    if repeated := next((name for name in columns if uses[name] > 1), None):
        first, second, *_ = [j + 1 for j, name in enumerate(source.columns) if name == repeated]
        raise DriversError(
            f"{source.name} has the name {repeated!r} on columns {first} and {second}. "
            "Rename one, or set header_row if the names are in another row."
        )
    positions, rows = {name: j for j, name in enumerate(source.columns)}, 0
    with clear_errors(source.name):
        for block in source.blocks([positions[name] for name in columns], whole):
            rows += len(block.rows)
            if whole:
                check_size(source.name, rows, len(columns))
            if len(block.rows):
                yield block
    if not rows:
        raise DriversError(f"{source.name} has column names, but no rows of data.")


@contextmanager
def clear_errors(file: str) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise DriversError(
            f"{file} cannot be opened. Close it elsewhere, or allow access."
        ) from None
    except (OSError, csv.Error, pa.ArrowInvalid) as error:
        reason = str(error).partition("\n")[0].rpartition("': ")[2][:120].rstrip(".")
        raise DriversError(
            f"{file} is damaged, cut short, or not in the format that its name says ({reason})."
        ) from None
