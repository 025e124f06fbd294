"""Weighted means and covariances, which are all that a linear method needs. Gaps end here."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from drivers_lib.core.em import fill_rows, fit_normal
from drivers_lib.core.errors import DriversError

FEWEST_TOGETHER = 10


@dataclass(frozen=True)
class Moments:
    """The outcome is the last column. A constant column has a variance of exactly zero."""

    mean: np.ndarray  # (p + 1,)
    cov: np.ndarray  # (p + 1, p + 1), divided by the total weight

    @property
    def spread(self) -> np.ndarray:
        """The standard deviations, with 1 for a constant so that they can divide."""
        variances = self.cov.diagonal()
        return np.sqrt(np.where(variances > 0, variances, 1))

    @property
    def correlation(self) -> np.ndarray:
        """A constant's row and column are all zero."""
        spread = self.spread
        return self.cov / (spread[:, None] * spread)


def estimate_moments(
    values: np.ndarray,
    weights: np.ndarray,
    *,
    pairwise: bool = False,
    names: Sequence[object] | None = None,
    resample_of: Moments | None = None,
    counts: np.ndarray | None = None,
) -> Moments:
    """The moments of `values` (n, p + 1), by EM or pairwise. NaN is a gap; messages use `names`.

    For a resample or a fold, pass the whole sample's moments as `resample_of`: EM starts from
    them, and data that were good enough as a whole are not refused for an unlucky draw. Its rows
    may each stand for `counts` rows, and must then all have weight.
    """
    if not weights.all():
        values, weights = values[weights > 0], weights[weights > 0]
    gaps = np.isnan(values)
    if not gaps.any():
        return _complete(values, weights)
    if resample_of is None:
        _check_overlap(~gaps, names)

    observed = _each_column(values, weights, gaps)
    live = np.diag(observed.cov) > 0
    both, spread = np.ix_(live, live), observed.spread[live]
    standard = (values - observed.mean).compress(live, axis=1) / spread
    mean, cov = observed.mean.copy(), observed.cov.copy()
    units = np.outer(spread, spread)
    if pairwise:
        cov[both] = units * _pairwise(standard, weights, repair=resample_of is not None)
    elif not np.isnan(standard).any():
        cov[both] = units * _complete(standard, weights).cov
    else:
        start = resample_of or observed
        centre, scatter = fit_normal(
            standard,
            weights,
            (start.mean - mean)[live] / spread,
            start.cov[both] / units,
            counts,
            resample=resample_of is not None,
        )
        mean[live] += spread * centre
        cov[both] = units * scatter
    return Moments(mean, cov)


def fill_gaps(X: np.ndarray, moments: Moments) -> np.ndarray:
    """X (n, p) with each gap at its mean given the row's other predictors, never its outcome."""
    gaps = np.isnan(X)
    if not gaps.any():
        return X
    mean, spread = moments.mean[:-1], moments.spread[:-1]
    standard = np.ascontiguousarray((X - mean) / spread)
    # The faint ridge lets constants and copies through.
    precision = np.linalg.inv(moments.correlation[:-1, :-1] + 1e-8 * np.eye(len(mean)))
    fill_rows(standard, np.zeros(len(X)), precision)
    return np.where(gaps, mean + spread * standard, X)


def _complete(values: np.ndarray, weights: np.ndarray) -> Moments:
    shares = weights / weights.sum()
    centred = np.subtract(values, values[0], dtype=float)  # makes a constant exactly zero
    shift = shares @ centred
    centred -= shift
    centred *= np.sqrt(shares)[:, None]
    return Moments(values[0] + shift, centred.T @ centred)


def _each_column(values: np.ndarray, weights: np.ndarray, gaps: np.ndarray) -> Moments:
    """Each column's mean and variance among those who answered, with no covariances."""
    first = np.nan_to_num(values[gaps.argmin(axis=0), np.arange(values.shape[1])])
    totals = np.maximum(weights @ ~gaps, np.finfo(float).tiny)
    offsets = np.where(gaps, 0, values - first)  # from an answer, so little cancels below
    shift = weights @ offsets / totals
    return Moments(first + shift, np.diag(np.maximum(weights @ offsets**2 / totals - shift**2, 0)))


def _check_overlap(answered: np.ndarray, names: Sequence[object] | None) -> None:
    together = answered.T.astype(float) @ answered
    if together.min() >= FEWEST_TOGETHER:
        return
    called = [f"x{j}" for j in range(len(together) - 1)] if names is None else list(names)
    called.append("the outcome")
    rarest = int(np.diag(together).argmin())
    if together[rarest, rarest] < FEWEST_TOGETHER:
        raise DriversError(
            f"Only {together[rarest, rarest]:.0f} rows have an answer for {called[rarest]!r}, and "
            f"data with gaps need {FEWEST_TOGETHER}: leave it out of predictors."
        )
    a, b = divmod(int(together.argmin()), len(together))
    raise DriversError(
        f"Only {together[a, b]:.0f} rows answer both {called[a]!r} and {called[b]!r}, and it takes "
        f"{FEWEST_TOGETHER} to relate them: leave one of them out of predictors."
    )


def _pairwise(standard: np.ndarray, weights: np.ndarray, *, repair: bool) -> np.ndarray:
    """Each pair's correlation among the rows that answered both."""
    answered = (~np.isnan(standard)).astype(float)
    known = np.nan_to_num(standard)
    weighted = answered * weights[:, None]
    totals = np.maximum(answered.T @ weighted, np.finfo(float).tiny)
    means = known.T @ weighted / totals
    variances = (known**2).T @ weighted / totals - means**2
    variances[variances < 1e-12] = np.inf  # no variation among the pair's rows: uncorrelated
    products = (known.T * weights) @ known / totals - means * means.T
    correlation = products / np.sqrt(variances * variances.T)
    sizes, axes = np.linalg.eigh(correlation)
    if (sizes > -1e-10).all():
        return correlation
    if not repair:
        raise DriversError(
            "The pairwise correlations contradict each other and form no valid matrix: "
            "set missing to 'em'."
        )
    return (axes * np.abs(sizes)) @ axes.T
