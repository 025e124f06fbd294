"""The sections on the scorecard itself: its points, and the code that deploys it."""

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.data.codes import names_nobody
from drivers_lib.scorecard.estimator import Scorecard
from drivers_lib.scorecard.model import Model
from drivers_lib.scorecard.result import Validation, shown_points
from drivers_lib.scorecard.sections.wording import FIELDS, MOST_BARS, bin_names, inserted, target
from drivers_lib.scorecard.values import as_text


@show.section
def points(result: Validation) -> show.Exhibits:
    """The points of every bin, from which a reader can score any case.

    >>> from drivers_lib import scorecard
    >>> scorecard.points(scorecard.example()).tables["points"].frame["variable"].iloc[0]
    'checking_account'
    """
    model, scaling = result.model, result.model.scaling
    if not model.variables:
        return
    yield show.Heading("The scorecard")
    yield show.Text(
        "A case gets the points of one bin in each variable, and its score is their sum.",
        f"A score of {scaling.base_score:g} means odds of {scaling.base_odds:g} to 1 against",
        f"{target(result)}, and every {scaling.pdo:g} points more double those odds.",
        "The reasons given for a score are the variables that lost most against their best bin.",
    )
    names = {v.name: bin_names(result, v.bins, for_scoring=True) for v in model.variables}
    table = result.points
    table = table.assign(bin=[names[v][n] for v, n in table[["variable", "number"]].to_numpy()])
    unseen = "the model lacks" if result.filtered else "is not listed"
    note = show.sentences(
        "Counts and rates are the training sample's. [a, b) includes a but not b.",
        f"An unseen category is any that {unseen}.",
        _missing_codes(result),
    )
    yield from _chart_and_table(model, table, note)


def points_ranges(model: Model) -> pd.Series:
    """By label, widest first: the points between each variable's best and worst bins."""
    ranges = [np.ptp(v.points[v.seen]) for v in model.variables]
    series = pd.Series(ranges, [v.label for v in model.variables], dtype=float, name="Points")
    return series.sort_values(ascending=False, kind="stable")


def _chart_and_table(model: Model, table: pd.DataFrame, note: str) -> show.Exhibits:
    spec, ranges = ".0f" if model.scaling.whole_points else ".2f", points_ranges(model)
    yield show.Figure(
        show.Chart("bar", ranges.head(MOST_BARS).to_frame(), "Points", format=spec),
        "The points between a variable's best bin and its worst",
        finding=f"{ranges.index[0]} can move a score most: by {ranges.iloc[0]:{spec}} points.",
        slide=True,
    )
    missing = table["variable"].map({v.name: v.bins.missing for v in model.variables})
    empty = table[(table["count"] == 0) & (table["number"] >= missing)]
    for _, alike in empty.groupby(["variable", "woe"]):
        if len(alike) == 2:
            table = table.drop(alike.index[1])
            table.loc[alike.index[0], "bin"] = "Missing or unseen"
    table = inserted(
        table, "count", "heading", table["label"].mask(table["variable"].duplicated(), "")
    )
    fields = {"heading": "Variable"}, "bin", {"points": ("Points", spec)}, "count", "rate", "woe"
    yield show.Table("points", table, "Points for every bin", FIELDS.pick(*fields), note=note)


def _missing_codes(result: Validation) -> str:
    """The values that score as missing, since a reader with a raw row could not tell."""
    variables: dict[str, list[str]] = {}
    for variable in result.model.variables:
        codes = variable.bins.missing_codes
        if shown := [as_text(c) for c in codes if names_nobody(c) or not result.filtered]:
            variables.setdefault(", ".join(shown), []).append(variable.label)
    parts = [f"{codes} in {', '.join(labels)}" for codes, labels in variables.items()]
    return f"These count as missing: {'; '.join(parts)}." if parts else ""


@show.section
def deployment(
    card: Scorecard, dialect: str = "postgres", table: str = "applicants"
) -> show.Exhibits:
    """The scorecard as SQL, SAS and Python. A build writes these and model.json as files.

    >>> from drivers_lib import scorecard
    >>> scorecard.deployment(scorecard.example().card, "sqlite").exhibits[-1].filename
    'model.py'
    """
    files = {
        "model.sql": (f"a query for {dialect}", card.to_sql(dialect, table)),
        "model.sas": ("a SAS data step", card.to_sas(table)),
        "model.py": ("a Python function that imports nothing", card.to_python()),
    }
    yield show.Heading("Deployment")
    yield show.Text(
        "model.json holds the whole scorecard, for scoring files and monitoring. The code below",
        "is written from it, and reads raw rows: it applies the same missing codes, and matches",
        "categories whatever their letter case and spacing. Before going live, compare its scores",
        "with those of “drivers score” on your own rows. A rebuild replaces these files, so copy",
        "an approved model elsewhere.",
    )
    yield show.Attachment("model.json", card.model_.to_json())
    for name, (what, source) in files.items():
        yield show.Code(source, f"{name}: {what}")
        yield show.Attachment(name, source.rstrip("\n") + "\n")


@show.section
def overview(card: Scorecard) -> show.Exhibits:
    model = card.model_
    if leaks := leak_finding(model):
        yield show.Caution(leaks)
    if model.variables:
        note = "Counts and rates are the training sample's."
        yield from _chart_and_table(model, shown_points(model), note)
    else:
        yield show.Text(f"No variable passed selection: every case scores {model.base_points:g}.")


def leak_finding(model: Model) -> str:
    names = listing(
        model.labels.get(d.variable, d.variable) + (" (in the scorecard)" if d.selected else "")
        for d in model.selection
        if d.leak
    )
    return names and (
        f"Possible leakage: the outcome is all but given away by {names}. If that is only known "
        "after the outcome, take it out of the predictors before trusting any figure here."
    )
