"""Reading a file that a scorecard was not built on, by the scorecard's rules."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError
from drivers_lib.data import checks, filters
from drivers_lib.data.codes import holds
from drivers_lib.data.formats import open_source
from drivers_lib.data.labels import Labels, gather_labels
from drivers_lib.data.names import find_column
from drivers_lib.data.source import Source
from drivers_lib.data.table import read_table
from drivers_lib.scorecard.values import read_numbers
from drivers_lib.show.scorecard.samples import Sample

READING = ("encoding", "sheet", "header_row", "decimal")


def open_later(path: Path, params: Mapping[str, Any]) -> tuple[Source, Labels]:
    source = open_source(path, **{key: params.get(key) for key in READING})
    labels = {k: v for k, v in (params.get("labels") or {}).items() if k in source.columns}
    return source, gather_labels(source, labels)


def read_later(
    path: Path,
    params: Mapping[str, Any],
    *,
    is_text: Mapping[str, bool],
    missing_codes: Mapping[str, list],
    target: str | None,
    classes: Sequence[object],
) -> Sample:
    """The predictors in `is_text`, and any outcomes; `classes` has the target category last.

    Unlike a study, it keeps a column that has gone empty and rows with no outcome yet.
    """
    source, labels = open_later(path, params)
    weight, rules = params.get("weight"), params.get("filter") or {}
    wanted = [*is_text, *filter(None, [target, weight]), *rules]
    try:
        found = {name: find_column(name, source.columns) for name in wanted}
    except DriversError as error:
        raise DriversError(f"{source.name}: {error}") from None
    frame = read_table(
        path,
        columns=dict.fromkeys(found.values()),
        text=[found[name] for name in is_text if is_text[name]],
        missing_codes={found[name]: missing_codes[name] for name in found if name in missing_codes},
        **{key: params.get(key) for key in READING},
    )
    rules = {found[name]: rule for name, rule in rules.items()}
    frame = frame[filters.filtered(source.name, frame, rules, labels)]
    if weight:
        checks.check_weights(source.name, frame[found[weight]])
        frame = frame[frame[found[weight]] > 0]
    columns = {name: frame[found[name]] for name in is_text}
    X = pd.DataFrame(
        {k: column if is_text[k] else read_numbers(column, ()) for k, column in columns.items()},
        frame.index,
    )
    y = frame[found[target]] if target else pd.Series(np.nan, frame.index)
    weights = frame[found[weight]].to_numpy() if weight else None
    return Sample("New data", X, y, _events(source.name, y, classes), weights, later=True)


def _events(file: str, y: pd.Series, classes: Sequence[object]) -> np.ndarray:
    others, targets = (holds(y, [value]) for value in classes)
    if len(strays := y[~others & ~targets].dropna()):
        raise DriversError(
            f"{file}, column {y.name!r} holds {strays.tolist()[0]!r}, but the model knows only "
            f"{classes[0]!r} and {classes[1]!r}. If it means no outcome, add it to missing_codes."
        )
    return np.where(others | targets, targets, np.nan)
