"""Shapley value regression as a scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, check_random_state

from drivers_lib.core.display import DisplayedEstimator
from drivers_lib.core.errors import DriversError, check_choice
from drivers_lib.core.inputs import Rows, as_frame, as_outcome, as_weights
from drivers_lib.core.moments import fill_gaps
from drivers_lib.core.outcome import Family, Outcome
from drivers_lib.key_drivers.analysis import Settings
from drivers_lib.key_drivers.design import ColumnKey, Design, Layout, find_columns, lay_out
from drivers_lib.key_drivers.families.linear import LinearAnalysis
from drivers_lib.key_drivers.families.ordinal import OrdinalAnalysis
from drivers_lib.key_drivers.measures import importance_table
from drivers_lib.key_drivers.segments import Comparison, compare_segments
from drivers_lib.key_drivers.split import METHODS, standard_errors
from drivers_lib.key_drivers.uncertainty import Bootstrap, bootstrap

ANALYSES: dict[Family, type[LinearAnalysis | OrdinalAnalysis]] = {
    Family.LINEAR: LinearAnalysis,
    Family.LOGISTIC: OrdinalAnalysis,
    Family.ORDINAL: OrdinalAnalysis,
}


@dataclass(eq=False, repr=False)
class ShapleyRegression(DisplayedEstimator, RegressorMixin, BaseEstimator):
    """Share R² among the drivers, by their mean gain over all orders of entry.

    Parameters
    ----------
    groups : a group's name, and its drivers. Groups share R²; members share their group's part.
    controls : columns of X that are in every model and get no share.
    family : "linear", "logistic", "ordinal", or "auto": logistic if y has two values, or else
        linear. The two logits share McFadden's R². An ordinal y may be an ordered Categorical.
    method : "exact", "sampled", or "auto": exact up to 30 drivers, or 12 for a logit.
    missing : "em", "listwise" or "pairwise". Rows without an outcome are always left out.
    signs : a driver, and the sign (1 or -1) that its adjusted coefficient must have.
    tolerance : the standard error of a sampled share; by default 0.0005, or 0.001 for a logit.
    target_category : the value of a two-valued y whose chance is predicted; by default the last.

    Attributes
    ----------
    shapley_, shapley_error_ : Series by driver or group; the errors are zero when exact.
    r2_ : of the ordinary fit, controls included.
    coef_, intercept_ : the adjusted model (or the logit), in the data's units, by `coef_names_`.
    thresholds_ : a logit's; the log odds of passing a cut are the model's score less its own.
    family_, target_category_ : what "auto" and None became.
    analysis_ : all the results, and the training rows, which `bootstrap` and `compare` resample.

    >>> import pandas as pd
    >>> from drivers_lib import ShapleyRegression
    >>> X = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6], "z": [2, 1, 4, 3, 6, 5]})
    >>> ShapleyRegression().fit(X, [1, 3, 2, 5, 4, 6]).shapley_.round(3).to_dict()
    {'x': 0.765, 'z': 0.216}
    """

    _overview = "key_drivers.sections.ranking:model_overview"

    groups: Mapping[str, Sequence[ColumnKey]] | None = None
    controls: Sequence[ColumnKey] | None = None
    family: str = "auto"
    method: str = "auto"
    random_state: int | np.random.RandomState | None = 0
    _: KW_ONLY
    missing: str = "em"
    signs: Mapping[str, int] | None = None
    tolerance: float | None = None
    target_category: object = None

    def fit(
        self,
        X: Rows,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        respondent: pd.Series | np.ndarray | None = None,
    ) -> Self:
        """Weights are sampling weights. Rows with the same `respondent` are resampled together."""
        check_choice("family", self.family, ("auto", *map(str, Family)))
        check_choice("method", self.method, METHODS)
        check_choice("missing", self.missing, ("em", "listwise", "pairwise"))
        if self.tolerance is not None and not self.tolerance > 0:
            raise DriversError(f"tolerance must be above zero, not {self.tolerance}.")
        frame = as_frame(self, X, fitting=True).infer_objects()
        outcome, weights = as_outcome(y, len(frame)), as_weights(sample_weight, len(frame))
        used = np.flatnonzero(outcome.notna().to_numpy() & (weights > 0))
        if not len(used):
            raise DriversError("No row has both an outcome and a weight above zero.")
        layout = lay_out(frame.iloc[used], self.groups, self.controls)
        self.outcome_ = self._outcome(outcome.iloc[used])
        self.family_, self.target_category_ = str(self.outcome_.family), self.outcome_.yes
        values = np.column_stack([layout.encode(frame)[used], self.outcome_.values])
        if self.missing == "listwise":
            whole = ~np.isnan(values).any(axis=1)
            if not whole.any():
                raise DriversError("No row has every answer: set missing to 'em'.")
            values, used = values[whole], used[whole]
        people = _number_respondents(respondent, used, len(frame))
        design = Design(layout, values, weights[used], used, people, int(people.max()) + 1)
        settings = self._settings(layout, list(frame.columns))
        self.analysis_ = analysis = ANALYSES[self.outcome_.family](design, settings)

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

    def predict(self, X: Rows) -> np.ndarray:
        """The adjusted model's prediction; if logistic, the chance of the target category.

        If ordinal, it is the expected value of y, where ordered words count as 0, 1, ...
        """
        frame, analysis = as_frame(self, X, fitting=False), self.analysis_
        filled = fill_gaps(analysis.layout.encode(frame), analysis.moments)
        return analysis.respond(analysis.model(filled))

    def score(self, X: Rows, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The R² of `predict`. A target category counts as 1, and the other value as 0."""
        if self.target_category_ is not None:
            y = (np.asarray(y) == self.target_category_).astype(float)
        elif steps := self.outcome_.steps:
            y = pd.Series(np.asarray(y)).map({step: code for code, step in enumerate(steps)})
        return super().score(X, y, sample_weight)

    @property
    def thresholds_(self) -> np.ndarray:
        """The cuts between the values that y took, from low to high."""
        if not isinstance(self.analysis_, OrdinalAnalysis):
            raise AttributeError("A linear model has no thresholds.")
        return self.analysis_.thresholds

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

    def compare(self, segment: pd.Series | np.ndarray, resamples: int | None = None) -> Comparison:
        """The analysis within each value of `segment`, which has an entry for each row of X."""
        return compare_segments(self.analysis_, segment, resamples)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _outcome(self, y: pd.Series) -> Outcome:
        """Settle the family, and of two values, the yes."""
        levels, yes = pd.Series(y.unique()), self.target_category
        usual = Family.LOGISTIC if len(levels) == 2 else Family.LINEAR
        family = usual if self.family == "auto" else Family(self.family)
        ordered = isinstance(y.dtype, pd.CategoricalDtype) and y.dtype.ordered
        worded = len(levels) == 2 and y.dtype.kind not in "biuf"
        if family is Family.ORDINAL and yes is None and (ordered or not worded):
            return Outcome.of_levels(y)
        if family is Family.LINEAR and yes is None and not worded:
            return Outcome.of_numbers(y)
        outcome = Outcome.of_two(y, levels.sort_values().iloc[-1] if yes is None else yes)
        return replace(outcome, family=family)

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
        return Settings(self.method, self.missing, self.tolerance, stated, seed)


def _number_respondents(
    respondent: pd.Series | np.ndarray | None, used: np.ndarray, rows: int
) -> np.ndarray:
    if respondent is None:
        return np.arange(len(used))
    if len(respondent) != rows:
        raise DriversError(f"X has {rows} rows, but respondent has {len(respondent)}.")
    numbers, people = pd.factorize(pd.Series(respondent).iloc[used])
    if (numbers < 0).any() or len(people) < 2:
        raise DriversError("respondent must name someone in every row, and two people at least.")
    return numbers
