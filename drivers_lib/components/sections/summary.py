"""What the comparison found, and the scores behind it."""

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.components.comparison import CORRELATED
from drivers_lib.components.result import ORDINARY, Analysis
from drivers_lib.components.sections import drivers, units
from drivers_lib.core.errors import listing
from drivers_lib.show.numbers import count, number
from drivers_lib.show.tables import Columns

ERRORS = 2  # a lead of fewer standard errors is a tie
SLIGHT = 0.002  # and so is one smaller than this
VERDICTS = {1: "better than", 0: "too close to call against", -1: "worse than"}


def opening(analysis: Analysis, title: str = "", note: str = "") -> None:
    rows, predictors = analysis.comparison.X.shape
    size = f"{count(rows, 'row')} and {count(predictors, 'predictor')}"
    show.title(title or f"Predicting {analysis.outcome}", f"CCR against PLS, on {size}")
    if any(_predicts(analysis, method) for method in analysis.comparison.methods):
        leaders = drivers.leaders(analysis) if _predicts(analysis, CORRELATED) else ""
        points = [drivers.finding(analysis), drivers.suppressors(analysis), units.finding(analysis)]
        headline, *rest = filter(None, [leaders, _verdict(analysis), *points, _ordinary(analysis)])
        show.findings(headline, rest)
    else:
        show.findings(
            f"Neither CCR nor PLS predicts {analysis.outcome} in held-out rows clearly better "
            "than chance.",
            ["The coefficients below describe this sample only: do not read them as drivers."],
        )
    if note:
        show.caution(note)


def scores(analysis: Analysis) -> None:
    measure, digits, ccr = analysis.measure, analysis.digits, analysis.finals[CORRELATED].nested
    rows = [
        {
            "method": analysis.name(method),
            "n_components": None if method == ORDINARY else choice.model.n_components_,
            "n_predictors": choice.model.support_.sum(),
            "training": analysis.comparison.training_score(choice.model),
            "held_out": choice.nested.score,
            "sd": choice.nested.sd,
            "squared_correlation": choice.nested.squared_correlation,
            "error_against_ccr": None if method == CORRELATED else choice.nested.error_against(ccr),
        }
        for method, choice in analysis.finals.items()
    ]
    columns: Columns = {
        "method": "Method",
        "n_components": ("Components", ".0f"),
        "n_predictors": ("Predictors", ",.0f"),
        "training": (f"Training {measure}", digits),
        "held_out": (f"Held-out {measure}", digits),
        "sd": ("SD across rounds", ".3f"),
        "squared_correlation": ("Squared correlation", digits),
        "error_against_ccr": ("SE of gap to CCR", ".3f"),
    }
    table = pd.DataFrame(rows)
    _score_chart(analysis, table.set_index("method")[["held_out"]])
    show.table(
        "models",
        table,
        "Each method's final model",
        {field: column for field, column in columns.items() if table[field].notna().any()},
        note=f"{_design(analysis)} Each fold is predicted by a model that was chosen and fitted "
        f"without it, so choosing does not flatter the held-out score. A gap of under {ERRORS} "
        "standard errors (SE) counts as a tie.",
    )
    _warn_of_limit(analysis)


def conventions(analysis: Analysis) -> None:
    """The parts of the method that depend on the data."""
    if analysis.comparison.two_valued:
        show.text(
            "The outcome has two values, so CCR uses a logistic fit with a small ridge in place",
            "of each regression, and PLS predicts the outcome coded as 0 and 1. AUC is the chance",
            f"that a held-out row with {analysis.outcome} outscores one without it in its fold:",
            "0.5 is chance, and 1 is perfect.",
        )
    else:
        show.text(
            "Held-out R² is the share of the outcome's variance that held-out predictions explain",
            "(1 − PRESS/SST): 1 is perfect, and below 0 is worse than the mean. Their squared",
            "correlation with the outcome is more lenient, since it forgives a wrong scale.",
        )
    if analysis.has_gaps:
        show.text(
            "Gaps are handled inside each fold, by EM under a normal model; a prediction fills",
            "a gap from the row's other predictors, dropped ones included. Where the rows are too",
            "few for that, a gap takes the predictor's mean.",
        )


def _score_chart(analysis: Analysis, held_out: pd.DataFrame) -> None:
    margin = ERRORS * np.array([choice.nested.error() for choice in analysis.finals.values()])
    score, measure = held_out["held_out"], f"Held-out {analysis.measure}"
    low, high = score - margin, np.minimum(score + margin, 1)
    show.chart(
        show.Chart("bar", held_out, measure, format=analysis.digits, low=low, high=high),
        f"{measure} of each method",
        note=f"Lines reach {ERRORS} standard errors each way. The methods share their folds, so a "
        "gap between two is often surer than the lines suggest.",
    )


def _design(analysis: Analysis) -> str:
    dealt = analysis.comparison.design.dealt
    return f"Nested cross-validation, {count(len(dealt), 'round')} of {dealt.max() + 1} folds."


def _warn_of_limit(analysis: Analysis) -> None:
    stopped = [
        analysis.name(method, within=True)
        for method, found in analysis.comparison.methods.items()
        if found.scores.index[0][0] > found.chosen.model.n_components_ == found.scores.index[-1][1]
    ]
    if stopped:
        show.text(
            f"The best number of components was the largest tried for {listing(stopped)}:",
            "a higher max_components may predict better.",
        )


def _predicts(analysis: Analysis, method: str) -> bool:
    held_out = analysis.finals[method].nested
    return held_out.score - 0.5 * analysis.comparison.two_valued > ERRORS * held_out.error()


def _lead(analysis: Analysis, method: str, other: str) -> int:
    """1 if `method` clearly predicts better than `other`, −1 if clearly worse, 0 for a tie."""
    ours, theirs = analysis.finals[method].nested, analysis.finals[other].nested
    gap = ours.score - theirs.score
    return int(np.sign(gap)) * (abs(gap) > max(ERRORS * ours.error_against(theirs), SLIGHT))


def _scored(analysis: Analysis, method: str) -> str:
    score = number(analysis.finals[method].nested.score, analysis.digits)
    return f"{analysis.name(method, within=True)} ({score})"


def _verdict(analysis: Analysis) -> str:
    rivals = [method for method in analysis.comparison.methods if method != CORRELATED]
    verdicts = [
        f"{words} {listing(_scored(analysis, method) for method in group)}"
        for lead, words in VERDICTS.items()
        if (group := [method for method in rivals if _lead(analysis, CORRELATED, method) == lead])
    ]
    score = number(analysis.finals[CORRELATED].nested.score, analysis.digits)
    if len(analysis.predictors) == 1:
        return (
            f"{analysis.listed([0])} alone predicts {analysis.outcome} with a held-out "
            f"{analysis.measure} of {score}. With one predictor, the methods do not differ."
        )
    return (
        f"{analysis.name(CORRELATED)} predicts {analysis.outcome} with a held-out "
        f"{analysis.measure} of {score}: {', and '.join(verdicts)}."
    )


def _ordinary(analysis: Analysis) -> str:
    name = analysis.name(ORDINARY)
    if len(analysis.predictors) == 1:
        return ""
    if ORDINARY not in analysis.finals:
        return f"{name} is left out: there are too few rows for this many predictors."
    return (
        f"{name} on all the predictors scores "
        f"{number(analysis.finals[ORDINARY].nested.score, analysis.digits)}: "
        f"{VERDICTS[_lead(analysis, ORDINARY, CORRELATED)]} {analysis.name(CORRELATED)}."
    )
