"""What a fit needs to know about its training rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from drivers_lib.components._kernels.linear import covariance_root
from drivers_lib.core.moments import Moments, estimate_moments, fill_gaps

# A column whose spread is below this share of its mean varies only by rounding.
CONSTANT = 1e-12


@dataclass(frozen=True)
class WeightedRows:
    values: np.ndarray  # (n, p + 1), the outcome last; NaN for a predictor's gaps
    weights: np.ndarray  # (n,), all above zero
    names: list[str]  # (p + 1,)

    def take(self, which: np.ndarray) -> "WeightedRows":
        which = np.flatnonzero(which) if which.dtype == bool else which
        return WeightedRows(self.values.take(which, axis=0), self.weights[which], self.names)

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
    rows: Callable[[], WeightedRows]  # a function, since only logistic fits need a fold's own copy


def summarise(rows: WeightedRows, *, fold: bool = False) -> Training:
    """Gaps are handled by EM, or take the column's mean where there are too few rows for EM.

    A `fold` is not refused for having too few answers where the data as a whole had enough.
    """
    count, columns = rows.values.shape
    if count <= columns:
        return from_rows(rows, np.arange(count))
    start = None
    if fold and np.isnan(rows.values).any():
        # The whole sample's moments would start EM closer, but they have seen the held-out rows.
        plain = from_rows(rows, np.arange(count))
        start = Moments(plain.mean, np.diag(plain.spread**2))
    moments = estimate_moments(rows.values, rows.weights, names=rows.names, resample_of=start)
    return from_moments(moments, lambda: rows)


def from_rows(rows: WeightedRows, which: np.ndarray) -> Training:
    share = np.zeros(len(rows.weights))
    share[which] = rows.weights[which] / rows.weights[which].sum()
    mean = share @ rows.values
    if np.isnan(mean).any():
        answered = share @ ~np.isnan(rows.values)
        mean = share @ np.nan_to_num(rows.values) / np.where(answered > 0, answered, 1)
    root, _, variance, cross = covariance_root(rows.values, which, mean, np.sqrt(share[which]))
    return Training(mean, _spread(variance, mean), cross[:-1], root, None, lambda: rows.take(which))


def from_moments(moments: Moments, rows: Callable[[], WeightedRows]) -> Training:
    cov = np.ascontiguousarray(moments.cov)
    spread = _spread(cov.diagonal(), moments.mean)
    return Training(moments.mean, spread, cov[-1, :-1], cov, moments, rows)


def filled(X: np.ndarray, mean: np.ndarray, moments: Moments | None) -> np.ndarray:
    """X with each gap at its mean: given the row's other predictors, if there are moments."""
    gaps = np.isnan(X)
    if not gaps.any():
        return X
    return np.where(gaps, mean[:-1], X) if moments is None else fill_gaps(X, moments)


def _spread(variance: np.ndarray, mean: np.ndarray) -> np.ndarray:
    return np.sqrt(variance * (variance > (CONSTANT * mean) ** 2))
