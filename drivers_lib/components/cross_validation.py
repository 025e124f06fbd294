"""Repeated cross-validation over the number of components."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone, is_classifier

from drivers_lib.components.estimators import ComponentModel
from drivers_lib.components.folds import Round, Seed, deal_rounds, each_round
from drivers_lib.components.scoring import AUC, R2, Criterion, squared_correlation
from drivers_lib.components.solvers import step_down
from drivers_lib.components.training import Training, WeightedRows, filled
from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError
from drivers_lib.core.inputs import Rows
from drivers_lib.core.threads import serial_blas, thread_map

THREADED_CELLS = 100_000
MOST_CELLS = 4_000_000  # predictions held at once


@dataclass(frozen=True)
class FoldPlan:
    """The rows, their folds, and the measure that scores them."""

    rows: WeightedRows
    dealt: np.ndarray  # (rounds, n): each row's fold
    measure: Criterion
    centre: float  # the mean of y

    @property
    def folds(self) -> int:
        return int(self.dealt.max()) + 1

    def tally(self, models: np.ndarray, training: Training, test: WeightedRows) -> np.ndarray:
        """The tallies, (sums, models), of `models`, (models, p + 1), on the test rows."""
        if len(models) > 1 and len(models) * len(test.y) > MOST_CELLS:
            return np.hstack([self.tally(it, training, test) for it in np.array_split(models, 2)])
        X = filled(test.X, training.mean, training.moments)
        predicted = models[:, :-1] @ X.T + models[:, -1:]
        return self.measure.tally(predicted, test.y, test.weights, self.centre)

    def possible(self, part: WeightedRows) -> float:
        return self.measure.possible(part.y, part.weights, self.centre)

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
) -> ComponentScores:
    """Held-out scores for 1 to `estimator.n_components` components, which index the result.

    `score` is 1 − PRESS/SST, or for CCRLogistic the AUC within folds, averaged over the rounds;
    `sd` is its standard deviation across them. R² comes with the `squared_correlation`.
    `folds` is a number, or each row's fold. Folds share out the `strata`, and two classes, evenly.
    Scaling, gaps and step-down are learnt inside each fold.

    The best of these scores is flattered by being the best: `select_components` corrects for that.

    >>> from drivers_lib import PLS, cross_validate_components, example_data, load_study
    >>> cars = load_study(example_data("cars.csv"), "PRICE", ["POWER", "WEIGHT", "WIDTH"])
    >>> cross_validate_components(PLS(3), cars.X, cars.y, folds=6)["score"].round(2).tolist()
    [0.69, 0.73, 0.71]
    """
    plan = plan_folds(estimator, X, y, sample_weight, folds, rounds, random_state, strata)
    sizes = estimator.sizes(plan.rows.X.shape[1])
    depths, everything = np.arange(1, estimator.n_components + 1), np.arange(sizes[0])[None]

    def score(dealing: Round) -> tuple[np.ndarray, float]:
        tallies, possible = [], 0.0
        for fold in range(len(dealing.members)):
            training, test = dealing.without(fold), dealing.part(fold)
            if len(sizes) > 1:
                models = candidates(estimator, training, depths, sizes)[0][-1]
            else:  # the same, without its bookkeeping
                models = estimator.solver(training)(everything, depths[-1:])[1][0]
            tallies.append(plan.tally(models, training, test))
            possible += plan.possible(test)
        return sum(tallies[1:], tallies[0]), possible

    # On small data the work is mostly Python's, which threads only slow down.
    each = thread_map if plan.rows.values.size > THREADED_CELLS else map
    tallies, possible = zip(*each(score, each_round(plan.rows, plan.dealt)), strict=True)
    table = ComponentScores(plan.summary(np.array(tallies), np.array(possible)))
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
    nested: bool = False,
) -> FoldPlan:
    """Check the inputs, and deal the folds."""
    if not isinstance(estimator, ComponentModel):
        raise DriversError(f"The estimator must be CCR, PLS or CCRLogistic, not {estimator!r}.")
    rows, used = clone(estimator).read(X, y, sample_weight)
    if np.ptp(rows.y) == 0:
        raise DriversError("The target is the same in every row, so there is nothing to predict.")
    classes = rows.y if is_classifier(estimator) else None
    dealt = deal_rounds(used, folds, rounds, seed, strata=strata, classes=classes)
    least = 3 if nested else 2  # nesting holds out two at once
    if (count := dealt.max() + 1) < least:
        raise DriversError(f"This needs {least} or more folds and rows, not {count}.")
    if classes is not None:
        mixed = len(np.intersect1d(dealt[0, classes == 1], dealt[0, classes == 0]))
        if mixed < least:
            raise DriversError(
                f"AUC needs both values of the target in {least} or more folds, not {mixed}: "
                "use fewer folds, or more rows of the rarer value."
            )
    centre = float(np.average(rows.y, weights=rows.weights))
    return FoldPlan(rows, dealt, R2 if classes is None else AUC, centre)
