"""Telling data from the other rows of a text file or a sheet: empty rows, totals and footnotes."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from drivers_lib.core.errors import DriversError
from drivers_lib.data.cells import as_text, parse
from drivers_lib.data.names import fold
from drivers_lib.data.numerals import looks_numeric, matching
from drivers_lib.data.source import Block, joined, part
from drivers_lib.data.vocabulary import is_scale

HELD_BACK = 200  # rows that wait for the next block, since they may be the last
_TOTAL = r"(grand |sub-?)?totals?|totale|totaal|sum|summe|gesamt|insgesamt|gesamtergebnis"
_STATISTIC = r"mean|average|median|std\.? ?dev\.?|standard deviation|mittelwert|moyenne"
_SUMMARY = re.compile(rf"({_TOTAL}|{_STATISTIC}) ?(\(.*\)|:)?", re.I)
_NOTE = re.compile(r"[*#†©]\D|[^\W\d][\w ]*:( |$)|n ?= ?\d|(source|notes?)$", re.I)


def is_footer(cells: list[str]) -> bool:
    """Whether a row would be a total or a note, if it stood under the table."""
    first, *rest = [cell.strip() for cell in cells if cell.strip()]
    if _SUMMARY.fullmatch(first):
        return True
    if _NOTE.match(first):
        return len(rest) < 3 and (first.endswith(":") or not any(map(looks_numeric, rest)))
    return not rest and len(first.split()) > 2


def is_all_data(block: Block) -> bool:
    """Whether some of a table's columns, its first among them, show that no row is to go."""
    last = _row(block.cells, len(block.rows) - 1) if len(block.rows) else [""]
    return bool(last[0].strip()) and not is_footer(last) and _without_empty_rows(block) is block


def data_rows(
    file: str, blocks: Iterable[Block], positions: list[int], footers: list[int]
) -> Iterator[Block]:
    """The chosen columns of the rows that hold data. Each block comes with all its columns."""
    waiting: list[Block] = []
    for block in blocks:
        block = joined([*waiting, _without_empty_rows(block)])
        _refuse_repeated_header(file, block)
        waiting = [part(block, slice(-HELD_BACK, None))]
        if len(block.rows) > HELD_BACK:
            yield _checked(file, part(block, slice(-HELD_BACK)), positions)
    for block in waiting:
        end = _end_of_data(block.cells)
        footers.extend(block.rows[end:].tolist())
        yield _checked(file, part(block, slice(end)), positions)


def _without_empty_rows(block: Block) -> Block:
    empty = np.arange(len(block.rows))
    for position, column in enumerate(block.cells.columns):
        cells = column.take(empty) if position else column
        if pa.types.is_string(cells.type):
            cells = pc.equal(pc.utf8_trim_whitespace(cells), "").fill_null(True)
        else:
            cells = cells.is_null()
        empty = empty[cells.to_numpy()]
        if not len(empty):
            return block
    kept = np.ones(len(block.rows), dtype=bool)
    kept[empty] = False
    return Block(block.cells.filter(kept), block.rows[kept])


def _refuse_repeated_header(file: str, block: Block) -> None:
    same = np.ones(len(block.rows), dtype=bool)
    for name, column in zip(block.cells.column_names[:3], block.cells.columns, strict=False):
        if not pa.types.is_string(column.type) or looks_numeric(name) or not same.any():
            return
        same &= pc.equal(pc.utf8_trim(column, " \ufeff"), name).fill_null(False).to_numpy()
    if same.any():
        raise DriversError(
            f"{file} repeats the column names in row {block.rows[np.argmax(same)]}. "
            "Delete that row, or set header_row if the table starts there."
        )


def _end_of_data(cells: pa.Table) -> int:
    end = len(cells)
    while end > 1 and cells.num_columns > 1:
        row = _row(cells, end - 1)
        if not is_footer(row) or _is_answer(row, cells[: end - 1]):
            break
        end -= 1
    return end


def _row(cells: pa.Table, position: int) -> list[str]:
    return [as_text(column)[0].as_py() or "" for column in cells.slice(position, 1).columns]


def _is_answer(row: list[str], above: pa.Table) -> bool:
    """A brand may be called Total, and an answer Average or "Other: bus": the rows above tell."""
    (first, label), *rest = [(j, cell) for j, cell in enumerate(row) if cell.strip()]
    earlier = set(as_text(above[first]).drop_null().to_pylist())
    if label in earlier:
        return True
    if _SUMMARY.fullmatch(label.strip()):
        return fold(label) == "average" and is_scale(
            text for text in earlier if not re.search(r"\d", text)
        )
    return any(cell in as_text(above[j]).to_pylist() for j, cell in rest if not looks_numeric(cell))


def _checked(file: str, block: Block, positions: list[int]) -> Block:
    """Refuse rows inside the table that are called totals, and outdo the others as totals do."""
    first = block.cells[0]
    if pa.types.is_string(first.type):
        called = matching(first, rf"(?i)\b({_TOTAL})\b")
        if called.any() and not called.all() and _outdo(block.cells, called):
            at = int(np.argmax(called))
            raise DriversError(
                f"{file}, column {block.cells.column_names[0]!r}, row {block.rows[at]} holds "
                f"{first[at].as_py()!r}: a total among the data. Delete such rows."
            )
    return Block(block.cells.select(positions), block.rows)


def _outdo(cells: pa.Table, rows: np.ndarray) -> bool:
    columns = [parse(column, "auto", ".", {}).values for column in cells.columns[1:20]]
    larger = [
        np.nanmedian(values[rows]) > np.fmax.reduce(values[~rows])
        for values in columns
        if isinstance(values, np.ndarray) and not np.isnan(values[rows]).all()
    ]
    return 2 * sum(larger) > len(larger)
