"""The methods themselves, each bound to some training rows."""

from collections.abc import Callable

import numpy as np

from drivers_lib.components._kernels.linear import linear_components
from drivers_lib.components._kernels.logistic import logistic_components
from drivers_lib.components.training import Training, filled

# Fits several models at once. It takes each one's predictors, (jobs, m), and numbers of components,
# (jobs,), ascending to K. It gives the loadings, (jobs, K, m), and the model after each component,
# (jobs, K, m + 1): slopes, then the intercept. A model out of components repeats its last.
Solver = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


def linear_solver(training: Training, divisor: np.ndarray | None) -> Solver:
    """PLS divides each covariance by a fixed `divisor`; None gives CCR."""
    wide, ccr = training.moments is None, divisor is None
    fixed = training.spread if divisor is None else divisor  # unread for CCR
    moments = (training.matrix, wide, training.mean, training.spread, training.cross)

    def solve(columns: np.ndarray, depths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        loadings = np.zeros((len(columns), depths[-1], columns.shape[1]))
        models = np.zeros((len(columns), depths[-1], columns.shape[1] + 1))
        linear_components(*moments, ccr, fixed, columns, depths, loadings, models)
        return loadings, models

    return solve


def logistic_solver(training: Training, ridge: float) -> Solver:
    rows = training.rows()
    X = filled(rows.X, training.mean, training.moments)
    share = rows.weights / rows.weights.sum()
    mean = share @ X
    centred = np.ascontiguousarray(((X - mean) * (training.spread[:-1] > 0)).T)
    # A predictor's first slope is the same in every subset, so the kernel keeps it here.
    first = np.full(len(mean), np.nan)
    shared = (rows.y.copy(), share, float(ridge), first)

    def solve(columns: np.ndarray, depths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        loadings = np.zeros((len(columns), depths[-1], columns.shape[1]))
        models = np.zeros((len(columns), depths[-1], columns.shape[1] + 1))
        for kept, depth, loading, model in zip(columns, depths, loadings, models, strict=True):
            depth = min(depth, len(kept))
            logistic_components(centred[kept], kept, *shared, loading[:depth], model)
            model[depth:] = model[depth - 1]
            model[:, -1] -= model[:, :-1] @ mean[kept]
        return loadings, models

    return solve
