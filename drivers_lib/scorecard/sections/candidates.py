"""The sections on the candidate variables: their ranking, their selection and their bins."""

import pandas as pd

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.scorecard.result import Review
from drivers_lib.scorecard.sections import variables
from drivers_lib.scorecard.selection import Decision
from drivers_lib.show.numbers import count, number
from drivers_lib.show.tables import Columns

MOST_CHARTS = 30  # of the variables that were left out
MOST_SLIDES = 3  # of single variables
HIGH_VIF = 5
STEPS = {
    "selected": "selected",
    "forced": "forced in",
    "excluded": "forced out",
    "iv": "low IV",
    "correlation": "correlation",
    "significance": "significance",
    "sign": "sign",
}


def ranking(review: Review) -> None:
    show.heading("Which variables carry information")
    show.text(
        "Each variable is cut into bins. A bin's weight of evidence (WoE) is the logarithm of its",
        "share of the non-targets over its share of the targets. Information value (IV) sums that",
        "evidence over the bins: it is weak from 0.02, medium from 0.1, and strong from 0.3.",
    )
    table = _candidates(review)
    top = table.head(variables.MOST_BARS)
    spec = show.Chart(
        "bar",
        top.set_index("label")[["iv"]].rename(columns={"iv": "IV"}),
        "Information value",
        format=".3f",
        accented=~top["selected"].to_numpy(),
    )
    first = table.iloc[0]
    show.chart(
        spec,
        "Information value in the training sample"
        + f", for the first {len(top)} of {len(table)} variables" * (len(top) < len(table)),
        finding=f"{first['label']} carries the most information on its own."
        if first["iv"]
        else "No variable separates the outcomes.",
        note="Bars in the second colour are variables that the scorecard leaves out.",
        slide=True,
    )
    columns: Columns = {
        "label": "Variable",
        "iv": ("IV", ".3f"),
        "strength": "Strength",
        "bins": ("Bins", ".0f"),
        "trend": "Target rate across bins",
        "selected": "In the scorecard",
    }
    show.table(
        "information_value",
        table[["variable", *columns, "leak"]],
        "Every candidate, by information value",
        columns,
        marks={"strength": table["leak"]},
        note="Bins are chosen to suit the training rows, so even pure noise gets some IV. "
        "The number of bins leaves out those for missing values and special codes.",
    )


def _candidates(review: Review) -> pd.DataFrame:
    table = review.model.selection_log()
    evidence = [review.binner.evidence_[name] for name in table["variable"]]
    return table.assign(
        label=table["variable"].map(review.label),
        strength=table["iv"].map(variables.strength).mask(table["leak"], "possible leak"),
        bins=[each.bins.regular for each in evidence],
        trend=[each.trend if each.bins.ordered else "unordered" for each in evidence],
    )


def selection(review: Review) -> None:
    model, rules = review.model, review.model.rules
    show.heading("Selection")
    show.text(
        f"A variable leaves if its IV is below {rules.min_iv:g}; if its WoE correlates above",
        f"{rules.max_correlation:g} with a stronger variable's;",
        "if it adds nothing to the others when bins are found anew in each of five folds;"
        * (rules.max_p_value < 1),
        "or if its coefficient has the wrong sign. Only training rows take part.",
    )
    table = model.selection_log()
    table["label"] = table["variable"].map(review.label)
    table["decision"] = table["step"].map(STEPS)
    table["reason"] = [_reason(review, decision) for decision in model.selection]
    show.table(
        "selection",
        table,
        "Why each variable stayed or left",
        {"label": "Variable", "iv": ("IV", ".3f"), "decision": "Step", "reason": "Reason"},
        finding=f"The scorecard keeps {len(model.variables)} of {count(len(table), 'candidate')}.",
    )
    if model.variables:
        _coefficients(review)


def _reason(review: Review, decision: Decision) -> str:
    if decision.rival is None:
        return decision.reason
    return f"{decision.reason.removesuffix(f'{decision.rival}.')}{review.label(decision.rival)}."


def _coefficients(review: Review) -> None:
    table = review.model.coefficients()
    table["p"] = ["< 0.001" if p < 0.001 else number(p, ".3f") for p in table["p_value"]]
    columns: Columns = {
        "label": "Variable",
        "coefficient": ("Coefficient", ".3f"),
        "standard_error": ("Standard error", ".3f"),
        "z": ("z", ".1f"),
        "p": ("p", "s"),
        "vif": ("VIF", ".2f"),
    }
    show.table(
        "coefficients",
        table,
        "Logistic regression of the target on WoE",
        columns,
        marks={"vif": table["vif"] > HIGH_VIF},
        note="Alone, a variable would have a coefficient of −1; overlap with others usually draws "
        f"it towards zero. A variance inflation factor (VIF) above {HIGH_VIF} marks heavy overlap. "
        "Standard errors take the bins as given, so they are on the small side.",
    )


def chosen_bins(review: Review) -> None:
    if review.model.variables:
        show.heading("The variables in the scorecard")
    for place, variable in enumerate(review.model.variables):
        held_out = review.main.outcomes(variable.bins) if review.others else None
        evidence = review.binner.evidence_[variable.name]
        variables.woe_chart(evidence, variable.label, review.naming, slide=place < MOST_SLIDES)
        variables.woe_table(evidence, variable.label, review.naming, held_out=held_out)


def other_bins(review: Review) -> None:
    left = [decision for decision in review.model.selection if not decision.selected]
    if left:
        show.heading("The variables left out")
    # Such a variable may be an identifier, whose one bin would list people's values.
    if flat := [review.label(decision.variable) for decision in left if decision.iv == 0]:
        show.text(f"No split separates the outcomes in {listing(flat, most=30)}.")
    if len(left) - len(flat) > MOST_CHARTS:
        show.text(f"The {MOST_CHARTS} strongest have a chart as well as a table.")
    for place, decision in enumerate(decision for decision in left if decision.iv != 0):
        evidence = review.binner.evidence_[decision.variable]
        label = review.label(decision.variable)
        if place < MOST_CHARTS:
            variables.woe_chart(evidence, label, review.naming)
        variables.woe_table(
            evidence, label, review.naming, note=f"Left out. {_reason(review, decision)}"
        )
