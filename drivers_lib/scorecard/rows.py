"""A sample of rows, and making one from data that a scorecard was not built on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from drivers_lib.core.errors import DriversError
from drivers_lib.core.inputs import as_outcome, as_weights
from drivers_lib.data import checks
from drivers_lib.data.codebook import Codebook, Entry, Kind, Origin
from drivers_lib.data.columns import load_columns
from drivers_lib.data.names import find_column, fold
from drivers_lib.data.repeats import find_repeats, numbered
from drivers_lib.data.selection import for_another_file, select_rows
from drivers_lib.data.spec import PERIOD, DataSpec
from drivers_lib.data.study import Study
from drivers_lib.scorecard.model import Model
from drivers_lib.scorecard.statuses import Statuses

NESTED = 0.9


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
    statuses: Statuses | None,
    keep: Sequence[str] = (),
    id_column: str | None = None,
) -> tuple[Sample, list[str]]:
    """The predictors, as numbers or as text, and any outcomes and weights.

    Unlike a study, it keeps a column that has gone empty and rows with no outcome yet. It also
    names the predictors that are nested with a column of the filter, as branches are in regions.
    """
    source, weight, entries = spec.open(), spec.weight, {e.name: e for e in predictors}
    is_text = {name: entry.kind is not Kind.NUMBER for name, entry in entries.items()}
    wanted, columns = [*entries, *filter(None, [target, weight])], spec.columns(source)
    keep = [*keep, *([PERIOD] if spec.date else [])]
    try:
        found = {
            name: find_column(name, columns) for name in [*wanted, *keep, *(spec.filter or {})]
        }
    except DriversError as error:
        raise DriversError(f"{source.name}: {error}") from None
    known = Codebook({found[name]: replace(e, name=found[name]) for name, e in entries.items()})
    codes = {k: missing_codes[k] for k in missing_codes if fold(k) in set(map(fold, columns))}
    whole, names = replace(spec, filter=None, missing_codes=codes), [found[k] for k in wanted]
    groups = [found[name] for name in keep]
    loaded = load_columns(whole, source, answers=names, groups=groups, known=known, raw=True)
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
    events = statuses.events(y, source.name) if statuses else np.full(len(y), np.nan)
    kept = frame[groups].set_axis(list(map(str, keep)), axis=1)
    if spec.date:
        kept = kept.assign(period=named_periods(kept[PERIOD], loaded.book[PERIOD]))
    taken, ids = list(found.values()), None
    if id_column and (repeats := find_repeats(spec, source, y, id_column, taken=taken)):
        ids = repeats.ids.to_numpy()
    return Sample("New data", X, y, events, weights, kept, ids, later=True), nested


def read_like(
    study: Study, path: str | Path, statuses: Statuses | None, keep: Sequence[str | None] = ()
) -> Sample:
    """Another file's rows, read as the study's were. Without `statuses`, they have no outcome."""
    spec = for_another_file(study.spec, path)
    if spec.date and not spec.period:
        spec = replace(spec, period=study.codebook[PERIOD].label.lower())
    if not statuses and fold(spec.weight) not in map(fold, spec.open().columns):
        spec = replace(spec, weight=None)
    predictors = [
        as_trained(
            e.name,
            is_text=study.X[e.name].dtype != float,
            values=e.values,
            missing=e.missing,
            special=e.special,
            unit=e.cell_unit,
        )
        for e in (study.codebook[name] for name in study.X.columns)
    ]
    target, codes = study.target if statuses else None, study.missing_codes
    names = list(filter(None, keep))
    customer = study.repeats.column if study.repeats and statuses else None
    if fold(customer) not in map(fold, spec.open().columns):
        customer = None
    rows, _ = read_later(
        spec, predictors, missing_codes=codes, target=target, statuses=statuses, keep=names,
        id_column=customer,
    )  # fmt: skip
    return rows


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
