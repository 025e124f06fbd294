"""Formats that state their own columns and types: SPSS, Stata, SAS, Parquet and DataFrames."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from drivers_lib.data.package_dates import SAS, SPSS, STATA, find_clock
from drivers_lib.data.source import Block, Source, check_size

PACKAGES = {
    ".sav": ("an SPSS file", "read_sav", SPSS),
    ".zsav": ("an SPSS file", "read_sav", SPSS),
    ".por": ("an SPSS portable file", "read_por", SPSS),
    ".dta": ("a Stata file", "read_dta", STATA),
    ".sas7bdat": ("a SAS file", "read_sas7bdat", SAS),
    ".xpt": ("a SAS transport file", "read_xport", SAS),
}
PARQUET_ROWS = 65_536
BYTES = "latin1"  # has a letter for every byte, so it reads any text, and can be undone
UNDECODED = (
    "Some text is not in the file's encoding, and shows its bytes as the likes of \\xe9. "
    "If there is much of it, set encoding."
)


class _Undecoded(OSError):
    """pyreadstat gives up a whole file for one byte that is not in its encoding."""


def open_package(path: Path, encoding: str | None) -> Source:
    import pyreadstat

    form, reader, known_clocks = PACKAGES[path.suffix.lower()]
    options: dict[str, Any] = {"disable_datetime_conversion": True}
    if reader != "read_por":
        options["encoding"] = encoding
    if reader == "read_sav":
        options["user_missing"] = True  # we apply them, so that a saved model knows them too

    def read(**more: Any) -> tuple[Any, Any]:
        try:
            return getattr(pyreadstat, reader)(str(path), **options | more)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
            undecoded = isinstance(error, UnicodeError) or "byte sequence" in str(error)
            if undecoded and "encoding" in options and "encoding" not in more:
                raise _Undecoded from None
            raise OSError(error) from None

    notes: list[str] = []
    try:
        meta = read(metadataonly=True)[1]
    except _Undecoded:
        meta = _salvaged_metadata(read, encoding)
        notes.append(UNDECODED)
    names = meta.column_names
    clocks = {
        name: clock
        for name, display_format in meta.original_variable_types.items()
        if meta.readstat_variable_types[name] != "string"
        and (clock := find_clock(display_format, known_clocks))
    }
    missing_ranges = {
        name: [(each["lo"], each["hi"]) for each in ranges]
        for name, ranges in meta.missing_ranges.items()
    }

    def column(name: str, values: pd.Series) -> pa.Array:
        if name not in clocks:
            if meta.readstat_variable_types[name] == "float":  # Stata's, which comes widened
                values = values.astype(np.float32)
            return pa.array(values, from_pandas=True)
        numbers = values.astype(float)
        for low, high in missing_ranges.get(name, []):
            numbers = numbers.mask(numbers.between(low, high))
        dates = clocks[name].read(numbers.to_numpy())
        note = f"In {name}, values beyond the years 1 to 9999 were read as missing."
        if dates.null_count > numbers.isna().sum() and note not in notes:
            notes.append(note)
        return dates

    def blocks(positions: list[int], whole: bool) -> Iterator[Block]:
        wanted = [names[position] for position in positions]
        check_size(path.name, meta.number_rows or 0, len(wanted))
        try:
            frame = read(usecols=wanted)[0]
        except _Undecoded:
            frame = _salvaged_columns(read, positions, encoding or meta.file_encoding)
            frame.columns = pd.Index(wanted)
            if UNDECODED not in notes:
                notes.append(UNDECODED)
        cells = pa.table([column(name, frame[name]) for name in wanted], wanted)
        yield Block(cells, np.arange(len(frame)) + 1)

    value_labels = meta.variable_value_labels
    if reader == "read_sas7bdat" and (catalog := _catalog(path)):
        formats = pyreadstat.read_sas7bcat(str(catalog), encoding=encoding)[1].value_labels
        formats = {_format_name(name): labels for name, labels in formats.items()}
        used = {name: _format_name(each) for name, each in meta.variable_to_label.items()}
        value_labels = {name: formats[each] for name, each in used.items() if each in formats}
    measures = meta.variable_measure
    return Source(
        path.name,
        form,
        names,
        blocks,
        decimal=None,
        labels={name: label for name, label in meta.column_names_to_labels.items() if label},
        value_labels=value_labels,
        missing_ranges={k: ranges for k, ranges in missing_ranges.items() if k not in clocks},
        notes=notes,
        scales=frozenset(name for name in names if measures.get(name) == "ordinal"),
    )


def _salvaged_metadata(read: Callable[..., tuple[Any, Any]], encoding: str | None) -> Any:
    meta = read(metadataonly=True, encoding=BYTES)[1]
    # Asked for one encoding, pyreadstat no longer tells which the file declares.
    encoding = encoding or "utf-8"
    for name, value in vars(meta).items():
        setattr(meta, name, _decoded(value, encoding))
    meta.file_encoding = encoding
    return meta


def _salvaged_columns(
    read: Callable[..., tuple[Any, Any]], positions: list[int], encoding: str | None
) -> pd.DataFrame:
    names = read(metadataonly=True, encoding=BYTES)[1].column_names
    wanted = [names[position] for position in positions]
    frame = read(usecols=wanted, encoding=BYTES)[0][wanted]
    for name in frame.select_dtypes(exclude="number"):
        frame[name] = frame[name].map(lambda text: _decoded(text, encoding or "utf_8"))
    return frame


def _decoded(value: object, encoding: str) -> object:
    """What was read as BYTES, with its text in this encoding. Texts that differed still do."""
    if isinstance(value, dict):
        return {_decoded(key, encoding): _decoded(each, encoding) for key, each in value.items()}
    if isinstance(value, list):
        return [_decoded(each, encoding) for each in value]
    if isinstance(value, str):
        return value.encode(BYTES).decode(encoding, "backslashreplace")
    return value


def _format_name(sas_format: str) -> str:
    """SEXF for sexf8., since a name cannot end in a digit."""
    return sas_format.upper().rstrip("0123456789.")


def _catalog(path: Path) -> Path | None:
    """SAS keeps value labels in a file of their own."""
    places = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    return next(filter(Path.is_file, places), None)


def open_parquet(path: Path) -> Source:
    from pyarrow import parquet

    names = [name for name in parquet.read_schema(path).names if not name.startswith("__index_")]

    def blocks(positions: list[int], whole: bool) -> Iterator[Block]:
        wanted, start = [names[position] for position in positions], 1
        with parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            if whole:
                check_size(path.name, file.metadata.num_rows, len(wanted))
            for batch in file.iter_batches(PARQUET_ROWS, columns=wanted):
                cells = pa.Table.from_batches([batch]).select(wanted)
                yield Block(cells, np.arange(len(batch)) + start)
                start += len(batch)

    return Source(path.name, "a Parquet file", names, blocks, decimal=None)


def open_frame(frame: pd.DataFrame) -> Source:
    """Rows keep an index of distinct whole numbers, and are otherwise counted from 0."""
    is_numbered = frame.index.dtype.kind in "iu" and frame.index.is_unique
    frame = frame.sort_index() if is_numbered else frame.reset_index(drop=True)
    names = list(map(str, frame.columns))

    def cells(column: pd.Series) -> pa.Array:
        mixed = column.dtype == object
        return pa.array(column.astype("string") if mixed else column, from_pandas=True)

    def blocks(positions: list[int], whole: bool) -> Iterator[Block]:
        columns = [cells(frame.iloc[:, position]) for position in positions]
        yield Block(pa.table(columns, [names[p] for p in positions]), frame.index.to_numpy())

    labels = {key: frame.attrs.get(key, {}) for key in ("labels", "value_labels")}
    return Source("the DataFrame", "it was given", names, blocks, **labels)
