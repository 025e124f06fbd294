"""The sections on the candidate variables: their ranking, their selection and their bins."""

import pandas as pd

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.scorecard.binner import WoEBinner
from drivers_lib.scorecard.fitted import Decision
from drivers_lib.scorecard.model import Characteristic
from drivers_lib.scorecard.result import Validation
from drivers_lib.scorecard.sections.edits import manual_edits
from drivers_lib.scorecard.sections.variables import strength, woe_chart, woe_table
from drivers_lib.scorecard.sections.wording import (
    FIELDS,
    MOST_BARS,
    base_line,
    bin_names,
    terms,
    training_base,
    where,
)

MOST_CHARTS = 30  # of the variables that were left out
HIGH_VIF = 5
STEPS = {"forced": "forced in", "excluded": "forced out", "iv": "low IV", "size": "no room"}
JOINT = (
    "All variables are fitted together, in one penalised logistic regression on fine bins. The "
    "data decide how smooth each effect is, and it is then merged into a few bins that follow a "
    "trend. So a variable's points say what it adds to the others, where its WoE says what it "
    "tells alone. A variable leaves if it adds no more than chance, by a bar that rises with the "
    "number of candidates; if it nearly copies another; or if its points run against its rates."
)
INFORMATION = FIELDS.pick(
    "label",
    "iv",
    {"strength": "Strength", "bins": ("Bins", ".0f"), "trend": "Rate across bins"},
)


@show.section
def candidates(result: Validation) -> show.Exhibits:
    """Each candidate's IV and why it stayed or left; then the fit, any edits, and the chosen bins.

    >>> from drivers_lib import scorecard
    >>> list(scorecard.candidates(scorecard.example()).tables)[:4]
    ['information_value', 'selection', 'coefficients', 'ladder']
    """
    log = result.model.selection_log()
    log["label"] = log["variable"].map(result.label)
    yield from _information(_described(result.binner, log), result)
    yield from _selection(result, log)
    if result.model.variables:
        yield _coefficients(result)
        yield from _ladder(result)
    yield from manual_edits(result)
    if result.model.variables:
        yield show.Heading("The variables in the scorecard", name="bins")
    for variable in result.model.variables:
        evidence = result.binner.evidence_[variable.name]
        yield woe_chart(evidence, variable.label, result)
        yield woe_table(evidence, variable.label, result, note=_against_woe(result, variable))


def _described(binner: WoEBinner, table: pd.DataFrame) -> pd.DataFrame:
    evidence = [binner.evidence_[name] for name in table["variable"]]
    return table.assign(
        strength=table["iv"].map(strength).mask(table["leak"], "possible leak"),
        bins=[each.bins.regular for each in evidence],
        trend=[each.trend if each.bins.ordered else "unordered" for each in evidence],
    )


def _bars(table: pd.DataFrame, accented: pd.Series | None = None) -> show.Chart:
    values = table.set_index("label")["iv"].to_frame("IV")
    return show.Chart("bar", values, "Information value", format=".3f", accented=accented)


def _information(table: pd.DataFrame, result: Validation) -> show.Exhibits:
    words = terms(result)
    yield show.Heading("Which variables carry information", name="information")
    yield show.Text(
        "Each variable is cut into bins. A bin's weight of evidence (WoE) is the logarithm of its",
        f"share of the {words.goods} over its share of the {words.bads}. Information value (IV)",
        "sums that evidence: it is weak from 0.02, medium from 0.1, and strong from 0.3.",
    )
    top, first = table.head(MOST_BARS), table.iloc[0]
    some = f", for the first {len(top)} of {len(table)} variables" if len(top) < len(table) else ""
    yield show.Figure(
        _bars(top, ~top["selected"]),
        f"Information value in the training sample{some}",
        finding=f"{first['label']} carries the most information on its own."
        if first["iv"]
        else "No variable separates the outcomes.",
        note="Bars in the second colour are variables that the scorecard leaves out.",
        base=training_base(result),
        slide=True,
    )
    columns = FIELDS.pick(INFORMATION, "selected")
    yield show.Table(
        "information_value",
        table[["variable", *columns, "leak"]],
        "Every candidate, by information value",
        columns,
        marks={"strength": table["leak"]},
        note="Bins are chosen to suit the training rows, so even pure noise gets some IV. "
        "The number of bins leaves out those for missing values and special codes.",
    )


def _selection(result: Validation, log: pd.DataFrame) -> show.Exhibits:
    model, rules = result.model, result.model.rules
    tested = "if it adds nothing to the others when bins are found anew in each of five folds;"
    yield show.Heading("Selection", name="selection")
    classic = show.sentences(
        f"A variable leaves if its IV is below {rules.min_iv:g}; if its WoE correlates above",
        f"{rules.max_correlation:g} with a stronger variable's;",
        tested if rules.max_p_value < 1 else "",
        "or if its coefficient has the wrong sign.",
    )
    yield show.Text(
        JOINT if rules.fit_method == "joint" else classic, "Only training rows take part."
    )
    reasons = [_reason(result, decision) for decision in model.selection]
    kept = f"{len(model.variables)} of {show.count(len(log), 'candidate')}"
    yield show.Table(
        "selection",
        log.assign(decision=log["step"].replace(STEPS), reason=reasons),
        "Why each variable stayed or left",
        FIELDS.pick("label", "iv", {"decision": "Step"}, "reason"),
        finding=f"The scorecard keeps {kept}.",
    )


