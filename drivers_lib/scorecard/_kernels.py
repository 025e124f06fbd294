"""Compiled loops: looking up a row's bin, and the table of the optimal search."""

import numpy as np
from numba import njit

BLOCK = 1024


@njit(cache=True, nogil=True)
def look_up(
    values: np.ndarray, cuts: np.ndarray, codes: np.ndarray, entries: np.ndarray, out: np.ndarray
) -> None:
    """`entries` has one number per interval, then per code, then one for NaN.

    One pass per cut over a block that stays in the cache has no branch, and so is vectorized.
    """
    for start in range(0, len(values), BLOCK):
        block, found = values[start : start + BLOCK], out[start : start + BLOCK]
        lowest, gap = entries[0], entries[-1]
        for row in range(len(block)):
            found[row] = lowest if block[row] == block[row] else gap
        for place in range(len(cuts)):
            cut, entry = cuts[place], entries[place + 1]
            for row in range(len(block)):
                found[row] = entry if block[row] >= cut else found[row]
        for place in range(len(codes)):
            code, entry = codes[place], entries[len(cuts) + 1 + place]
            for row in range(len(block)):
                found[row] = entry if block[row] == code else found[row]


@njit(cache=True, nogil=True)
def chi_square(good: float, bad: float, next_good: float, next_bad: float) -> float:
    """Pearson's statistic for two bins having the same rate."""
    size, next_size = good + bad, next_good + next_bad
    margins = size * next_size * (good + next_good) * (bad + next_bad)
    if margins == 0:
        return 0.0
    return (size + next_size) * (good * next_bad - bad * next_good) ** 2 / margins


@njit(cache=True, nogil=True)
def fill(
    best: np.ndarray,
    gains: np.ndarray,
    rates: np.ndarray,
    order: np.ndarray,
    edges: np.ndarray,
    critical: float,
    free: bool,
) -> None:
    """Fill optimal.py's `best` for the bins that are large enough, which have a finite rate."""
    size, most = best.shape[2], best.shape[3]
    # Running maxima over the bins that end at `start`, in order of rate, from below and above.
    lower, higher = np.empty((size + 1, most)), np.empty((size + 1, most))
    for start in range(size - 1):
        earlier = order[start]
        count = _rank(rates[start], earlier, np.inf)
        for k in range(most):
            lower[0, k] = higher[count, k] = -np.inf
        for low in range(count):
            high = count - 1 - low
            for k in range(most):
                lower[low + 1, k] = max(lower[low, k], best[0, start, earlier[low], k])
                either = max(best[0, start, earlier[high], k], best[1, start, earlier[high], k])
                higher[high, k] = max(higher[high + 1, k], either)
        for end in range(start + 1, size):
            rate, gain = rates[end, start], gains[end, start]
            if rate == np.inf:
                continue
            below = count if free else _rank(rates[start], earlier, rate)
            above = below
            while above < count and rates[start, earlier[above]] == rate:
                above += 1
            best[0, end, start, 0] = gain if start == 0 else -np.inf
            best[1, end, start, 0] = -np.inf
            for k in range(1, most):
                best[0, end, start, k] = -np.inf if critical else lower[below, k - 1] + gain
                best[1, end, start, k] = -np.inf if critical else higher[above, k - 1] + gain
            if not critical:
                continue
            # Significance does not follow the order of rates, so each earlier bin is tried.
            good, bad = edges[end, 0] - edges[start, 0], edges[end, 1] - edges[start, 1]
            for place in range(count):
                other = earlier[place]
                other_good = edges[start, 0] - edges[other, 0]
                other_bad = edges[start, 1] - edges[other, 1]
                if chi_square(other_good, other_bad, good, bad) < critical:
                    continue
                phase = 0 if place < below else 1
                for k in range(1, most):
                    so_far = max(best[0, start, other, k - 1], best[phase, start, other, k - 1])
                    best[phase, end, start, k] = max(best[phase, end, start, k], so_far + gain)


@njit(cache=True, nogil=True)
def _rank(rates: np.ndarray, order: np.ndarray, rate: float) -> int:
    """How many of the rates are below this one. With np.searchsorted, `fill` does more work."""
    low, high = 0, len(order)
    while low < high:
        middle = (low + high) // 2
        if rates[order[middle]] < rate:
            low = middle + 1
        else:
            high = middle
    return low


@njit(cache=True, nogil=True)
def add_effects(codes: np.ndarray, effects: np.ndarray, total: np.ndarray) -> None:
    for row in range(len(codes)):
        total[row] += effects[codes[row]]


@njit(cache=True, nogil=True)
def bin_sums(codes: np.ndarray, amounts: np.ndarray, size: int) -> np.ndarray:
    """(size, 2): the sums, in each bin, of the two columns of `amounts`."""
    sums = np.zeros((size, 2))
    for row in range(len(codes)):
        sums[codes[row], 0] += amounts[row, 0]
        sums[codes[row], 1] += amounts[row, 1]
    return sums


@njit(cache=True, nogil=True)
def cross_tables(codes: np.ndarray, weights: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The weight in each pair of bins: of every variable down, and of the last one across.

    `codes` has a row for each variable, whose bins begin at its entry in `starts`.
    """
    last = codes[-1]
    table = np.zeros((starts[-1], starts[-1] - starts[-2]))
    for variable in range(len(codes)):
        own, part = codes[variable], table[starts[variable] : starts[variable + 1]]
        for row in range(len(last)):
            part[own[row], last[row]] += weights[row]
    return table


@njit(cache=True, nogil=True)
def project(
    entries: np.ndarray, starts: np.ndarray, places: np.ndarray, by_bin: np.ndarray
) -> np.ndarray:
    """Bᵀ `by_bin`, for a B that has each variable's basis on its diagonal, as `entries` lists."""
    by_coefficient, first = np.empty((places[len(starts) - 1], by_bin.shape[1])), 0
    for variable in range(len(starts) - 1):
        bins = by_bin[starts[variable] : starts[variable + 1]]
        size = places[variable + 1] - places[variable]
        basis = entries[first : first + len(bins) * size].reshape(len(bins), size)
        by_coefficient[places[variable] : places[variable + 1]] = basis.T @ bins
        first += basis.size
    return by_coefficient
