"""Where a numeric variable can be cut, and how a cut is written."""

from decimal import ROUND_FLOOR, Decimal

import numpy as np

from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.counts import Sorted
from drivers_lib.scorecard.settings import BinSettings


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


def fine_starts(rows: Sorted, fine_bins: int, floor: float) -> np.ndarray:
    """The values that start about `fine_bins` bins of equal weight.

    A value heavier than such a bin stands alone, and the other rows share the remaining cuts.
    The smallest first and last bins that the floor allows are among the candidates too.
    """
    grid = np.unique(rows.at(np.arange(fine_bins) * rows.total / fine_bins))
    before = rows.below(grid)
    weights = rows.below(grid, "right") - before
    heavy = weights > rows.total / fine_bins + 1e-7
    skipped = np.r_[0, weights[heavy].cumsum()]
    parts = max(fine_bins - heavy.sum(), fine_bins // 2)
    light = np.arange(1, parts) * (rows.total - skipped[-1]) / parts
    light += skipped[np.searchsorted(before[heavy] - skipped[:-1], light + 1e-7)]
    first, last = rows.at(np.array([floor - 1e-6, rows.total - floor]))
    ends = np.append(grid[heavy], first)
    return usable(rows, np.r_[rows.at(light), grid[heavy], next_after(rows, ends), last])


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
