"""Which rows of a file belong to a report. Every file that a report reads goes through this."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from drivers_lib.data import filters
from drivers_lib.data.cells import Kind
from drivers_lib.data.codes import codes_by_column, without_codes, without_unused
from drivers_lib.data.labels import Labels, gather_labels
from drivers_lib.data.names import find_column, fold
from drivers_lib.data.numerals import lookalikes
from drivers_lib.data.source import Source
from drivers_lib.data.spec import DataSpec, Reading
from drivers_lib.data.table import Hints, Loaded, load


@dataclass(frozen=True)
class ChosenRows:
    frame: pd.DataFrame  # the filter's columns, in every row of the file
    inside: np.ndarray
    labels: Labels
    conditions: dict[str, str]  # the filter, in words, by column


def select_rows(spec: DataSpec, also: Iterable[str] = ()) -> ChosenRows:
    """Apply the filter, reading only its columns and those in `also`."""
    source = spec.open()
    rules = rules_by_column(spec.filter, source.columns)
    codes = codes_by_column(spec.missing_codes, source.columns, [])
    kinds = code_kinds(rules, also)
    kinds.update((name, "text") for name in kinds if fold(name) in map(fold, spec.text))
    table, labels = load_labelled(source, [*rules, *kinds], kinds, codes, spec.labels)
    frame = without_codes(table.frame, codes)
    inside = filters.filtered(source.name, frame, rules, labels, refuse_slips=spec.refuse_slips)
    return ChosenRows(frame, inside, labels, filters.conditions(frame[inside], rules, labels))


def for_another_file(spec: DataSpec, path: str | Path, **reading: Unpack[Reading]) -> DataSpec:
    """The same choice of rows in a file that may lack some columns, or code them anew."""
    other = replace(spec, path=path, refuse_slips=False, **reading)
    source = other.open()
    present = {fold(name): name for name in source.columns}
    labels = {name: each for name, each in (spec.labels or {}).items() if fold(name) in present}
    if isinstance(codes := spec.missing_codes, Mapping):
        codes = {name: each for name, each in codes.items() if fold(name) in present}
    rules, text = dict(spec.filter or {}), [name for name in spec.text if fold(name) in present]
    listed = [
        k for k, rule in rules.items() if fold(k) in present and not isinstance(rule, Mapping)
    ]
    if listed and path != spec.path:
        first, chosen = spec.open(), select_rows(spec)
        for typed in listed:
            name, theirs = find_column(typed, first.columns), present[fold(typed)]
            column = chosen.frame[name]
            if column.dtype != float and lookalikes(column.cat.categories):
                text.append(theirs)  # it may hold only 1.10, which would be read as 1.1
            before, after = first.value_labels.get(name), source.value_labels.get(theirs)
            if before and after and any(after.get(k, v) != v for k, v in before.items()):
                own = column[chosen.inside].unique().tolist()
                meant = {fold(before[code]) for code in own if code in before}
                rules[typed] = [code for code, label in after.items() if fold(label) in meant]
                labels = {k: each for k, each in labels.items() if fold(k) != fold(name)}
    return replace(other, filter=rules, labels=labels, missing_codes=codes, text=text)


def value_counts(spec: DataSpec, column: str) -> list[tuple[object, str, int]]:
    """A column's values in order, each with its label and its rows that pass the filter.

    `filter={column: [value]}` selects those rows. Rows without a value are not counted.
    """
    name = find_column(column, spec.open().columns)
    found = select_rows(spec, [name])
    counts = without_unused(found.frame.loc[found.inside, name]).value_counts().sort_index()
    values = [int(v) if isinstance(v, float) and v.is_integer() else v for v in counts.index]
    labels = [found.labels.of_value(name, value) for value in values]
    return list(zip(values, labels, counts.tolist(), strict=True))


def rules_by_column(rules: Mapping[str, object] | None, columns: list[str]) -> dict[str, object]:
    return {find_column(name, columns): rule for name, rule in (rules or {}).items()}


def code_kinds(rules: Mapping[str, object], grouping: Iterable[str]) -> dict[str, Kind]:
    """Columns that sort rows into groups hold codes, among which 1.1 is not 1.10."""
    listed = [name for name, rule in rules.items() if not isinstance(rule, Mapping)]
    return dict.fromkeys([*listed, *grouping], "code")


def load_labelled(
    source: Source,
    columns: list[str],
    kinds: Mapping[str, Kind],
    codes: Mapping[str, list],
    given: Mapping[str, object] | None,
) -> tuple[Loaded, Labels]:
    """The table, and its labels: the file's, those found in its cells, and those `given`."""
    table = load(source, columns, Hints(kinds, codes, gather_labels(source, given).values))
    texts = (name for name in kinds if name in table.frame and table.frame[name].dtype != float)
    alike = [name for name in texts if lookalikes(table.frame[name].cat.categories)]
    labels = gather_labels(source, given, alike)
    found = {k: each | labels.values.get(k, {}) for k, each in table.value_labels.items()}
    return table, replace(labels, values=labels.values | found)
