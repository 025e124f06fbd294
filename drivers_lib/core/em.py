"""The mean and covariance of data with gaps, by EM under a normal model.

Everything here works on standardized columns, with NaN for a gap.
"""

from collections.abc import Callable
from itertools import chain

import numpy as np
from numba import njit
from scipy.linalg.lapack import dpotrf

from drivers_lib.core.errors import DriversError

# Leaps can stall where plain steps would crawl through, so ever longer crawls come between them.
LEAPS, CRAWLS = 50, (0, 30, 100, 300, 1000, 3000)
REMEMBERED_STEPS = 10
# How far EM goes, in standard deviations. A resample's own noise is far above its tolerance.
TOLERANCE, RESAMPLE_TOLERANCE = 1e-9, 2e-4
MANY_GAPS = 5  # in a row, on average, which make each step dear
STRIDES, DAMPING, LAST_STRIDE, SLOWEST = 6, 0.95, 0.2, 2 / 3

# The next mean over its covariance; the gaps' covariance; the precision that gave them.
Step = tuple[np.ndarray, np.ndarray, np.ndarray]


def fit_normal(
    values: np.ndarray,
    weights: np.ndarray,
    mean: np.ndarray,
    cov: np.ndarray,
    counts: np.ndarray | None,
    *,
    resample: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Improve a mean and covariance until they settle. A resample starts at the whole's.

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

    def step(state: np.ndarray) -> Step:
        filled, precision = values - state[0], np.linalg.inv(state[1:])
        doubt = fill_rows(filled, shares, precision)
        shift = shares @ filled
        filled *= roots
        scatter = (1 - prior) * (filled.T @ filled - np.outer(shift, shift) + doubt)
        return np.vstack([state[0] + shift, scatter + prior * np.eye(columns)]), doubt, precision

    state, settled = np.vstack([mean, (1 - prior) * cov + prior * np.eye(columns)]), False
    if resample and pseudo_rows > MANY_GAPS:
        state, settled = _strides(step, state)
    if not settled:
        tolerance = RESAMPLE_TOLERANCE if resample else TOLERANCE
        state = _fixed_point(lambda state: step(state)[0], state, tolerance)
    return state[0], state[1:]


def _strides(step: Callable[[np.ndarray], Step], start: np.ndarray) -> tuple[np.ndarray, bool]:
    """Steps stretched by the information that the gaps lose, and whether they settled.

    They have when each column's last stride is a small part of its way from the start, which is
    the resample's noise. Gaps that come in blocks make them overshoot, and then they give up.
    """
    state, before = start, np.inf
    for _ in range(STRIDES):
        end, doubt, precision = step(state)
        lost = DAMPING * doubt @ precision
        stretch = np.linalg.inv(np.eye(len(lost)) - lost)
        stride = (end - state) @ stretch.T
        stride[1:] = stretch @ stride[1:]
        # That stretched both sides, but a column's own variance loses each answer only once.
        own = np.sum(precision @ stride[1:] * precision, axis=1) / np.diag(precision) ** 2
        stride[1:] -= np.diag(np.diag(lost) * own)
        state, size = state + stride, float(np.linalg.norm(stride))
        if size >= SLOWEST * before or not _is_covariance(state[1:] - end[1:] / 4):
            break
        rest = stride * max(1, size / (before - size))  # if they go on shrinking at this rate
        if (np.sum(rest**2 - (LAST_STRIDE * (state - start)) ** 2, axis=0) <= 0).all():
            return state, True
        before = size
    return end, False


def _is_covariance(matrix: np.ndarray) -> bool:
    return dpotrf(matrix)[1] == 0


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
        # A leap may at most halve the variance in any direction, so it stays a covariance.
        if not _is_covariance(state[1:] - end[1:] / 2):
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
    doubt, inverse = np.zeros((columns, columns)), np.zeros((columns + 1, columns + 1))
    gaps, pull = np.zeros(columns, np.uint64), np.zeros(columns)
    missing = np.zeros(columns, np.bool_)
    for row in range(rows):
        count, same = 0, True
        for j in range(columns):  # without a branch, which gaps would make unpredictable
            gap = np.isnan(centred[row, j])
            same &= missing[j] == gap
            missing[j], gaps[count] = gap, j
            count += gap
        for a in range(count):
            centred[row, gaps[a]] = 0.0
        if not same:
            for a in range(count):
                for b in range(a + 1):
                    inverse[a, b] = precision[gaps[a], gaps[b]]
            _invert(inverse, count)
        for a in range(count):
            total = 0.0
            for j in range(columns):
                total += precision[gaps[a], j] * centred[row, j]
            pull[a] = total
        share = shares[row]
        for a in range(count):
            total = 0.0
            for b in range(count):
                total -= inverse[a, b] * pull[b]
            centred[row, gaps[a]] = total
            for b in range(a + 1):
                doubt[gaps[a], gaps[b]] += share * inverse[a, b]
    return doubt + np.tril(doubt, -1).T


@njit(inline="always")
def _invert(matrix: np.ndarray, size: int) -> None:
    """Invert the leading block, given its lower half, by bordering with two rows at a time."""
    matrix[size, :size], matrix[size, size] = 0.0, 1.0  # makes an odd size even
    for j in range(0, size, 2):
        k = j + 1
        jj, jk, kk = matrix[j, j], matrix[k, j], matrix[k, k]
        for a in range(j):
            first = second = 0.0
            for b in range(j):
                first += matrix[a, b] * matrix[j, b]
                second += matrix[a, b] * matrix[k, b]
            matrix[a, j], matrix[a, k] = first, second
            jj -= first * matrix[j, a]
            jk -= first * matrix[k, a]
            kk -= second * matrix[k, a]
        scale = 1 / (jj * kk - jk * jk)
        jj, jk, kk = scale * kk, -scale * jk, scale * jj
        matrix[j, j], matrix[j, k], matrix[k, j], matrix[k, k] = jj, jk, jk, kk
        for a in range(j):
            matrix[j, a] = -jj * matrix[a, j] - jk * matrix[a, k]
            matrix[k, a] = -jk * matrix[a, j] - kk * matrix[a, k]
        for a in range(j):
            first, second = matrix[a, j], matrix[a, k]
            for b in range(j):
                matrix[a, b] -= first * matrix[j, b] + second * matrix[k, b]
            matrix[a, j], matrix[a, k] = matrix[j, a], matrix[k, a]
