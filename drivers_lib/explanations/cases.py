"""The cases that a report explains one by one: chosen rows, or else made-up profiles."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from drivers_lib.core.disclosure import FEWEST_PEOPLE
from drivers_lib.core.errors import DriversError
from drivers_lib.data.filters import NoRows
from drivers_lib.data.labels import key
from drivers_lib.data.names import fold
from drivers_lib.data.selection import select_rows
from drivers_lib.data.spec import DataSpec
from drivers_lib.data.study import Study
from drivers_lib.data.table import read_chunks

MOST_CASES = 50
PROFILES = {"Low profile": 0, "Middle profile": 2, "High profile": 4}  # and their fifths


def read_new(spec: DataSpec, study: Study) -> pd.DataFrame:
    """Another file's rows, with the study's predictors and identifier, typed as the study's are."""
    inside = _own_cases(spec, study.target)
    numbers = list(study.X.select_dtypes("number"))
    categories = study.X.drop(columns=numbers)
    codes = {name: study.missing_codes.get(name, []) for name in study.X}
    kinds = {"numbers": numbers, "text": [*categories, *study.kept], "missing_codes": codes}
    chunks = [chunk.values for chunk in read_chunks(spec.path, 100_000, **kinds | spec.reading)]
    table = pd.concat(chunks).iloc[inside].copy()
    for name, column in categories.items():
        known = column.cat.categories
        spelling = {key(study.value_label(name, level)): level for level in known}
        spelling |= {key(level): level for level in known}
        table[name] = [v if v in known else spelling.get(key(v), v) for v in table[name]]
    return table


def _own_cases(spec: DataSpec, target: str) -> np.ndarray | slice:
    """Values that the filter lists say whose report this is. A range or an outcome does not."""
    source = spec.open()
    present = set(map(fold, source.columns))
    if spec.for_each and fold(spec.for_each) not in present:
        raise DriversError(
            f"new_data: {source.name} needs the column {spec.for_each!r}, "
            "to say which report each case belongs to."
        )
    rules = {
        name: rule
        for name, rule in (spec.filter or {}).items()
        if fold(name) in present - {fold(target)} and not isinstance(rule, Mapping)
    }
    if not rules:
        return slice(None)
    try:
        return select_rows(replace(spec, filter=rules)).inside
    except NoRows:
        if spec.for_each:  # this client has no new cases
            return slice(0)
        raise


def own_rows(
    rows: Sequence[Any], table: pd.DataFrame, id_column: str | None, whole: DataSpec
) -> list[Any]:
    """In a batch, `rows` lists every client's cases. One that is nobody's stays, to be refused."""
    text = [id_column] if id_column else []
    chunks = read_chunks(whole.path, 100_000, text=text, **whole.reading)
    everyone = [_identifiers(chunk.values, id_column) for chunk in chunks]
    own = _identifiers(table, id_column)
    return [
        row
        for row in rows
        if _matches(own, row).any() or not any(_matches(part, row).any() for part in everyone)
    ]


def _identifiers(table: pd.DataFrame, id_column: str | None) -> pd.Series:
    return table[id_column] if id_column else table.index.to_series()


def _matches(known: pd.Series, row: Any) -> pd.Series:
    numeric = pd.api.types.is_numeric_dtype(known)
    return known == (pd.to_numeric(row, "coerce") if numeric else str(row))


def chosen_rows(
    table: pd.DataFrame, rows: Sequence[Any], id_column: str | None, noun: str
) -> pd.DataFrame:
    """The `rows` of the table, or all of them, indexed by their names in the report."""
    known = _identifiers(table, id_column)
    if (asked := len(rows) or len(table)) > MOST_CASES:
        raise DriversError(f"A report has room for {MOST_CASES} cases, not {asked:,}: set rows.")
    found = {}
    for row in rows or known:
        name = f"{noun} {row}"
        places = np.flatnonzero(_matches(known, row))
        if len(places) > 1:
            raise DriversError(f"{name} is in {len(places)} rows: id_column must tell rows apart.")
        if not len(places):
            hint = (
                "Check id_column."
                if id_column
                else "Count as a spreadsheet does, or set id_column."
            )
            raise DriversError(f"{name} is not in the file, or is outside the filter. {hint}")
        found[name] = places[0]
    return table.iloc[list(found.values())].set_axis(list(found))


def profiles(X: pd.DataFrame, predictions: np.ndarray) -> pd.DataFrame:
    """Made-up rows: each predictor's typical value in a fifth of the rows, by prediction."""
    fifths = np.array_split(np.argsort(predictions, kind="stable"), 5)
    typical = {
        name: pd.array([_typical(column.iloc[fifths[i]]) for i in PROFILES.values()], column.dtype)
        for name, column in X.items()
    }
    return pd.DataFrame(typical, index=list(PROFILES))


def _typical(column: pd.Series) -> Any:
    if pd.api.types.is_numeric_dtype(column):
        answered = column.count() >= len(column) / 2
        return column.quantile(0.5, interpolation="lower") if answered else np.nan
    counts = column.value_counts(dropna=False, sort=False)
    return counts.idxmax() if counts.max() >= FEWEST_PEOPLE else np.nan
