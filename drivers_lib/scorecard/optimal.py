"""The best way to merge neighbouring fine bins, by dynamic programming.

best[phase, end, start, k] is the greatest measure of the fine bins before `end`, merged into
k + 1 bins of which the last begins at `start`. The rate rises in phase 0 and falls in phase 1,
so one pass solves both "ascending" and "peak"; a pass on the negated rates solves the other two.
"""

import numpy as np

from drivers_lib.scorecard import _kernels, measures
from drivers_lib.scorecard.settings import BinSettings

# Twice the log-likelihood that a turn must add. Under one in twenty noise variables reach it.
TURN_CHI_SQUARE = 16.0
TIE = 1e-12


def optimal_starts(
    fine: np.ndarray,
    totals: np.ndarray,
    settings: BinSettings,
    floor: float,
    worth: np.ndarray | float = 1,
) -> list[int]:
    """The fine bin at which each bin but the first starts. `fine` is (n, 2), with none empty."""
    if len(fine) < 2 or not totals.all() or fine.sum() < 2 * floor:
        return []
    edges = np.vstack([np.zeros(2), fine.cumsum(axis=0)])
    good, bad = (column[:, None] - column for column in edges.T)
    allowed = good + bad >= max(floor, np.finfo(float).tiny)
    good, bad = good[allowed], bad[allowed]
    gains, rates = np.zeros(allowed.shape), np.full(allowed.shape, np.inf)
    gains[allowed] = measures.gain(settings.measure, good, bad, totals)
    most = min(settings.max_bins, len(fine))
    best = np.empty((2, len(edges), len(edges), most))
    critical = measures.critical_value(settings.neighbour_p_value)
    trend, free = settings.trend, settings.trend == "none"
    signs = {"ascending": [1], "peak": [1], "none": [1], "descending": [-1], "valley": [-1]}

    monotone, turning = [], []
    for sign in signs.get(trend, [1, -1]):
        # Rounded, so that rates that differ only by the rounding of weights count as equal.
        rates[allowed] = sign * np.round(bad / (good + bad), 13)
        _kernels.fill(best, gains, rates, np.argsort(rates, axis=1), edges, critical, free)
        monotone.append(_trace(best[:1], rates, edges, critical, free))
        if trend in ("auto", "peak", "valley"):
            turning.append(_trace(best, rates, edges, critical, free))
    straight = max(monotone, key=lambda found: found[0])[1]
    if not turning:
        return straight
    turned = max(turning, key=lambda found: found[0])[1]

    def deviance(starts: list[int]) -> float:
        (good, bad), cases = np.add.reduceat(fine * worth, [0, *starts]).T, totals * worth
        return 2 * cases.sum() * measures.gain("entropy", good, bad, cases).sum()

    beyond_chance = deviance(turned) - deviance(straight) > TURN_CHI_SQUARE
    return turned if trend != "auto" or beyond_chance else straight


def _trace(
    best: np.ndarray, rates: np.ndarray, edges: np.ndarray, critical: float, free: bool
) -> tuple[float, list[int]]:
    """The greatest measure and its starts, found backwards. A tie goes to fewer bins."""
    end = len(edges) - 1
    last = np.where(np.isfinite(rates[end])[:, None], best[:, end], -np.inf)
    by_count = last.max(axis=(0, 1))
    value = by_count.max()
    count = int(np.argmax(by_count >= value - TIE * abs(value)))
    phase, start = np.unravel_index(last[:, :, count].argmax(), last.shape[:2])
    starts = []
    for k in reversed(range(count)):
        starts.append(int(start))
        before, rate = rates[start], rates[end, start]
        fits = np.isfinite(before) & (free | (before > rate if phase else before < rate))
        if critical:
            own = edges[end] - edges[start]
            fits &= [_kernels.chi_square(*bin, *own) >= critical for bin in edges[start] - edges]
        options = np.where(fits, best[: phase + 1, start, :, k], -np.inf)
        end, (phase, start) = int(start), np.unravel_index(options.argmax(), options.shape)
    return value, starts[::-1]
