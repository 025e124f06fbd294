"""Missing codes: which apply to which column, and turning them into gaps."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd

from drivers_lib.data.names import fold, match_columns
from drivers_lib.data.numerals import NO_NUMBER, plain
from drivers_lib.data.vocabulary import means_no_answer

Codes = Mapping[str, object] | Iterable[object] | None


def columns_of(frame: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    """As `frame.items()`, for our frames, whose names are text."""
    return ((str(name), column) for name, column in frame.items())


def as_list(values: object) -> list:
    if isinstance(values, list | tuple | range | np.ndarray | pd.Index):
        return list(values)
    return [values]


def as_number(value: object) -> float | None:
    """A value from the params as a number, if it is one: mapping keys arrive as text."""
    text = fold(value)
    try:
        return float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return None


def codes_by_column(codes: Codes, columns: list[str], covered: Iterable[str]) -> dict[str, list]:
    """A plain list and patterns reach only the `covered` columns; a name reaches any column."""
    covered = dict.fromkeys(covered)
    if not isinstance(codes, Mapping):
        shared = [] if codes is None else as_list(codes)
        return dict.fromkeys(covered, shared) if shared else {}
    found: dict[str, list] = {}
    for pattern, values in codes.items():
        for column in match_columns(pattern, columns):
            if column in covered or fold(column) == fold(pattern):
                found[column] = list(dict.fromkeys([*found.get(column, []), *as_list(values)]))
    return found


def numbers_among(values: Iterable[object]) -> list[float]:
    return [number for number in map(as_number, values) if number is not None]


def names_nobody(code: object) -> bool:
    """Whether a missing or special code is a number or a stock phrase, and so no client's name."""
    return as_number(code) is not None or means_no_answer(fold(code)) or fold(code) in NO_NUMBER


def holds(column: pd.Series, values: Iterable[object]) -> np.ndarray:
    """Where a column holds one of the values, whatever the letter case, spaces and type."""
    values = list(values)
    if column.dtype == float:
        return np.isin(column.to_numpy(), numbers_among(values))
    keys = [fold(category) for category in column.cat.categories]
    known, typed = set(keys), [fold(plain(value)) for value in values]
    # YAML reads the code 01 as the number 1.
    unmatched = (value for value, text in zip(values, typed, strict=True) if text not in known)
    numbers = set(numbers_among(value for value in unmatched if not isinstance(value, str)))
    wanted = set(typed)
    same = [key in wanted or bool(numbers and as_number(key) in numbers) for key in keys]
    found = np.array([*same, False])  # the last place stands for a missing value
    return found[column.cat.codes.to_numpy()]


def without_codes(frame: pd.DataFrame, codes: Mapping[str, list]) -> pd.DataFrame:
    if not codes:
        return frame
    columns = {
        name: without_unused(column.mask(holds(column, codes[name]))) if name in codes else column
        for name, column in columns_of(frame)
    }
    return pd.DataFrame(columns, index=frame.index, copy=False)


def without_unused(column: pd.Series) -> pd.Series:
    return column if column.dtype == float else column.cat.remove_unused_categories()
