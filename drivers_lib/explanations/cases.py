"""The cases that a report explains one by one: chosen rows, or else made-up profiles."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from drivers_lib.core.disclosure import FEWEST_PEOPLE
from drivers_lib.core.errors import DriversError
from drivers_lib.data.new_rows import own_cases, rows_like
from drivers_lib.data.selection import for_another_file, select_rows
from drivers_lib.explanations.players import Players
from drivers_lib.explanations.subject import Subject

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
        inside, everyone = own_cases(spec, study.target), rows_like(study, spec, id_column)
        table, noun = everyone.iloc[inside], "New row"
    elif rows:
        everyone = rows_like(study, spec, id_column)
        table, noun = everyone[select_rows(spec).inside] if spec.filter else everyone, "Row"
    else:
        return None
    known = _identifiers(table, id_column)
    if spec.for_each and rows:
        rows = _own_rows(rows, known, _identifiers(everyone, id_column))
        if not rows:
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


def _own_rows(rows: Sequence[int | str], own: pd.Series, everyone: pd.Series) -> list[int | str]:
    """In a batch, `rows` lists every client's cases. One that is nobody's stays, to be refused."""
    return [row for row in rows if _matches(own, row).any() or not _matches(everyone, row).any()]


def _identifiers(table: pd.DataFrame, id_column: str | None) -> pd.Series:
    return table[id_column] if id_column else table.index.to_series()


def _matches(known: pd.Series, row: int | str) -> pd.Series:
    numeric = pd.api.types.is_numeric_dtype(known)
    return known == (pd.to_numeric(row, "coerce") if numeric else str(row))


def profiles(X: pd.DataFrame, predictions: np.ndarray, players: Players) -> pd.DataFrame:
    """Made-up rows: each predictor's typical value in a fifth of the rows, by prediction."""
    fifths = np.array_split(np.argsort(predictions, kind="stable"), 5)
    typical = {
        name: [_typical(column.iloc[fifths[place]]) for place in PROFILES.values()]
        for name, column in X.items()
    }
    made = pd.DataFrame(typical, index=list(PROFILES)).astype(X.dtypes)
    for columns in (players.groups[name] for name in players.one_hot):  # medians could all be 0
        for name, place in PROFILES.items():
            counts = X.iloc[fifths[place]].value_counts(columns, dropna=False)
            made.loc[name, columns] = list(counts.index[0])
    return made


def _typical(column: pd.Series) -> object:
    if pd.api.types.is_numeric_dtype(column):
        answered = column.count() >= len(column) / 2
        return column.quantile(0.5, interpolation="lower") if answered else np.nan
    counts = column.value_counts(dropna=False, sort=False)
    return counts.idxmax() if counts.max() >= FEWEST_PEOPLE else np.nan
