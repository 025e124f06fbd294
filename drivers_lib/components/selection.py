"""Choosing the numbers of components and predictors, with a score that the choice cannot flatter.

The score is nested: each fold is predicted by the model that the other folds choose among
themselves. The fit without folds i and j serves twice, in the choice for i and in that for j.
"""

from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from drivers_lib.components.cross_validation import FoldPlan, candidates, plan_folds
from drivers_lib.components.estimators import ComponentModel
from drivers_lib.components.folds import Seed, each_round
from drivers_lib.components.solvers import TIE, step_sizes
from drivers_lib.components.training import Training, WeightedRows
from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError
from drivers_lib.core.estimate import Estimate
from drivers_lib.core.inputs import Rows

MOST_FOLDS = 100  # nesting fits every pair of folds


@dataclass(frozen=True)
class NestedScore:
    """A held-out score, with the folds' parts in it."""

    gains: np.ndarray = field(repr=False)  # (rounds, folds)
    possible: np.ndarray = field(repr=False)  # (rounds, folds)
    score: float
    sd: float  # across rounds; NaN with one
    squared_correlation: float = np.nan  # of R² only

    @property
    def estimate(self) -> Estimate:
        """The score with its standard error, which comes from its spread across folds."""
        gain, total = (each.sum(axis=1, keepdims=True) for each in (self.gains, self.possible))
        scatter = (self.gains - gain * self.possible / total) / total
        variance = np.mean(scatter.shape[1] * scatter.var(axis=1, ddof=1))
        return Estimate.normal(self.score, np.sqrt(variance))

    def lead_over(self, other: "NestedScore") -> Estimate:
        """The difference from a score on the same folds."""
        gap = replace(self, score=self.score - other.score, gains=self.gains - other.gains)
        return gap.estimate


@dataclass(frozen=True)
class ChosenModel:
    model: ComponentModel  # fitted on all rows
    nested: NestedScore  # the score to quote
    best_score: float  # its ordinary cross-validated score, which won and so is flattered


@dataclass(frozen=True, repr=False)
class ComponentSelection(Displayed):
    _overview = "components.sections.tuning:selection_overview"

    chosen: ChosenModel  # components and predictors chosen together
    scores: pd.DataFrame  # as from cross_validate_components, by n_predictors and n_components
    # For each number of components, predictors by rounds. A round picks its best number of
    # predictors, and counts the folds that kept each one.
    counts: dict[int, pd.DataFrame]
    measure: str


def select_components(
    estimator: ComponentModel,
    X: Rows,
    y: ArrayLike,
    folds: int | ArrayLike = 10,
    rounds: int = 10,
    random_state: Seed = 0,
    *,
    sample_weight: ArrayLike | None = None,
    strata: ArrayLike | None = None,
) -> ComponentSelection:
    """Choose up to `n_components` components, and from all predictors down to `n_predictors` or 1.

    The options are those of `cross_validate_components`. Ties go to the smaller model.

    >>> from drivers_lib import CCR, example_data, load_study, select_components
    >>> cars = load_study(example_data("cars.csv"), "PRICE", ["POWER", "WEIGHT", "WIDTH"])
    >>> chosen = select_components(CCR(3), cars.X, cars.y, folds=6).chosen
    >>> chosen.model, round(chosen.nested.score, 2)
    (CCR(n_predictors=2), 0.73)
    """
    data = X, y, sample_weight
    plan = plan_folds(estimator, *data, folds, rounds, random_state, strata, nested=True)
    return search_all([estimator], plan)[0].result(*data)


class Search:
    """One estimator's tallies for every candidate model. Candidates run from large to small."""

    def __init__(self, estimator: ComponentModel, plan: FoldPlan) -> None:
        self.estimator, self.plan = estimator, plan
        rounds, folds, (count, predictors) = len(plan.dealt), plan.folds, plan.rows.X.shape
        self.depths = np.arange(1, min(estimator.n_components, predictors, count) + 1)
        fewest = estimator.n_predictors or 1
        self.sizes = step_sizes(predictors, estimator.drop_share, fewest=fewest)
        self.outer: list[np.ndarray] = []  # for each fold of each round, its tallies
        self.inner = np.zeros((rounds, folds, len(self.sizes) * len(self.depths)))
        self.kept = np.zeros((rounds, len(self.sizes), len(self.depths), predictors), np.uint8)
        self.possible = np.zeros((rounds, folds))

    def record(self, turn: int, training: Training, held_out: dict[int, WeightedRows]) -> None:
        if len(held_out) > 1 and self.inner.shape[-1] == 1:
            return  # nothing to choose between
        models, kept = candidates(self.estimator, training, self.depths, self.sizes)
        models = models.reshape(-1, models.shape[-1])
        tallies = [self.plan.tally(models, training, part) for part in held_out.values()]
        if len(held_out) == 1:
            self.outer += tallies
            self.kept[turn] += kept
            self.possible[turn, list(held_out)] = self.plan.possible(*held_out.values())
        else:
            for fold, other in zip(held_out, reversed(tallies), strict=True):
                self.inner[turn, fold] += other[0]

    def result(self, X: Rows, y: ArrayLike, weights: ArrayLike | None) -> ComponentSelection:
        outer = np.reshape(self.outer, (*self.possible.shape, *self.outer[0].shape))
        scores = self.plan.summary(outer.sum(axis=1), self.possible.sum(axis=1))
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
        row = self.plan.summary(tallies.sum(axis=1)[..., None], self.possible.sum(axis=1)).iloc[0]
        nested = NestedScore(tallies[..., 0], self.possible, *row.tolist())
        chosen = ChosenModel(model.fit(X, y, weights), nested, float(scores["score"].iloc[best]))
        counts = self._counts(outer[:, :, 0].sum(axis=1), slack)
        return ComponentSelection(chosen, scores, counts, self.plan.measure.name)

    def _counts(self, gains: np.ndarray, slack: float) -> dict[int, pd.DataFrame]:
        turns, names, tables = np.arange(len(gains)), self.plan.rows.names[:-1], {}
        for path, depth in enumerate(self.depths):
            steps = -1 - _first_best(gains[:, path :: len(self.depths)][:, ::-1], slack)
            kept = self.kept[turns, steps, path].T.astype(int)
            tables[int(depth)] = pd.DataFrame(kept, index=names, columns=turns + 1)
        return tables


def search_all(estimators: list[ComponentModel], plan: FoldPlan) -> list[Search]:
    """Each training set is worked out once for all the estimators."""
    if plan.folds > MOST_FOLDS:
        raise DriversError(f"There are {plan.folds} folds; nesting allows at most {MOST_FOLDS}.")
    searches = [Search(estimator, plan) for estimator in estimators]
    for turn, dealing in enumerate(each_round(plan.rows, plan.dealt)):
        for held_out in [*combinations(range(plan.folds), 1), *combinations(range(plan.folds), 2)]:
            training, parts = dealing.without(*held_out), {k: dealing.part(k) for k in held_out}
            for search in searches:
                search.record(turn, training, parts)
    return searches


def _first_best(scores: np.ndarray, slack: float) -> np.ndarray:
    return np.argmax(scores >= scores.max(axis=-1, keepdims=True) - slack, axis=-1)
