"""CCR, PLS and CCR-logistic as scikit-learn estimators."""

from dataclasses import KW_ONLY, dataclass, field
from numbers import Integral, Real
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets

from drivers_lib.components.solvers import (
    Solver,
    linear_solver,
    logistic_solver,
    step_down,
    step_sizes,
)
from drivers_lib.components.training import Training, WeightedRows, filled, summarise
from drivers_lib.core.display import DisplayedEstimator
from drivers_lib.core.errors import DriversError, listing
from drivers_lib.core.inputs import Rows, as_frame, as_outcome, as_weights
from drivers_lib.core.outcome import Outcome


def check_count(setting: str, value: object, *, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise DriversError(f"{setting} must be a whole number of {least} or more, not {value!r}.")
    return int(value)


@dataclass(eq=False, repr=False)
class ComponentModel(DisplayedEstimator, BaseEstimator):
    """A regression on a few weighted sums of the predictors.

    With `n_predictors`, step-down keeps only that many. While more than 20 are left, each step
    drops `drop_share` of them; then one at a time. Gaps take their expected value given the row's
    other predictors, or the column's mean where there are too few rows to estimate that.

    Attributes, for p predictors and K components:
        coef_ (p,), intercept_: in the data's units; 0 for a dropped predictor
        standardized_coef_ (p,): per standard deviation of the predictor, in standard deviations
            of y (in log odds for CCRLogistic)
        loadings_ (K, p): the components are (X - mean_) @ loadings_.T
        component_weights_ (K,): coef_ is component_weights_ @ loadings_
        support_ (p,): flags the predictors kept
        mean_, scale_ (p,): the predictors' means and standard deviations
        n_components_: K; below n_components where the data have no more to give

    >>> from drivers_lib import CCR
    >>> CCR(1).fit([[1, 2], [2, 1], [3, 5], [4, 3]], [1, 2, 3, 4]).loadings_.shape
    (1, 2)
    """

    _overview = "components.sections.drivers:model_overview"

    n_components: int = 2
    _: KW_ONLY
    n_predictors: int | None = None
    drop_share: float = 0.2

    def solver(self, training: Training) -> Solver:
        """The method itself, bound to some training rows."""
        raise NotImplementedError

    def check_settings(self) -> None:
        check_count("n_components", self.n_components)
        if self.n_predictors is not None:
            check_count("n_predictors", self.n_predictors)
        if not isinstance(self.drop_share, Real) or not 0 <= self.drop_share < 1:
            raise DriversError(f"drop_share must be from 0 to below 1, not {self.drop_share!r}.")

    def sizes(self, predictors: int) -> list[int]:
        """The numbers of predictors on the way down to `n_predictors`."""
        return step_sizes(predictors, self.drop_share, fewest=self.n_predictors or predictors)

    def read(
        self, X: Rows, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[WeightedRows, np.ndarray]:
        """Check the settings and the data. Gives the rows of positive weight, and their flags."""
        self.check_settings()
        frame = as_frame(self, X, fitting=True)
        outcome, weights = as_outcome(y, len(frame)), as_weights(sample_weight, len(frame))
        if outcome.hasnans or (outcome.dtype.kind == "f" and np.isinf(outcome.to_numpy()).any()):
            raise DriversError("y holds NaN or infinity: leave out the rows without an outcome.")
        # scikit-learn has checked an array already.
        numbers = as_numbers(frame) if isinstance(X, pd.DataFrame) else frame.to_numpy()
        values, used = np.empty((len(frame), frame.shape[1] + 1)), weights > 0
        values[used, -1], values[:, :-1] = self._coded(outcome, used), numbers
        rows = WeightedRows(values, weights, [*frame.columns.tolist(), str(outcome.name or "y")])
        return rows if used.all() else rows.take(used), used

    def _coded(self, y: pd.Series, used: np.ndarray) -> np.ndarray:
        if y.dtype.kind not in "biuf":
            raise DriversError("y must hold numbers. For two categories, use CCRLogistic.")
        return y.to_numpy(float)[used]

    def fit(self, X: Rows, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        rows, _ = self.read(X, y, sample_weight)
        training, predictors = summarise(rows), rows.X.shape[1]
        solve = self.solver(training)
        depths = np.array([min(self.n_components, predictors, len(rows.weights))])
        *_, (columns, _) = step_down(solve, training.spread, depths, self.sizes(predictors))
        (loadings,), (models,) = solve(columns, depths)
        loadings = loadings[loadings.any(axis=1)]

        self._mean, self.moments_ = training.mean, training.moments
        self.mean_, self.scale_ = training.mean[:-1], training.spread[:-1]
        self.support_ = np.isin(np.arange(predictors), columns)
        self.n_components_ = len(loadings)
        self.loadings_ = np.zeros((len(loadings), predictors))
        self.loadings_[:, self.support_] = loadings
        self.coef_ = np.zeros(predictors)
        self.coef_[self.support_], self.intercept_ = models[-1, :-1], float(models[-1, -1])
        unit = 1 if is_classifier(self) else training.spread[-1] or 1
        self.standardized_coef_ = self.coef_ * self.scale_ / unit
        standard = self.loadings_ * self.scale_
        lengths = np.linalg.norm(standard, axis=1)
        weights = np.linalg.lstsq(standard.T / lengths, self.coef_ * self.scale_, rcond=None)[0]
        self.component_weights_ = weights / lengths
        return self

    def fill_gaps(self, X: Rows) -> np.ndarray:
        """X as predictions see it."""
        return filled(as_numbers(as_frame(self, X, fitting=False)), self._mean, self.moments_)

    def linear_predictor(self, X: Rows) -> np.ndarray:
        return self.fill_gaps(X) @ self.coef_ + self.intercept_

    def predict(self, X: Rows) -> np.ndarray:
        return self.linear_predictor(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class CCR(RegressorMixin, ComponentModel):
    """Correlated component regression (Magidson). See `components.ComponentModel`.

    A predictor's loading on a component is its slope in the regression of y on the earlier
    components and itself, divided by p. Predictions ignore each predictor's unit.

    >>> from drivers_lib import CCR
    >>> CCR(1).fit([[1], [2], [3]], [12, 14, 16]).predict([[4]]).round(9)
    array([18.])
    """

    def solver(self, training: Training) -> Solver:
        return linear_solver(training, None)


@dataclass(eq=False, repr=False)
class PLS(RegressorMixin, ComponentModel):
    """Partial least squares for one outcome. See `components.ComponentModel`.

    Its components are uncorrelated, with variance 1. With `scale`, the predictors are standardized
    first; without it, the model depends on their units.

    >>> from drivers_lib import PLS
    >>> X, y = [[1, 100], [2, 300], [3, 200], [4, 400]], [1, 2, 3, 4]
    >>> PLS(1, scale=False).fit(X, y).standardized_coef_.round(2)
    array([0. , 0.8])
    """

    scale: bool = True

    def solver(self, training: Training) -> Solver:
        return linear_solver(training, training.spread ** (2 if self.scale else 0))


@dataclass(eq=False, repr=False)
class CCRLogistic(ClassifierMixin, ComponentModel):
    """CCR for a two-valued outcome: the log odds of `classes_[1]`. See `components.ComponentModel`.

    Each logistic fit pays ridge / 2 × the variance of its log odds, against the mean
    log-likelihood. That keeps it finite where the classes separate, as wide data soon do.

    >>> from drivers_lib import CCRLogistic
    >>> CCRLogistic(1).fit([[1], [2], [3], [4]], ["no", "no", "yes", "yes"]).predict([[5]]).tolist()
    ['yes']
    """

    ridge: float = field(default=1e-3, kw_only=True)

    def solver(self, training: Training) -> Solver:
        return logistic_solver(training, self.ridge)

    def check_settings(self) -> None:
        super().check_settings()
        if not isinstance(self.ridge, Real) or not 0 < self.ridge < np.inf:
            raise DriversError(f"ridge must be a number above 0, not {self.ridge!r}.")

    def _coded(self, y: pd.Series, used: np.ndarray) -> np.ndarray:
        check_classification_targets(y.to_numpy())
        self.classes_ = np.unique(y)
        return Outcome.of_two(y[used], self.classes_[-1]).values

    def decision_function(self, X: Rows) -> np.ndarray:
        return self.linear_predictor(X)

    def predict_proba(self, X: Rows) -> np.ndarray:
        return expit(np.outer(self.linear_predictor(X), [-1, 1]))

    def predict(self, X: Rows) -> np.ndarray:
        likelier = (self.linear_predictor(X) > 0).astype(int)
        return self.classes_[likelier]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def as_numbers(frame: pd.DataFrame) -> np.ndarray:
    if text := list(frame.columns[[kind.kind not in "biuf" for kind in frame.dtypes.tolist()]]):
        raise DriversError(
            f"Predictors must be numbers, unlike {listing(map(repr, text))}: "
            "turn categories into indicators with pandas.get_dummies."
        )
    X = frame.to_numpy(float, na_value=np.nan)
    if np.isinf(X).any():
        endless = frame.columns[np.isinf(X).any(axis=0)]
        raise DriversError(f"There is an infinity in {listing(map(repr, endless))}: make it a gap.")
    return X
