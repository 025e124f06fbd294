"""For the analyst: what the comparison found, the scores behind it, and how the methods differ."""

import pandas as pd

from drivers_lib import show
from drivers_lib.components import misses
from drivers_lib.components.result import (
    CORRELATED,
    ERRORS,
    FULL,
    METHODS,
    ORDINARY,
    MethodComparison,
)
from drivers_lib.components.sections import drivers, spectra
from drivers_lib.components.sections.units import units_finding
from drivers_lib.components.sections.wording import (
    FIELDS,
    amounts_of,
    mid_sentence,
    names,
    split_cases,
    target,
    words,
)
from drivers_lib.core.errors import listing

VERDICTS = {1: "better than", 0: "too close to call against", -1: "worse than"}


@show.section
def technical_summary(result: MethodComparison) -> show.Exhibits:
    """The comparison's results, in statistical terms.

    >>> from drivers_lib import components
    >>> components.technical_summary(components.example()).exhibits[0].points[1][:35]
    'With every predictor it scores 0.61'
    """
    if any(map(result.predicts, METHODS)):
        yield show.Bullets(_findings(result))
    else:
        yield show.Text(
            f"Neither CCR nor PLS predicts {target(result)} in held-out rows clearly better than",
            "chance. Their coefficients describe this sample only: do not read them as drivers.",
        )


@show.section
def prediction(result: MethodComparison) -> show.Exhibits:
    """Each method's final model, and its scores.

    >>> from drivers_lib import components
    >>> components.prediction(components.example()).figures[0].caption
    'Held-out R² of each method'
    """
    plan, digits, table = result.plan, _digits(result), result.scores.rename(names(result))
    score, margin = table["held_out"], ERRORS * table.pop("error")
    low, high = score - margin, (score + margin).clip(upper=1)
    measure = f"Held-out {plan.measure.name}"
    yield show.Figure(
        show.Chart("bar", score.to_frame(), measure, format=digits, low=low, high=high),
        f"{measure} of each method",
        note=f"Lines reach {ERRORS} standard errors each way. The methods share their folds, so a "
        "gap between two is often surer than the lines suggest.",
    )
    table = table.reset_index()
    columns = FIELDS | {
        "training": (f"Training {plan.measure.name}", digits),
        "held_out": (measure, digits),
        "squared_correlation": ("Squared correlation", digits),
    }
    yield show.Table(
        "models",
        table,
        "Each method's final model",
        {field: columns[field] for field in table.dropna(axis=1, how="all").columns},
        note=f"Nested cross-validation, {show.count(len(plan.dealt), 'round')} of {plan.folds} "
        "folds. Each fold is predicted by a model that was chosen and fitted without it, so "
        f"choosing does not flatter the held-out score. A gap of under {ERRORS} standard errors "
        "(SE) counts as a tie.",
    )
    yield _errors(result)
    predictors, most = len(result.labels), result.curves.index[-1][1]
    if stopped := [m for m in METHODS if predictors > result.chosen[m].model.n_components_ == most]:
        yield show.Text(
            "The best number of components was the largest tried for",
            f"{listing(mid_sentence(names(result)[method]) for method in stopped)}:",
            "a higher max_components may predict better.",
        )


def properties() -> show.Table:
    """How CCR and PLS differ, on any data.

    >>> from drivers_lib import components
    >>> components.properties().frame["ignores_units"].tolist()
    [False, True]
    """
    columns = {
        "method": "Method",
        "ignores_units": "Same predictions in any units?",
        "correlated_components": "Components correlated?",
    }
    return show.Table(
        "properties",
        pd.DataFrame([("PLS", False, False), ("CCR", True, True)], columns=list(columns)),
        "Two differences, with fewer components than predictors",
        columns,
        note="Scaled PLS escapes the units by fixing one choice of them: a standard deviation.",
    )


