"""Weighted ordered logit (proportional odds), by Newton's method.

The log odds of an answer above a cut are X @ coef less the cut's threshold. A level's chance is
that of passing the cut below it, times that of failing the cut above, times 1 − exp(−their
distance). So the likelihood is a logit's, in which the rows of the inner levels come twice, plus
a term that keeps the cuts apart. Two levels have neither, and are plain logistic regression.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

# Keeps the fit finite when the levels are separated or columns are copies of each other.
FAINT_RIDGE = 1e-8
LEAST_CURVATURE = 1e-14  # for a threshold, which has no penalty, between separated levels
MOST_STEPS = 100
EMPTY = 1e-14  # a level with less of the weight would have cuts that rounding cannot tell apart


@dataclass(frozen=True)
class OrdinalFit:
    coef: np.ndarray  # (p,), in the data's units
    thresholds: np.ndarray  # (levels − 1,), rising; an empty level has no room between its two
    covariance: np.ndarray  # of coef, then the distinct finite thresholds; weights are frequencies

    def chances(self, scores: np.ndarray) -> np.ndarray:
        """(rows, levels): each level's chance, where `scores` is X @ coef."""
        return np.diff(expit(self.thresholds - scores[:, None]), prepend=0, append=1)


class Likelihood:
    """Of the slopes, then the thresholds. Levels count from 0, and none is empty."""

    def __init__(self, X: np.ndarray, levels: np.ndarray, weights: np.ndarray) -> None:
        (self.rows, self.columns), cuts = X.shape, levels.max()
        self.inner = np.flatnonzero((levels > 0) & (levels < cuts))
        self.inner_levels = levels[self.inner]
        self.inner_weights = np.bincount(levels, weights)[1:-1]
        cut = np.concatenate([np.maximum(levels - 1, 0), self.inner_levels])
        self.passed = np.concatenate([levels > 0, np.zeros(len(self.inner))])
        self.weights = np.concatenate([weights, weights[self.inner]])
        self.design = np.zeros((len(cut), self.columns + cuts))
        self.design[: self.rows, : self.columns] = X
        self.design[self.rows :, : self.columns] = X[self.inner]
        self.design[np.arange(len(cut)), self.columns + cut] = -1
        self.to_distances = np.diff(np.eye(self.columns + cuts)[self.columns :], axis=0)

    def at(self, beta: np.ndarray) -> tuple[float, np.ndarray]:
        """The log-likelihood, which is −∞ if cuts cross, and the chances of passing the cuts."""
        log_odds, distances = self.design @ beta, self.to_distances @ beta
        value = -np.inf
        if (distances > 0).all():
            value = self.weights @ (self.passed * log_odds - np.logaddexp(0, log_odds))
            value += self.inner_weights @ np.log(-np.expm1(-distances))
        return value, expit(log_odds)

    def derivatives(self, beta: np.ndarray, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient and the information."""
        push = self._push(beta)
        gradient = (self.weights * (self.passed - chances)) @ self.design
        gradient += (self.inner_weights * push) @ self.to_distances
        scaled = self.design * np.sqrt(self.weights * chances * (1 - chances))[:, None]
        apart = self.to_distances * np.sqrt(self.inner_weights * push * (1 + push))[:, None]
        return gradient, scaled.T @ scaled + apart.T @ apart

    def row_gradients(self, beta: np.ndarray, chances: np.ndarray) -> np.ndarray:
        """(rows, parameters), before weighting."""
        once, again = np.split(self.design * (self.passed - chances)[:, None], [self.rows])
        pushes = self.to_distances * self._push(beta)[:, None]
        once[self.inner] += again + pushes[self.inner_levels - 1]
        return once

    def _push(self, beta: np.ndarray) -> np.ndarray:
        """The slope of log(1 − exp(−distance)), for each inner level."""
        distances = self.to_distances @ beta
        return np.exp(-distances) / -np.expm1(-distances)


def fit_ordinal(
    X: np.ndarray,
    levels: np.ndarray,
    weights: np.ndarray,
    *,
    start: OrdinalFit | None = None,
    ridge: float = FAINT_RIDGE,
) -> OrdinalFit:
    """Maximise the log-likelihood less ridge / 2 × the sum of squared standardized slopes.

    X is (n, p) with no gaps, and p may be 0. Levels are integers from 0; one without rows or
    weight gets no chance. `start` is a fit of like data, which saves steps.
    """
    totals = np.bincount(levels, weights)
    occurs = totals > EMPTY * totals.sum()
    ranks = np.cumsum(occurs)
    columns, cuts = X.shape[1], ranks[-1] - 1
    mean = weights @ X / weights.sum()
    centred = X - mean
    spread = np.sqrt(weights @ centred**2 / weights.sum())
    scale = 1 / np.where(spread > 1e-14 * np.abs(mean), spread, np.inf)  # a constant gets slope 0
    to_units = np.diag(np.concatenate([scale, np.ones(cuts)]))
    to_units[columns:, :columns] = mean * scale

    beta = np.concatenate([np.zeros(columns), null_thresholds(totals[occurs])])
    covariance = np.zeros_like(to_units)
    if cuts:
        starts = [beta]
        if start is not None and len(known := _distinct(start.thresholds)) == cuts:
            starts.append(np.concatenate([start.coef * spread, known - mean @ start.coef]))
        centred *= scale
        likelihood = Likelihood(centred, np.maximum(ranks - 1, 0)[levels], weights)
        beta, covariance = _maximise(likelihood, starts, ridge)
    coef, distinct = np.split(to_units @ beta, [columns])
    thresholds = np.concatenate([[-np.inf], distinct, [np.inf]])[ranks[:-1]]
    return OrdinalFit(coef, thresholds, to_units @ covariance @ to_units.T)


def null_thresholds(totals: np.ndarray) -> np.ndarray:
    """Of the model without columns, from each level's weight."""
    return np.log(np.cumsum(totals)[:-1] / np.cumsum(totals[::-1])[-2::-1])


def _distinct(thresholds: np.ndarray) -> np.ndarray:
    return np.unique(thresholds[np.isfinite(thresholds)])


def _maximise(
    likelihood: Likelihood, starts: list[np.ndarray], ridge: float
) -> tuple[np.ndarray, np.ndarray]:
    """The optimum and its covariance, from the best of the starts. A harmful step is halved."""
    is_slope = np.arange(len(starts[0])) < likelihood.columns
    penalty, damping = ridge * is_slope, np.diag(np.where(is_slope, ridge, LEAST_CURVATURE))

    def objective(beta: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        value, chances = likelihood.at(beta)
        return value - penalty @ beta**2 / 2, beta, chances

    value, beta, chances = max(map(objective, starts), key=lambda trial: trial[0])
    for _ in range(MOST_STEPS):
        gradient, information = likelihood.derivatives(beta, chances)
        gradient -= penalty * beta
        step = np.linalg.solve(information + damping, gradient)
        noise = 1e-13 * (1 + abs(value))
        while (trial := objective(beta + step))[0] < value - noise:
            step /= 2
        value, beta, chances = trial
        if gradient @ step < noise:
            break
    return beta, np.linalg.inv(information + damping)
