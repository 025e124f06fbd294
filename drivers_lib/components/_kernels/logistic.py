"""CCR-logistic: CCR with a logistic fit in place of each regression.

Every fit maximises the mean log-likelihood less ridge / 2 × the sum of squared slopes. Its inputs
are first made uncorrelated and standardized, so the penalty is on the variance of the log odds:
it keeps separated classes finite, and does not punish a predictor for resembling a component.
"""

import numpy as np
from numba import njit

from drivers_lib.components._kernels.linear import NOISE, add, dot

MOST_STEPS = 200
# Newton's last step squares the error, so this leaves the slopes good to about eight digits.
CLOSE = 1e-9


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def logistic_components(
    residuals: np.ndarray,
    kept: np.ndarray,
    events: np.ndarray,
    share: np.ndarray,
    ridge: float,
    first: np.ndarray,
    loadings: np.ndarray,
    models: np.ndarray,
) -> None:
    (depth, size), count = loadings.shape, len(events)
    inputs = np.zeros((depth + 1, count))  # a constant, then the components made orthonormal
    basis, shared = np.zeros((depth, size)), np.zeros((depth, size))  # as in the linear recursion
    slopes, variances = np.zeros((2, depth + 1)), np.zeros((1, size))[0]
    fit, trial = slopes[0], slopes[1]
    work, system = np.zeros((3, count)), np.zeros((depth + 3, depth + 2))
    for i in range(count):
        inputs[0, i] = 1.0
    fit[0] = np.log(dot(share, events) / (1 - dot(share, events)))
    for k in range(depth):
        newest = inputs[k + 1]
        for j in range(size):
            variance = _product(share, residuals[j], residuals[j])
            variances[j] = max(variances[j], variance)
            slope = 0.0
            if k == 0 and not np.isnan(first[kept[j]]):
                slope = first[kept[j]]
            elif variance > NOISE * variances[j]:
                shrink = 1 / np.sqrt(variance)
                for i in range(count):
                    newest[i] = residuals[j, i] * shrink
                for a in range(k + 2):
                    trial[a] = fit[a]
                _newton(inputs[: k + 2], events, share, ridge, trial, work, system)
                slope = trial[k + 1] * shrink
            if k == 0:
                first[kept[j]] = slope
            loadings[k, j] = basis[k, j] = slope / size

        for i in range(count):
            newest[i] = 0.0
        for j in range(size):
            add(newest, basis[k, j], residuals[j])
        length = np.sqrt(_product(share, newest, newest))  # in log odds
        shrink = 1 / length if length > CLOSE else 0.0
        for earlier in range(k):
            add(basis[k], -dot(shared[earlier], basis[k]), basis[earlier])
        for i in range(count):
            newest[i] *= shrink
        for j in range(size):
            basis[k, j] *= shrink
            loadings[k, j] *= shrink > 0
            shared[k, j] = _product(share, residuals[j], newest)
            add(residuals[j], -shared[k, j], newest)

        _newton(inputs[: k + 2], events, share, ridge, fit, work, system)
        models[k, size] = fit[0]
        for a in range(k + 1):
            add(models[k, :size], fit[a + 1], basis[a])


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _product(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i] * c[i]
    return total


@njit(inline="always", error_model="numpy")
def _expit(log_odds: float) -> float:
    """Good to 13 digits. Unlike a call to exp, this arithmetic runs on several rows at once."""
    x = min(max(-log_odds, -36.0), 36.0) / 256
    tail = 1 / 120 + x * (1 / 720 + x * (1 / 5040 + x * (1 / 40320 + x * (1 / 362880))))
    odds = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * tail))))
    for _ in range(8):  # to the power of 256
        odds *= odds
    return 1 / (1 + odds)


@njit(cache=True, nogil=True, fastmath={"contract"}, error_model="numpy")
def _newton(
    inputs: np.ndarray,
    events: np.ndarray,
    share: np.ndarray,
    ridge: float,
    beta: np.ndarray,
    work: np.ndarray,
    system: np.ndarray,
) -> None:
    """Improve `beta` in place. Step-down runs millions of these small fits, hence no allocation."""
    size = len(inputs)
    log_odds, surprise, curvature = work[0], work[1], work[2]
    step, gradient = system[-1, :size], system[-2, :size]
    promised = 0.0
    for _ in range(MOST_STEPS):
        for i in range(len(events)):
            log_odds[i] = beta[0]
        for a in range(1, size):
            add(log_odds, beta[a], inputs[a])
        for i in range(len(events)):
            chance = _expit(log_odds[i])
            surprise[i] = share[i] * (events[i] - chance)
            curvature[i] = share[i] * chance * (1 - chance)
        for a in range(size):
            gradient[a] = dot(surprise, inputs[a]) - (a > 0) * ridge * beta[a]

        if promised > 0 and dot(gradient, step) < -promised / 2:  # far past the top: go back half
            promised /= 2
            for a in range(size):
                step[a] /= 2
                beta[a] -= step[a]
            continue

        for a in range(size):
            for b in range(a + 1):
                system[a, b] = system[b, a] = _product(curvature, inputs[a], inputs[b])
            system[a, a] += ridge if a else NOISE
            system[a, size] = gradient[a]
        for a in range(size):  # Gauss-Jordan, which needs no pivoting on this matrix
            for b in range(size):
                if b != a:
                    add(system[b], -system[b, a] / system[a, a], system[a])
        for a in range(size):
            step[a] = system[a, size] / system[a, a]
            beta[a] += step[a]
        promised = dot(gradient, step)
        if promised < CLOSE:
            return
