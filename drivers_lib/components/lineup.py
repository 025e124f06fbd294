"""What enters a comparison: the models, their columns, and how much work to spend on them."""

from itertools import count
from math import comb

import numpy as np
import pandas as pd

from drivers_lib.components.estimators import CCR, CCRLogistic
from drivers_lib.components.folds import MOST_ALONE, PANELS
from drivers_lib.components.solvers import Solver
from drivers_lib.components.training import Training, filled
from drivers_lib.core.disclosure import common_values
from drivers_lib.core.errors import DriversError
from drivers_lib.core.logistic import fit_logistic
from drivers_lib.core.outcome import Family
from drivers_lib.data.study import Study

MOST_LEVELS = 100  # of a text predictor
ROWS_OVER_ROUNDS = 1000  # by default, rounds are added until this many rows have been predicted
# CCR-logistic fits a model for each predictor, component, step and training set. The defaults keep
# the rows in all those fits under this, with fewer rounds, and then by keeping every predictor.
MOST_WORK = 500_000_000


class _OLS(CCR):
    def solver(self, training: Training) -> Solver:
        """Copies of a predictor share its slope."""
        scale = np.where(training.spread[:-1] > 0, training.spread[:-1], np.inf)
        root = training.matrix[:, :-1]
        cov = root.T @ root if training.moments is None else root[:-1]
        beta = np.linalg.lstsq(cov / np.outer(scale, scale), training.cross / scale, rcond=None)[0]
        return _one_component(beta / scale, training.mean[-1] - training.mean[:-1] @ (beta / scale))


class _Logit(CCRLogistic):
    def solver(self, training: Training) -> Solver:
        rows = training.rows()
        fit = fit_logistic(filled(rows.X, training.mean, training.moments), rows.y, rows.weights)
        return _one_component(fit.coef, fit.intercept)


def _one_component(slopes: np.ndarray, intercept: float) -> Solver:
    return lambda columns, depths: (slopes[None, None], np.r_[slopes, intercept][None, None])


# Each family's CCR, its ordinary regression, and its default max_components.
# PLS runs beside them, on the outcome's numbers.
LINEUPS = {Family.LINEAR: (CCR, _OLS, 10), Family.LOGISTIC: (CCRLogistic, _Logit, 4)}


def with_indicators(study: Study) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """The predictors as numbers, their labels, and the study's column that each comes from.

    Every level gets a column, so that no choice of a base level shapes the components; of only
    two, the second suffices. A missing value is a level of its own. A rare category is numbered,
    and never named.
    """
    columns, labels, sources = [], [], []
    for name in study.X.columns:
        column = study.X[name]
        if column.dtype.kind in "biuf":
            columns.append(column)
            labels.append(study.label(name))
            sources.append(name)
            continue
        codes, levels = pd.factorize(column, sort=True, use_na_sentinel=False)
        if len(levels) > min(MOST_LEVELS, max(2, len(column) / 2)):
            raise DriversError(
                f"{name!r} has {len(levels):,} categories in {len(column):,} rows, too many to "
                "learn from: group them, or leave it out of predictors."
            )
        common, rare = common_values(column).index, count(1)
        for code in range(len(levels) == 2, len(levels)):
            if pd.isna(level := levels[code]):
                words = "no answer"
            elif level in common:
                words = study.value_label(name, level)
            else:
                level = words = f"rare category {next(rare)}"
            columns.append(pd.Series(codes == code, column.index, float, f"{name} = {level}"))
            labels.append(f"{study.label(name)}: {words}")
            sources.append(name)
    X = pd.concat(columns, axis=1)
    index = X.columns.rename("predictor")
    return X, pd.Series(labels, index, name="label"), pd.Series(sources, index)


def named_levels(study: Study) -> dict[str, tuple[str, str]]:
    """By its indicator's name, each category that may be named, with its column; "" is missing."""
    found: dict[str, tuple[str, str]] = {}
    for name in study.X.select_dtypes(exclude=["number", "bool"]).columns:
        found |= {f"{name} = {k}": (name, str(k)) for k in common_values(study.X[name]).index}
        if study.X[name].hasnans:
            found[f"{name} = nan"] = name, ""
    return found


def affordable_rounds(family: Family, rows: int, depth: int, folds: int, sizes: list[int]) -> int:
    """The default rounds for a descent through `sizes`; 0 if even one is too much work."""
    usual = int(np.clip(np.ceil(ROWS_OVER_ROUNDS / rows), 2, 10))
    if family is Family.LINEAR:  # its fits read only moments
        return usual
    depth = min(depth, sizes[0])
    fits = depth * sizes[0] + comb(depth + 1, 2) * sum(sizes[1:])
    # A row trains every fit that holds out another fold, or two other panels.
    trained = folds - 1 + comb((folds if folds <= MOST_ALONE else PANELS) - 1, 2)
    return min(usual, MOST_WORK // max(rows * trained * fits, 1))
