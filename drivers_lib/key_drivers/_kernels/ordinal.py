"""The compiled parts of a Newton step, for a batch of ordered logits on subsets of the columns.

The rows are those of `core.ordinal.Likelihood`, sorted by level: level k has the rows from
`edges[k]` to `edges[k + 1]`, and then the inner levels come again.
"""

import numpy as np
from numba import njit

from drivers_lib.core.ordinal import FAINT_RIDGE


@njit(cache=True, nogil=True)
def newton_step(
    active: np.ndarray,
    used: np.ndarray,
    gradients: np.ndarray,
    curvatures: np.ndarray,
    losses: np.ndarray,
    coef: np.ndarray,
    information: np.ndarray,
    promise: np.ndarray,
    best: np.ndarray,
    cuts: int,
    null_loss: float,
    close_enough: float,
) -> np.ndarray:
    """Move the active fits, and flag those that are done. `best` has coefficients, then loss."""
    columns, done = used.shape[1], np.zeros(len(active), np.bool_)
    for i, fit in enumerate(active):
        for a in range(columns):
            curvatures[i, a, a] += FAINT_RIDGE
            if a < columns - cuts:
                gradients[i, a] -= FAINT_RIDGE * coef[fit, a]
                losses[i] += FAINT_RIDGE / 2 * coef[fit, a] ** 2
            for b in range(columns):
                information[fit, a, b] = curvatures[i, a, b]
        step, gain = solve(curvatures[i : i + 1], gradients[i : i + 1], used[fit : fit + 1])[0], 0.0
        harm = losses[i] > best[fit, columns] + 1e-12 * null_loss
        for a in range(columns):
            gain += gradients[i, a] * step[a] / 2
            if harm:
                coef[fit, a] = (coef[fit, a] + best[fit, a]) / 2
            else:
                best[fit, a], best[fit, columns] = coef[fit, a], losses[i]
                coef[fit, a] += step[a]
        done[i] = not harm and gain < close_enough * null_loss
        promise[fit] = gain if done[i] else 0.0
    return done


@njit(cache=True, nogil=True, error_model="numpy")
def solve(matrices: np.ndarray, vectors: np.ndarray, used: np.ndarray) -> np.ndarray:
    """Solve each positive definite system on its used columns, with zero for the others."""
    fits, columns = used.shape
    solutions, system = np.zeros((fits, columns)), np.empty((columns, columns + 1))
    kept = np.empty(columns, np.int64)
    for fit in range(fits):
        size = _places(used[fit], kept)
        for a in range(size):
            for b in range(a, size):
                system[a, b] = matrices[fit, kept[a], kept[b]]
            system[a, size] = vectors[fit, kept[a]]
        for pivot in range(size):
            if not system[pivot, pivot] > 0:  # a copy of earlier columns, to rounding
                system[pivot, pivot] = np.inf
            for a in range(pivot + 1, size):
                ratio = system[pivot, a] / system[pivot, pivot]
                for b in range(a, size + 1):
                    system[a, b] -= ratio * system[pivot, b]
        for a in range(size - 1, -1, -1):
            total = system[a, size]
            for b in range(a + 1, size):
                total -= system[a, b] * solutions[fit, kept[b]]
            solutions[fit, kept[a]] = total / system[a, a]
    return solutions


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def slopes(
    signed: np.ndarray,
    weights: np.ndarray,
    edges: np.ndarray,
    odds: np.ndarray,
    coef: np.ndarray,
    used: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each fit's gradient and information, given the odds against each row's side of its cut.

    In passing, the first of a row's odds becomes one over its chance, whose logarithm is its loss.
    """
    (fits, columns), cuts = used.shape, len(edges) // 2
    gradient, information = np.zeros((fits, columns)), np.zeros((fits, columns, columns))
    misses, curvature = np.empty(len(weights)), np.empty(len(weights))
    kept, first_cut = np.empty(columns + 2, np.int64), columns - cuts
    totals = [weights[edges[level] : edges[level + 1]].sum() for level in range(cuts)]
    for fit in range(fits):
        for row in range(len(weights)):
            hit = 1 / (1 + odds[fit, row])
            misses[row] = weights[row] * odds[fit, row] * hit
            curvature[row] = misses[row] * hit
            odds[fit, row] += 1
        size = _places(used[fit, :first_cut], kept)
        for run in range(2 * cuts):
            start, end = edges[run], edges[run + 1]
            cut = kept[size] = first_cut + max(0, run - 1 if run <= cuts else run - cuts)
            for a in kept[: size + 1]:
                pull = bend = 0.0
                for row in range(np.uint64(start), np.uint64(end)):  # unsigned, to vectorize
                    pull += misses[row] * signed[a, row]
                    bend += curvature[row] * signed[a, row]
                gradient[fit, a] += pull
                information[fit, a, cut] += bend * signed[cut, start]
                information[fit, cut, a] = information[fit, a, cut]
        for level in range(1, cuts):
            upper = first_cut + level
            distance = coef[fit, upper] - coef[fit, upper - 1]
            stretch = np.inf  # crossed cuts have no likelihood
            if distance > 0:
                stretch = 1 / -np.expm1(-distance)
                _keep_apart(gradient[fit], information[fit], upper, totals[level], stretch)
            again = np.uint64(edges[cuts + level] - edges[level])
            for row in range(np.uint64(edges[level]), np.uint64(edges[level + 1])):
                curvature[row] += curvature[row + again]
                odds[fit, row] *= odds[fit, row + again] * stretch
        _cross_products(signed, curvature[: edges[cuts + 1]], kept, size, information[fit])
    return gradient, information


@njit(inline="always")
def _keep_apart(
    gradient: np.ndarray, information: np.ndarray, upper: int, weight: float, stretch: float
) -> None:
    """Add the derivatives of −weight × log(stretch), between a cut and the one below it."""
    push = weight * (stretch - 1)
    for cut, other, sign in ((upper, upper - 1, 1), (upper - 1, upper, -1)):
        gradient[cut] += sign * push
        information[cut, cut] += push * stretch
        information[cut, other] -= push * stretch


@njit(inline="always")
def _cross_products(
    signed: np.ndarray, curvature: np.ndarray, kept: np.ndarray, size: int, sums: np.ndarray
) -> None:
    """Two columns against three at a time, since loading them takes longer than the sums."""
    kept[size:] = kept[size - 1]
    for first in range(0, size, 2):
        a, b = kept[first], kept[first + 1]
        for second in range(first, size, 3):
            c, d, e = kept[second], kept[second + 1], kept[second + 2]
            ac = ad = ae = bc = bd = be = 0.0
            for row in range(len(curvature)):
                x, y = curvature[row] * signed[a, row], curvature[row] * signed[b, row]
                u, v, w = signed[c, row], signed[d, row], signed[e, row]
                ac, ad, ae = ac + x * u, ad + x * v, ae + x * w
                bc, bd, be = bc + y * u, bd + y * v, be + y * w
            for j, with_a, with_b in ((c, ac, bc), (d, ad, bd), (e, ae, be)):
                sums[a, j] = sums[j, a] = with_a
                sums[b, j] = sums[j, b] = with_b


@njit(inline="always")
def _places(used: np.ndarray, places: np.ndarray) -> int:
    """Put the used columns' numbers at the start of `places`, and count them."""
    count = 0
    for column in range(len(used)):
        places[count] = column
        count += used[column]
    return count
