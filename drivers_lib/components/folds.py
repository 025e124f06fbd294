"""Dealing rows into folds, and the training set that is left when some folds are held out."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from drivers_lib.components._kernels.linear import covariance_root, remainder
from drivers_lib.components.estimators import check_count
from drivers_lib.components.training import (
    CONSTANT,
    Training,
    WeightedRows,
    from_moments,
    from_rows,
    summarise,
)
from drivers_lib.core.errors import DriversError
from drivers_lib.core.moments import Moments
from drivers_lib.core.resampling import deal_folds
from drivers_lib.core.threads import thread_map

# Where held-out rows carry all but this share of a column's variance, subtracting them would
# leave rounding error.
LEFT_OVER = 1e-4
MOST_ALONE, PANELS = 20, 10  # more folds than the first are pooled into as many as the second
THREADED_CELLS = 100_000  # on less, the work is mostly Python's, which threads only slow down
Seed = int | np.random.Generator | None


def deal_rounds(
    used: np.ndarray,
    folds: int | ArrayLike,
    rounds: int,
    random_state: Seed,
    *,
    strata: ArrayLike | None,
    classes: np.ndarray | None,
    groups: ArrayLike | None = None,
) -> np.ndarray:
    """The fold of each used row in each round, (rounds, n).

    `folds` is a number, or a label for each row. Given labels and leave-one-out need one round.
    Rows of one of the `groups` are dealt together.
    """
    check_count("rounds", rounds)
    if np.ndim(folds):
        given = _codes("folds", folds, used, gaps=False)
        if not given.any():
            raise DriversError("The fold labels are all the same: there must be several folds.")
        return given[None]
    case = first = np.arange(used.sum())
    if groups is not None:
        case = _codes("groups", groups, used, gaps=False)
        first = np.unique(case, return_index=True)[1]
    if (folds := check_count("folds", folds, least=2)) >= len(first):
        return case[None]
    mix = None if strata is None else _codes("strata", strata, used, gaps=True)[first]
    if classes is not None:
        has_yes = np.bincount(case, classes) > 0
        mix = has_yes if mix is None else has_yes * len(case) + mix
    rng = np.random.default_rng(random_state)
    return np.array([deal_folds(len(first), folds, rng, strata=mix)[case] for _ in range(rounds)])


def pool_folds(fold: np.ndarray, classes: np.ndarray | None, least: int) -> np.ndarray:
    """Each fold's panel: the folds that are scored together, and that nesting holds out together.

    A fold is its own panel, unless the folds are many, or under `least` of them hold both classes.
    """
    sizes = np.bincount(fold)
    alone = np.arange(len(sizes))
    if classes is None:
        return alone if len(sizes) <= MOST_ALONE else alone % PANELS
    share = np.bincount(fold, classes) / sizes
    if len(sizes) <= MOST_ALONE and ((share > 0) & (share < 1)).sum() >= least:
        return alone
    rank = share.argsort(kind="stable").argsort()
    return rank % min(PANELS, (share > 0).sum(), (share < 1).sum())


def _codes(setting: str, labels: ArrayLike, used: np.ndarray, *, gaps: bool) -> np.ndarray:
    if np.shape(labels) != used.shape:
        raise DriversError(f"{setting} needs a label for each of the {len(used)} rows.")
    codes = pd.Series(labels)[used]
    if not gaps and codes.isna().any():
        raise DriversError(
            f"Every row needs a label in {setting}, but {codes.isna().sum()} have none."
        )
    return pd.factorize(codes, use_na_sentinel=False)[0]


class Sums(NamedTuple):
    """Of some rows, about the mean of all, and over the weight of all."""

    weight: float
    values: np.ndarray  # (p + 1,)
    products: np.ndarray  # (p + 1, p + 1)


class Round:
    """One dealing. On tall, complete data, training moments are the total's less the folds'."""

    def __init__(self, rows: WeightedRows, fold: np.ndarray, mean: np.ndarray) -> None:
        self.rows, self.fold, self.mean, self.weight = rows, fold, mean, rows.weights.sum()
        self.complete = not np.isnan(mean).any()
        order, ends = np.argsort(fold, kind="stable"), np.bincount(fold).cumsum()
        self.members = [order[start:end] for start, end in zip([0, *ends], ends, strict=False)]
        self.total: Sums | None = None
        self.known: list[Sums] = []  # the folds' sums, if they take little room

    def sums(self, which: np.ndarray, out: np.ndarray | None = None) -> Sums:
        shares = self.rows.weights[which] / self.weight
        root, values, *_ = covariance_root(self.rows.values, which, self.mean, np.sqrt(shares))
        return Sums(shares.sum(), values, np.matmul(root.T, root, out=out))

    def add_up(self) -> Sums:
        """The total. Made from the folds' own sums, it costs no second pass over the rows."""
        if len(self.members) * len(self.mean) > 4 * len(self.fold):
            return self.sums(np.arange(len(self.fold)))
        light = self.rows.values.size <= THREADED_CELLS
        # One large block is quicker to allocate than many small ones.
        block = np.empty((len(self.members), len(self.mean), len(self.mean)))
        jobs = zip(self.members, block, strict=True)
        self.known = thread_map(lambda job: self.sums(*job), jobs, light=light)
        return Sums(1, np.sum([each.values for each in self.known], axis=0), block.sum(axis=0))

    def tally(self, fold: int, models: np.ndarray) -> np.ndarray:
        """R²'s tallies for a fold whose sums are known, without reading its rows again."""
        (weight, values, products), slopes = self.known[fold], models[:, :-1]
        offset = models[:, -1] + slopes @ self.mean[:-1] - self.mean[-1]
        moved, linear = slopes @ products[:-1], slopes @ values[:-1]
        first, cross = linear + offset * weight, moved[:, -1] + offset * values[-1]
        squares = (moved[:, :-1] * slopes).sum(axis=1) + offset * (linear + first)
        return self.weight * np.array([2 * cross - squares, first, cross])

    def outside(self, *held_out: int) -> np.ndarray:
        return np.flatnonzero(np.logical_and.reduce([self.fold != each for each in held_out]))

    def without(self, *held_out: int) -> Training:
        def remaining() -> WeightedRows:
            return self.rows.take(self.outside(*held_out))

        if (total := self.total) is not None:
            if self.known:
                parts = zip(*(self.known[fold] for fold in held_out), strict=True)
                part = Sums._make(reduce(np.add, each) for each in parts)
            else:
                part = self.sums(np.concatenate([self.members[fold] for fold in held_out]))
            left = max(1 - part.weight, LEFT_OVER)
            shift = (total.values - part.values) / left
            cov = remainder(total.products, part.products, shift, left)
            whole = total.products.diagonal()
            lost = (cov.diagonal() * left < LEFT_OVER * whole) & (
                whole > (CONSTANT * self.mean) ** 2
            )
            if left > LEFT_OVER and not lost.any():
                return from_moments(Moments(self.mean + shift, cov), remaining)
        elif self.complete:
            return from_rows(self.rows, self.outside(*held_out))
        return summarise(remaining(), fold=True)


def each_round(rows: WeightedRows, dealt: np.ndarray, *, tall: float = 1) -> Iterator[Round]:
    """Moments are used where there are over `tall` rows to a column."""
    mean = rows.weights @ rows.values / rows.weights.sum()
    if np.isnan(mean).any():
        summarise(rows)  # which refuses data with too many gaps
    total = None
    for fold in dealt:
        dealing = Round(rows, fold, mean)
        if dealing.complete and len(fold) > tall * len(mean):
            dealing.total = total = total or dealing.add_up()
        yield dealing
