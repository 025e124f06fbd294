"""A variable reduced once, so that any cuts or grouping are counted exactly without its rows.

Every count here is a pair: non-targets, then targets.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError
from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.settings import Treatment, Value

MOST_CATEGORIES = 100_000


class Outcomes:
    """The rows' classes and weights, prepared once for all variables."""

    def __init__(
        self,
        events: np.ndarray,
        weights: np.ndarray | None,
        *,
        name: str | None = None,
        yes: object = True,
        ids: np.ndarray | None = None,
    ) -> None:
        if weights is not None and weights.min() > 1 - 1e-12 and weights.max() < 1 + 1e-12:
            weights = None
        self.events = events  # True for the target category, which y calls `yes`
        self.weights = weights  # frequencies; None if every row counts once
        self.target_rows, self.name, self.yes = np.flatnonzero(events), name, yes
        self.ids = ids  # numbers from 0 that a customer's rows share
        self.worth = np.ones(2)  # the cases that a unit of each class's weight is as good as

    @property
    def frequencies(self) -> np.ndarray:
        return np.ones(len(self.events)) if self.weights is None else self.weights

    def count(self, places: np.ndarray, size: int) -> np.ndarray:
        """(size, 2): the non-targets and targets at each place."""
        cells = 2 * places.astype(np.intp) + self.events
        return np.bincount(cells, self.weights, 2 * size).reshape(size, 2).astype(float)


@dataclass(frozen=True)
class Sorted:
    """Values in order, without NaN, and the weight before each (None if each counts once)."""

    values: np.ndarray
    cumulative: np.ndarray | None

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray | None = None) -> Self:
        """From values that are already in order, NaN last."""
        known = np.searchsorted(values, values.dtype.type(np.nan))
        return cls(values[:known], None if weights is None else np.r_[0, weights[:known].cumsum()])

    @property
    def total(self) -> float:
        return len(self.values) if self.cumulative is None else self.cumulative[-1]

    def below(self, limits: np.ndarray, side: Literal["left", "right"] = "left") -> np.ndarray:
        places = np.searchsorted(self.values, limits, side)
        return places if self.cumulative is None else self.cumulative[places]

    def at(self, weights: np.ndarray) -> np.ndarray:
        """The value that has each of these weights below it."""
        weights = weights + 1e-7  # so that rounding does not decide a tie
        if self.cumulative is not None:
            weights = np.searchsorted(self.cumulative, weights, "right") - 1
        return self.values.take(weights.astype(np.intp), mode="clip")

    def without(self, codes: np.ndarray) -> Self:
        keep = np.ones(len(self.values), dtype=bool)
        for code in codes:
            keep[self.values.searchsorted(code) : self.values.searchsorted(code, "right")] = False
        weights = None if self.cumulative is None else np.diff(self.cumulative)[keep]
        return self.of(self.values[keep], weights)


@dataclass(frozen=True)
class _Counts:
    name: str
    treatment: Treatment  # what the column's type suggests
    missing_codes: tuple[Value, ...]
    totals: np.ndarray  # of all rows
    missing: np.ndarray
    worth: np.ndarray


@dataclass(frozen=True)
class NumberCounts(_Counts):
    """Non-targets are all rows less the targets: all rows are wanted in order for quantiles."""

    holds: ClassVar[raw.Holds] = "numbers"
    everyone: Sorted
    targets: Sorted

    def _pairs(self, everyone: np.ndarray, targets: np.ndarray) -> np.ndarray:
        pairs = np.stack([everyone - targets, targets], axis=-1).astype(float)
        return np.where(pairs < 1e-11 * self.totals.sum(), 0, pairs)  # rounding, not a row

    def _between(self, limits: np.ndarray) -> np.ndarray:
        parts = self.everyone, self.targets
        return self._pairs(*(np.diff(p.below(limits), prepend=0, append=p.total) for p in parts))

    def between(self, cuts: Sequence[float] | np.ndarray) -> np.ndarray:
        """The counts in the intervals that these cuts make."""
        return self._between(raw.thresholds(cuts, self.everyone.values.dtype))

    def levels(self) -> tuple[list[Value], np.ndarray]:
        """The distinct values in order, and their counts."""
        values = self.everyone.values
        starts = np.r_[values[:1], values[1:][values[1:] != values[:-1]]]
        _check_categories(self.name, len(starts))
        return raw.as_decimals(starts).tolist(), self._between(starts)[1:]

    def set_aside(self, codes: Sequence[Value]) -> tuple[Self, np.ndarray]:
        """The counter without these values, and their counts."""
        numbers = np.array([raw.as_number(code) for code in codes], self.everyone.values.dtype)
        parts = self.everyone, self.targets
        counts = self._pairs(*(p.below(numbers, "right") - p.below(numbers) for p in parts))
        if not counts.any():
            return self, counts
        everyone, targets = (part.without(numbers) for part in parts)
        return replace(self, everyone=everyone, targets=targets), counts


