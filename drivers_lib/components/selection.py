"""Choosing the numbers of components and predictors, with a score that the choice cannot flatter.

The score is nested: each fold is predicted by the model that the other folds choose among
themselves. The fit without folds i and j serves twice, in the choice for i and in that for j.
Many folds are pooled into panels for that choice, so the work grows only in step with them.
"""

from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from drivers_lib.components.cross_validation import FoldPlan, candidates, plan_folds
from drivers_lib.components.estimators import ComponentModel
from drivers_lib.components.folds import Seed, each_round
from drivers_lib.components.solvers import TIE, step_sizes
from drivers_lib.components.training import Training
from drivers_lib.core.display import Displayed
from drivers_lib.core.estimate import Estimate
from drivers_lib.core.inputs import Rows


@dataclass(frozen=True)
class NestedScore:
    """A held-out score, with the folds' parts in it."""

    gains: np.ndarray = field(repr=False)  # (rounds, panels)
    possible: np.ndarray = field(repr=False)  # (rounds, panels)
    predicted: np.ndarray = field(repr=False)  # (rounds, n); log odds from a logistic model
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
    unpruned: ChosenModel  # with every predictor, and only the components chosen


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
    groups: ArrayLike | None = None,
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
    plan = plan_folds(estimator, *data, folds, rounds, random_state, strata, groups, nested=True)
    return search_all([estimator], plan)[0].result(*data)


class Search:
    """One estimator's tallies for every candidate model. Candidates run from large to small."""

    def __init__(self, estimator: ComponentModel, plan: FoldPlan) -> None:
        self.estimator, self.plan = estimator, plan
        rounds, panels, (count, predictors) = len(plan.dealt), plan.panel_folds, plan.rows.X.shape
        self.depths = np.arange(1, min(estimator.n_components, predictors, count) + 1)
        fewest = estimator.n_predictors or 1
        self.sizes = step_sizes(predictors, estimator.drop_share, fewest=fewest)
        grid = np.arange(len(self.sizes) * len(self.depths)).reshape(len(self.sizes), -1)
        # The candidates of each contest: all, and those that drop nothing. The smaller come first.
        self.contests = [grid[::-1].ravel(), grid[0]] if len(grid) > 1 else [grid[0]]
        self.outer: list[np.ndarray] = []  # for each panel of each round, its tallies
        self.inner = np.zeros((rounds, len(panels), grid.size))
        self.kept = np.zeros((rounds, *grid.shape, predictors), np.min_scalar_type(plan.folds))
        self.possible = np.zeros((rounds, len(panels)))
        self.predicted = np.zeros((len(self.contests), rounds, count))

    def fit(self, training: Training, turn: int | None = None) -> np.ndarray:
        """Every candidate. With a `turn`, what each keeps is counted for that round."""
        models, kept = candidates(self.estimator, training, self.depths, self.sizes)
        if turn is not None:
            self.kept[turn] += kept
        return models.reshape(-1, models.shape[-1])

    def record(self, turn: int, panel: int, predicted: np.ndarray, which: np.ndarray) -> None:
        """Score a panel, and keep the predictions of the models that the other panels chose."""
        self.outer.append(self.plan.tally(predicted, which))
        self.possible[turn, panel] = self.plan.possible(which)
        gains, slack = self.inner[turn, panel], TIE * self.possible[turn, panel]
        for place, order in enumerate(self.contests):
            self.predicted[place, turn, which] = predicted[order[_first_best(gains[order], slack)]]

    def result(self, X: Rows, y: ArrayLike, weights: ArrayLike | None) -> ComponentSelection:
        outer = np.reshape(self.outer, (*self.possible.shape, *self.outer[0].shape))
        scores = self.plan.summary(outer.sum(axis=1), self.possible.sum(axis=1))
        names = ["n_predictors", "n_components"]
        scores.index = pd.MultiIndex.from_product([self.sizes, self.depths], names=names)
        winners = []
        for order, predicted in zip(self.contests, self.predicted, strict=True):
            best = order[_first_best(scores["score"].to_numpy()[order], TIE)]
            size, depth = map(int, scores.index[best])
            model = clone(self.estimator).set_params(n_components=depth, n_predictors=size)
            nested, score = self._nested(predicted), float(scores["score"].iloc[best])
            winners.append(ChosenModel(model.fit(X, y, weights), nested, score))
        counts = self._counts(outer[:, :, 0].sum(axis=1), TIE * self.possible.sum(axis=1).mean())
        return ComponentSelection(winners[0], scores, counts, self.plan.measure.name, winners[-1])

    def _nested(self, predicted: np.ndarray) -> NestedScore:
        plan, tallies = self.plan, []
        for each, panel in zip(predicted, plan.panels[plan.dealt], strict=True):
            parts = [np.flatnonzero(panel == k) for k in range(panel.max() + 1)]
            tallies.append([plan.tally(each[None, which], which) for which in parts])
        row = plan.summary(np.sum(tallies, axis=1), self.possible.sum(axis=1)).iloc[0]
        return NestedScore(np.array(tallies)[..., 0, 0], self.possible, predicted, *row.tolist())

    def _counts(self, gains: np.ndarray, slack: float) -> dict[int, pd.DataFrame]:
        turns, names, tables = np.arange(len(gains)), self.plan.rows.names[:-1], {}
        for path, depth in enumerate(self.depths):
            steps = -1 - _first_best(gains[:, path :: len(self.depths)][:, ::-1], slack)
            kept = self.kept[turns, steps, path].T.astype(int)
            tables[int(depth)] = pd.DataFrame(kept, index=names, columns=turns + 1)
        return tables


def search_all(estimators: list[ComponentModel], plan: FoldPlan) -> list[Search]:
    """Each training set is worked out once for all the estimators."""
    searches = [Search(estimator, plan) for estimator in estimators]
    choosing = [search for search in searches if search.inner.shape[-1] > 1]
    panels = plan.panel_folds
    for turn, dealing in enumerate(each_round(plan.rows, plan.dealt)):
        panel_of = plan.panels[dealing.fold]
        for i, j in combinations(range(len(panels)), 2) if choosing else ():
            pair = [*panels[i], *panels[j]]
            which, found = plan.predict(dealing, [pair], [search.fit for search in choosing])
            for search, predicted in zip(choosing, found, strict=True):
                for own, other in ((i, j), (j, i)):
                    part = panel_of[which] == other
                    search.inner[turn, own] += plan.tally(predicted[:, part], which[part])[0]
        fitters = [partial(search.fit, turn=turn) for search in searches]
        for panel, folds in enumerate(panels):
            which, found = plan.predict(dealing, folds[:, None].tolist(), fitters)
            for search, predicted in zip(searches, found, strict=True):
                search.record(turn, panel, predicted, which)
    return searches


def _first_best(scores: np.ndarray, slack: float) -> np.ndarray:
    return np.argmax(scores >= scores.max(axis=-1, keepdims=True) - slack, axis=-1)
