"""Missing codes: which apply to which column, and turning them into gaps."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from drivers_lib.data.names import fold, match_columns
from drivers_lib.data.numerals import plain

Codes = Mapping[str, Any] | Iterable[Any] | None


def as_list(values: Any) -> list:
    return (
        list(values)
        if isinstance(values, list | tuple | range | np.ndarray | pd.Index)
        else [values]
    )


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


def holds(column: pd.Series, values: Iterable[object]) -> np.ndarray:
    """Where a column holds one of the values, whatever the letter case, spaces and type."""
    values = list(values)
    if column.dtype == float:
        return np.isin(column.to_numpy(), numbers_among(values))
    categories = column.cat.categories
    keys = [fold(category) for category in categories]
    found = np.zeros(len(keys) + 1, dtype=bool)  # the last place stands for a gap
    for value in values:
        typed, number = fold(plain(value)), as_number(value)
        same = [key == typed for key in keys]
        # YAML reads the code 01 as the number 1.
        if not any(same) and number is not None and not isinstance(value, str):
            same = [as_number(key) == number for key in keys]
        found[:-1] |= np.array(same, dtype=bool)
    return found[column.cat.codes.to_numpy()]


def without_codes(frame: pd.DataFrame, codes: Mapping[str, list]) -> pd.DataFrame:
    if not codes:
        return frame
    columns = {
        name: without_unused(column.mask(holds(column, codes[name]))) if name in codes else column
        for name, column in frame.items()
    }
    return pd.DataFrame(columns, index=frame.index, copy=False)


def without_unused(column: pd.Series) -> pd.Series:
    return column if column.dtype == float else column.cat.remove_unused_categories()
