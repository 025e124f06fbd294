"""Weighted logistic regression: the ordered logit of two levels, with an intercept."""

from dataclasses import dataclass

import numpy as np

from drivers_lib.core.ordinal import FAINT_RIDGE, fit_ordinal


@dataclass(frozen=True)
class LogisticFit:
    intercept: float
    coef: np.ndarray  # (p,), in the data's units
    covariance: np.ndarray  # (p + 1, p + 1), intercept first; weights count as frequencies


def fit_logistic(
    X: np.ndarray, events: np.ndarray, weights: np.ndarray, *, ridge: float = FAINT_RIDGE
) -> LogisticFit:
    """As `fit_ordinal`; events holds both 0 and 1."""
    fit = fit_ordinal(X, events.astype(int), weights, ridge=ridge)
    signs = np.r_[-1, np.ones(len(fit.coef))]  # the intercept is minus the threshold
    covariance = np.roll(fit.covariance, 1, axis=(0, 1)) * np.outer(signs, signs)
    return LogisticFit(-float(fit.thresholds[0]), fit.coef, covariance)
