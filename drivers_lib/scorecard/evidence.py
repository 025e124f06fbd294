"""A variable's bins with their counts and weights of evidence, and what is wrong with them."""

from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from drivers_lib.core.documents import Record
from drivers_lib.core.errors import listing
from drivers_lib.scorecard import _kernels, cuts, measures
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.counts import Counts, NumberCounts, tally
from drivers_lib.scorecard.settings import BinSettings

FEWEST_FOR_OWN_WOE = 10 * (1 - 1e-12)  # rows in a missing or special bin
LEAK = 0.6  # a share of the outcome's variance that one honest predictor hardly ever explains
LEAKY_IV = 3.0  # and an information value that one hardly ever has
SHAPES = {(): "flat", (1,): "ascending", (-1,): "descending", (1, -1): "peak", (-1, 1): "valley"}
ACCEPTED = {
    "auto": ["ascending", "descending", "peak", "valley"],
    "monotonic": ["ascending", "descending"],
    "peak": ["ascending", "descending", "peak"],
    "valley": ["ascending", "descending", "valley"],
    "ascending": ["ascending"],
    "descending": ["descending"],
}


class Row(Record):
    bin: str
    non_targets: float = Field(ge=0)
    targets: float = Field(ge=0)
    woe: float


class Evidence(Record):
    """One row for each bin, in the bins' numbering."""

    bins: Bins
    rows: tuple[Row, ...]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if [row.bin for row in self.rows] != self.bins.labels():
            raise ValueError(f"the rows of {self.name!r} do not match its bins")
        return self

    @property
    def name(self) -> str:
        return self.bins.name

    @property
    def counts(self) -> np.ndarray:
        return np.array([(row.non_targets, row.targets) for row in self.rows])

    @property
    def woe(self) -> np.ndarray:
        return np.array([row.woe for row in self.rows])

    @property
    def iv_parts(self) -> np.ndarray:
        """From the counts alone: an override does not change what the data say."""
        counts = _counted(self.counts, self.bins)
        shares = counts / np.maximum(counts.sum(axis=0), np.finfo(float).tiny)
        return (shares[:, 0] - shares[:, 1]) * _observed_woe(self.counts, self.bins) + 0.0

    @property
    def iv(self) -> float:
        return float(self.iv_parts.sum())

    @property
    def trend(self) -> str:
        """The shape of the target's rate: flat, ascending, descending, peak, valley or none."""
        counts = self.counts[: self.bins.regular]
        counts = counts[counts.any(axis=1)]
        return shape_of(counts[:, 1] / counts.sum(axis=1))

    @property
    def rough_trend(self) -> str:
        """For a reader: the trend, if need be after joining neighbours that differ by chance."""
        counts, rough = [row for row in self.counts[: self.bins.regular] if row.any()], ""
        while (shape := shape_of(np.array([row[1] / row.sum() for row in counts]))) == "none":
            gaps = [_kernels.chi_square(*one, *other) for one, other in pairwise(counts)]
            if gaps[place := int(np.argmin(gaps))] > measures.critical_value(0.05):
                return "irregular"
            counts[place : place + 2], rough = [counts[place] + counts[place + 1]], "roughly "
        return rough + shape

    @property
    def too_few(self) -> np.ndarray:
        """Flags the missing and special bins that hold rows, but too few for a WoE of their own."""
        sizes = _counted(self.counts, self.bins).sum(axis=1)
        sizes[: self.bins.regular] = 0
        return (sizes > 0) & (sizes < FEWEST_FOR_OWN_WOE)

    def figures(self) -> dict[str, np.ndarray]:
        """Each has an entry for every bin."""
        (others, targets), sizes = self.counts.T, self.counts.sum(axis=1)
        return {
            "count": sizes,
            "share": sizes / sizes.sum(),
            "non_targets": others,
            "targets": targets,
            "rate": targets / np.where(sizes > 0, sizes, np.nan),
            "woe": self.woe,
            "iv": self.iv_parts,
        }

    def table(self) -> pd.DataFrame:
        """The regular bins, and any other that holds rows or an override, by bin number."""
        table = pd.DataFrame({"bin": self.bins.labels(), **self.figures(), "flag": self.flags()})
        return table[(table["count"] > 0) | (table["woe"] != 0) | (table.index < self.bins.regular)]

    def flags(self) -> list[str]:
        """What a reader should know about each bin; mostly nothing."""
        bins, counts, few = self.bins, self.counts, self.too_few
        sizes, number = counts.sum(axis=1), np.arange(len(counts))
        excluded = (number == bins.missing) & (bins.settings.missing == "exclude")
        cases = {
            "overridden": np.isin(number, [override.bin for override in bins.overrides]),
            "excluded": excluded,
            "too few rows": few,
            "one class": (sizes > 0) & (counts.min(axis=1) == 0) & ~few & ~excluded,
            "small": (number < bins.regular) & (sizes < bins.settings.floor(sizes.sum())),
        }
        return [", ".join(flag for flag, case in cases.items() if case[bin]) for bin in number]