def _reason(result: Validation, decision: Decision) -> str:
    if decision.rival is None:
        return decision.reason
    return f"{decision.reason.removesuffix(f'{decision.rival}.')}{result.label(decision.rival)}."


def _against_woe(result: Validation, variable: Characteristic) -> str:
    table, names = result.against_woe, bin_names(result, variable.bins)
    return show.sentences(
        *(
            f"“{names[row['number']]}” gets {'more' if row['woe'] < 0 else 'fewer'} points than "
            f"its WoE suggests, since {result.label(row['rival'])} already counts that."
            for row in table[table["variable"] == variable.name].to_dict("records")
        )
    )


def _ladder(result: Validation) -> show.Exhibits:
    if len(table := result.ladder) < 2:
        return
    table = table.assign(label=table["variable"].map(result.label))
    top, last = table.head(MOST_BARS), table["gini"].iloc[-1]
    enough = int(table["size"][table["gini"] >= min(last, 0.95 * last)].iloc[0])
    bars = top.set_index(top["size"].astype(str) + ". " + top["label"])[["gini"]]
    yield show.Heading("What each further variable adds", name="ladder")
    yield show.Figure(
        show.Chart(
            "bar", bars.set_axis(["Gini"], axis=1), "Gini", format=".3f", muted=~top["selected"]
        ),
        f"Gini in {where(result)}, with each variable and those above it",
        finding=f"The first {enough} of {len(table)} variables give 95% of the Gini of them all.",
        note=show.sentences(
            "The order is set by the training rows, and the points are rescaled at each step.",
            "" if table["selected"].all() else "Grey bars are beyond the scorecard's size limit.",
        ),
        base=base_line(result),
    )
    size, added = {"size": ("Variables", ".0f")}, {"added": ("Added", "+.3f")}
    columns = FIELDS.pick(size, "label", "gini", added, "selected")
    yield show.Table("ladder", table, "Gini by number of variables", columns, folded=True)


def _coefficients(result: Validation) -> show.Table:
    table = result.model.coefficients()
    if result.model.rules.fit_method == "joint":
        columns = FIELDS.pick("label", {"vif": ("VIF", ".2f")})
        if table["coefficient"][1:].count():
            columns["coefficient"] = ("Coefficient of WoE", ".3f")
        return show.Table(
            "coefficients",
            table[1:],
            "How much the variables' points overlap",
            columns,
            marks={"vif": table["vif"][1:] > HIGH_VIF},
            note=f"A variance inflation factor (VIF) above {HIGH_VIF} marks heavy overlap. Only a "
            "variable whose bins a person set has a single coefficient.",
        )
    fitted = {"coefficient": ("Coefficient", ".3f"), "standard_error": ("Standard error", ".3f")}
    return show.Table(
        "coefficients",
        table.assign(
            p=["< 0.001" if p < 0.001 else show.number(p, ".3f") for p in table["p_value"]]
        ),
        "Logistic regression of the outcome on WoE",
        FIELDS.pick("label", fitted, {"z": ("z", ".1f"), "p": ("p", "s"), "vif": ("VIF", ".2f")}),
        marks={"vif": table["vif"] > HIGH_VIF},
        note="Alone, a variable would have a coefficient of −1; overlap with others usually draws "
        f"it towards zero. A variance inflation factor (VIF) above {HIGH_VIF} marks heavy overlap. "
        "Standard errors take the bins as given, so they are on the small side.",
    )


@show.section
def other_bins(result: Validation) -> show.Exhibits:
    """The bins of each variable that was left out, if any was.

    >>> from drivers_lib import scorecard
    >>> list(scorecard.other_bins(scorecard.example()).tables)
    ['woe_residence']
    """
    left = [decision for decision in result.model.selection if not decision.selected]
    if left:
        yield show.Heading("The variables left out", name="other_bins")
    # Such a variable may be an identifier, whose one bin would list people's values.
    if flat := [result.label(decision.variable) for decision in left if decision.iv == 0]:
        yield show.Text(f"No split separates the outcomes in {listing(flat, most=30)}.")
    if len(left) - len(flat) > MOST_CHARTS:
        yield show.Text(f"The {MOST_CHARTS} strongest have a chart as well as a table.")
    for place, decision in enumerate(decision for decision in left if decision.iv != 0):
        evidence = result.binner.evidence_[decision.variable]
        label = result.label(decision.variable)
        if place < MOST_CHARTS:
            yield woe_chart(evidence, label, result)
        yield woe_table(evidence, label, result, note=f"Left out. {_reason(result, decision)}")


@show.section
def overview(binner: WoEBinner) -> show.Exhibits:
    iv = binner.iv_.sort_values(ascending=False, kind="stable")
    table = iv.to_frame("iv").assign(variable=iv.index, label=iv.index)
    table = _described(binner, table.assign(leak=iv.index.isin(binner.leaks_)))
    yield show.Figure(_bars(table.head(MOST_BARS)), "Information value")
    yield show.Table("information_value", table, "Each variable's bins", INFORMATION)
