"""A data file as a DataFrame of numbers and categories."""

import math
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd
import pyarrow as pa

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.data.cells import Doubt, Kind, Parsed, as_text, parse
from drivers_lib.data.codes import (
    Codes,
    codes_by_column,
    columns_of,
    holds,
    numbers_among,
    without_codes,
)
from drivers_lib.data.formats import Reading, open_source, read_blocks
from drivers_lib.data.names import find_columns, fold
from drivers_lib.data.numerals import FRACTION
from drivers_lib.data.source import Block, Range, Source, joined, part
from drivers_lib.data.units import in_unit
from drivers_lib.data.vocabulary import are_ordered


@dataclass(frozen=True)
class Hints:
    """What the caller knows about columns, by their names in the file."""

    kinds: Mapping[str, Kind] = field(default_factory=dict)
    codes: Mapping[str, list] = field(default_factory=dict)
    value_labels: Mapping[str, Mapping[float | str, str]] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)  # that the numbers are wanted in
    special_codes: Mapping[str, list] = field(default_factory=dict)  # which have no unit


@dataclass(frozen=True)
class Loaded:
    frame: pd.DataFrame  # indexed by the rows' numbers in the file
    declared: dict[str, list]  # the values that the file declares missing, now NaN
    met: dict[str, list]  # the codes that occurred and are NaN already: declared ones, and words
    value_labels: dict[str, dict[float, str]]  # found in cells such as "5 - Excellent"
    doubts: dict[str, Doubt]  # with whole messages; these columns were read as categories
    parsed: dict[str, Parsed]

    def refuse_doubts(self, columns: Iterable[str]) -> None:
        for column in columns:
            if column in self.doubts:
                raise DriversError(self.doubts[column].advice)


@dataclass(frozen=True)
class Chunk:
    """Some rows of a file. Both frames are indexed by the rows' numbers in it."""

    cells: pd.DataFrame  # every column, untouched: text, or a Parquet file's own types
    values: pd.DataFrame  # the columns asked for, under the names that they were asked by
    decimal: str | None  # the file's mark, where it has one


def read_table(
    path: str | Path,
    *,
    columns: Iterable[str] | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    text: Iterable[str] = (),
    missing_codes: Codes = None,
    units: Mapping[str, str] | None = None,
    special_codes: Codes = None,
) -> pd.DataFrame:
    """Read a text file, a workbook, or an SPSS, Stata, SAS or Parquet file.

    Each column is float64 or category; those in `text` are categories whatever they hold.
    `missing_codes` is a list for all columns, or a list for each name or pattern. The file's
    labels are in `attrs["labels"]` and `attrs["value_labels"]`, and its units in `attrs["units"]`.
    `units` asks for another file's: 45% and a workbook's 0.45 are converted, apart from missing and
    `special_codes`. What is ambiguous raises a DriversError that names the place and the setting
    that resolves it.

    >>> from drivers_lib import example_data, read_table
    >>> read_table(example_data("call_centre.csv"), columns=["region", "overall"]).shape
    (400, 2)
    """
    source = open_source(
        path, encoding=encoding, sheet=sheet, header_row=header_row, decimal=decimal
    )
    names = source.columns if columns is None else find_columns(columns, source.columns)
    codes = codes_by_column(missing_codes, source.columns, names)
    kinds: dict[str, Kind] = dict.fromkeys(find_columns(text, source.columns), "text")
    table = load(source, names, _hints(source, kinds, codes, units, special_codes))
    table.refuse_doubts(names)
    frame = without_codes(table.frame, codes)
    frame.index = pd.RangeIndex(len(frame))
    found = {"labels": source.labels, "value_labels": table.value_labels | source.value_labels}
    own_units = {name: each.unit for name, each in table.parsed.items() if each.unit}
    frame.attrs = {key: each for key, each in (found | {"units": own_units}).items() if each}
    return frame


def read_chunks(
    path: str | Path,
    rows: int,
    *,
    numbers: Iterable[str] = (),
    text: Iterable[str] = (),
    missing_codes: Codes = None,
    units: Mapping[str, str] | None = None,
    special_codes: Codes = None,
    **reading: Unpack[Reading],
) -> Iterator[Chunk]:
    """Go through a file, at most `rows` rows at a time; text and Parquet files are streamed.

    The caller says which columns are `numbers` and which are `text`, since no chunk can tell.
    """
    source = open_source(path, **reading)
    asked: dict[str, Kind] = {**dict.fromkeys(numbers, "number"), **dict.fromkeys(text, "text")}
    names = find_columns(asked, source.columns)
    codes = codes_by_column(missing_codes, source.columns, names)
    kinds = dict(zip(names, asked.values(), strict=True))
    rules = _hints(source, kinds, codes, units, special_codes)
    marks: dict[str, str] = {}
    seen_units: dict[str, str] = {}
    for block in read_blocks(source, source.columns, whole=False):
        for start in range(0, len(block.rows), rows):
            piece = part(block, slice(start, start + rows))
            table = _table(
                source, Block(piece.cells.select(names), piece.rows), rules, marks, seen_units
            )
            table.refuse_doubts(names)
            for name, each in table.parsed.items():
                if each.mark and marks.setdefault(name, each.mark) != each.mark:
                    raise DriversError(
                        f"{source.name}, column {name!r} changes its decimal mark near row "
                        f"{piece.rows[0]}. Use one mark in the column, and set decimal to it."
                    )
            values = without_codes(table.frame, codes).set_axis(list(asked), axis=1)
            yield Chunk(_untouched(piece, typed="Parquet" in source.form), values, source.decimal)


