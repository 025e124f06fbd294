"""A sample of rows, and making one from data that a scorecard was not built on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from drivers_lib.core.errors import DriversError
from drivers_lib.core.inputs import as_outcome, as_weights
from drivers_lib.data import checks
from drivers_lib.data.codebook import Codebook, Entry, Kind, Origin
from drivers_lib.data.codes import holds
from drivers_lib.data.columns import load_columns
from drivers_lib.data.names import find_column, fold
from drivers_lib.data.selection import select_rows
from drivers_lib.data.spec import DataSpec
from drivers_lib.scorecard.model import Model

NESTED = 0.9


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    X: pd.DataFrame
    y: pd.Series  # as in the file
    events: np.ndarray  # 1 for the target category, 0 for the other, NaN where unknown
    weights: np.ndarray | None
    later: bool = False  # from a file other than the training rows'
    random: bool = False  # held out at random

    @property
    def classes(self) -> list:
        """The other category, then the target's, as y has them."""
        return self.y.iloc[np.r_[self.events.argmin(), self.events.argmax()]].tolist()

    def part(self, name: str, rows: np.ndarray) -> Self:
        """The rows that a boolean array flags."""
        weights = None if self.weights is None else self.weights[rows]
        X, y, events = self.X[rows], self.y[rows], self.events[rows]
        return replace(self, name=name, X=X, y=y, events=events, weights=weights)


def rows_of(
    model: Model, X: pd.DataFrame, y: str | ArrayLike | None, weights: ArrayLike | None, name: str
) -> Sample:
    """A user's own rows, without any that have no weight."""
    if not isinstance(X, pd.DataFrame) or not len(X):
        raise DriversError("The data must be a DataFrame with at least one row.")
    if isinstance(y, str):
        y = X[find_column(y, list(X.columns))]
    elif y is None:
        y = X.get(model.target, np.full(len(X), np.nan))
    outcome = as_outcome(y, len(X))
    events = events_of(outcome, model.classes, "The data")
    weights = as_weights(weights, len(X))
    return Sample(name, X, outcome, events, weights).part(name, weights > 0)


def as_trained(name: str, *, is_text: bool, **facts: object) -> Entry:
    """How a scorecard's predictor is to be read in new rows."""
    kind = Kind.CATEGORY if is_text else Kind.NUMBER
    return Entry(name).told(Origin.PARAMS, kind=kind, **facts)


def read_later(
    spec: DataSpec,
    predictors: Iterable[Entry],
    *,
    missing_codes: Mapping[str, list],
    target: str | None,
    classes: Sequence[object],
) -> tuple[Sample, list[str]]:
    """The predictors, as numbers or as text, and any outcomes and weights.

    Unlike a study, it keeps a column that has gone empty and rows with no outcome yet. It also
    names the predictors that are nested with a column of the filter, as branches are in regions.
    """
    source, weight, entries = spec.open(), spec.weight, {e.name: e for e in predictors}
    is_text = {name: entry.kind is not Kind.NUMBER for name, entry in entries.items()}
    wanted, columns = [*entries, *filter(None, [target, weight])], spec.columns(source)
    try:
        found = {name: find_column(name, columns) for name in [*wanted, *(spec.filter or {})]}
    except DriversError as error:
        raise DriversError(f"{source.name}: {error}") from None
    known = Codebook({found[name]: replace(e, name=found[name]) for name, e in entries.items()})
    codes = {k: missing_codes[k] for k in missing_codes if fold(k) in set(map(fold, columns))}
    whole, names = replace(spec, filter=None, missing_codes=codes), [found[k] for k in wanted]
    loaded = load_columns(whole, source, answers=names, known=known, raw=True)
    loaded.table.refuse_doubts(names)
    frame = loaded.frame
    nested = []
    if spec.filter:
        chosen = select_rows(spec)
        splits = [column.set_axis(frame.index) for _, column in chosen.frame.items()]
        splits = [column for column in splits if column[chosen.inside].nunique() < column.nunique()]
        texts = filter(is_text.get, is_text)
        nested = [name for name in texts if any(_nested(frame[found[name]], s) for s in splits)]
        frame = frame[chosen.inside]
    if weight:
        checks.check_weights(source, frame[found[weight]])
        frame = frame[frame[found[weight]] > 0]
    X = pd.DataFrame({name: frame[found[name]] for name in entries})
    y = frame[found[target]] if target else pd.Series(np.nan, frame.index)
    weights = frame[found[weight]].to_numpy() if weight else None
    return Sample("New data", X, y, events_of(y, classes, source.name), weights, later=True), nested


def _nested(one: pd.Series, other: pd.Series) -> bool:
    """Whether one column all but fixes the other, as a postcode does a state, slips and all.

    It does if two rows that agree in it nearly always agree in the other, beyond chance.
    """
    both = pd.DataFrame({"one": one, "other": other}).dropna()
    groups = (both.groupby(by, observed=True).size() for by in ("one", "other", ["one", "other"]))
    in_one, in_other, in_both = (float(sizes @ (sizes - 1.0)) for sizes in groups)
    pairs = len(both) * (len(both) - 1.0)
    if not (0 < in_one < pairs and 0 < in_other < pairs):
        return False
    chance = in_one * in_other / pairs
    return in_both - chance > NESTED * (min(in_one, in_other) - chance)


def events_of(y: pd.Series, classes: Sequence[object], file: str) -> np.ndarray:
    """1 for the second of the classes, 0 for the first, and NaN where there is no outcome."""
    y = y.astype(float) if y.dtype.kind in "biuf" else y.astype("category")
    others, targets = (holds(y, [value]) for value in classes)
    if len(strays := y[~others & ~targets].dropna()):
        raise DriversError(
            f"{file}, column {y.name!r} holds {strays.tolist()[0]!r}, but the model knows only "
            f"{classes[0]!r} and {classes[1]!r}. If it means no outcome, add it to missing_codes."
        )
    return np.where(others | targets, targets, np.nan)
