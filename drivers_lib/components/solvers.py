"""The methods themselves, each bound to some training rows, and step-down over any of them."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from drivers_lib.components._kernels.linear import linear_components
from drivers_lib.components._kernels.logistic import logistic_components
from drivers_lib.components.training import Training, filled

# Fits several models at once. It takes each one's predictors, (jobs, m), and numbers of components,
# (jobs,), ascending to K. It gives the loadings, (jobs, K, m), and the model after each component,
# (jobs, K, m + 1): slopes, then the intercept. A model out of components repeats its last.
Solver = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]

ONE_BY_ONE = 20  # from this many predictors down, each step drops one
TIE = 1e-9  # standardized coefficients that agree to this share of the largest are tied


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


def step_sizes(predictors: int, drop_share: float, *, fewest: int = 1) -> list[int]:
    """The numbers of predictors that step-down visits, from all of them down to `fewest`."""
    sizes = [predictors]
    while (size := sizes[-1]) > fewest:
        after_share = max(size - int(size * drop_share), ONE_BY_ONE)
        sizes.append(max(min(after_share, size - 1), fewest))
    return sizes


def step_down(
    solve: Solver, spread: np.ndarray, depths: np.ndarray, sizes: Sequence[int]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Fit, drop the smallest standardized coefficient, and repeat.

    Gives for each size the predictors kept, (depths, size), and the models, (depths, size + 1).
    Each number of components takes its own path. Of tied predictors, the earlier column stays.
    """
    everything = np.arange(sizes[0])[None]
    # With all predictors in, the smaller models are stages of the largest.
    models = solve(everything, depths[-1:])[1][0, depths - 1]
    columns = everything.repeat(len(depths), axis=0)
    yield columns, models
    paths = np.arange(len(depths))[:, None]
    for size in sizes[1:]:
        strength = np.abs(models[:, :-1]) * spread[columns]
        ranks = np.rint(strength / (TIE * strength.max(axis=1, keepdims=True) + 1e-300))
        strongest = np.argsort(-ranks, axis=1, kind="stable")[:, :size]
        columns = columns[paths, np.sort(strongest, axis=1)]
        models = solve(columns, depths)[1][:, -1]
        yield columns, models
