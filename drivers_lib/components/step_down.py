"""Step-down selection: fit, drop the smallest standardized coefficient, and repeat."""

from collections.abc import Iterator, Sequence

import numpy as np

from drivers_lib.components.solvers import Solver

ONE_BY_ONE = 20  # from this many predictors down, each step drops one
TIE = 1e-9  # standardized coefficients that agree to this share of the largest are tied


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
    """For each size, the predictors kept, (depths, size), and the models, (depths, size + 1).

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
