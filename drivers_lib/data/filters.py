"""Choosing rows by values, value labels and ranges."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from drivers_lib.core.disclosure import common_values
from drivers_lib.core.errors import DriversError, listing, suggestion
from drivers_lib.data.choices import flags
from drivers_lib.data.codebook import Codebook, Entry, Kind
from drivers_lib.data.codes import as_list, as_number, holds
from drivers_lib.data.dates import span_of
from drivers_lib.data.names import find_column, fold
from drivers_lib.data.numerals import lookalikes, plain


class NoRows(DriversError):
    """A filter leaves nothing of a file."""


def rules_of(rules: Mapping[str, object] | None, columns: list[str]) -> dict[str, object]:
    return {find_column(name, columns): rule for name, rule in (rules or {}).items()}


def filtered(
    file: str,
    frame: pd.DataFrame,
    rules: Mapping[str, object],
    book: Codebook,
    *,
    refuse_slips: bool = True,
) -> np.ndarray:
    """Which rows meet every rule. A number may just not occur; a word that doesn't is a slip."""
    kept = np.ones(len(frame), dtype=bool)
    for name, rule in rules.items():
        column = frame[name]
        if isinstance(rule, Mapping):
            kept &= _in_range(column, rule)
        else:
            _refuse_unquoted(file, column, as_list(rule))
            if refuse_slips:
                _refuse_slips(file, column, as_list(rule), book[name])
            kept &= among(column, as_list(rule), book[name])
        if not kept.any():
            wanted = _range(rule) if isinstance(rule, Mapping) else _either(as_list(rule))
            raise NoRows(f"filter leaves no rows of {file} once {name!r} is {wanted}.")
    return kept


def conditions(kept: pd.DataFrame, rules: Mapping[str, object], book: Codebook) -> dict[str, str]:
    """Each rule in words that follow "is". They come from the rows kept, not from the settings."""
    return {
        name: _range(rule) if isinstance(rule, Mapping) else _held(kept[name], book[name], rule)
        for name, rule in rules.items()
    }


def _held(kept: pd.Series, entry: Entry, rule: object) -> str:
    if ticked := _ticked(kept, as_list(rule), entry):
        made = [entry.value_label(choice) for choice, flag in ticked.items() if flag.any()]
        return f"{_either(made)}, alone or with other choices"
    values = kept.dropna().unique().tolist()
    if _is_dated(kept) and len(values) > 3 and not entry.values:
        return f"from {min(values):%Y-%m-%d} to {max(values):%Y-%m-%d}"
    # A lone value is what the report is about.
    named = values if len(values) == 1 else common_values(kept).index
    words = list(map(entry.value_label, named))
    if rare := len(values) - len(words):
        words.append("a rare value" if rare == 1 else f"one of {rare:,} rare values")
    return _either([*words, None] if kept.hasnans else words)


def _either(values: list) -> str:
    words = ["missing" if value is None else plain(value) for value in values]
    return listing(words, last="or", most=12) or "in an empty list"


def _range(rule: Mapping[str, object]) -> str:
    bounds = (("at least", rule.get("min")), ("at most", rule.get("max")))
    return " and ".join(f"{words} {plain(bound)}" for words, bound in bounds if bound is not None)


def _is_dated(column: pd.Series) -> bool:
    return column.dtype != float and isinstance(column.cat.categories, pd.DatetimeIndex)


def several_choices(setting: str, name: str) -> DriversError:
    return DriversError(
        f"{setting}: {name!r} lists several choices in a cell, so it makes no groups. Derive some "
        "with map, or list it in categorical."
    )


def _ticked(column: pd.Series, typed: list, entry: Entry) -> dict[str, pd.Series]:
    """Of a multiple-choice column, a flag for each choice that was typed, by code or by label."""
    if entry.kind is not Kind.MULTIPLE or column.dtype == float:
        return {}
    codes = {fold(label): plain(code) for code, label in entry.values.items()}
    return flags(column, [codes.get(fold(v), plain(v)) for v in typed if v is not None])


def _absent(column: pd.Series, typed: list) -> list:
    present = column.dropna().unique().tolist()
    values = [value for value in typed if value is not None]
    if column.dtype == float:
        numbers = set(present)
        return [value for value in values if as_number(value) not in numbers]
    spellings = {fold(plain(value)) for value in present}
    return [value for value in values if fold(plain(value)) not in spellings]


def among(column: pd.Series, typed: list, entry: Entry) -> np.ndarray:
    """A typed value is one that the column holds, or else the label of one. None is missing.

    Among dates, it may be a longer stretch of time, such as 2024-03.
    """
    words = set(map(fold, _absent(column, typed)))
    present = column.dropna().unique().tolist() if words and entry.values else []
    meant = [value for value in present if fold(entry.value_label(value)) in words]
    values = [value for value in typed if value is not None]
    if ticked := _ticked(column, typed, entry):
        kept = np.any([flag == 1 for flag in ticked.values()], axis=0)
    elif _is_dated(column):
        labelled = set(map(fold, entry.values.values()))
        kept = column.isin(meant).to_numpy()
        for value in (value for value in values if fold(value) not in labelled):
            kept = kept | _in_range(column, {"min": value, "max": value})
    else:
        kept = holds(column, [*values, *meant])
    return kept | column.isna().to_numpy() if None in typed else kept


def _refuse_slips(file: str, column: pd.Series, typed: list, entry: Entry) -> None:
    known = set(map(fold, entry.values.values()))
    known |= {fold(k) for k, flag in _ticked(column, typed, entry).items() if flag.any()}
    for value in () if _is_dated(column) else _absent(column, typed):
        if isinstance(value, str) and as_number(value) is None and fold(value) not in known:
            choices = list(map(entry.value_label, column.dropna().unique()[:1000]))
            raise DriversError(
                f"filter: {file}, column {entry.name!r} never holds {value!r}. "
                + (suggestion(value, choices) if choices else "It is empty.")
            )


def _refuse_unquoted(file: str, column: pd.Series, values: list) -> None:
    """YAML reads both 1.1 and 1.10 as one number, which would pick the wrong rows."""
    alike = {} if column.dtype == float or _is_dated(column) else lookalikes(column.cat.categories)
    for value in values:
        if not isinstance(value, str) and value in alike:
            raise DriversError(
                f"filter: in {file}, column {column.name!r}, {plain(value)} could be "
                f"{listing(map(repr, alike[value]), last='or')}. Put quotes around it."
            )


def _in_range(column: pd.Series, rule: Mapping[str, object]) -> np.ndarray:
    """Both ends count: a `max` of 2024-03 takes all of that month."""
    bounds = {end: bound for end, bound in rule.items() if bound is not None}
    if not bounds or not set(bounds) <= {"min", "max"}:
        raise DriversError(f"filter: a range for {column.name!r} takes min, max or both.")
    kept = column.notna().to_numpy()
    for end, bound in bounds.items():
        if _is_dated(column):
            (start, stop), days = span_of(bound), column.cat.categories
            inside = (days >= start if end == "min" else days < stop)[column.cat.codes]
        elif column.dtype == float and (limit := as_number(bound)) is not None:
            inside = (column >= limit if end == "min" else column <= limit).to_numpy()
        else:
            raise DriversError(
                f"filter: {column.name!r} cannot be compared with {bound!r}. A range needs "
                "numbers, or dates such as 2024-12-31, in both; otherwise list the values."
            )
        kept = kept & inside
    return kept
