"""Which rows of a file belong to a report. Every file that a report reads goes through this."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError
from drivers_lib.data import derive, filters
from drivers_lib.data.codebook import Codebook, Kind
from drivers_lib.data.codes import without_unused
from drivers_lib.data.columns import load_columns
from drivers_lib.data.formats import Reading
from drivers_lib.data.names import Made, find_column, fold, match_columns
from drivers_lib.data.numerals import lookalikes, plain
from drivers_lib.data.source import Source
from drivers_lib.data.spec import DataSpec, Files

BY_COLUMN = ("labels", "missing_codes", "special_codes", "real_codes", "scales", "kinds")


@dataclass(frozen=True)
class ChosenRows:
    frame: pd.DataFrame  # the filter's columns, in every row of the file
    inside: np.ndarray
    book: Codebook
    conditions: dict[str, str]  # the filter, in words, by column


def select_rows(spec: DataSpec, also: Iterable[str] = ()) -> ChosenRows:
    """Apply the filter, reading only its columns and those in `also`."""
    source, also = spec.open(), list(also)
    rules = filters.rules_of(spec.filter, spec.columns(source))
    found = load_columns(spec, source, groups=also)
    frame, book = found.frame[list(dict.fromkeys([*rules, *also]))], found.book
    inside = filters.filtered(source.name, frame, rules, book, refuse_slips=spec.refuse_slips)
    return ChosenRows(frame, inside, book, filters.conditions(frame[inside], rules, book))


def for_another_file(spec: DataSpec, path: Files, **reading: Unpack[Reading]) -> DataSpec:
    """The same choice of rows in a file that may lack some columns, or code them anew."""
    other = replace(spec, path=path, refuse_slips=False, **reading)
    source = other.open()
    other = _as_far_as_it_goes(other, source)
    present = {fold(name): name for name in source.columns}
    rules, text, labels = dict(spec.filter or {}), list(other.text), dict(other.labels or {})
    listed = [
        k for k, rule in rules.items() if fold(k) in present and not isinstance(rule, Mapping)
    ]
    if listed and path is not spec.path:
        first, chosen = spec.open(), select_rows(spec)
        for typed in listed:
            name, theirs = find_column(typed, list(chosen.frame.columns)), present[fold(typed)]
            column = chosen.frame[name]
            if column.dtype != float and lookalikes(map(plain, column.cat.categories)):
                text.append(theirs)  # it may hold only 1.10, which would be read as 1.1
            before, after = first.value_labels.get(name), source.value_labels.get(theirs)
            if before and after and any(after.get(k, v) != v for k, v in before.items()):
                own = column[chosen.inside].unique().tolist()
                meant = {fold(before[code]) for code in own if code in before}
                rules[typed] = [code for code, label in after.items() if fold(label) in meant]
                labels = {k: each for k, each in labels.items() if fold(k) != fold(name)}
    return replace(other, filter=rules, labels=labels, text=text)


def _as_far_as_it_goes(spec: DataSpec, source: Source) -> DataSpec:
    """Without the settings of columns that its file lacks."""
    if spec.date is None or not _matches(spec.date, source.columns):
        spec = replace(spec, date=None, period=None)
    columns, recipes = replace(spec, derive=None).columns(source), {}
    for name, recipe in (spec.derive or {}).items():
        try:
            derive.ingredients(name, recipe, [*columns, name])
        except DriversError:
            continue
        columns, recipes[name] = [*columns, Made(name)], recipe
    settings: dict[str, Any] = {
        key: {name: each for name, each in setting.items() if _matches(name, columns)}
        for key in BY_COLUMN
        if isinstance(setting := getattr(spec, key), Mapping)
    }
    text = [name for name in spec.text if _matches(name, columns)]
    return replace(spec, derive=recipes, text=text, **settings)


def _matches(pattern: str, columns: list[str]) -> bool:
    try:
        return bool(match_columns(pattern, columns))
    except DriversError:
        return False


def value_counts(spec: DataSpec, column: str) -> list[tuple[object, str, int]]:
    """A column's values in order, each with its label and its rows that pass the filter.

    `filter={column: [value]}` selects those rows. Rows without a value are not counted.
    """
    name = find_column(column, spec.columns(spec.open()))
    found = select_rows(spec, [name])
    if found.book[name].kind is Kind.MULTIPLE:
        raise filters.several_choices("for_each", name)
    counts = without_unused(found.frame.loc[found.inside, name]).value_counts().sort_index()
    values = list(map(_as_typed, counts.index))
    labels = [found.book[name].value_label(value) for value in values]
    return list(zip(values, labels, counts.tolist(), strict=True))


def _as_typed(value: object) -> object:
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    return plain(value)
