"""What a fit needs to know about its training rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numba import njit
from sklearn.utils.multiclass import check_classification_targets

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.core.inputs import as_outcome, as_weights
from drivers_lib.core.moments import Moments, estimate_moments, fill_gaps
from drivers_lib.core.outcome import Outcome

# A column whose spread is below this share of its mean varies only by rounding.
CONSTANT = 1e-12


@dataclass(frozen=True)
class Rows:
    values: np.ndarray  # (n, p + 1), the outcome last; NaN for a predictor's gaps
    weights: np.ndarray  # (n,), all above zero
    names: Sequence[str]  # (p + 1,)

    def take(self, which: np.ndarray) -> "Rows":
        which = np.flatnonzero(which) if which.dtype == bool else which
        return Rows(self.values.take(which, axis=0), self.weights[which], self.names)

    @property
    def X(self) -> np.ndarray:
        return self.values[:, :-1]

    @property
    def y(self) -> np.ndarray:
        return self.values[:, -1]


@dataclass(frozen=True)
class Training:
    """Tall data are reduced to their covariance; wide data keep a root of it, which is smaller."""

    mean: np.ndarray  # (p + 1,), the outcome last
    spread: np.ndarray  # (p + 1,), standard deviations; exactly 0 for a constant
    cross: np.ndarray  # (p,), covariances with the outcome
    matrix: np.ndarray  # the covariance, (p + 1, p + 1), or its root, (n, p + 1)
    moments: Moments | None  # None on wide data
    rows: Callable[[], Rows]  # a function, since only logistic fits need a fold's own copy


def summarise(rows: Rows, *, fold: bool = False) -> Training:
    """Gaps are handled by EM, or take the column's mean where there are too few rows for EM.

    A `fold` is not refused for having too few answers where the data as a whole had enough.
    """
    count, columns = rows.values.shape
    if count <= columns:
        return _from_rows(rows)
    start = None
    if fold and np.isnan(rows.values).any():
        # The whole sample's moments would start EM closer, but they have seen the held-out rows.
        plain = _from_rows(rows)
        start = Moments(plain.mean, np.diag(plain.spread**2))
    moments = estimate_moments(rows.values, rows.weights, names=rows.names, resample_of=start)
    return from_moments(moments, lambda: rows)


def _from_rows(rows: Rows) -> Training:
    share = rows.weights / rows.weights.sum()
    mean = share @ rows.values
    if np.isnan(mean).any():
        answered = share @ ~np.isnan(rows.values)
        mean = share @ np.nan_to_num(rows.values) / np.where(answered > 0, answered, 1)
    root, variance, cross = _root(rows.values, mean, np.sqrt(share))
    return Training(mean, _spread(variance, mean), cross[:-1], root, None, lambda: rows)


@njit(cache=True, nogil=True, fastmath={"contract"})
def _root(values: np.ndarray, mean: np.ndarray, scale: np.ndarray) -> tuple[np.ndarray, ...]:
    """The centred and scaled rows, with gaps at zero; their squares; their products with y."""
    root = np.empty(values.shape)
    squares, products = np.zeros(len(mean)), np.zeros(len(mean))
    for i in range(len(values)):
        times, outcome = scale[i], scale[i] * (values[i, -1] - mean[-1])
        for j in range(len(mean)):
            root[i, j] = cell = 0.0 if np.isnan(values[i, j]) else times * (values[i, j] - mean[j])
            squares[j] += cell * cell
            products[j] += cell * outcome
    return root, squares, products


def from_moments(moments: Moments, rows: Callable[[], Rows]) -> Training:
    cov = np.ascontiguousarray(moments.cov)
    spread = _spread(cov.diagonal(), moments.mean)
    return Training(moments.mean, spread, cov[-1, :-1], cov, moments, rows)


def filled(X: np.ndarray, mean: np.ndarray, moments: Moments | None) -> np.ndarray:
    """X with each gap at its mean: given the row's other predictors, if there are moments."""
    gaps = np.isnan(X)
    if not gaps.any():
        return X
    return np.where(gaps, mean[:-1], X) if moments is None else fill_gaps(X, moments)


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


def as_rows(
    frame: pd.DataFrame, y: Any, sample_weight: Any, *, two_valued: bool
) -> tuple[Rows, np.ndarray]:
    """The rows of positive weight, and their flags. Of two values, the later counts as 1."""
    outcome = as_outcome(y, len(frame))
    weights = as_weights(sample_weight, len(frame))
    used = weights > 0
    if outcome.hasnans or (outcome.dtype.kind == "f" and np.isinf(outcome.to_numpy(float)).any()):
        raise DriversError("y holds NaN or infinity: leave out the rows without an outcome.")
    if not two_valued and outcome.dtype.kind not in "biuf":
        raise DriversError("y must hold numbers. For two categories, use CCRLogistic.")
    values = np.empty((len(frame), frame.shape[1] + 1))
    values[:, :-1] = as_numbers(frame)
    if two_valued:
        check_classification_targets(outcome.to_numpy())
        values[used, -1] = Outcome.of_two(outcome[used], np.unique(outcome)[-1]).values
    else:
        values[:, -1] = outcome.to_numpy(float)
    rows = Rows(values, weights, [*frame.columns.tolist(), str(outcome.name or "y")])
    return rows if used.all() else rows.take(used), used


def _spread(variance: np.ndarray, mean: np.ndarray) -> np.ndarray:
    return np.sqrt(variance * (variance > (CONSTANT * mean) ** 2))
