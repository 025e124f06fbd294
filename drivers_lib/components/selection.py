"""Choosing the numbers of components and predictors, with a score that the choice cannot flatter.

The score is nested: each fold is predicted by the model that the other folds choose among
themselves. The fit without folds i and j serves twice, in the choice for i and in that for j.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from drivers_lib.components.cross_validation import Design, candidates, plan
from drivers_lib.components.estimators import ComponentModel
from drivers_lib.components.folds import Round, each_round
from drivers_lib.components.step_down import TIE, step_sizes
from drivers_lib.components.training import Training
from drivers_lib.core.errors import DriversError

MOST_FOLDS = 100  # nesting fits every pair of folds


@dataclass(frozen=True)
class HeldOut:
    """A score, with the folds' parts in it."""

    score: float
    sd: float  # across rounds; NaN with one
    squared_correlation: float  # NaN for AUC
    gains: np.ndarray  # (rounds, folds)
    possible: np.ndarray  # (rounds, folds)

    @classmethod
    def of(cls, design: Design, tallies: np.ndarray, possible: np.ndarray) -> "HeldOut":
        """`tallies` is (rounds, folds, sums)."""
        row = design.summary(tallies.sum(axis=1)[..., None], possible.sum(axis=1)).iloc[0]
        squared = row.get("squared_correlation", np.nan)
        return cls(row["score"], row["sd"], squared, tallies[..., 0], possible)

    def error(self) -> float:
        """The score's standard error, from its spread across folds."""
        total = self.possible.sum(axis=1, keepdims=True)
        scatter = (
            self.gains - self.gains.sum(axis=1, keepdims=True) * self.possible / total
        ) / total
        return float(np.sqrt(np.mean(scatter.shape[1] * scatter.var(axis=1, ddof=1))))

    def error_against(self, other: "HeldOut") -> float:
        """The standard error of the difference from a score on the same folds."""
        return replace(self, gains=self.gains - other.gains).error()


@dataclass(frozen=True)
class Choice:
    model: ComponentModel  # fitted on all rows
    nested: HeldOut  # the score to quote
    best_score: float  # its ordinary cross-validated score, which won and so is flattered


@dataclass(frozen=True)
class Selection:
    chosen: Choice  # components and predictors chosen together
    scores: pd.DataFrame  # as from cross_validate_components, by n_predictors and n_components
    # For each number of components, predictors by rounds. A round picks its best number of
    # predictors, and counts the folds that kept each one.
    counts: dict[int, pd.DataFrame]


def select_components(
    estimator: ComponentModel,
    X: Any,
    y: Any,
    folds: Any = 10,
    rounds: int = 10,
    random_state: Any = 0,
    *,
    sample_weight: Any = None,
    strata: Any = None,
) -> Selection:
    """Choose up to `n_components` components, and from all predictors down to `n_predictors` or 1.

    The options are those of `cross_validate_components`. Ties go to the smaller model.
    """
    options = {"sample_weight": sample_weight, "strata": strata, "random_state": random_state}
    design = plan([estimator], X, y, folds=folds, rounds=rounds, held_out=2, **options)
    search = Search(estimator, design)
    run(design, [search])
    return search.result(X, y, sample_weight)


class Search:
    """One estimator's tallies for every candidate model. Candidates run from large to small."""

    def __init__(self, estimator: ComponentModel, design: Design) -> None:
        self.estimator, self.design = estimator, design
        (rounds, count), folds = design.dealt.shape, design.dealt.max() + 1
        if folds > MOST_FOLDS:
            raise DriversError(f"There are {folds} folds; nesting allows at most {MOST_FOLDS}.")
        predictors = design.rows.X.shape[1]
        self.depths = np.arange(1, min(estimator.n_components, predictors, count) + 1)
        self.sizes = step_sizes(
            predictors, estimator.drop_share, fewest=estimator.n_predictors or 1
        )
        self.outer: list[np.ndarray] = []  # for each fold of each round, its tallies
        self.inner = np.zeros((rounds, folds, len(self.sizes) * len(self.depths)))
        self.kept = np.zeros((rounds, len(self.sizes), len(self.depths), predictors), np.uint8)
        self.possible = np.zeros((rounds, folds))

    def record(
        self, turn: int, dealing: Round, held_out: tuple[int, ...], training: Training
    ) -> None:
        if held_out[1:] and self.inner.shape[-1] == 1:
            return  # nothing to choose between
        models, kept = candidates(self.estimator, training, self.depths, self.sizes)
        models, design = models.reshape(-1, models.shape[-1]), self.design
        parts = [dealing.part(fold) for fold in held_out]
        tallies = [design.measure.apply(models, training, part, design.centre) for part in parts]
        if len(held_out) == 1:
            self.outer += tallies
            self.kept[turn] += kept
            self.possible[turn, held_out] = design.possible(parts)
        else:
            for fold, other in zip(held_out, reversed(tallies), strict=True):
                self.inner[turn, fold] += other[0]

    def result(self, X: Any, y: Any, sample_weight: Any) -> Selection:
        outer = np.reshape(self.outer, (*self.possible.shape, *self.outer[0].shape))
        scores = self.design.summary(outer.sum(axis=1), self.possible.sum(axis=1))
        names = ["n_predictors", "n_components"]
        scores.index = pd.MultiIndex.from_product([self.sizes, self.depths], names=names)
        # Fewer predictors first, then fewer components.
        order = np.arange(len(scores)).reshape(len(self.sizes), -1)[::-1].ravel()
        slack = TIE * self.possible.sum(axis=1).mean()
        best = order[_first_best(scores["score"].to_numpy()[order], TIE)]
        size, depth = map(int, scores.index[best])
        model = clone(self.estimator).set_params(n_components=depth, n_predictors=size)
        picks = order[_first_best(self.inner[..., order], slack)]
        tallies = np.take_along_axis(outer, picks[..., None, None], axis=-1)[..., 0]
        nested = HeldOut.of(self.design, tallies, self.possible)
        chosen = Choice(model.fit(X, y, sample_weight), nested, float(scores["score"].iloc[best]))
        return Selection(chosen, scores, self._counts(outer[:, :, 0].sum(axis=1), slack))

    def _counts(self, gains: np.ndarray, slack: float) -> dict[int, pd.DataFrame]:
        turns, names, tables = np.arange(len(gains)), self.design.rows.names[:-1], {}
        for path, depth in enumerate(self.depths):
            steps = -1 - _first_best(gains[:, path :: len(self.depths)][:, ::-1], slack)
            kept = self.kept[turns, steps, path].T.astype(int)
            tables[int(depth)] = pd.DataFrame(kept, index=names, columns=turns + 1)
        return tables


def run(design: Design, searches: Sequence[Search]) -> None:
    """Have each search record each training set, which is worked out once for all of them."""
    for turn, dealing in enumerate(each_round(design.rows, design.dealt)):
        folds = range(len(dealing.members))
        for held_out in [*combinations(folds, 1), *combinations(folds, 2)]:
            training = dealing.without(*held_out)
            for search in searches:
                search.record(turn, dealing, held_out, training)


def _first_best(scores: np.ndarray, slack: float) -> np.ndarray:
    return np.argmax(scores >= scores.max(axis=-1, keepdims=True) - slack, axis=-1)