def _hints(
    source: Source,
    kinds: Mapping[str, Kind],
    codes: Mapping[str, list],
    units: Mapping[str, str] | None,
    special_codes: Codes,
) -> Hints:
    units = units or {}
    wanted = dict(zip(find_columns(units, source.columns), units.values(), strict=True))
    special = codes_by_column(special_codes, source.columns, wanted)
    return Hints(kinds, codes, units=wanted, special_codes=special)


def texts_where_missing(source: Source, frame: pd.DataFrame) -> dict[str, list[str]]:
    """By column, the texts in the file's cells that are missing values in a loaded frame."""
    rows = {k: column.index[column.isna()] for k, column in columns_of(frame) if column.hasnans}
    found: dict[str, set[str]] = {name: set() for name in rows}
    for block in read_blocks(source, list(rows), whole=False) if rows else ():
        for name, missing in rows.items():
            if (cells := block.cells[name]).type == pa.string_view():
                cells = cells.cast(pa.string())
            values = cells.filter(missing.get_indexer(pd.Index(block.rows)) >= 0).unique()
            found[name].update(value for value in values.to_pylist() if isinstance(value, str))
    return {name: sorted(texts) for name, texts in found.items()}


def _untouched(block: Block, *, typed: bool) -> pd.DataFrame:
    cells = block.cells
    if not typed:
        cells = pa.table([as_text(column) for column in cells.columns], cells.column_names)
    return cells.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True).set_axis(block.rows)


def load(source: Source, columns: list[str], rules: Hints) -> Loaded:
    """All rows of some columns. The caller applies `rules.codes` to numbers and categories."""
    block = joined(list(read_blocks(source, list(dict.fromkeys(columns)), whole=True)))
    table = _table(source, block, rules, {}, {})
    refuse_bare_total(source.name, table.parsed, block.rows[-1])
    return table


def _table(
    source: Source, block: Block, rules: Hints, marks: Mapping[str, str], units: dict[str, str]
) -> Loaded:
    """`marks` and `units` are those of the file's earlier rows. This adds to `units`."""

    def read(name: str, cells: pa.ChunkedArray) -> Parsed:
        steps = {k: v for k, v in rules.value_labels.get(name, {}).items() if isinstance(k, float)}
        ordered = steps and are_ordered(steps.values())
        words = {fold(label): k for k, label in steps.items()} if ordered else {}
        words |= {fold(code): np.nan for code in rules.codes.get(name, ())}
        kind, decimal = rules.kinds.get(name, "auto"), marks.get(name, source.decimal)
        column = parse(cells, kind, decimal, words, stated=source.decimal_stated)
        if not isinstance(column.values, np.ndarray):
            return column
        formatted = FRACTION if name in (fractions or ()) else ""
        units[name] = column.unit or formatted or units.get(name, "")
        if units[name]:
            column = replace(column, unit=units[name])
        if not (wanted := rules.units.get(name)):
            return column
        codes = numbers_among([*rules.codes.get(name, ()), *rules.special_codes.get(name, ())])
        place = f"{source.name}, column {name!r}"
        return in_unit(place, column, cells, wanted, codes, formats_known=fractions is not None)

    names = block.cells.column_names
    fractions = source.fractions(names)
    # On short columns, threads would only pass the interpreter lock around.
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        mapper = pool.map if len(block.rows) > 20_000 else map
        parsed = dict(zip(names, mapper(read, names, block.cells.columns), strict=True))
    values = {name: each.values for name, each in parsed.items()}
    frame = pd.DataFrame(values, index=block.rows, copy=False)
    ranges = source.missing_ranges
    declared = {name: _declared(frame[name], ranges[name]) for name in parsed if name in ranges}
    met = {
        name: [code for code in declared.get(name, ()) if holds(frame[name], [code]).any()]
        + [code for code in rules.codes.get(name, ()) if fold(code) in each.words]
        for name, each in parsed.items()
    }
    return Loaded(
        without_codes(frame, declared),
        declared,
        met,
        {name: each.labels for name, each in parsed.items() if each.labels},
        {k: _placed(source, k, block, each.doubt) for k, each in parsed.items() if each.doubt},
        parsed,
    )


def _placed(source: Source, column: str, block: Block, doubt: Doubt) -> Doubt:
    cell = str(block.cells[column][doubt.position].as_py()).strip()[:60]
    place = source.where(column, block.rows[doubt.position])
    advice = doubt.advice.replace("{COLUMN:", f"{{{column!r}:")
    return replace(doubt, advice=f"{place} holds {cell!r} {advice}")


def _declared(values: pd.Series, ranges: list[Range]) -> list:
    """Single codes as declared, and of a range, the values that occur."""
    codes = [low for low, high in ranges if low == high]
    if spans := [(float(low), float(high)) for low, high in ranges if low != high]:
        seen = pd.to_numeric(pd.Series(values.dropna().unique().tolist())).sort_values()
        codes += [value for value in seen if any(low <= value <= high for low, high in spans)]
    return codes


def refuse_bare_total(file: str, parsed: dict[str, Parsed], row: int) -> None:
    """A last row is a total, whatever its label, if it is the sum of the rest in most columns."""
    columns = ((name, each.values) for name, each in parsed.items())
    filled = {k: v for k, v in columns if isinstance(v, np.ndarray) and math.isfinite(v[-1])}
    sums = [
        name
        for name, values in filled.items()
        if len(values) > 5
        and values[-1] > np.fmax.reduce(values[:-1][:100]) > 0
        and math.isclose(values[-1], np.nansum(values[:-1]), rel_tol=1e-4)
    ]
    # In one column, a few small counts may add up by chance.
    if 2 * len(sums) > len(filled) and (sums[1:] or filled[sums[0]][-1] > 20):
        raise DriversError(
            f"{file}, row {row} is the sum of the rows above it in "
            f"{listing(map(repr, sums), most=3)}. Delete it, or write Total in its first cell."
        )
