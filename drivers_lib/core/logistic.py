"""Weighted logistic regression, by Newton's method."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

# Keeps the fit finite when the classes are separated or columns are copies of each other.
FAINT_RIDGE = 1e-8
MOST_STEPS = 100


@dataclass(frozen=True)
class LogisticFit:
    intercept: float
    coef: np.ndarray  # (p,), in the data's units
    covariance: np.ndarray  # (p + 1, p + 1), intercept first; weights count as frequencies


def fit_logistic(
    X: np.ndarray, events: np.ndarray, weights: np.ndarray, *, ridge: float = FAINT_RIDGE
) -> LogisticFit:
    """Maximise the log-likelihood less ridge / 2 × the sum of squared standardized slopes.

    X is (n, p) with no gaps, and p may be 0; events holds both 0 and 1.
    """
    mean = weights @ X / weights.sum()
    design = np.ones((len(X), len(mean) + 1))
    design[:, 1:] = X - mean
    spread = np.sqrt(weights @ design**2 / weights.sum())
    spread[1:][spread[1:] <= 1e-14 * np.abs(mean)] = np.inf  # a constant column gets slope 0
    design /= spread
    penalty = np.r_[0.0, np.full(len(mean), ridge)]

    def objective(beta: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = design @ beta
        fit = weights @ (events * log_odds - np.logaddexp(0, log_odds))
        return fit - penalty @ beta**2 / 2, expit(log_odds)

    beta = np.zeros(len(penalty))
    beta[0] = np.log((weights @ events) / (weights @ (1 - events)))
    value, chance = objective(beta)
    for _ in range(MOST_STEPS):
        gradient = (weights * (events - chance)) @ design - penalty * beta
        scaled = design * np.sqrt(weights * chance * (1 - chance))[:, None]
        information = scaled.T @ scaled + np.diag(penalty)
        step = np.linalg.solve(information, gradient)
        noise = 1e-13 * (1 + abs(value))
        while (trial := objective(beta + step))[0] < value - noise:
            step /= 2
        beta, (value, chance) = beta + step, trial
        if gradient @ step < noise:
            break

    to_units = np.diag(1 / spread)
    to_units[0, 1:] = -mean / spread[1:]
    coef = to_units @ beta
    covariance = to_units @ np.linalg.inv(information) @ to_units.T
    return LogisticFit(float(coef[0]), coef[1:], covariance)
