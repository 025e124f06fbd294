"""Choosing rows by values, value labels and ranges."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from drivers_lib.core.disclosure import common_values
from drivers_lib.core.errors import DriversError, listing, suggestion
from drivers_lib.data.codes import as_list, as_number, holds
from drivers_lib.data.labels import Labels
from drivers_lib.data.names import fold
from drivers_lib.data.numerals import lookalikes, plain


class NoRows(DriversError):
    """A filter leaves nothing of a file."""


def filtered(
    file: str,
    frame: pd.DataFrame,
    rules: Mapping[str, object],
    labels: Labels,
    *,
    refuse_slips: bool = True,
) -> np.ndarray:
    """Which rows meet every rule. A number may just not occur; a word that doesn't is a slip."""
    kept = np.ones(len(frame), dtype=bool)
    for name, rule in rules.items():
        column = frame[name]
        kept &= (
            _in_range(column, rule)
            if isinstance(rule, Mapping)
            else _among(file, column, rule, labels, refuse_slips)
        )
        if not kept.any():
            wanted = _range(rule) if isinstance(rule, Mapping) else _either(as_list(rule))
            raise NoRows(f"filter leaves no rows of {file} once {name!r} is {wanted}.")
    return kept


def conditions(kept: pd.DataFrame, rules: Mapping[str, object], labels: Labels) -> dict[str, str]:
    """Each rule in words that follow "is". They come from the rows kept, not from the settings."""
    return {
        name: _range(rule) if isinstance(rule, Mapping) else _held(kept[name], labels)
        for name, rule in rules.items()
    }


def _held(kept: pd.Series, labels: Labels) -> str:
    values = kept.dropna().unique().tolist()
    # A lone value is what the report is about.
    named = values if len(values) == 1 else common_values(kept).index
    words = [labels.of_value(str(kept.name), value) for value in named]
    if rare := len(values) - len(words):
        words.append("a rare value" if rare == 1 else f"one of {rare:,} rare values")
    return _either([*words, None] if kept.hasnans else words)


def _either(values: list) -> str:
    words = ["missing" if value is None else plain(value) for value in values]
    return listing(words, last="or", most=12) or "in an empty list"


def _range(rule: Mapping[str, object]) -> str:
    bounds = (("at least", rule.get("min")), ("at most", rule.get("max")))
    return " and ".join(f"{words} {plain(bound)}" for words, bound in bounds if bound is not None)


def _among(
    file: str, column: pd.Series, rule: object, labels: Labels, refuse_slips: bool
) -> np.ndarray:
    """A typed value is one that the column holds, or else the label of one."""
    name, present = str(column.name), column.dropna().unique().tolist()
    values = [value for value in as_list(rule) if value is not None]
    if column.dtype == float:
        numbers = set(present)
        absent = [value for value in values if as_number(value) not in numbers]
    else:
        _refuse_unquoted(file, column, values)
        spellings = set(map(fold, present))
        absent = [value for value in values if fold(plain(value)) not in spellings]
    words = set(map(fold, absent))
    meant = [v for v in present if fold(labels.of_value(name, v)) in words] if words else []
    known = set(map(fold, labels.values.get(name, {}).values()))
    for value in absent if refuse_slips else ():
        if isinstance(value, str) and as_number(value) is None and fold(value) not in known:
            choices = [labels.of_value(name, each) for each in present[:1000]]
            raise DriversError(
                f"filter: {file}, column {name!r} never holds {value!r}. "
                + (suggestion(value, choices) if choices else "It is empty.")
            )
    kept = holds(column, [*values, *meant])
    return kept | column.isna().to_numpy() if None in as_list(rule) else kept


def _refuse_unquoted(file: str, column: pd.Series, values: list) -> None:
    """YAML reads both 1.1 and 1.10 as one number, which would pick the wrong rows."""
    alike = lookalikes(column.cat.categories)
    for value in values:
        if not isinstance(value, str) and value in alike:
            raise DriversError(
                f"filter: in {file}, column {column.name!r}, {plain(value)} could be "
                f"{listing(map(repr, alike[value]), last='or')}. Put quotes around it."
            )


def _in_range(column: pd.Series, rule: Mapping[str, object]) -> np.ndarray:
    """Both ends count. Dates compare as text, which holds for the form 2024-12-31."""
    bounds = {end: bound for end, bound in rule.items() if bound is not None}
    if not bounds or not set(bounds) <= {"min", "max"}:
        raise DriversError(f"filter: a range for {column.name!r} takes min, max or both.")
    kept = column.notna().to_numpy()
    values: np.ndarray
    limit: float | str
    for end, bound in bounds.items():
        if column.dtype == float and (number := as_number(bound)) is not None:
            values, limit = column.to_numpy(), number
        elif column.dtype != float and _are_iso_dates([*column.cat.categories, str(bound)]):
            values, limit = column.astype(str).str[: len(str(bound))].to_numpy(str), str(bound)
        else:
            raise DriversError(
                f"filter: {column.name!r} cannot be compared with {bound!r}. A range needs "
                "numbers, or dates such as 2024-12-31, in both; otherwise list the values."
            )
        kept = kept & (values >= limit if end == "min" else values <= limit)
    return kept


def _are_iso_dates(texts: list[str]) -> bool:
    return bool(pd.Series(texts).str.match(r"\d{4}(-\d\d|$)").all())
