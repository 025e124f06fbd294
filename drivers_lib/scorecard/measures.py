"""Weight of evidence, and the measures of a binning. Each measure is a sum over bins.

`good` and `bad` are the non-targets and targets of any number of bins; `totals` is their pair.
"""

import numpy as np
from scipy.special import ndtri, xlogy

from drivers_lib.scorecard.settings import Measure


def woe(good: np.ndarray, bad: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """A bin that lacks a class gets one more row, split in the overall proportions."""
    if not totals.all():
        return np.zeros_like(good)
    extra = ((good == 0) | (bad == 0)) / totals.sum()
    return np.log((good / totals[0] + extra) / (bad / totals[1] + extra))


def gain(measure: Measure, good: np.ndarray, bad: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """What each bin, none of them empty, adds to the measure.

    Gini is the fall in Gini impurity. For two classes it is proportional to chi-square.
    """
    if measure == "iv":
        return (good / totals[0] - bad / totals[1]) * woe(good, bad, totals)
    rows, size, rate = totals.sum(), good + bad, totals[1] / totals.sum()
    if measure == "entropy":
        return (xlogy(bad, bad / (size * rate)) + xlogy(good, good / (size * (1 - rate)))) / rows
    squares = (bad - size * rate) ** 2 / size
    return 2 * squares / rows if measure == "gini" else squares / (rate * (1 - rate))


def critical_value(p_value: float | None) -> float:
    """The chi-square, with one degree of freedom, that neighbours must reach."""
    return 0.0 if p_value is None else float(ndtri(p_value / 2) ** 2)