@show.section
def method_notes(result: MethodComparison) -> show.Exhibits:
    """The parts of the method that depend on the data.

    >>> from drivers_lib import components
    >>> components.method_notes(components.example()).exhibits[0].words[:11]
    'Held-out R²'
    """
    yield show.Text(words(result).measure.format(target(result)))
    if not result.study.repeats:
        yield show.Text("Each row is taken to be a case of its own.")
    else:
        yield show.Text(split_cases(result) or result.study.repeats.explanation)
    if (panels := len(result.plan.panel_folds)) < result.plan.folds:
        yield show.Text(
            f"Each of the {result.plan.folds} folds is predicted from all the others. They are",
            f"pooled into {panels} panels to be scored, and to choose each one's model.",
        )
    if result.steps:
        yield show.Text(
            f"Spectra are preprocessed by {spectra.steps_words(result.steps)}. Nothing is learnt",
            "from a held-out row, and a missing channel is interpolated from its neighbours.",
        )
    if result.X.isna().any(axis=None):
        yield show.Text(
            "Gaps are handled inside each fold, by EM under a normal model; a prediction fills",
            "a gap from the row's other predictors, dropped ones included. Where the rows are too",
            "few for that, a gap takes the predictor's mean.",
        )


def _errors(result: MethodComparison) -> show.Table:
    table = misses.error_table(result).rename(names(result)).reset_index()
    if result.outcome.two_valued:
        note = f"Of {len(result.X):,} rows, each given its likelier category; a mean over rounds."
        return show.Table("errors", table, "Held-out errors", FIELDS.pick(*table), note=note)
    spec = amounts_of(result).format
    return show.Table(
        "errors",
        table,
        "Held-out errors, in the outcome's unit",
        FIELDS.pick("method", {"rmse": ("RMSE", spec), "bias": ("Bias", spec)}, "rpd"),
        note="Bias is the mean of predicted less observed. RPD is the outcome's standard deviation "
        "over the root mean squared error (RMSE).",
    )


def _findings(result: MethodComparison) -> list[str]:
    name, digits = names(result), _digits(result)
    score = {method: show.number(it.nested.score, digits) for method, it in result.chosen.items()}
    predicts = f"predicts {target(result)} with a held-out {result.plan.measure.name}"
    if len(result.labels) == 1:
        alone = f"{result.labels.iloc[0]} alone {predicts} of {score[CORRELATED]}."
        return [f"{alone} With one predictor, the methods do not differ."]
    rivals = {m: f"{mid_sentence(name[m])} ({score[m]})" for m in METHODS if m != CORRELATED}
    verdicts = [
        f"{verdict} {listing(group)}"
        for lead, verdict in VERDICTS.items()
        if (group := [rivals[m] for m in rivals if result.lead(CORRELATED, m) == lead])
    ]
    ordinary = "is left out: there are too few rows for this many predictors"
    if ORDINARY in score:
        verdict = VERDICTS[result.lead(ORDINARY, CORRELATED)]
        ordinary = f"on all the predictors scores {score[ORDINARY]}: {verdict} {name[CORRELATED]}"
    full = ""
    if FULL + CORRELATED in score:
        verdict = VERDICTS[result.lead(FULL + CORRELATED, CORRELATED)]
        full = f"With every predictor it scores {score[FULL + CORRELATED]}: {verdict} step-down."
    return [
        f"{name[CORRELATED]} {predicts} of {score[CORRELATED]}: {', and '.join(verdicts)}.",
        full,
        drivers.model_finding(result),
        drivers.suppressor_finding(result),
        units_finding(result),
        f"{name[ORDINARY]} {ordinary}.",
    ]


def _digits(result: MethodComparison) -> str:
    """A score's format: the third decimal matters near 1, and where it can decide a contest."""
    others = result.scores.drop(CORRELATED)
    fine = (others["held_out"] > 0.9) | (others["error_against_ccr"] < 0.005)
    return ".3f" if fine.any() else ".2f"
