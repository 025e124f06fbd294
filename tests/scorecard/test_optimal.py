"""The dynamic programme against enumeration, with the measures written out literally."""

from itertools import combinations, pairwise
from math import log

import numpy as np
import pytest
from scipy.stats import chi2, chi2_contingency

from drivers_lib.scorecard.cuts import shortest_between
from drivers_lib.scorecard.optimal import optimal_starts
from drivers_lib.scorecard.settings import BinSettings


def impurity(measure, good, bad):
    shares = [n / (good + bad) for n in (good, bad) if n]
    return 1 - sum(s * s for s in shares) if measure == "gini" else -sum(s * log(s) for s in shares)


def value_of(measure, bins):
    goods, bads = map(sum, zip(*bins, strict=True))
    rows = goods + bads
    if measure == "chi_square":
        return sum(
            (n - (g + b) * total / rows) ** 2 / ((g + b) * total / rows)
            for g, b in bins
            for n, total in [(g, goods), (b, bads)]
        )
    if measure != "iv":
        within = sum((g + b) / rows * impurity(measure, g, b) for g, b in bins)
        return impurity(measure, goods, bads) - within
    value = 0
    for g, b in bins:
        more = 0 if g and b else 1
        woe = log(((g + more * goods / rows) / goods) / ((b + more * bads / rows) / bads))
        value += (g / goods - b / bads) * woe
    return value


def follows(trend, bins):
    steps = [b2 * (g1 + b1) - b1 * (g2 + b2) for (g1, b1), (g2, b2) in pairwise(bins)]
    shape = "".join("+" if step > 0 else "-" if step < 0 else "=" for step in steps)
    rest = {
        "ascending": shape.lstrip("+"),
        "descending": shape.lstrip("-"),
        "monotonic": shape.lstrip("+") and shape.lstrip("-"),
        "peak": shape.lstrip("+").lstrip("-"),
        "valley": shape.lstrip("-").lstrip("+"),
        "none": "",
    }
    return not rest[trend]


def differ(one, other, critical):
    pooled = (one[1] + other[1]) / (sum(one) + sum(other))
    variance = pooled * (1 - pooled) * (1 / sum(one) + 1 / sum(other))
    return variance and (one[1] / sum(one) - other[1] / sum(other)) ** 2 / variance >= critical


@pytest.mark.parametrize("measure", ["iv", "gini", "entropy", "chi_square"])
@pytest.mark.parametrize(
    "trend", ["ascending", "descending", "monotonic", "peak", "valley", "none"]
)
@pytest.mark.parametrize("p_value", [None, 0.2])
def test_the_optimum_is_that_of_enumeration(measure, trend, p_value):
    rng = np.random.default_rng(0)
    critical = p_value and chi2.isf(p_value, 1)
    for _ in range(15):
        fine = rng.integers(0, rng.choice([4, 30]), (9, 2)).astype(float)
        fine[fine.sum(axis=1) == 0] = 1
        most, floor = int(rng.integers(2, 7)), fine.sum() * rng.choice([0, 0.1, 0.2])

        def merged(starts, fine=fine):
            return np.add.reduceat(fine, [0, *starts]).tolist()

        def allowed(bins, most=most, floor=floor):
            distinct = not p_value or all(differ(*pair, critical) for pair in pairwise(bins))
            fits = len(bins) <= most and min(map(sum, bins)) >= floor
            return fits and distinct and follows(trend, bins)

        every = (merged(starts) for k in range(most) for starts in combinations(range(1, 9), k))
        best = max(value_of(measure, bins) for bins in every if allowed(bins))
        settings = BinSettings(
            max_bins=most, trend=trend, measure=measure, neighbour_p_value=p_value
        )
        found = merged(optimal_starts(fine, fine.sum(axis=0), settings, floor))
        assert allowed(found)
        assert value_of(measure, found) == pytest.approx(best, abs=1e-10)


def test_the_literal_chi_square_is_scipys():
    table = [[30, 10], [12, 25], [7, 9]]
    assert value_of("chi_square", table) == pytest.approx(chi2_contingency(table).statistic)


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        (24, 25, 25),
        (0, 114, 100),
        (-3, 8, 0),
        (0.0100, 0.0129, 0.011),
        (0.6, 0.7, 0.7),
        (-2, -1, -1),
    ],
)
def test_a_cut_is_the_shortest_decimal(low, high, cut):
    assert shortest_between(low, high) == cut


def test_a_cut_separates_any_two_floats():
    rng = np.random.default_rng(0)
    for low in (rng.normal(size=300) * 10.0 ** rng.integers(-300, 300, 300)).tolist():
        high = float(np.nextafter(low, np.inf))
        assert shortest_between(low, high) == high
