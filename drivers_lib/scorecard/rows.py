"""A sample of rows: its predictors, outcomes and weights, and where it stands among the others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from drivers_lib.core.errors import DriversError
from drivers_lib.core.inputs import as_outcome, as_weights
from drivers_lib.data.codebook import Entry
from drivers_lib.data.names import find_column
from drivers_lib.data.repeats import numbered
from drivers_lib.data.spec import PERIOD
from drivers_lib.scorecard.model import Model


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    X: pd.DataFrame
    y: pd.Series  # as in the file
    events: np.ndarray  # 1 for the target category, 0 for the other, NaN where unknown
    weights: np.ndarray | None
    kept: pd.DataFrame  # columns with another role, among them any `period`, in words
    ids: np.ndarray | None = None  # numbers that a customer's rows share
    later: bool = False  # from a file other than the training rows'
    dated: bool = False  # from the same file, but after the training rows
    random: bool = False  # held out at random
    pooled: bool = False  # only the rows of other samples

    @property
    def classes(self) -> list:
        """The other category, then the target's, as y has them."""
        return self.y.iloc[np.r_[self.events.argmin(), self.events.argmax()]].tolist()

    @property
    def frequencies(self) -> np.ndarray:
        return np.ones(len(self.X)) if self.weights is None else self.weights

    def part(self, name: str, rows: np.ndarray) -> Self:
        """The rows that a boolean array flags."""
        weights, ids = (None if each is None else each[rows] for each in (self.weights, self.ids))
        X, y, events, kept = self.X[rows], self.y[rows], self.events[rows], self.kept[rows]
        return replace(
            self, name=name, X=X, y=y, events=events, weights=weights, kept=kept, ids=ids
        )

    def after(self, *earlier: "Sample") -> Self:
        """Its rows in a period that earlier samples share make a period of their own."""
        if PERIOD not in self.kept:
            return self
        shared = {name for each in earlier for name in each.kept[PERIOD].unique()}
        periods = self.kept[PERIOD].cat.remove_unused_categories()
        names = {name: f"Rest of {name}" for name in shared}
        return replace(self, kept=self.kept.assign(period=periods.cat.rename_categories(names)))


def joined(name: str, parts: Sequence[Sample]) -> Sample:
    """Of the first part's kind. A row without an id is a customer of its own."""
    X, kept = (pd.concat([getattr(part, each) for part in parts]) for each in ("X", "kept"))
    for column, kind in parts[0].X.dtypes.items():
        if isinstance(kind, pd.CategoricalDtype) and X[column].dtype != kind:
            values = dict.fromkeys([*kind.categories, *X[column].dropna().unique()])
            X[column] = pd.Categorical(X[column].astype(object), list(values), kind.ordered)
    y, events = pd.concat([part.y for part in parts]), np.concatenate([p.events for p in parts])
    weights = np.concatenate([part.frequencies for part in parts])
    ids = np.concatenate([np.full(len(p.X), np.nan) if p.ids is None else p.ids for p in parts])
    return replace(
        parts[0],
        name=name,
        X=X,
        y=y,
        events=events,
        weights=None if all(part.weights is None for part in parts) else weights,
        kept=kept,
        ids=None if np.isnan(ids).all() else numbered(pd.Series(ids)).to_numpy(),
    )


def named_periods(starts: pd.Series, entry: Entry) -> pd.Series:
    return starts.cat.remove_unused_categories().cat.rename_categories(entry.value_label)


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
    events = model.outcomes.events(outcome, "The data")
    weights = as_weights(weights, len(X))
    return Sample(name, X, outcome, events, weights, X[[]]).part(name, weights > 0)
