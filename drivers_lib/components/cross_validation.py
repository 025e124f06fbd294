"""Repeated cross-validation over the number of components."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier

from drivers_lib.components.estimators import ComponentModel
from drivers_lib.components.folds import Round, deal_rounds, each_round
from drivers_lib.components.scoring import AUC, R2, Measure, squared_correlation
from drivers_lib.components.step_down import step_down
from drivers_lib.components.training import Rows, Training, as_rows
from drivers_lib.core.errors import DriversError
from drivers_lib.core.inputs import as_frame
from drivers_lib.core.threads import serial_blas, thread_map

THREADED_CELLS = 100_000


@dataclass(frozen=True)
class Design:
    """The rows, their folds, and the measure that scores them."""

    rows: Rows
    dealt: np.ndarray  # (rounds, n): each row's fold
    measure: Measure
    centre: float  # the mean of y

    def possible(self, parts: list[Rows]) -> np.ndarray:
        return np.array([self.measure.possible(p.y, p.weights, self.centre) for p in parts])

    def summary(self, tallies: np.ndarray, possible: np.ndarray) -> pd.DataFrame:
        """A row for each model, from the rounds' tallies, (rounds, sums, models), and totals."""
        scores = tallies[:, 0] / possible[:, None]
        spread = scores.std(axis=0, ddof=1) if len(scores) > 1 else np.nan
        table = {"score": scores.mean(axis=0), "sd": spread}
        if self.measure is R2:
            squared = squared_correlation(
                tallies.swapaxes(0, 1), possible[0], self.rows.weights.sum()
            )
            table["squared_correlation"] = squared.mean(axis=0)
        return pd.DataFrame(table)


@serial_blas()
def cross_validate_components(
    estimator: ComponentModel,
    X: Any,
    y: Any,
    folds: Any = 10,
    rounds: int = 10,
    random_state: Any = 0,
    *,
    sample_weight: Any = None,
    strata: Any = None,
) -> pd.DataFrame:
    """Held-out scores for 1 to `estimator.n_components` components, which index the result.

    `score` is 1 − PRESS/SST, or for CCRLogistic the AUC within folds, averaged over the rounds;
    `sd` is its standard deviation across them. R² comes with the `squared_correlation`.
    `folds` is a number, or each row's fold. Folds share out the `strata`, and two classes, evenly.
    Scaling, gaps and step-down are learnt inside each fold.

    The best of these scores is flattered by being the best: `select_components` corrects for that.
    """
    options = {"sample_weight": sample_weight, "strata": strata, "random_state": random_state}
    design = plan([estimator], X, y, folds=folds, rounds=rounds, held_out=1, **options)
    sizes = estimator.sizes(design.rows.X.shape[1])
    depths = np.arange(1, estimator.n_components + 1)

    def score(dealing: Round) -> tuple[np.ndarray, float]:
        tally: Any = 0
        possible = 0.0
        for fold in range(len(dealing.members)):
            training, test = dealing.without(fold), dealing.part(fold)
            if len(sizes) > 1:
                models = candidates(estimator, training, depths, sizes)[0][-1]
            else:
                _, models = next(
                    step_down(estimator.solver(training), training.spread, depths, sizes)
                )
            tally = tally + design.measure.apply(models, training, test, design.centre)
            possible += design.measure.possible(test.y, test.weights, design.centre)
        return tally, possible

    # On small data the work is mostly Python's, which threads only slow down.
    each = thread_map if design.rows.values.size > THREADED_CELLS else map
    tallies, possible = zip(*each(score, each_round(design.rows, design.dealt)), strict=True)
    table = design.summary(np.array(tallies), np.array(possible))
    table.index = pd.Index(depths, name="n_components")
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


def plan(
    estimators: list[ComponentModel],
    X: Any,
    y: Any,
    *,
    folds: Any,
    rounds: int,
    held_out: int,
    sample_weight: Any,
    strata: Any,
    random_state: Any,
) -> Design:
    """Check the inputs, and deal folds of which any `held_out` can be spared at once."""
    for estimator in estimators:
        if not isinstance(estimator, ComponentModel):
            raise DriversError(f"The estimator must be CCR, PLS or CCRLogistic, not {estimator!r}.")
        estimator.check_settings()
    two_valued = any(map(is_classifier, estimators))
    frame = as_frame(clone(estimators[0]), X, fitting=True)
    rows, used = as_rows(frame, y, sample_weight, two_valued=two_valued)
    if np.ptp(rows.y) == 0:
        raise DriversError("The target is the same in every row, so there is nothing to predict.")
    classes = rows.y if two_valued else None
    dealt = deal_rounds(used, folds, rounds, random_state, strata=strata, classes=classes)
    if (count := dealt.max() + 1) <= held_out:
        raise DriversError(f"This needs {held_out + 1} or more folds and rows, not {count}.")
    if two_valued:
        _check_classes(dealt[0], rows.y, held_out)
    centre = float(np.average(rows.y, weights=rows.weights))
    return Design(rows, dealt, AUC if two_valued else R2, centre)


def _check_classes(fold: np.ndarray, events: np.ndarray, held_out: int) -> None:
    mixed = len(np.intersect1d(fold[events == 1], fold[events == 0]))
    if mixed <= held_out:
        raise DriversError(
            f"AUC needs both values of the target in {held_out + 1} or more folds, not {mixed}: "
            "use fewer folds, or more rows of the rarer value."
        )
