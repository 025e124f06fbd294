"""The cases that a report explains one by one: chosen rows, or else made-up profiles."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError
from drivers_lib.data.labels import key
from drivers_lib.data.study import Study
from drivers_lib.data.table import read_chunks

MOST_CASES = 50
FEWEST_SHOWN = 5  # a category held by fewer rows could point to a person
PROFILES = {"Low profile": 0, "Middle profile": 2, "High profile": 4}  # and their fifths


def read_new(path: str | Path, study: Study, **reading: Any) -> pd.DataFrame:
    """Another file's rows, with the study's predictors and identifier, typed as the study's are."""
    numbers = list(study.X.select_dtypes("number"))
    categories = study.X.drop(columns=numbers)
    codes = {name: study.missing_codes.get(name, []) for name in study.X}
    kinds = {"numbers": numbers, "text": [*categories, *study.kept], "missing_codes": codes}
    chunks = [chunk.values for chunk in read_chunks(path, 100_000, **kinds | reading)]
    table = pd.concat(chunks)
    for name, column in categories.items():
        known = column.cat.categories
        spelling = {key(study.value_label(name, level)): level for level in known}
        spelling |= {key(level): level for level in known}
        table[name] = [v if v in known else spelling.get(key(v), v) for v in table[name]]
    return table


def chosen_rows(
    table: pd.DataFrame, rows: Sequence[Any], id_column: str | None, noun: str
) -> pd.DataFrame:
    """The `rows` of the table, or all of them, indexed by their names in the report."""
    known = table[id_column] if id_column else table.index.to_series()
    if (asked := len(rows) or len(table)) > MOST_CASES:
        raise DriversError(f"A report has room for {MOST_CASES} cases, not {asked:,}: set rows.")
    numeric, found = pd.api.types.is_numeric_dtype(known), {}
    for row in rows or known:
        name = f"{noun} {row}"
        places = np.flatnonzero(known == (pd.to_numeric(row, "coerce") if numeric else str(row)))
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
    return counts.idxmax() if counts.max() >= FEWEST_SHOWN else np.nan
