"""Least squares from moments, with the controls swept out and one column for each driver."""

from dataclasses import dataclass

import numpy as np

from drivers_lib.core.moments import Moments
from drivers_lib.key_drivers._kernels.linear import NOTHING_LEFT
from drivers_lib.key_drivers.design import Layout


@dataclass(frozen=True)
class Equation:
    """A linear predictor in the data's units."""

    intercept: float
    coef: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.intercept + X @ self.coef


@dataclass(frozen=True)
class LeastSquares:
    """All in standard units. A categorical driver's levels are scored by their coefficients."""

    moments: Moments
    on_controls: np.ndarray  # (controls, width + 1): the other columns' slopes on the controls
    partial: np.ndarray  # (width + 1, width + 1): their covariance, given the controls
    scores: np.ndarray  # (width, drivers): turns columns into drivers of unit variance
    C: np.ndarray  # (drivers, drivers): the drivers' covariance, given the controls
    r: np.ndarray  # (drivers,): their covariance with the outcome, given the controls
    beta: np.ndarray  # (drivers,)

    @property
    def explained(self) -> float:
        """The R² that the drivers add to the controls'."""
        return float(self.beta @ self.r)

    def model(self, beta: np.ndarray) -> Equation:
        """The model with these standardized coefficients, and the controls refitted to suit."""
        slopes = self.scores @ beta
        controls = self.on_controls[:, -1] - self.on_controls[:, :-1] @ slopes
        mean, spread = self.moments.mean, self.moments.spread
        coef = np.concatenate([slopes, controls]) * spread[-1] / spread[:-1]
        return Equation(float(mean[-1] - mean[:-1] @ coef), coef)


def least_squares(moments: Moments, layout: Layout) -> LeastSquares:
    correlation, width = moments.correlation, layout.width
    rest = np.append(np.arange(width), -1)
    across = correlation[width:-1, rest]
    on_controls = matrix_power(correlation[width:-1, width:-1], -1) @ across
    partial = correlation[rest][:, rest] - across.T @ on_controls
    slopes = matrix_power(partial[:-1, :-1], -1) @ partial[:-1, -1]
    scores, beta = np.eye(width)[:, layout.starts], slopes[layout.starts]
    for driver, block in enumerate(layout.blocks):
        if len(block) > 1:
            variance = slopes[block] @ correlation[np.ix_(block, block)] @ slopes[block]
            beta[driver] = np.sqrt(max(variance, 0))
            scores[block, driver] = slopes[block] / (beta[driver] or 1)
    C, r = scores.T @ partial[:-1, :-1] @ scores, scores.T @ partial[:-1, -1]
    return LeastSquares(moments, on_controls, partial, scores, C, r, beta)


def matrix_power(matrix: np.ndarray, power: float) -> np.ndarray:
    """Of a covariance in standard units, leaving out the directions in which nothing varies."""
    if not matrix.size:  # most studies have no controls, and a thousand resamples
        return matrix
    sizes, axes = np.linalg.eigh(matrix)
    live = sizes > NOTHING_LEFT
    return (axes[:, live] * sizes[live] ** power) @ axes[:, live].T
