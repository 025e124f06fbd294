"""CCR, both kinds of PLS and ordinary regression, each tuned and scored on the same folds."""

from dataclasses import dataclass
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from drivers_lib.components.cross_validation import Design, plan
from drivers_lib.components.estimators import (
    CCR,
    PLS,
    CCRLogistic,
    ComponentModel,
    check_count,
    check_share,
)
from drivers_lib.components.linear import least_squares
from drivers_lib.components.scoring import AUC
from drivers_lib.components.selection import Choice, Search, Selection, run
from drivers_lib.components.step_down import Solver, step_sizes
from drivers_lib.components.training import Training, filled
from drivers_lib.core.logistic import fit_logistic

UNSCALED, SCALED, CORRELATED = "unscaled_pls", "scaled_pls", "ccr"
ROWS_OVER_ROUNDS = 1000  # by default, rounds are added until this many rows have been predicted
# CCR-logistic fits a model for each predictor, component, step and training set. The defaults keep
# the rows in all those fits under this, with fewer rounds, and then by keeping every predictor.
LOGISTIC_ROWS = 500_000_000


class _OLS(CCR):
    def solver(self, training: Training) -> Solver:
        return _one_component(least_squares(training))


class _Logit(CCRLogistic):
    def solver(self, training: Training) -> Solver:
        rows = training.rows()
        fit = fit_logistic(filled(rows.X, training.mean, training.moments), rows.y, rows.weights)
        return _one_component(np.r_[fit.coef, fit.intercept])


@dataclass(frozen=True)
class Comparison:
    design: Design
    methods: dict[str, Selection]  # under UNSCALED, SCALED and CORRELATED
    single: dict[str, ComponentModel]  # each method with one component and all predictors
    ordinary: Choice | None  # OLS or logistic regression; None where a fold has too few rows
    too_large: bool  # for step-down, which was therefore left out

    @property
    def two_valued(self) -> bool:
        return self.design.measure is AUC

    @property
    def X(self) -> pd.DataFrame:
        return pd.DataFrame(self.design.rows.X, columns=self.design.rows.names[:-1])

    def training_score(self, model: ComponentModel) -> float:
        rows, measure, centre = self.design.rows, self.design.measure, self.design.centre
        gain = measure.tally(model.linear_predictor(self.X)[None], rows.y, rows.weights, centre)
        return float(gain[0, 0] / measure.possible(rows.y, rows.weights, centre))

    def best_of_several(self, method: str) -> ComponentModel | None:
        """On all predictors, the best model with more than one component, if any was tried."""
        found = self.methods[method]
        scores = found.scores["score"].loc[self.X.shape[1]].iloc[1:]
        if scores.empty:
            return None
        model = clone(self.single[method]).set_params(n_components=int(scores.idxmax()))
        return model.fit(self.X, self.design.rows.y, self.design.rows.weights)

    def unit_sweep(self, predictor: int, factors: np.ndarray) -> pd.DataFrame:
        """One predictor's standardized coefficient in each `single` model, after multiplying it."""
        rows, X = self.design.rows, self.single[CORRELATED].fill_gaps(self.X)
        table = pd.DataFrame(index=factors, columns=list(self.single), dtype=float)
        for factor in factors:
            rescaled = X * np.where(np.arange(X.shape[1]) == predictor, factor, 1)
            for method, model in self.single.items():
                refit = clone(model).fit(rescaled, rows.y, rows.weights)
                table.loc[factor, method] = refit.standardized_coef_[predictor]
        return table


def compare(
    X: pd.DataFrame,
    y: np.ndarray,
    *,
    sample_weight: Any = None,
    max_components: int | None = None,
    step_down: bool | None = None,
    drop_share: float = 0.2,
    folds: Any = 6,
    rounds: int | None = None,
    strata: Any = None,
    random_state: int = 0,
) -> Comparison:
    """A 0/1 outcome gets CCR-logistic, PLS on the 0s and 1s, and AUC as the score of all."""
    two_valued, (count, predictors) = bool(np.isin(y, [0, 1]).all()), X.shape
    if max_components is None:
        max_components = 4 if two_valued else 10
    check_count("max_components", max_components)
    check_share(drop_share)
    work = _logistic_work(
        count * two_valued, step_sizes(predictors, drop_share), max_components, folds
    )
    too_large = step_down is None and work[True] > LOGISTIC_ROWS
    step_down = not too_large if step_down is None else step_down
    if rounds is None:
        usual = np.clip(np.ceil(ROWS_OVER_ROUNDS / count), 2, 10)
        rounds = int(np.clip(LOGISTIC_ROWS // max(work[step_down], 1), 1, usual))
    options: Any = {"n_predictors": None if step_down else predictors, "drop_share": drop_share}
    methods: dict[str, ComponentModel] = {
        UNSCALED: PLS(max_components, scale=False, **options),
        SCALED: PLS(max_components, **options),
        CORRELATED: (CCRLogistic if two_valued else CCR)(max_components, **options),
    }
    dealing = {"folds": folds, "rounds": rounds, "strata": strata, "random_state": random_state}
    design = plan([*methods.values()], X, y, held_out=2, sample_weight=sample_weight, **dealing)
    searches = [Search(estimator, design) for estimator in methods.values()]
    fold_sizes = np.bincount(design.dealt[0])
    if fold_sizes.sum() - fold_sizes.max() > predictors + 1:
        searches.append(
            Search((_Logit if two_valued else _OLS)(1, n_predictors=predictors), design)
        )
    run(design, searches)

    results = [search.result(X, y, sample_weight) for search in searches]
    single = {
        method: clone(model).set_params(n_components=1, n_predictors=None).fit(X, y, sample_weight)
        for method, model in methods.items()
    }
    ordinary = results.pop().chosen if len(results) > len(methods) else None
    return Comparison(design, dict(zip(methods, results, strict=True)), single, ordinary, too_large)


def _logistic_work(rows: int, sizes: list[int], components: int, folds: Any) -> dict[bool, int]:
    """The rows in all the logistic fits of one round, without step-down and with it."""
    if not np.ndim(folds):
        check_count("folds", folds, least=2)
    count = pd.Series(folds).nunique() if np.ndim(folds) else min(folds, rows)
    visits = rows * comb(count, 2)  # a row trains every fit that holds out one or two other folds
    depth = min(components, sizes[0])
    full = depth * sizes[0]
    return {False: visits * full, True: visits * (full + comb(depth + 1, 2) * sum(sizes[1:]))}


def _one_component(model: np.ndarray) -> Solver:
    return lambda columns, depths: (model[None, None, :-1], model[None, None])
