"""CSV and its kin: the encoding, the separator, and the rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from drivers_lib.core.errors import DriversError
from drivers_lib.data.body import data_rows, is_all_data, is_footer
from drivers_lib.data.cells import file_marks
from drivers_lib.data.encodings import ENCODINGS, detect_encoding
from drivers_lib.data.header import HEAD_ROWS, Grid, Header, enough_rows, find_header
from drivers_lib.data.source import LIMITS, Block, Source, check_limit

BLOCK_BYTES = 1 << 22  # also the longest row
# On a tie the earlier wins: a comma is the likeliest to be part of a cell.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}


@dataclass(frozen=True)
class _Text:
    path: Path
    encoding: str
    separator: str
    header: Header
    skipped_lines: int  # above the data; a quoted line break makes these more than the rows
    width: int
    quoted: bool  # whether the data may have quotes, without which no cell has a line break

    @property
    def worded(self) -> list[int]:
        """The columns in which a stray quote could pass for text, or swallow whole rows."""
        positions = self.header.positions
        numeric = set(self.header.numeric) - {positions[-1]}
        return [j for j, position in enumerate(positions) if position not in numeric]


def open_delimited(path: Path, encoding: str | None, header_row: int | None) -> Source:
    encoding, last_quote = _scan(path, encoding)
    lines = _first_lines(path, encoding, 4 * HEAD_ROWS + (header_row or 0))
    stated = re.match(r'"?sep=(.)"?\W*$', lines[0], re.I) if lines else None
    if stated:
        lines[0] = "\n"
    separator = stated[1] if stated else _separator(lines)
    head, line_ends = _split(lines, separator, HEAD_ROWS + (header_row or 0))
    header = find_header(path.name, head, header_row)
    width = _width(path.name, head, header)
    skipped = line_ends[header.start - 1]
    quoted = last_quote >= sum(map(len, lines[:skipped])) or encoding not in ENCODINGS
    text = _Text(path, encoding, separator, header, skipped, width, quoted)
    footers: list[int] = []
    marks = file_marks(head[header.start :][: enough_rows(width)], header.numeric)
    # Only where commas separate the columns is a point the decimal mark as a rule.
    decimal = marks.pop() if len(marks) == 1 else "." if separator == "," and not marks else None
    separators = SEPARATORS.get(separator, repr(separator))
    form = f"{ENCODINGS.get(encoding, encoding)} text separated by {separators}"
    blocks = partial(_blocks, text, footers)
    return Source(
        path.name, form, header.names, blocks, decimal, header.labels, header.notes, footers
    )


def text_rows(path: Path) -> Grid:
    """Every row of a small file, with no search for names or footers."""
    lines = _first_lines(path, _scan(path, None)[0], LIMITS["rows"])
    stated = re.match(r'"?sep=(.)"?\W*$', lines[0], re.I) if lines else None
    return _split(lines, stated[1] if stated else _separator(lines), len(lines))[0]


def _open(path: Path) -> pa.NativeFile:
    return pa.input_stream(path, compression="gzip" if path.suffix.lower() == ".gz" else None)


def _scan(path: Path, stated: str | None) -> tuple[str, int]:
    """The encoding, judged on the first block that is not ASCII, and the last quote's place."""
    sample, size, last_quote = b"", 0, -1
    with _open(path) as stream:
        while block := stream.read(BLOCK_BYTES):
            if not sample and not block.isascii():
                # The block may end inside a character.
                sample = block = block + stream.read(1024)
                sample = sample[: sample.rfind(b"\n") + 1] if sample[BLOCK_BYTES:] else sample
            last_quote = size + block.rfind(b'"') if b'"' in block else last_quote
            size += len(block)
            check_limit(path.name, size, "bytes of unpacked text")
    return stated or (detect_encoding(sample) if sample else "utf_8"), last_quote


def _first_lines(path: Path, encoding: str, count: int) -> list[str]:
    try:
        with io.TextIOWrapper(_open(path), encoding, newline="") as text:
            lines = list(islice(iter(lambda: text.readline(BLOCK_BYTES), ""), count))
    except LookupError:
        raise DriversError(f"encoding is {encoding!r}, which is unknown. Try cp1252.") from None
    except UnicodeError:
        raise _not_text(path) from None
    if any("\0" in line for line in lines):
        raise _not_text(path)
    if any(len(line) == BLOCK_BYTES for line in lines):
        raise DriversError(f"{path.name} has a row longer than the limit of {BLOCK_BYTES:,} bytes.")
    return [line.removeprefix("\ufeff") for line in lines]


def _not_text(path: Path) -> DriversError:
    return DriversError(
        f"{path.name} is binary, or text in another encoding. "
        "Check that its name ends as its format requires, or set encoding."
    )


def _split(lines: list[str], separator: str, count: int) -> tuple[Grid, list[int]]:
    """The first rows, and the line on which each one ends."""
    csv.field_size_limit(max(csv.field_size_limit(), BLOCK_BYTES))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = [(row, reader.line_num) for row in islice(reader, count)]
    return [row for row, _ in rows], [line for _, line in rows]


def _separator(lines: list[str]) -> str:
    """The separator that gives the most rows one width."""

    def agreeing(separator: str) -> float:
        if not any(separator in line for line in lines[:HEAD_ROWS]):
            return 0.5 * (separator == ",")
        widths = Counter(len(row) for row in _split(lines[:HEAD_ROWS], separator, HEAD_ROWS)[0])
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    return max(SEPARATORS, key=agreeing)


