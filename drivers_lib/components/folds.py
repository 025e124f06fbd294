"""Dealing rows into folds, and the training set that is left when some folds are held out."""

from collections.abc import Iterator
from functools import reduce

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from drivers_lib.components.estimators import check_count
from drivers_lib.components.training import Training, WeightedRows, from_moments, summarise
from drivers_lib.core.errors import DriversError
from drivers_lib.core.moments import Moments
from drivers_lib.core.resampling import deal_folds

# Where held-out rows carry all but this share of a column's variance, subtracting them would
# leave rounding error.
LEFT_OVER = 1e-4
Seed = int | np.random.Generator | None


def deal_rounds(
    used: np.ndarray,
    folds: int | ArrayLike,
    rounds: int,
    random_state: Seed,
    *,
    strata: ArrayLike | None,
    classes: np.ndarray | None,
) -> np.ndarray:
    """The fold of each used row in each round, (rounds, n).

    `folds` is a number, or a label for each row. Given labels and leave-one-out need one round.
    """
    check_count("rounds", rounds)
    if np.ndim(folds):
        given = _codes("folds", folds, used, gaps=False)
        if not given.any():
            raise DriversError("The fold labels are all the same: there must be several folds.")
        return given[None]
    folds, count = check_count("folds", folds, least=2), int(used.sum())
    if folds >= count:
        return np.arange(count)[None]
    groups = None if strata is None else _codes("strata", strata, used, gaps=True)
    if classes is not None:
        groups = classes if groups is None else classes * count + groups
    rng = np.random.default_rng(random_state)
    return np.array([deal_folds(count, folds, rng, strata=groups) for _ in range(rounds)])


def _codes(setting: str, labels: ArrayLike, used: np.ndarray, *, gaps: bool) -> np.ndarray:
    if np.shape(labels) != used.shape:
        raise DriversError(f"{setting} needs a label for each of the {len(used)} rows.")
    codes = pd.Series(labels)[used]
    if not gaps and codes.isna().any():
        raise DriversError(f"Every row needs a fold, but {codes.isna().sum()} have none.")
    return pd.factorize(codes, use_na_sentinel=False)[0]


class Round:
    """One dealing. On tall, complete data, training moments are the total's less the folds'."""

    def __init__(self, rows: WeightedRows, fold: np.ndarray, total: Moments | None) -> None:
        self.rows, self.fold, self.total, self.weight = rows, fold, total, rows.weights.sum()
        order = np.argsort(fold, kind="stable")
        ends = np.bincount(fold).cumsum()
        self.members = np.split(order, ends[:-1])

    def part(self, fold: int) -> WeightedRows:
        """A copy of one fold's rows. Made on demand, it is still in the cache when it is used."""
        return self.rows.take(self.members[fold])

    def without(self, *held_out: int) -> Training:
        def remaining() -> WeightedRows:
            return self.rows.take(reduce(np.logical_and, [self.fold != f for f in held_out]))

        if (total := self.total) is None:
            return summarise(remaining(), fold=True)
        left, shift, cov = 1.0, np.zeros(len(total.mean)), total.cov
        for fold in held_out:
            part = self.part(fold)
            root = np.sqrt(part.weights / self.weight)
            scaled = np.subtract(part.values, total.mean, out=part.values)
            scaled *= root[:, None]
            left, shift, cov = left - root @ root, shift - root @ scaled, cov - scaled.T @ scaled
        cov -= shift[:, None] * (shift / max(left, LEFT_OVER))
        if left < LEFT_OVER or (cov.diagonal() < LEFT_OVER * total.cov.diagonal()).any():
            return summarise(remaining(), fold=True)
        return from_moments(Moments(total.mean + shift / left, cov / left), remaining)


def each_round(rows: WeightedRows, dealt: np.ndarray) -> Iterator[Round]:
    whole = summarise(rows)  # which also refuses data with too many gaps
    total = None if np.isnan(rows.values).any() else whole.moments
    return (Round(rows, fold, total) for fold in dealt)