def weigh(counts: Counts, bins: Bins) -> Evidence:
    """Count a variable into its bins, and work out each one's WoE."""
    return evidence_of(tally(counts, bins), bins)


def evidence_of(sums: np.ndarray, bins: Bins) -> Evidence:
    woe = _observed_woe(sums, bins)
    for override in bins.overrides:
        woe[override.bin] = override.woe
    rows = [
        Row(bin=label, non_targets=good, targets=bad, woe=value)
        for label, (good, bad), value in zip(bins.labels(), sums.tolist(), woe, strict=True)
    ]
    return Evidence(bins=bins, rows=tuple(rows))


def _counted(counts: np.ndarray, bins: Bins) -> np.ndarray:
    counts = counts.copy()
    if bins.settings.missing == "exclude":
        counts[bins.missing] = 0
    return counts


def _observed_woe(counts: np.ndarray, bins: Bins) -> np.ndarray:
    counts = _counted(counts, bins)
    woe = measures.woe(counts[:, 0], counts[:, 1], counts.sum(axis=0))
    woe[bins.regular :][counts[bins.regular :].sum(axis=1) < FEWEST_FOR_OWN_WOE] = 0
    woe[bins.unseen] = 0
    return woe


def alike_neighbours(regular: np.ndarray, settings: BinSettings) -> list[int]:
    """The bins that don't differ significantly from the next, if the settings ask that they do."""
    if not (critical := measures.critical_value(settings.neighbour_p_value)):
        return []
    pairs = enumerate(pairwise(regular))
    return [bin for bin, (one, other) in pairs if _kernels.chi_square(*one, *other) < critical]


def broken_constraints(evidence: Evidence, labels: list[str] | None = None) -> list[str]:
    """One sentence for each of its own settings that a binning breaks."""
    bins, settings, counts = evidence.bins, evidence.bins.settings, evidence.counts
    labels, regular = labels or bins.labels(), counts[: bins.regular]
    broken = []
    if bins.regular > settings.max_bins:
        broken.append(f"There are {bins.regular} bins; the limit is {settings.max_bins}.")
    floor = settings.floor(counts.sum())
    if small := [labels[bin] for bin in np.flatnonzero(regular.sum(axis=1) < floor)]:
        broken.append(f"Fewer than {np.ceil(floor):,.0f} rows fall in {listing(map(repr, small))}.")
    if bins.ordered and settings.trend != "none":
        accepted = ["flat", *ACCEPTED[settings.trend]]
        wanted = "monotonic, a peak or a valley" if settings.trend == "auto" else settings.trend
        if evidence.trend not in accepted:
            broken.append(f"The target's rate breaks the trend ({wanted}).")
        elif bins.overrides and shape_of(-evidence.woe[: bins.regular]) not in accepted:
            broken.append(f"The overridden WoE breaks the trend ({wanted}).")
    for bin in alike_neighbours(regular, settings):
        pair = f"{labels[bin]!r} and {labels[bin + 1]!r}"
        broken.append(f"{pair} do not differ at p = {settings.neighbour_p_value:g}.")
    if strays := counts[bins.unseen].sum():
        broken.append(f"{strays:,.0f} rows hold categories that are in no group.")
    return broken


def shape_of(rates: np.ndarray) -> str:
    steps = np.sign(np.diff(rates).round(13))
    steps = steps[steps != 0]
    return SHAPES.get(tuple(steps[np.diff(steps, prepend=0) != 0]), "none")


def leaks(counts: Counts, evidence: Evidence) -> bool:
    """Whether the fine bins all but give the outcome away, allowing for how many they are."""
    if isinstance(counts, NumberCounts) and counts.targets.total:
        rows = counts.everyone
        span = counts.targets.values[[0, -1]]  # a rare class can hide inside one quantile
        edges = cuts.usable(rows, np.r_[span[0], cuts.next_after(rows, span[1:])])
        parts = int(np.clip(rows.total // 10, 4, 200))
        fine = counts.between(np.union1d(cuts.quantile_starts(rows, parts), edges))
    elif isinstance(counts, NumberCounts):
        fine = counts.between([])
    else:
        fine = counts.counts
    fine = np.vstack([fine, counts.missing])
    fine = fine[fine.any(axis=1)]
    total = fine.sum()
    if total < 2 * len(fine) + 20:
        return False
    # Where the target is rare, a variable can mark nearly all of it and explain little variance.
    by_chance = (len(fine) - 1) * (1 / counts.totals.clip(1)).sum()
    if evidence.iv > LEAKY_IV + 2 * by_chance:
        return True
    within = (fine.prod(axis=1) / fine.sum(axis=1)).sum() / (total - len(fine))
    return bool(within < (1 - LEAK) * counts.totals.prod() / total / (total - 1))
