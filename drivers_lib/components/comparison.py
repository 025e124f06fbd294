"""CCR, both kinds of PLS and ordinary regression, each tuned and scored on the same folds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from drivers_lib.components.cross_validation import Design, plan
from drivers_lib.components.estimators import CCR, PLS, CCRLogistic, ComponentModel, check_count
from drivers_lib.components.linear import least_squares
from drivers_lib.components.scoring import AUC
from drivers_lib.components.selection import Choice, Search, Selection, run
from drivers_lib.components.step_down import Solver
from drivers_lib.components.training import Training, filled
from drivers_lib.core.logistic import fit_logistic

UNSCALED, SCALED, CORRELATED = "unscaled_pls", "scaled_pls", "ccr"
ROWS_OVER_ROUNDS = 1000  # by default, rounds are added until this many rows have been predicted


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
    step_down: bool = True,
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
    if rounds is None:
        rounds = int(np.clip(np.ceil(ROWS_OVER_ROUNDS / count), 2, 10))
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
    ordinary = results.pop().full if len(results) > len(methods) else None
    return Comparison(design, dict(zip(methods, results, strict=True)), single, ordinary)


def _one_component(model: np.ndarray) -> Solver:
    return lambda columns, depths: (model[None, None, :-1], model[None, None])