@dataclass(frozen=True)
class TextCounts(_Counts):
    holds: ClassVar[raw.Holds] = "text"
    categories: tuple[str, ...]
    counts: np.ndarray

    def levels(self) -> tuple[list[Value], np.ndarray]:
        """The categories in their natural order, and their counts."""
        return list(self.categories), self.counts

    def set_aside(self, codes: Sequence[Value]) -> tuple[Self, np.ndarray]:
        """The counter without these categories, and their counts."""
        if not codes:
            return self, np.zeros((0, 2))
        finder = _without_groups(self.name, special=[{"code": code} for code in codes])
        places = np.array(finder.bins_of(self.categories), dtype=np.intp)
        keep = places >= len(codes)
        categories = tuple(np.array(self.categories, dtype=object)[keep])
        rest = replace(self, categories=categories, counts=self.counts[keep])
        return rest, add_up(self.counts, places, len(codes) + 2)[: len(codes)]


Counts = NumberCounts | TextCounts


def count_column(
    column: pd.Series,
    outcomes: Outcomes,
    *,
    missing_codes: Sequence[Value] = (),
    holds: raw.Holds | None = None,
) -> Counts:
    """Reduce a named column. To count other rows into existing bins, pass their `holds`."""
    codes = tuple(missing_codes)
    categorical = isinstance(column.dtype, pd.CategoricalDtype)
    treatment: Treatment = "ordinal" if categorical and column.cat.ordered else "nominal"
    if (holds or raw.what_it_holds(column, codes)) == "text":
        return _count_text(column, outcomes, codes, treatment)
    return _count_numbers(column, outcomes, codes, treatment if categorical else "interval")


def _count_numbers(
    column: pd.Series, outcomes: Outcomes, codes: tuple[Value, ...], treatment: Treatment
) -> NumberCounts:
    values = raw.read_numbers(column, codes)
    if outcomes.weights is None:
        rows = outcomes.target_rows
        everyone, targets = Sorted.of(np.sort(values)), Sorted.of(np.sort(values[rows]))
        totals = np.array([len(values) - len(rows), len(rows)], float)
        missing = totals - [everyone.total - targets.total, targets.total]
    else:
        gaps = np.isnan(values)
        known, missing = outcomes.count(gaps, 2)
        totals = known + missing
        order = np.flatnonzero(~gaps & (outcomes.weights > 0))
        order = order[np.argsort(values[order])]
        values, weights, events = values[order], outcomes.weights[order], outcomes.events[order]
        everyone, targets = Sorted.of(values, weights), Sorted.of(values[events], weights[events])
    counts = NumberCounts(
        str(column.name), treatment, codes, totals, missing, outcomes.worth, everyone, targets
    )
    rest, coded = counts.set_aside(list(dict.fromkeys(raw.numbers_among(codes))))
    return replace(rest, missing=missing + coded.sum(axis=0))


def _count_text(
    column: pd.Series, outcomes: Outcomes, codes: tuple[Value, ...], treatment: Treatment
) -> TextCounts:
    places, values = raw.distinct(column)
    _check_categories(str(column.name), len(values))
    counts = outcomes.count(places.astype(np.intp) + 1, len(values) + 1)
    spellings, sizes = ["", *map(raw.as_text, values)], counts.sum(axis=1).tolist()
    finder = _without_groups(str(column.name), missing_codes=codes)
    blank = np.array(finder.bins_of(spellings)) == finder.missing
    variants: dict[str, list[int]] = {}
    for place in np.flatnonzero(~blank & counts.any(axis=1)).tolist():
        variants.setdefault(raw.key(spellings[place]), []).append(place)
    keys = list(variants) if treatment == "ordinal" else sorted(variants, key=natural)
    commonest = [min(variants[key], key=lambda p: (-sizes[p], spellings[p])) for key in keys]
    homes = np.full(len(spellings), len(keys))
    for home, key in enumerate(keys):
        homes[variants[key]] = home
    merged = add_up(counts, homes, len(keys) + 1)
    categories = tuple(spellings[place] for place in commonest)
    totals = counts.sum(axis=0)
    return TextCounts(
        finder.name, treatment, codes, totals, merged[-1], outcomes.worth, categories, merged[:-1]
    )


def _check_categories(name: str, count: int) -> None:
    if count > MOST_CATEGORIES:
        raise DriversError(
            f"{name!r} has {count:,} categories; the limit is {MOST_CATEGORIES:,}. Leave an "
            "identifier out of the predictors, and give a quantity the interval treatment."
        )


def _without_groups(name: str, **codes: object) -> Bins:
    """Bins that know only these codes, to find them by the rules that scoring uses."""
    return Bins.checked({"name": name, "holds": "text", "groups": ()} | codes, f"{name!r}: ")


def natural(key: str) -> tuple[str, str]:
    """Sorts 'grade 2' before 'grade 10'."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), key), key


def add_up(counts: np.ndarray, places: Sequence[int] | np.ndarray, size: int) -> np.ndarray:
    """(size, 2): the sums of the counts that share a place."""
    sums = np.zeros((size, 2))
    np.add.at(sums, np.asarray(places, dtype=np.intp), counts)
    return sums


def tally(counts: Counts, bins: Bins) -> np.ndarray:
    """The non-targets and targets in each of the bins."""
    if isinstance(counts, NumberCounts) and bins.groups is None:
        exact = bins.bin_by_number()
        rest, coded = counts.set_aside(list(exact))
        parts = np.vstack([rest.between(bins.cuts), coded])
        places = [*range(bins.regular), *exact.values()]
    else:
        categories, parts = counts.levels()
        places = bins.bins_of(categories)
    sums = add_up(parts, places, bins.unseen + 1)
    sums[bins.missing_goes_to] += counts.missing
    return sums
