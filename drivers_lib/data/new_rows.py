"""Rows that a study did not see, read as its own were: a few new cases settle nothing anew."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError
from drivers_lib.data.choices import flags
from drivers_lib.data.codebook import Codebook, Entry, Kind, Origin
from drivers_lib.data.columns import as_numbers, load_columns
from drivers_lib.data.filters import NoRows
from drivers_lib.data.labels import key
from drivers_lib.data.names import find_column, fold
from drivers_lib.data.selection import select_rows
from drivers_lib.data.spec import DataSpec
from drivers_lib.data.study import Study


def rows_like(study: Study, spec: DataSpec, id_column: str | None = None) -> pd.DataFrame:
    """The study's predictors, and any identifier as text, in every row of the spec's file."""
    spec = replace(spec, filter=None)
    source = spec.open()
    columns, known, spelled = spec.columns(source), Codebook(), {}
    for name in [*study.X.columns, *filter(None, [id_column])]:
        entry = study.codebook[name] if name in study.X else Entry(name)
        if entry.recipe and not entry.choice and fold(name) not in map(fold, columns):
            raise DriversError(f"{source.name} lacks what {name!r} is made from ({entry.recipe}).")
        spelled[name] = own = find_column(entry.choice[0] if entry.choice else name, columns)
        if entry.choice or name not in study.X or study.X[name].dtype != float:
            entry = Entry(own, missing=entry.missing).told(Origin.PARAMS, kind=Kind.TEXT)
        elif entry.kind not in (Kind.RATING, Kind.FLAG):
            entry = replace(entry, kind=Kind.NUMBER)
        if own not in (spec.derive or {}):
            known[own] = replace(entry, name=own)
    found = load_columns(spec, source, answers=known, known=known, raw=True).frame
    if made := [own for own in spelled.values() if own not in known]:
        # On their own, since a recipe reads its ingredients as the study did, and not as text.
        entries = {fold(name): entry for name, entry in study.codebook.items()}
        book = Codebook(
            {k: replace(entries[fold(k)], name=k) for k in columns if fold(k) in entries}
        )
        derived = load_columns(spec, source, answers=made, known=book, raw=True).frame
        found = pd.concat([found, derived[made]], axis=1)
    table = pd.DataFrame({name: found[column] for name, column in spelled.items()})
    for name in study.X.columns:
        entry, column = study.codebook[name], table[name]
        if entry.choice:
            table[name] = flags(column, [entry.choice[1]])[entry.choice[1]]
        elif study.X[name].dtype != float:
            table[name] = _respelled(column, study.X[name].cat.categories, entry)
        elif column.dtype != float:
            table[name] = as_numbers(source, column, entry)
    return table


def own_cases(spec: DataSpec, target: str) -> np.ndarray | slice:
    """Values that the filter lists say whose report this is. A range or an outcome does not."""
    source = spec.open()
    present = set(map(fold, spec.columns(source)))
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


def _respelled(column: pd.Series, levels: pd.Index, entry: Entry) -> pd.Series:
    spelling = {key(entry.value_label(level)): level for level in levels}
    spelling |= {key(level): level for level in levels}
    values = [v if v in levels else spelling.get(key(v), v) for v in column]
    return pd.Series(values, column.index, object)  # or all missing, they would be numbers
