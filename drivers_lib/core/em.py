"""The mean and covariance of data with gaps, by EM under a normal model.

Everything here works on standardized columns, with NaN for a gap.
"""

from collections.abc import Callable
from itertools import chain

import numpy as np
from numba import njit

from drivers_lib.core.errors import DriversError

# Leaps can stall where plain steps would crawl through, so ever longer crawls come between them.
LEAPS, CRAWLS = 50, (0, 30, 100, 300, 1000, 3000)
REMEMBERED_STEPS = 10


def fit_normal(
    values: np.ndarray,
    weights: np.ndarray,
    mean: np.ndarray,
    cov: np.ndarray,
    tolerance: float,
    counts: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Improve a starting mean and covariance until a step moves no entry by `tolerance`.

    Plain EM collapses to a perfect fit on small samples, so columns × the share of cells missing
    uncorrelated pseudo-rows join the data. A row may stand for `counts` of them.
    """
    rows, columns = values.shape
    gaps = np.isnan(values)
    pseudo_rows = np.average(gaps.sum(axis=1), weights=counts)
    prior = pseudo_rows / ((rows if counts is None else counts.sum()) + pseudo_rows)
    by_pattern = np.lexsort(np.packbits(gaps, axis=1).T)
    values, shares = values[by_pattern], weights[by_pattern] / weights.sum()
    roots = np.sqrt(shares)[:, None]

    def step(state: np.ndarray) -> np.ndarray:
        filled = values - state[0]
        doubt = fill_rows(filled, shares, np.linalg.inv(state[1:]))
        shift = shares @ filled
        filled *= roots
        scatter = filled.T @ filled - np.outer(shift, shift) + (doubt + doubt.T) / 2
        return np.vstack([state[0] + shift, (1 - prior) * scatter + prior * np.eye(columns)])

    start = np.vstack([mean, (1 - prior) * cov + prior * np.eye(columns)])
    state = _fixed_point(step, start, tolerance)
    return state[0], state[1:]


def _fixed_point(
    step: Callable[[np.ndarray], np.ndarray], state: np.ndarray, tolerance: float
) -> np.ndarray:
    """Anderson acceleration: mix the last few steps so that their moves cancel."""
    ends: list[np.ndarray] = []
    moves: list[np.ndarray] = []
    for leap in chain.from_iterable([False] * crawl + [True] * LEAPS for crawl in CRAWLS):
        end = step(state)
        move = (end - state).ravel()
        if np.abs(move).max() < tolerance:
            return end
        if not leap:
            state, ends, moves = end, [], []
            continue
        if moves and move @ move > 2 * (moves[-1] @ moves[-1]):
            ends, moves = [], []
        ends, moves = [*ends[-REMEMBERED_STEPS:], end], [*moves[-REMEMBERED_STEPS:], move]
        changes = np.diff(moves, axis=0)
        mix = np.linalg.lstsq(changes @ changes.T, changes @ move)[0]
        state = end - np.tensordot(mix, np.diff(ends, axis=0), 1)
        try:
            # A leap may at most halve the variance in any direction, so it stays a covariance.
            np.linalg.cholesky(state[1:] - end[1:] / 2)
        except np.linalg.LinAlgError:
            state, ends, moves = end, [], []
    raise DriversError(
        "The estimate of the missing answers (EM) does not settle: leave out the predictors "
        "with the most gaps, or set missing to 'pairwise' or 'listwise'."
    )


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def fill_rows(centred: np.ndarray, shares: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """Put each gap's conditional mean in its place; return the mean conditional covariance.

    With K the precision and M a row's gaps, those are −inv(K_MM) K_M· x and inv(K_MM).
    Neighbouring rows with the same gaps share the inverse.
    """
    rows, columns = centred.shape
    doubt, inverse = np.zeros((columns, columns)), np.zeros((columns, columns))
    gaps, pull = np.zeros(columns, np.uint64), np.zeros(columns)
    count = 0
    for row in range(rows):
        before, count, same = count, 0, True
        for j in range(columns):
            if np.isnan(centred[row, j]):
                centred[row, j] = 0.0
                same &= gaps[count] == j
                gaps[count] = j
                count += 1
        if not same or count != before:
            for a in range(count):
                for b in range(count):
                    inverse[a, b] = precision[gaps[a], gaps[b]]
            _invert(inverse, count)
        for a in range(count):
            total = 0.0
            for j in range(columns):
                total += precision[gaps[a], j] * centred[row, j]
            pull[a] = total
        for a in range(count):
            total = 0.0
            for b in range(count):
                total -= inverse[a, b] * pull[b]
                doubt[gaps[a], gaps[b]] += shares[row] * inverse[a, b]
            centred[row, gaps[a]] = total
    return doubt


@njit(inline="always")
def _invert(matrix: np.ndarray, size: int) -> None:
    """Invert the leading block of a positive definite matrix in place, by bordering."""
    for k in range(size):
        pivot = matrix[k, k]
        for a in range(k):
            total = 0.0
            for b in range(k):
                total += matrix[a, b] * matrix[k, b]
            matrix[a, k] = total
            pivot -= total * matrix[k, a]
        matrix[k, k] = 1 / pivot
        for a in range(k):
            matrix[k, a] = -matrix[a, k] * matrix[k, k]
        for a in range(k):
            solved = matrix[a, k]
            for b in range(k):
                matrix[a, b] -= solved * matrix[k, b]
            matrix[a, k] = matrix[k, a]
