"""A variable as the joint fit sees it: fine bins, and the shapes that its effect can take."""

from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError
from drivers_lib.scorecard import cuts as cutting
from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.counts import Counts, NumberCounts, Sorted, tally
from drivers_lib.scorecard.evidence import FEWEST_FOR_OWN_WOE, Evidence
from drivers_lib.scorecard.settings import Value

QUANTILES = 32
TAILS = np.array([0.0025, 0.005, 0.01, 0.02])  # further cuts, this far from each end
HEAVY = 0.005  # a value with this share of the rows has a fine bin of its own
DOMINANT = 0.05  # and with this share, no other value may join it there
FEWEST_ROWS = 5  # in such a bin, or in a tail
MOST_LEVELS = 200  # rarer categories share one fine bin
MOST_GIVEN = 1_000  # bins that a person set


@dataclass(frozen=True)
class FineTerm:
    """The effect in each bin is `basis` times some coefficients. A block of them shares a ridge."""

    bins: Bins
    codes: np.ndarray  # each row's bin
    counts: np.ndarray  # (bins, 2)
    basis: np.ndarray  # (bins, coefficients)
    blocks: np.ndarray  # each coefficient's
    given: bool = False  # its bins and WoE stand, and it has one coefficient

    @classmethod
    def of_woe(cls, evidence: Evidence, column: pd.Series) -> Self:
        if evidence.bins.regular > MOST_GIVEN:
            raise DriversError(f"{evidence.name!r} has over {MOST_GIVEN:,} bins. Group them.")
        codes, basis = evidence.bins.assign(column).astype(np.uint16), evidence.woe[:, None]
        return cls(evidence.bins, codes, evidence.counts, basis, np.zeros(1, np.intp), given=True)

    @classmethod
    def of_counts(cls, counts: Counts, alone: Bins, column: pd.Series) -> Self:
        """`alone` are the variable's own optimal bins, which settle its codes, order and kind."""
        rest, _ = counts.set_aside([special.code for special in alone.special])
        if isinstance(rest, NumberCounts) and alone.groups is None:
            bins = alone.changed(cuts=_fine_cuts(rest.everyone), missing_bin=None)
        else:
            bins = alone.changed(groups=_fine_groups(rest, alone), missing_bin=None)
        sums = tally(counts, bins)
        blocks = [block for block in _blocks(bins, sums.sum(axis=1)) if block.size]
        basis = np.hstack([np.zeros((len(sums), 0)), *blocks])
        numbers = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
        return cls(bins, bins.assign(column).astype(np.uint16), sums, basis, numbers)

    @property
    def has_effect(self) -> np.ndarray:
        """Flags the bins that the data can speak for. The others get the variable's mean."""
        return _own_effects(self.bins, self.counts.sum(axis=1))


def _fine_cuts(rows: Sorted) -> list[float]:
    """The roundest number near each quantile, and both sides of every common value."""
    if not rows.total:
        return []
    tails = TAILS[TAILS * rows.total >= FEWEST_ROWS]
    shares = np.unique(np.r_[tails, np.linspace(0, 1, QUANTILES + 1), 1 - tails])
    slack = np.minimum(np.diff(shares)[:-1], np.diff(shares)[1:]) / 2
    lows, highs = (rows.at((shares[1:-1] + each) * rows.total) for each in (-slack, slack))
    grid = np.unique(rows.at(np.arange(0, 1, HEAVY / 2) * rows.total))
    sizes = rows.below(grid, "right") - rows.below(grid) + 1e-7
    heavy = np.r_[grid[sizes >= max(HEAVY * rows.total, FEWEST_ROWS)], lows[lows == highs]]
    # Just above a merely popular amount, such as 42,000, a cut at 42,010 would not be round.
    is_popular = rows.below(heavy, "right") - rows.below(heavy) < DOMINANT * rows.total
    beyond = rows.at(rows.below(heavy, "right") + is_popular * HEAVY / 2 * rows.total)
    lows, highs = np.r_[lows, heavy], np.r_[highs, beyond]
    spans = np.c_[raw.as_decimals(lows), raw.as_decimals(highs)]
    spans = spans[(lows < highs) & np.isfinite(highs)]
    exact = cutting.written(rows, cutting.usable(rows, heavy))
    cuts = np.array([*(cutting.shortest_between(*span) for span in spans.tolist()), *exact])
    places = np.searchsorted(rows.values, raw.thresholds(cuts, rows.values.dtype))
    return cuts[np.unique(places, return_index=True)[1]].tolist()  # one cut between two values


def _fine_groups(counts: Counts, alone: Bins) -> list[list[Value]]:
    if alone.ordered:
        levels = np.array(list(chain(*alone.groups or ())), dtype=object)
        parts = np.array_split(levels, min(len(levels), MOST_LEVELS)) if len(levels) else []
        return [part.tolist() for part in parts]
    categories, sums = counts.levels()
    sizes, names = sums.sum(axis=1).round(9), np.array(categories, dtype=object)
    is_common = sizes >= alone.settings.min_category_count
    if is_common.sum() > MOST_LEVELS:
        is_common &= sizes > np.sort(sizes)[-MOST_LEVELS - 1]
    groups = [*([name] for name in names[is_common]), names[~is_common].tolist()]
    return [group for group in groups if group]


def _own_effects(bins: Bins, sizes: np.ndarray) -> np.ndarray:
    own = (np.arange(len(sizes)) < bins.regular) | (sizes >= FEWEST_FOR_OWN_WOE)
    own[bins.missing] &= bins.settings.missing != "exclude"
    return own & (sizes > 0)


def _blocks(bins: Bins, sizes: np.ndarray) -> list[np.ndarray]:
    """A line in the rank, a random walk around it, and missing or special values; or categories."""
    own, regular = _own_effects(bins, sizes), np.arange(len(sizes)) < bins.regular
    apart = np.eye(len(sizes))
    if not bins.ordered:
        return [apart[:, own]]
    if bins.regular < 2:
        return [apart[:, own & ~regular]]
    shares = sizes * regular / sizes[regular].sum()
    rank = (shares.cumsum() - shares / 2 - 0.5) * regular
    steps = np.tri(len(sizes), bins.regular - 1, -1)
    walk = (steps - shares @ steps) * regular[:, None]
    # A ridge is the same on any axes. On these, the data say much about a few and little of most.
    axes = np.linalg.eigh((walk.T * shares) @ walk)[1]
    return [rank[:, None] / np.sqrt(shares @ rank**2), walk @ axes, apart[:, own & ~regular]]
