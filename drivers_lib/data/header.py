"""Finding the column names in the first rows of a text file or a sheet."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from drivers_lib.core.errors import DriversError
from drivers_lib.data.names import fold
from drivers_lib.data.numerals import NO_NUMBER, looks_numeric
from drivers_lib.data.source import check_limit
from drivers_lib.data.vocabulary import means_no_answer

HEAD_ROWS = 120  # the rows that a reader hands over
SEARCHED = 50  # the rows among which the header is sought

Grid = list[list[str]]


@dataclass(frozen=True)
class Header:
    row: int  # counting from 0
    start: int  # the first row of data
    positions: list[int]  # of the columns that have a name or data
    names: list[str]
    labels: dict[str, str]
    numeric: list[int]  # the positions of columns that begin with numbers
    notes: list[str]


def enough_rows(width: int) -> int:
    """To judge a file's conventions by. A very wide one shows them in few."""
    return max(10, 20_000 // width)


def find_header(file: str, head: Grid, header_row: int | None) -> Header:
    width = max(map(len, head), default=0)
    check_limit(file, width, "columns")
    grid = [[*map(str.strip, row)] + [""] * (width - len(row)) for row in head]
    filled = [row for row in grid if any(row)]
    if not filled:
        raise DriversError(f"{file} is empty.")
    # The later rows are data whatever stands above the table, but for a few notes below it.
    body = filled[1 + len(filled) // 4 :] or filled
    later = list(zip(*body[-min(30, enough_rows(width)) :], strict=True))
    used = [j for j in range(width) if any(later[j])]
    numeric = [j for j in used if sum(map(_vote_for_numbers, later[j])) > 0]
    if header_row is None:
        row = _header_row(file, grid, used, numeric)
    elif 1 <= header_row <= len(grid) and any(grid[header_row - 1]):
        row = header_row - 1
    else:
        raise DriversError(f"header_row is {header_row}, but that row of {file} is empty.")
    start = row + 1
    while start < min(row + 3, len(grid)) and _describes(grid[start], grid[start + 1 :], numeric):
        start += 1
    questions = grid[row + 1] if start > row + 1 else [""] * width
    positions = [j for j in range(width) if any(cells[j] for cells in grid[row:])]
    above = grid[row - 1] if row and sum(map(bool, grid[row - 1])) > 1 else [""] * width
    names = [grid[row][j] or questions[j] or above[j] or f"Column {j + 1}" for j in positions]
    labels = {
        name: " ".join(questions[j].split())
        for name, j in zip(names, positions, strict=True)
        if _is_question(questions[j])
    }
    notes = [f"The column names are in row {row + 1}."] if row else []
    if start > row + 1:
        notes.append(f"Question text follows the names; the data start in row {start + 1}.")
    return Header(row, start, positions, names, labels, numeric, notes)


@lru_cache(4096)
def _vote_for_numbers(cell: str) -> int:
    if not cell or cell.lower() in NO_NUMBER:
        return 0
    return 1 if looks_numeric(cell) else -1


def _mostly_numeric(cells: Iterable[str]) -> bool:
    judged = list(map(looks_numeric, filter(None, cells)))
    return 2 * sum(judged) > len(judged)


def _header_row(file: str, grid: Grid, used: list[int], numeric: list[int]) -> int:
    """The fullest row above the first row of numbers."""
    rows = range(min(SEARCHED, len(grid)))
    # A column of row names often has no name, so the first column need not be filled.
    counted = used[1:] or used
    wide = [i for i in rows if _fills_most(grid[i], used) or _fills_most(grid[i], counted)]
    first = next((i for i in wide if _mostly_numeric(grid[i][j] for j in numeric)), None)
    if first is None:
        return max(wide or rows, key=lambda i: sum(bool(grid[i][j]) for j in counted))
    if above := [i for i in wide if i < first]:
        names = {i: len({grid[i][j] for j in counted} - {""}) for i in above}
        worded = {i: not any(map(looks_numeric, grid[i])) for i in above}
        gaps = {i: sum(not any(row) for row in grid[:i]) for i in above}
        return max(above, key=lambda i: (names[i], worded[i], gaps[i]))
    if not _numbers_as_names(grid[first], grid[first + 1 :]):
        raise DriversError(
            f"{file} has no column names above row {first + 1}, which looks like data. "
            "Add a row of names, or set header_row."
        )
    return first


def _fills_most(row: list[str], columns: list[int]) -> bool:
    return 2 * row.count("") < len(columns) or 2 * sum(bool(row[j]) for j in columns) > len(columns)


def _numbers_as_names(row: list[str], below: Grid) -> bool:
    """Years, wavelengths and question numbers run in order, and start no column of their like."""
    try:
        numbers = [float(cell.replace(",", ".")) for cell in row if looks_numeric(cell)]
    except ValueError:
        return False
    steps = {(after > before) - (after < before) for before, after in pairwise(numbers)}
    named = any(cell and not looks_numeric(cell) for cell in row)
    words = ["" if named and looks_numeric(cell) else cell for cell in row]
    return (named or len(numbers) > 2) and steps in ({1}, {-1}, set()) and not _recurs(words, below)


def _recurs(row: list[str], below: Grid) -> bool:
    return any(cell and any(cell == other[j] for other in below) for j, cell in enumerate(row))


def _describes(row: list[str], below: Grid, numeric: list[int]) -> bool:
    """Whether a row under the names holds question text, units or Qualtrics' import ids."""
    if any(cell.startswith('{"ImportId"') for cells in [row, *below[:1]] for cell in cells):
        return True
    texts = [fold(row[j]) for j in numeric if row[j]]
    if not texts or any(map(looks_numeric, row)) or _recurs(row, below):
        return False
    if any(text in NO_NUMBER or text.startswith("#") or means_no_answer(text) for text in texts):
        return False
    # One word across the row is more likely an answer, such as "refused".
    return len(set(texts)) > 1 or texts[0] == "response" or len(texts[0].split()) > 2


def _is_question(text: str) -> bool:
    """Units and a survey platform's fillers make no labels."""
    filler = fold(text) in ("response", "open-ended response") or text.startswith(("{", "(", "["))
    return len(text) > 3 and not filler
