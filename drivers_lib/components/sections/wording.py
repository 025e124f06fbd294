"""The words and formats that the sections share."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from drivers_lib import show
from drivers_lib.components import advice, misses
from drivers_lib.components.result import (
    CORRELATED,
    FULL,
    METHODS,
    ORDINARY,
    SCALED,
    UNSCALED,
    MethodComparison,
)
from drivers_lib.core.outcome import Family
from drivers_lib.data.numerals import FRACTION
from drivers_lib.show.amounts import Amounts, amount_format

MOST_ROWS, LEADING = 25, 10  # an exhibit with more predictors than the first shows the second
FIELDS = show.Fields(
    label="Predictor",
    method="Method",
    n_components=("Components", ".0f"),
    n_predictors=("Predictors", ",.0f"),
    sd=("SD across rounds", ".3f"),
    squared_correlation=("Squared correlation", ".3f"),
    error_against_ccr=("SE of gap to CCR", ".3f"),
    kept_share=("Trials that chose it", ".0%"),
    weight=("Weight (strongest = 100)", ".0f"),
    way="The prediction",
    row=("Row", "d"),
    id="Case",
    category="Category",
    flag="Caution",
    observed="Observed",
    wrong=("Rows in the wrong category", ",.1f"),
    rpd=("RPD", ".1f"),
    role="Role",
    first=("First component", ".2f"),
    second=("Second component", ".2f"),
    covariance="Covariance with the outcome",
    slope="Covariance ÷ variance",
)


@dataclass(frozen=True)
class ComponentWords:
    ccr: str
    ordinary: str
    measure: str  # what the score means, with a place for the outcome
    like_scaled_pls: str = ""  # ends a sentence about one component
    units: str = ""
    equations: str = ""


FAMILIES = {
    Family.LINEAR: ComponentWords(
        ccr="CCR",
        ordinary="OLS",
        measure="Held-out R² is the share of the outcome's variance that held-out predictions "
        "explain (1 − PRESS/SST): 1 is perfect, and below 0 is worse than the mean. Their squared "
        "correlation with the outcome is more lenient, since it forgives a wrong scale.",
        like_scaled_pls=", and CCR is the same model",
    ),
    Family.LOGISTIC: ComponentWords(
        ccr="CCR-logistic",
        ordinary="Logistic regression",
        measure="The outcome has two values, so CCR uses a logistic fit with a small ridge in "
        "place of each regression, and PLS predicts the outcome coded as 0 and 1. AUC is the "
        "chance that a held-out row with {} outscores one without it in its fold: 0.5 is chance, "
        "and 1 is perfect.",
        units="Logistic coefficients are in log odds and PLS's are not, so compare their patterns "
        "rather than their sizes.",
        equations="Logistic models give log odds, and PLS a value near 0 or 1.",
    ),
}


def words(result: MethodComparison) -> ComponentWords:
    return FAMILIES[result.outcome.family]


def names(result: MethodComparison) -> dict[str, str]:
    """Each method's name."""
    pls = {UNSCALED: "Unscaled PLS", SCALED: "Scaled PLS"}
    name = pls | {CORRELATED: words(result).ccr, ORDINARY: words(result).ordinary}
    return name | {FULL + method: f"Full {mid_sentence(name[method])}" for method in METHODS}


def amounts_of(result: MethodComparison) -> Amounts:
    """How a numeric outcome's predictions and errors are written."""
    unit, (scores, guess) = result.study.codebook[result.study.target].unit, advice.accuracy(result)
    spec = amount_format(max(scores.min(), guess / 1000), fraction=unit == FRACTION)
    return Amounts(spec, "" if unit == FRACTION else unit)


def split_cases(result: MethodComparison) -> str:
    """A warning, where given folds part the rows of a case."""
    if not (repeats := result.study.repeats):
        return ""
    parted = (pd.Series(result.plan.dealt[0]).groupby(repeats.ids.to_numpy()).nunique() > 1).sum()
    if not parted:
        return ""
    return (
        f"The fold column parts the rows of {show.count(parted, 'case')} measured more than once, "
        "so new cases may be predicted less well than stated."
    )


def mid_sentence(name: str) -> str:
    return name[0].lower() + name[1:] if name[1].islower() else name


def target(result: MethodComparison) -> str:
    return f"“{result.outcome.label}”" if result.outcome.answer else result.outcome.label


def leading(
    result: MethodComparison, table: pd.DataFrame, strength: pd.Series
) -> tuple[pd.DataFrame, str]:
    """The table's strongest rows with their labels, and a note if some were left out."""
    order = strength.round(9).sort_values(ascending=False, kind="stable").index
    rows = result.labels.to_frame().join(table).loc[order].reset_index(names="predictor")
    if len(rows) <= MOST_ROWS:
        return rows, ""
    return rows.head(LEADING), f"{LEADING} of {show.count(len(rows), 'predictor')} are shown."


def places(coefficients: ArrayLike) -> str:
    """A format that gives the largest of some standardized coefficients two or three digits."""
    largest = np.abs(np.nan_to_num(coefficients)).max()
    return f",.{4 - np.searchsorted([0.01, 0.1, 10, 100], largest)}f"


def margin_finding(result: MethodComparison, method: str) -> str:
    margin = amounts_of(result).change(misses.margin(result, method), "")
    return f"About {misses.COVERAGE:.0%} of predictions are within {margin} of the truth"
