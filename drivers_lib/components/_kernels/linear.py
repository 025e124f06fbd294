"""CCR and PLS as one recursion over covariances.

Each component is a weighted sum of the predictors. Given the earlier components, PLS weighs a
predictor by its residual covariance with y, and CCR by that over its residual variance, which is
its slope in the regression of y on those components and itself.
"""

import numpy as np
from numba import njit

# Residual variances and covariances below this share of the original are rounding error.
NOISE = 1e-13


@njit(cache=True, nogil=True, fastmath={"contract"})
def covariance_root(
    values: np.ndarray, which: np.ndarray, mean: np.ndarray, scale: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Some rows, centred and scaled, with gaps at zero; their sums, squares and products with y."""
    root, sums = np.empty((len(which), len(mean))), np.zeros(len(mean))
    squares, products = np.zeros(len(mean)), np.zeros(len(mean))
    for i in range(len(which)):
        row, times = values[which[i]], scale[i]
        outcome = times * (row[-1] - mean[-1])
        for j in range(len(mean)):
            root[i, j] = cell = 0.0 if np.isnan(row[j]) else times * (row[j] - mean[j])
            sums[j] += cell * times
            squares[j] += cell * cell
            products[j] += cell * outcome
    return root, sums, squares, products


@njit(cache=True, nogil=True, fastmath={"contract"})
def remainder(total: np.ndarray, part: np.ndarray, shift: np.ndarray, left: float) -> np.ndarray:
    """The covariance of what is `left` of the rows, from sums of products about a near mean."""
    cov, times = np.empty(total.shape), 1 / left
    for i in range(len(cov)):
        for j in range(len(cov)):
            cov[i, j] = (total[i, j] - part[i, j]) * times - shift[i] * shift[j]
    return cov


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@njit(cache=True, nogil=True, fastmath={"contract"})
def add(to: np.ndarray, times: float, these: np.ndarray) -> None:
    for i in range(len(to)):
        to[i] += times * these[i]


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _multiply(block: np.ndarray, rows: int, wide: bool, by: np.ndarray, to: np.ndarray) -> None:
    """Add the covariance matrix times `by`; on wide data, the block is that matrix's root."""
    # Four rows at a time, since loading and storing take longer than the sums.
    for i in range(0, rows - 3, 4):
        if wide:
            a = b = c = d = 0.0
            for j in range(len(by)):
                a, b = a + block[i, j] * by[j], b + block[i + 1, j] * by[j]
                c, d = c + block[i + 2, j] * by[j], d + block[i + 3, j] * by[j]
        else:
            a, b, c, d = by[i], by[i + 1], by[i + 2], by[i + 3]
        for j in range(len(to)):
            to[j] += (
                a * block[i, j] + b * block[i + 1, j] + c * block[i + 2, j] + d * block[i + 3, j]
            )
    for i in range(rows - rows % 4, rows):
        add(to, dot(by, block[i]) if wide else by[i], block[i])


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def linear_components(
    matrix: np.ndarray,
    wide: bool,
    mean: np.ndarray,
    spread: np.ndarray,
    cross: np.ndarray,
    ccr: bool,
    divisor: np.ndarray,
    columns: np.ndarray,
    depths: np.ndarray,
    loadings: np.ndarray,
    models: np.ndarray,
) -> None:
    _, most, size = loadings.shape
    # Row k of `basis` makes component k, less its part in the earlier ones, at variance 1.
    # Row k of `shared` is the covariance of that with each predictor.
    basis, shared = np.empty((most, size)), np.empty((most, size))
    covariance, variance = np.empty(size), np.empty(size)  # given the components so far
    means, sds, fixed = np.empty(size), np.empty(size), np.empty(size)  # of the kept predictors
    # With every predictor kept, the matrix serves as it is: its last column is never read.
    everything, height = size == len(cross), len(matrix) if wide else size
    block = matrix if everything else np.empty((height, size))
    for job in range(len(columns)):
        kept = columns[job]
        for i in range(0 if everything else height):
            source = matrix[i if wide else kept[i]]
            for j in range(size):
                block[i, j] = source[kept[j]]
        for j in range(size):
            means[j], sds[j], fixed[j] = mean[kept[j]], spread[kept[j]], divisor[kept[j]]
            covariance[j], variance[j] = cross[kept[j]], sds[j] ** 2
        models[job, 0, size] = mean[-1]
        exhausted = spread[-1] == 0
        for k in range(most):
            model, direction, overlap = models[job, k], basis[k], shared[k]
            if k:
                for j in range(size + 1):
                    model[j] = models[job, k - 1, j]
            if exhausted or k >= min(depths[job], size):
                continue

            divisors, floor = variance if ccr else fixed, NOISE * spread[-1]
            for j in range(size):
                alive = (sds[j] > 0) & (variance[j] > NOISE * sds[j] ** 2)
                weight = covariance[j] / divisors[j]
                direction[j] = weight if alive & (abs(covariance[j]) > floor * sds[j]) else 0.0
            add(loadings[job, k], 1 / size, direction)
            for earlier in range(k):
                add(direction, -dot(shared[earlier], direction), basis[earlier])

            apart = 0.0  # the component's variance, were the predictors uncorrelated
            for j in range(size):
                overlap[j] = 0.0
                apart += (direction[j] * sds[j]) ** 2
            _multiply(block, height, wide, direction, overlap)

            length = dot(direction, overlap)
            exhausted = length <= NOISE * apart
            shrink = 0.0 if exhausted else 1 / np.sqrt(length)
            slope = dot(direction, covariance) * shrink
            for j in range(size):
                direction[j] *= shrink
            for j in range(size):
                overlap[j] *= shrink
                variance[j] -= overlap[j] ** 2
            add(covariance, -slope, overlap)
            add(model[:size], slope, direction)
            model[size] -= slope * dot(direction, means)
            if exhausted or not ccr:
                for j in range(size):
                    loadings[job, k, j] = direction[j]
