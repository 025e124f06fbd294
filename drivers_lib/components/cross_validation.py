"""Repeated cross-validation over the number of components."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone, is_classifier

from drivers_lib.components.estimators import ComponentModel
from drivers_lib.components.folds import (
    THREADED_CELLS,
    Round,
    Seed,
    deal_rounds,
    each_round,
    pool_folds,
)
from drivers_lib.components.scoring import AUC, R2, Criterion, squared_correlation
from drivers_lib.components.solvers import step_down
from drivers_lib.components.training import Training, WeightedRows, filled, summarise
from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError
from drivers_lib.core.inputs import Rows
from drivers_lib.core.threads import serial_blas, thread_map

MOST_CELLS = 4_000_000  # predictions scored at once
TALL = 4  # rows to a column, from which moments are worth making for one fit in each fold
Fitter = Callable[[Training], np.ndarray]  # gives models, (models, p + 1)


@dataclass(frozen=True)
class FoldPlan:
    """The rows, their folds, and the measure that scores them."""

    rows: WeightedRows
    dealt: np.ndarray  # (rounds, n): each row's fold
    panels: np.ndarray  # (folds,): each fold's panel; see pool_folds
    measure: Criterion
    centre: float  # the mean of y
    # Where preprocessing learns: it takes the rows to learn from, and gives all rows anew.
    relearn: Callable[[np.ndarray], WeightedRows] | None = None

    @property
    def folds(self) -> int:
        return len(self.panels)

    @property
    def panel_folds(self) -> list[np.ndarray]:
        return [np.flatnonzero(self.panels == panel) for panel in range(self.panels.max() + 1)]

    def predict(
        self, dealing: Round, trials: Iterable[Sequence[int]], fitters: Sequence[Fitter]
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """Hold out each trial's folds. Gives their rows, and each fitter's (models, rows)."""
        tested, found = [], []
        for folds in trials:
            rows, which = self.rows, np.concatenate([dealing.members[fold] for fold in folds])
            if self.relearn:
                rows = self.relearn(others := dealing.outside(*folds))
                training = summarise(rows.take(others), fold=True)
            else:
                training = dealing.without(*folds)
            X = rows.values.take(which, axis=0)[:, :-1]
            if not dealing.complete:
                X = filled(X, training.mean, training.moments)
            models = (fit(training) for fit in fitters)
            found.append([each[:, :-1] @ X.T + each[:, -1:] for each in models])
            tested.append(which)
        if len(found) == 1:
            return tested[0], found[0]
        return np.concatenate(tested), [np.hstack(each) for each in zip(*found, strict=True)]

    def tally(self, predicted: np.ndarray, which: np.ndarray) -> np.ndarray:
        """The tallies, (sums, models), of predictions for some rows, (models, rows)."""
        if len(predicted) > 1 and predicted.size > MOST_CELLS:
            return np.hstack([self.tally(half, which) for half in np.array_split(predicted, 2)])
        rows = self.rows
        return self.measure.tally(predicted, rows.y[which], rows.weights[which], self.centre)

    def possible(self, which: np.ndarray | slice = slice(None)) -> float:
        return self.measure.possible(self.rows.y[which], self.rows.weights[which], self.centre)

    def summary(self, tallies: np.ndarray, possible: np.ndarray) -> pd.DataFrame:
        """A row for each model, from the rounds' tallies, (rounds, sums, models), and totals."""
        scores = tallies[:, 0] / possible[:, None]
        spread = scores.std(axis=0, ddof=1) if len(scores) > 1 else np.nan
        table = {"score": scores.mean(axis=0), "sd": spread}
        if self.measure is R2:
            squared = squared_correlation(tallies, possible[0], self.rows.weights.sum())
            table["squared_correlation"] = squared.mean(axis=0)
        return pd.DataFrame(table)


class ComponentScores(pd.DataFrame, Displayed):
    """A DataFrame that shows its curve too. Any frame made from it is an ordinary one."""

    _overview = "components.sections.tuning:scores_overview"

    def _repr_html_(self) -> str:
        intact = "score" in self and self.index.name == "n_components"
        return Displayed._repr_html_(self) if intact else self.to_html()


