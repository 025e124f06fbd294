"""Which model to use, and what it needs: the rules behind every claim to a client."""

import numpy as np
import pandas as pd

from drivers_lib.components import misses
from drivers_lib.components.result import CORRELATED, ERRORS, FULL, METHODS, MethodComparison

LEADING_SHARE = 0.5  # of the largest coefficient, to count as a leader
MOST_LEADERS = 4


def recommended(result: MethodComparison) -> str | None:
    """Of the methods about as good as the best, the one with the least to measure, CCR first.

    They tie with the best, and are within a standard error of it. None if none beats chance.
    A spectrum is measured whole, so there a model that keeps all of it goes first.

    >>> from drivers_lib import components
    >>> components.recommended(components.example())
    'ccr'
    """
    scores = result.scores.loc[list(filter(result.predicts, result.chosen))]
    if scores.empty:
        return None
    if result.outcome.two_valued:  # AUC can tie where one model gets many more cases wrong
        wrong = misses.error_table(result)["wrong"][scores.index]
        top = str(scores["held_out"].idxmax())
        fewest = min(wrong[method] for method in scores.index if result.lead(top, method) == 0)
        scores = scores[wrong <= fewest + ERRORS * np.sqrt(fewest + 1)]
    best = str(scores["held_out"].idxmax())
    near = scores[scores["held_out"] >= scores["held_out"][best] - scores["error"][best]]
    ranked = near["held_out"].sort_values(ascending=False, kind="stable").index
    tied = [method for method in ranked if result.lead(best, method) == 0]
    if result.axis is not None:
        return min(tied, key=lambda method: not method.startswith(FULL))
    return min(tied, key=lambda method: (len(needed(result, method)), method != CORRELATED))


def accuracy(result: MethodComparison) -> tuple[pd.Series, float]:
    """Each method's held-out AUC or root mean squared error, and that of guessing."""
    scores, plan = result.scores["held_out"], result.plan
    if result.outcome.two_valued:
        return scores, plan.measure.chance
    spread = float(np.sqrt(plan.possible() / plan.rows.weights.sum()))
    return spread * (1 - scores).clip(lower=0) ** 0.5, spread


def needed(result: MethodComparison, method: str) -> list[str]:
    """The study's columns that a final model uses, the strongest first."""
    if result.steps:  # each step reads whole spectra
        return list(result.sources)
    strength = result.coefficients[method].dropna().abs().round(9)
    order = strength.sort_values(ascending=False, kind="stable").index
    return list(dict.fromkeys(result.sources[order]))


def kept_share(result: MethodComparison, method: str) -> pd.Series:
    """The share of the folds that kept each predictor."""
    if method not in METHODS:
        return pd.Series(1.0, result.labels.index)
    return result.counts.loc[[method]].droplevel(0).mean(axis=1) / result.plan.folds


def opposed(result: MethodComparison, method: str) -> list[str]:
    """The two largest terms, if together they vary less than either does alone."""
    top = result.coefficients[method].dropna().sort_values(key=abs, ascending=False).head(2)
    if len(top) < 2:
        return []
    (a, b), correlation = top, result.X[top.index].corr().to_numpy()[0, 1]
    return list(top.index) if a**2 + 2 * a * b * correlation < 0 else []


def leaders(result: MethodComparison, method: str) -> list[str]:
    """The few predictors that count most in a final model, if any stand out."""
    strength = result.coefficients[method].dropna().abs()
    strength = strength.sort_values(ascending=False, kind="stable")
    # On wide data, noise can earn a large coefficient, but seldom in most of the folds.
    stable = kept_share(result, method)[strength.index] > 0.5
    strong = strength.index[stable & (strength > LEADING_SHARE * strength.max())]
    few = len(strong) <= min(MOST_LEADERS, len(result.labels) - 1) and result.axis is None
    return list(strong) if few and result.predicts(method) and not result.offsets(method) else []