def _width(file: str, head: Grid, header: Header) -> int:
    """The cells in a row of data, which differ from the names only by separators at the end."""
    named = len(head[header.row])
    rows = list(enumerate(head[header.start :], header.start + 1))
    for number, row in rows:
        if any(cell.strip() for cell in row[named:]) and not is_footer(row):
            raise _ragged(file, number, len(row), named)
    widths = Counter(len(row) for _, row in rows if len(row) > header.positions[-1])
    return widths.most_common(1)[0][0] if widths else max(named, header.positions[-1] + 1)


def _ragged(file: str, row: int, cells: int, width: int) -> DriversError:
    cause = "the file may be cut short" if cells < width else "a cell may lack its quotes"
    found = "1 cell" if cells == 1 else f"{cells} cells"
    return DriversError(
        f"{file}, row {row} has {found} where {width} are expected: "
        f"{cause}. Correct the row, or set header_row if the column names are elsewhere."
    )


def _options(text: _Text, columns: list[int], **parsing: Any) -> dict[str, Any]:
    names = [str(position) for position in range(text.width)]
    return {
        "read_options": arrow_csv.ReadOptions(
            use_threads=not parsing,  # an uneven row's number is known only without threads
            block_size=BLOCK_BYTES,
            skip_rows=text.skipped_lines,
            column_names=names,
            encoding="utf8" if text.encoding == "utf_8" else text.encoding,
        ),
        "parse_options": arrow_csv.ParseOptions(
            delimiter=text.separator,
            newlines_in_values=text.quoted,
            ignore_empty_lines=False,
            **parsing,
        ),
        "convert_options": arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            include_columns=[names[text.header.positions[j]] for j in columns],
            null_values=[""],
            strings_can_be_null=True,
        ),
    }


def _blocks(text: _Text, footers: list[int], chosen: list[int], whole: bool) -> Iterator[Block]:
    """All at once, on every core, unless that would hold many columns that nobody asked for."""
    file, every = text.path.name, list(range(len(text.header.names)))
    most = 2 * len(chosen) > len(every)
    # The first columns show totals and repeated names, and the worded ones an open quote.
    needed = every if most else sorted({*every[:3], *text.worded, *chosen})
    block = _at_once(text, needed) if whole and (most or 2 * len(needed) <= len(every)) else None
    if block and (most or is_all_data(block)):
        places = {column: place for place, column in enumerate(needed)}
        return data_rows(file, [block], [places[column] for column in chosen], footers)
    return data_rows(file, _stream(text, every, footers), chosen, footers)


def _at_once(text: _Text, columns: list[int]) -> Block | None:
    try:
        with _open(text.path) as stream:
            cells = arrow_csv.read_csv(stream, **_options(text, columns))
    except (pa.ArrowInvalid, UnicodeError):
        return None  # streaming finds the row at fault
    return _named(text, columns, cells, np.arange(len(cells)) + text.header.start + 1)


def _stream(text: _Text, columns: list[int], footers: list[int]) -> Iterator[Block]:
    """Rows of another width may be empty, or stand under the table. Any other is refused."""
    skipped: list[int] = []
    uneven: dict[int, list[str]] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        skipped.append(row.number - text.skipped_lines + text.header.start)
        cells = next(csv.reader([row.text[:10_000]], delimiter=text.separator))
        if not "".join(cells).strip(" \t\x1a"):
            return "skip"
        uneven[skipped[-1]] = cells
        return "skip" if is_footer(cells) and len(uneven) < HEAD_ROWS else "error"

    def refusal() -> DriversError:
        row = next((row for row, cells in uneven.items() if not is_footer(cells)), min(uneven))
        return _ragged(text.path.name, row, len(uneven[row]), text.width)

    start = text.header.start + 1
    try:
        with _open(text.path) as stream:
            for batch in arrow_csv.open_csv(
                stream, **_options(text, columns, invalid_row_handler=set_aside)
            ):
                rows = np.arange(start, start + len(batch) + len(skipped))
                rows = rows[~np.isin(rows, skipped)][: len(batch)]
                late = batch.filter(rows > min(uneven)) if uneven else batch[:0]
                if any(column.null_count < len(late) for column in late.columns):
                    raise refusal()
                start = rows[-1] + 1 if len(rows) else start
                yield _named(text, columns, pa.Table.from_batches([batch]), rows)
    except (pa.ArrowInvalid, UnicodeError) as error:
        if uneven:
            raise refusal() from None
        if isinstance(error, UnicodeError) or "UTF8" in str(error):
            raise _not_text(text.path) from None
        if not re.search("Empty CSV|Could not skip", str(error)):
            raise
    footers.extend(uneven)


def _named(text: _Text, columns: list[int], cells: pa.Table, rows: np.ndarray) -> Block:
    for column in text.worded if text.quoted else ():
        _refuse_open_quote(text, cells[str(text.header.positions[column])], rows)
    return Block(cells.rename_columns([text.header.names[j] for j in columns]), rows)


def _refuse_open_quote(text: _Text, column: pa.ChunkedArray, rows: np.ndarray) -> None:
    """A quote that is never closed would swallow the following rows in silence."""
    broken = pc.indices_nonzero(pc.match_substring(column, "\n").combine_chunks())
    for row, cell in zip(rows[broken.to_numpy()], column.take(broken).to_pylist(), strict=True):
        for line in cell.splitlines()[1:]:
            if (
                line.count(text.separator) == text.width - 1 > 0
                and text.separator + " " not in line
            ):
                raise DriversError(
                    f"{text.path.name}, row {row} opens a quote that runs over the next rows. "
                    "Close it or delete it."
                )
