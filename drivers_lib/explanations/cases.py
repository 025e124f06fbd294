"""The cases that a report explains one by one: chosen rows, or else made-up profiles."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from drivers_lib.core.disclosure import FEWEST_PEOPLE
from drivers_lib.core.errors import DriversError
from drivers_lib.data.filters import NoRows
from drivers_lib.data.labels import key
from drivers_lib.data.names import fold
from drivers_lib.data.selection import for_another_file, select_rows
from drivers_lib.data.spec import DataSpec
from drivers_lib.data.study import Study, load_study
from drivers_lib.data.table import read_chunks
from drivers_lib.explanations.subject import Subject, model_columns

MOST_CASES = 50
PROFILES = {"Low profile": 0, "Middle profile": 2, "High profile": 4}  # and their fifths


def choose_cases(
    subject: Subject,
    rows: Sequence[int | str] = (),
    *,
    id_column: str | None = None,
    new_data: str | Path | None = None,
) -> pd.DataFrame | None:
    """The `rows` of the study's file or of `new_data`, which need no outcome; None with neither.

    >>> from drivers_lib import explanations
    >>> subject = explanations.example().subject
    >>> explanations.choose_cases(subject, [47, 203], id_column="id").index.tolist()
    ['id 47', 'id 203']
    """
    study, spec, names = subject.study, subject.study.spec, list(subject.study.X.columns)
    if new_data:
        spec = for_another_file(spec, new_data, sheet=None, header_row=None)
        table, noun = _new_rows(spec, study, id_column), "New row"
    elif rows:
        every = load_study(
            spec, None, names, keep=[id_column], ratings=not subject.saved, weight=None
        )
        table, noun = model_columns(every, names).join(every.kept), "Row"
    else:
        return None
    known = _identifiers(table, id_column)
    if spec.for_each and rows and not (rows := _own_rows(rows, known, id_column, spec)):
        return study.X[:0]
    if (asked := len(rows) or len(table)) > MOST_CASES:
        raise DriversError(f"A report has room for {MOST_CASES} cases, not {asked:,}: set rows.")
    noun = study.label(id_column) if id_column else noun
    hint = "Check id_column." if id_column else "Count as a spreadsheet does, or set id_column."
    found = {}
    for row in rows or known:
        name, places = f"{noun} {row}", np.flatnonzero(_matches(known, row))
        if len(places) > 1:
            raise DriversError(f"{name} is in {len(places)} rows: id_column must tell rows apart.")
        if not len(places):
            raise DriversError(f"{name} is not in the file, or is outside the filter. {hint}")
        found[name] = places[0]
    return table[names].iloc[list(found.values())].set_axis(list(found))


def _new_rows(spec: DataSpec, study: Study, id_column: str | None) -> pd.DataFrame:
    """Another file's rows, with the study's predictors and identifier, typed as the study's are."""
    inside = _own_cases(spec, study.target)
    numbers = study.X.select_dtypes("number").columns
    categories = study.X.columns.drop(numbers)
    codes = {name: study.missing_codes.get(name, []) for name in study.X.columns}
    text = [*categories, *filter(None, [id_column])]
    chunks = read_chunks(
        spec.path, 100_000, numbers=numbers, text=text, missing_codes=codes, **spec.reading
    )
    table = pd.concat(chunk.values for chunk in chunks).iloc[inside].copy()
    for name in categories:
        known = study.X[name].cat.categories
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


def _own_rows(
    rows: Sequence[int | str], own: pd.Series, id_column: str | None, whole: DataSpec
) -> list[int | str]:
    """In a batch, `rows` lists every client's cases. One that is nobody's stays, to be refused."""
    text = [id_column] if id_column else []
    chunks = read_chunks(whole.path, 100_000, text=text, **whole.reading)
    everyone = [_identifiers(chunk.values, id_column) for chunk in chunks]
    return [
        row
        for row in rows
        if _matches(own, row).any() or not any(_matches(part, row).any() for part in everyone)
    ]


def _identifiers(table: pd.DataFrame, id_column: str | None) -> pd.Series:
    return table[id_column] if id_column else table.index.to_series()


def _matches(known: pd.Series, row: int | str) -> pd.Series:
    numeric = pd.api.types.is_numeric_dtype(known)
    return known == (pd.to_numeric(row, "coerce") if numeric else str(row))


def profiles(X: pd.DataFrame, predictions: np.ndarray) -> pd.DataFrame:
    """Made-up rows: each predictor's typical value in a fifth of the rows, by prediction."""
    fifths = np.array_split(np.argsort(predictions, kind="stable"), 5)
    typical = {
        name: [_typical(column.iloc[fifths[place]]) for place in PROFILES.values()]
        for name, column in X.items()
    }
    return pd.DataFrame(typical, index=list(PROFILES)).astype(X.dtypes)


def _typical(column: pd.Series) -> object:
    if pd.api.types.is_numeric_dtype(column):
        answered = column.count() >= len(column) / 2
        return column.quantile(0.5, interpolation="lower") if answered else np.nan
    counts = column.value_counts(dropna=False, sort=False)
    return counts.idxmax() if counts.max() >= FEWEST_PEOPLE else np.nan
