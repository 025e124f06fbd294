"""Choosing rows by values, value labels and ranges."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError, listing, suggestion
from drivers_lib.data.codes import as_list, as_number, holds
from drivers_lib.data.labels import Labels
from drivers_lib.data.names import fold
from drivers_lib.data.numerals import plain


def filtered(
    file: str, frame: pd.DataFrame, rules: Mapping[str, Any], labels: Labels
) -> np.ndarray:
    """Which rows meet every rule."""
    kept = np.ones(len(frame), dtype=bool)
    for name, rule in rules.items():
        column = frame[name]
        kept &= (
            _in_range(column, rule)
            if isinstance(rule, Mapping)
            else _among(file, column, rule, labels)
        )
        if not kept.any():
            raise DriversError(
                f"filter leaves no rows of {file} once {name!r} is {describe(name, rule, labels)}."
            )
    return kept


def describe(kept: pd.Series, rule: Any, labels: Labels) -> str:
    """A rule in words that follow "is". Values that no kept row has may be other clients'."""
    if not isinstance(rule, Mapping):
        present = kept.dropna().drop_duplicates().sort_values()
        values = [labels.of_value(str(kept.name), value) for value in present]
        return listing(values + ["missing"] * kept.hasnans, last="or", most=12)
    bounds = (("at least", rule.get("min")), ("at most", rule.get("max")))
    return " and ".join(f"{words} {plain(bound)}" for words, bound in bounds if bound is not None)


def _among(file: str, column: pd.Series, rule: Any, labels: Labels) -> np.ndarray:
    named = labels.values.get(column.name, {})
    kept = np.zeros(len(column), dtype=bool)
    for value in as_list(rule):
        found = column.isna().to_numpy() if value is None else holds(column, [value])
        meant = [code for code, label in named.items() if fold(label) == fold(value)]
        if not found.any():
            found = holds(column, meant)
        # A number may just not occur; a word that occurs nowhere is a slip.
        if not found.any() and not meant and isinstance(value, str) and as_number(value) is None:
            present = column.dropna().drop_duplicates().head(1000)
            choices = [labels.of_value(column.name, each) for each in present]
            raise DriversError(
                f"filter: {file}, column {column.name!r} never holds {value!r}. "
                + (suggestion(value, choices) if choices else "It is empty.")
            )
        kept |= found
    return kept


def _in_range(column: pd.Series, rule: Mapping[str, Any]) -> np.ndarray:
    """Both ends count. Dates compare as text, which holds for the form 2024-12-31."""
    bounds = {end: bound for end, bound in rule.items() if bound is not None}
    if not bounds or not set(bounds) <= {"min", "max"}:
        raise DriversError(f"filter: a range for {column.name!r} takes min, max or both.")
    kept = column.notna().to_numpy()
    values: np.ndarray
    limit: Any
    for end, bound in bounds.items():
        if column.dtype == float and as_number(bound) is not None:
            values, limit = column.to_numpy(), as_number(bound)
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
