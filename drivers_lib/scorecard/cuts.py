"""Where a numeric variable can be cut, and how a cut is written."""

from decimal import ROUND_FLOOR, Decimal

import numpy as np

from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.counts import NumberCounts, Sorted
from drivers_lib.scorecard.settings import BinSettings

NEAR = 6


def shortest_between(low: float, high: float) -> float:
    """The shortest decimal c with low < c ≤ high; among several, the nearest to the middle."""
    if low == -np.inf:
        return high
    bottom, top = Decimal(str(low)), Decimal(str(high))
    exponent = max(abs(bottom), abs(top)).adjusted() + 1
    while True:
        unit = Decimal(1).scaleb(exponent)
        for cut in (((bottom + top) / 2).quantize(unit), top.quantize(unit, ROUND_FLOOR)):
            if low < float(cut) <= high:
                return float(cut) + 0.0  # never -0.0
        exponent -= 1


def written(rows: Sorted, starts: np.ndarray) -> list[float]:
    """The cuts that put each of these values first in its bin."""
    highs = raw.thresholds(starts, rows.values.dtype)
    lows = raw.as_decimals(rows.values[np.searchsorted(rows.values, highs) - 1])
    return list(map(shortest_between, lows.tolist(), starts.tolist()))


def usable(rows: Sorted, values: np.ndarray) -> np.ndarray:
    """Those of the values that can start a bin other than the first, in order."""
    return raw.as_decimals(np.unique(values[(values > rows.values[0]) & np.isfinite(values)]))


def next_after(rows: Sorted, values: np.ndarray) -> np.ndarray:
    return rows.values.take(np.searchsorted(rows.values, values, "right"), mode="clip")


def quantile_starts(rows: Sorted, parts: int) -> np.ndarray:
    """The values that start about `parts` bins of equal weight.

    A value heavier than such a bin stands alone, and the other rows share all the cuts.
    """
    grid = np.unique(rows.at(np.arange(parts) * rows.total / parts))
    before = rows.below(grid)
    weights = rows.below(grid, "right") - before
    heavy = weights > rows.total / parts + 1e-7
    skipped = np.r_[0, weights[heavy].cumsum()]
    light = np.arange(1, parts) * (rows.total - skipped[-1]) / parts
    light += skipped[np.searchsorted(before[heavy] - skipped[:-1], light + 1e-7)]
    return usable(rows, np.r_[rows.at(light), grid[heavy], next_after(rows, grid[heavy])])


def fine_starts(counts: NumberCounts, grid: np.ndarray, fine_bins: int, floor: float) -> np.ndarray:
    """The values that start about `fine_bins` bins, placed where a cut is most likely to pay.

    The much finer `grid` is divided into stretches. Each keeps the two points where the running
    count of targets is furthest above and below its straight line. Both sides of a heavy value,
    and the smallest first and last bins that the floor allows, are kept too.
    """
    rows = counts.everyone
    parts = counts.between(grid)
    sizes = parts.sum(axis=1)
    size, targets = np.r_[0, sizes.cumsum()], np.r_[0, parts[:, 1].cumsum()]
    ends = np.linspace(0, len(parts), fine_bins // 2 + 1).astype(np.intp)
    excess = (targets - np.interp(size, size[ends], targets[ends])).round(6)
    stretches = np.minimum(ends[:-1, None] + np.arange(np.diff(ends).max()) + 1, ends[1:, None])
    extremes = np.c_[excess[stretches].argmax(axis=1), excess[stretches].argmin(axis=1)]
    heavy = np.flatnonzero(sizes > 2 * rows.total / fine_bins)
    kept = np.r_[np.take_along_axis(stretches, extremes, axis=1).ravel(), heavy, heavy + 1]
    first, last = rows.at(np.array([[floor - 1e-6], [rows.total - floor]]))
    smallest = usable(rows, np.r_[next_after(rows, first), last])
    return np.union1d(grid[kept.clip(1, len(grid)) - 1], smallest)


def around(starts: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """The starts, and the nearest points of the grid on both sides of each."""
    places = np.searchsorted(grid, starts)[:, None] + np.arange(-NEAR, NEAR + 1)
    return np.union1d(starts, grid.take(places, mode="clip"))


def regular_cuts(rows: Sorted, settings: BinSettings) -> np.ndarray:
    """Cuts of equal height, or of equal width over the whole or the winsorized range."""
    shares = np.arange(1, settings.max_bins) / settings.max_bins
    if settings.method == "equal_height":
        values = rows.at(shares * rows.total)
        # A value that spans several quantiles needs a cut above it too.
        repeated = values[1:][values[1:] == values[:-1]]
        return np.array(written(rows, usable(rows, np.r_[values, next_after(rows, repeated)])))
    finite = rows.without(np.array([-np.inf, np.inf], rows.values.dtype))
    if not finite.total:
        return np.array([])
    tail = settings.tail_share * finite.total if settings.method == "winsorized" else 0
    low, high = raw.as_decimals(finite.at(np.array([tail, finite.total - tail - 1e-6])))
    if low >= high:
        return np.array([])
    digits = 2 - int(np.floor(np.log10((high - low) / settings.max_bins)))
    return np.unique([round(float(cut), digits) for cut in low + shares * (high - low)])
