"""Shapley value regression as a scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, check_random_state

from drivers_lib.core.errors import DriversError, check_choice, listing
from drivers_lib.core.inputs import as_events, as_frame, as_outcome, as_weights
from drivers_lib.core.moments import MISSING, fill_gaps
from drivers_lib.shapley.analysis import Settings, analyse
from drivers_lib.shapley.design import Design, Layout, find_columns, lay_out
from drivers_lib.shapley.measures import importance_table
from drivers_lib.shapley.segments import Comparison, compare_segments
from drivers_lib.shapley.split import METHODS, standard_errors
from drivers_lib.shapley.uncertainty import Bootstrap, bootstrap


class ShapleyRegression(RegressorMixin, BaseEstimator):
    """Share R² among the drivers, by their mean gain over all orders of entry.

    Parameters
    ----------
    groups : a group's name, and its drivers. Groups share R²; members share their group's part.
    controls : columns of X that are in every model and get no share.
    family : "linear", "logistic" (McFadden's R²), or "auto": logistic if y has two values.
    method : "exact", "sampled", or "auto": exact up to 30 drivers, or 12 if logistic.
    missing : "em", "listwise" or "pairwise". Rows without an outcome are always left out.
    signs : a driver, and the sign (1 or -1) that its adjusted coefficient must have.
    tolerance : the standard error of a sampled share; by default 0.0005, or 0.001 if logistic.
    target_category : the value of a two-valued y whose chance is predicted; by default the last.

    Attributes
    ----------
    shapley_, shapley_error_ : Series by driver or group; the errors are zero when exact.
    r2_ : of the ordinary fit, controls included.
    coef_, intercept_ : the adjusted model (or the logit), in the data's units, by `coef_names_`.
    family_, target_category_ : what "auto" and None became.
    analysis_ : all the results, and the training rows, which `bootstrap` and `compare` resample.

    >>> X = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6], "z": [2, 1, 4, 3, 6, 5]})
    >>> ShapleyRegression().fit(X, [1, 3, 2, 5, 4, 6]).shapley_.round(3).to_dict()
    {'x': 0.765, 'z': 0.216}
    """

    def __init__(
        self,
        groups: Mapping[str, Sequence[Any]] | None = None,
        controls: Sequence[Any] | None = None,
        family: str = "auto",
        method: str = "auto",
        random_state: Any = 0,
        *,
        missing: str = "em",
        signs: Mapping[Any, int] | None = None,
        tolerance: float | None = None,
        target_category: Any = None,
    ) -> None:
        self.groups = groups
        self.controls = controls
        self.family = family
        self.method = method
        self.random_state = random_state
        self.missing = missing
        self.signs = signs
        self.tolerance = tolerance
        self.target_category = target_category

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, respondent: Any = None) -> Self:
        """Weights are sampling weights. Rows with the same `respondent` are resampled together."""
        self._check_settings()
        frame = as_frame(self, X, fitting=True).infer_objects()
        outcome, weights = as_outcome(y, len(frame)), as_weights(sample_weight, len(frame))
        used = np.flatnonzero(outcome.notna().to_numpy() & (weights > 0))
        if not len(used):
            raise DriversError("No row has both an outcome and a weight above zero.")
        layout = lay_out(frame.iloc[used], self.groups, self.controls)
        values = np.column_stack([layout.encode(frame)[used], self._learn(outcome.iloc[used])])
        if self.missing == "listwise":
            whole = ~np.isnan(values).any(axis=1)
            if not whole.any():
                raise DriversError("No row has every answer: set missing to 'em'.")
            values, used = values[whole], used[whole]
        people = _number_respondents(respondent, used, len(frame))
        design = Design(layout, values, weights[used], used, people, int(people.max()) + 1)
        self.analysis_ = analysis = analyse(design, self._settings(layout, list(frame.columns)))

        players = pd.Index(list(layout.groups))
        errors = standard_errors(layout.by_group(analysis.split.squares))
        self.shapley_ = pd.Series(layout.by_group(analysis.shapley), players, name="shapley")
        self.shapley_error_ = pd.Series(errors, players, name="shapley_error")
        self.r2_ = analysis.r2
        columns, places = layout.columns, {name: i for i, name in enumerate(frame.columns)}
        as_given = np.argsort([places[name] for name, _ in columns], kind="stable")
        names = [name if level is None else f"{name}={level}" for name, level in columns]
        self.coef_names_ = [names[column] for column in as_given]
        self.coef_, self.intercept_ = analysis.model.coef[as_given], analysis.model.intercept
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The adjusted model's prediction; if logistic, the chance of the target category."""
        frame, analysis = as_frame(self, X, fitting=False), self.analysis_
        filled = fill_gaps(analysis.layout.encode(frame), analysis.moments)
        return analysis.respond(analysis.model(filled))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The R² of `predict`. A target category counts as 1, and the other value as 0."""
        if self.target_category_ is not None:
            y = (np.asarray(y) == self.target_category_).astype(float)
        return super().score(X, y, sample_weight)

    @property
    def importance_(self) -> pd.DataFrame:
        """A row for each driver, with every measure. Within a group, `shapley` is Owen's value."""
        return importance_table(self.analysis_)

    @property
    def dominance_(self) -> pd.DataFrame:
        """Each driver's mean gain on joining a model of 0, 1, ... other drivers."""
        return pd.DataFrame(self.analysis_.dominance, index=self.analysis_.layout.drivers)

    def bootstrap(self, resamples: int | None = None) -> Bootstrap:
        """Resampled shares: `.drivers.table()` has the intervals, `.drivers.ahead()` the tests."""
        return bootstrap(self.analysis_, resamples)

    def compare(self, segment: Any, resamples: int | None = None) -> Comparison:
        """The analysis within each value of `segment`, which has an entry for each row of X."""
        return compare_segments(self.analysis_, segment, resamples)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _check_settings(self) -> None:
        check_choice("family", self.family, ("auto", "linear", "logistic"))
        check_choice("method", self.method, METHODS)
        check_choice("missing", self.missing, MISSING)
        if self.tolerance is not None and not self.tolerance > 0:
            raise DriversError(f"tolerance must be above zero, not {self.tolerance}.")

    def _learn(self, outcome: pd.Series) -> np.ndarray:
        """Settle the family and the target category, and return the outcome as numbers."""
        levels, numeric = outcome.unique(), outcome.dtype.kind in "biuf"
        two = len(levels) == 2
        self.family_ = ("logistic" if two else "linear") if self.family == "auto" else self.family
        self.target_category_ = None
        if self.family_ == "logistic" or self.target_category is not None or (two and not numeric):
            category = self.target_category
            events = as_events(
                outcome, pd.Series(levels).sort_values().iloc[-1] if category is None else category
            )
            self.target_category_ = outcome.iloc[events.argmax()]
            return events
        numbers = pd.to_numeric(outcome if numeric else outcome.astype(object), errors="coerce")
        if (odd := ~np.isfinite(numbers.to_numpy(float))).any():
            raise DriversError(
                "The target must be finite numbers or have two values, but holds "
                f"{listing(map(repr, outcome[odd].unique().tolist()))}: recode it, or list what "
                "is no answer in missing_codes."
            )
        return numbers.to_numpy(float)

    def _settings(self, layout: Layout, columns: list[str]) -> Settings:
        signs = dict.fromkeys(layout.drivers, 0)
        for entry, sign in (self.signs or {}).items():
            (name,) = find_columns([entry], columns, "signs")
            check_choice(f"The sign of {name!r}", sign, (1, -1))
            if name in layout.controls or name in layout.levels:
                raise DriversError(f"signs names {name!r}, but only a numeric driver has a sign.")
            signs[name] = sign
        seed = int(check_random_state(self.random_state).randint(2**31))
        stated = np.array(list(signs.values()))
        logistic = self.family_ == "logistic"
        return Settings(logistic, self.method, self.missing, self.tolerance, stated, seed)


def _number_respondents(respondent: Any, used: np.ndarray, rows: int) -> np.ndarray:
    if respondent is None:
        return np.arange(len(used))
    if len(respondent) != rows:
        raise DriversError(f"X has {rows} rows, but respondent has {len(respondent)}.")
    numbers, people = pd.factorize(pd.Series(respondent).iloc[used])
    if (numbers < 0).any() or len(people) < 2:
        raise DriversError("respondent must name someone in every row, and two people at least.")
    return numbers