@serial_blas()
def cross_validate_components(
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
) -> ComponentScores:
    """Held-out scores for 1 to `estimator.n_components` components, which index the result.

    `score` is 1 − PRESS/SST, or for CCRLogistic the AUC within folds, averaged over the rounds;
    `sd` is its standard deviation across them. R² comes with the `squared_correlation`.
    `folds` is a number, or each row's fold. Folds share out the `strata`, and two classes, evenly.
    Rows with the same label in `groups` are dealt together. Scaling, gaps and step-down are learnt
    inside each fold.

    The best of these scores is flattered by being the best: `select_components` corrects for that.

    >>> from drivers_lib import PLS, cross_validate_components, example_data, load_study
    >>> cars = load_study(example_data("cars.csv"), "PRICE", ["POWER", "WEIGHT", "WIDTH"])
    >>> cross_validate_components(PLS(3), cars.X, cars.y, folds=6)["score"].round(2).tolist()
    [0.69, 0.73, 0.71]
    """
    plan = plan_folds(estimator, X, y, sample_weight, folds, rounds, random_state, strata, groups)
    sizes = estimator.sizes(plan.rows.X.shape[1])
    depths, everything = np.arange(1, estimator.n_components + 1), np.arange(sizes[0])[None]

    def fit(training: Training) -> np.ndarray:
        if len(sizes) > 1:
            return candidates(estimator, training, depths, sizes)[0][-1]
        return estimator.solver(training)(everything, depths[-1:])[1][0]  # less bookkeeping

    def score(job: tuple[Round, np.ndarray]) -> tuple[np.ndarray, float]:
        dealing, panel = job
        if dealing.known and plan.measure is R2 and not light:
            tallies = [dealing.tally(fold, fit(dealing.without(fold))) for fold in panel]
            squares = sum(dealing.known[fold].products[-1, -1] for fold in panel)
            return np.sum(tallies, axis=0), dealing.weight * squares
        which, (predicted,) = plan.predict(dealing, panel[:, None].tolist(), [fit])
        return plan.tally(predicted, which), plan.possible(which)

    light = plan.rows.values.size <= THREADED_CELLS
    # R² adds up over rows, so its folds can be scored at once.
    panels = [np.arange(plan.folds)] if light and plan.measure is R2 else plan.panel_folds
    each = map if light else thread_map
    dealings = each_round(plan.rows, plan.dealt, tall=TALL if len(sizes) == 1 else 1)
    scored = zip(*each(score, product(dealings, panels)), strict=True)
    tallies, possible = (np.add.reduceat(it, range(0, len(it), len(panels))) for it in scored)
    table = ComponentScores(plan.summary(tallies, possible))
    table.index, table.attrs["measure"] = pd.Index(depths, name="n_components"), plan.measure.name
    return table


def candidates(
    estimator: ComponentModel, training: Training, depths: np.ndarray, sizes: list[int]
) -> tuple[np.ndarray, np.ndarray]:
    """Every model on the way down, (sizes, depths, p + 1), and flags for the predictors in it."""
    steps = step_down(estimator.solver(training), training.spread, depths, sizes)
    models = np.zeros((len(sizes), len(depths), sizes[0] + 1))
    kept = np.zeros((len(sizes), len(depths), sizes[0]), dtype=bool)
    models[0], kept[0] = next(steps)[1], True
    paths = depths[:, None] - 1
    for step, (columns, fits) in enumerate(steps, start=1):
        models[step, paths, columns], models[step, :, -1] = fits[:, :-1], fits[:, -1]
        kept[step, paths, columns] = True
    return models, kept


def plan_folds(
    estimator: ComponentModel,
    X: Rows,
    y: ArrayLike,
    sample_weight: ArrayLike | None,
    folds: int | ArrayLike,
    rounds: int,
    seed: Seed,
    strata: ArrayLike | None,
    groups: ArrayLike | None,
    nested: bool = False,
) -> FoldPlan:
    """Check the inputs, and deal the folds."""
    if not isinstance(estimator, ComponentModel):
        raise DriversError(f"The estimator must be CCR, PLS or CCRLogistic, not {estimator!r}.")
    rows, used = clone(estimator).read(X, y, sample_weight)
    if np.ptp(rows.y) == 0:
        raise DriversError("The target is the same in every row, so there is nothing to predict.")
    classes = rows.y if is_classifier(estimator) else None
    dealt = deal_rounds(used, folds, rounds, seed, strata=strata, classes=classes, groups=groups)
    least = 3 if nested else 2  # nesting holds out two at once
    if (count := dealt.max() + 1) < least:
        raise DriversError(f"This needs {least} or more folds and cases, not {count}.")
    panels = pool_folds(dealt[0], classes, least)  # every round deals the classes alike
    if (mixed := panels.max() + 1) < least:
        raise DriversError(
            f"AUC needs both values of the target in {least} or more folds, not {mixed}: "
            "there must be more cases of the rarer value."
        )
    centre = float(rows.weights @ rows.y / rows.weights.sum())
    return FoldPlan(rows, dealt, panels, R2 if classes is None else AUC, centre)
