"""The sections on the scorecard itself: its points, and the code that deploys it."""

from collections.abc import Hashable
from itertools import groupby

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.data.codes import names_nobody
from drivers_lib.data.labels import Labels
from drivers_lib.scorecard.estimator import Scorecard
from drivers_lib.scorecard.model import Characteristic, Model
from drivers_lib.scorecard.reasons import in_words
from drivers_lib.scorecard.result import Validation
from drivers_lib.scorecard.scored import shown_points
from drivers_lib.scorecard.sections.variables import against_rates
from drivers_lib.scorecard.sections.wording import (
    MOST_BARS,
    Terms,
    bin_names,
    inserted,
    span,
    target,
    terms,
    terms_of,
    training_base,
)
from drivers_lib.scorecard.values import as_text
from drivers_lib.show.tables import Field

MOST_ROWS_ON_SLIDES = 45  # a longer table goes to the deck's appendix, for its best and worst bins
MOST_NOTES = 3


@show.section
def points(result: Validation) -> show.Exhibits:
    """What decides the score, and the points from which a reader can score any case.

    >>> from drivers_lib import scorecard
    >>> scorecard.points(scorecard.example()).tables["points"].frame["variable"].iloc[0]
    'checking_account'
    """
    model, scaling = result.model, result.model.scaling
    if not model.variables:
        return
    base = training_base(result)
    names = {v.name: bin_names(result, v.bins, for_scoring=True) for v in model.variables}
    table, columns = _condensed(model, result.points, names), _columns(model, terms(result))
    whole = len(table) <= MOST_ROWS_ON_SLIDES
    low, high = (sum(end(v.points[v.seen]) for v in model.variables) for end in (min, max))
    answer = f"Each variable gives points, which add up to a score from {span(low, high, '.0f')}"
    yield show.Heading(deciders(model), name="variables")
    yield _ranges_chart(model, base)
    if result.monitoring:  # where this section is in the appendix, and no other has the WoE
        columns |= terms(result).fields.pick("woe")
    yield show.Heading(answer, name="points")
    yield show.Text(
        "A case falls in one bin, or group of values, of each variable, and gets its points.",
        f"A score of {scaling.base_score:g} means odds of {scaling.base_odds:g} to 1 against",
        f"{target(result)}, and every {scaling.pdo:g} points more double those odds.",
    )
    if not result.monitoring:
        yield _extremes(result, "" if whole else f"{answer}.")
        yield _example(result)
    against = against_rates(result, model.variables) if result.developed else []
    unseen = "the model lacks" if result.filtered else "is not listed"
    note = show.sentences(
        "Counts and rates are the training sample's. [a, b) includes a but not b.",
        f"An unseen category is any that {unseen}.",
        _missing_codes(result),
        *against[:MOST_NOTES],
        "The appendix explains other such bins." if against[MOST_NOTES:] else "",
    )
    yield show.Table(
        "points",
        table,
        "Points for every bin",
        columns,
        finding=f"{answer}." if whole else "",
        note=note,
        base=base,
        slide=whole or "appendix",
        folded=not result.monitoring,
    )


def deciders(model: Model) -> str:
    """Variables whose bars read the same share a place."""
    level = groupby(_widest_first(model), lambda v: format(_range(v), _format(model)))
    first, *others = ([variable.label for variable in same] for _, same in level)
    if len(first) > 1:
        return f"{listing(first, most=3)} move the score most"
    if not others:
        return f"{first[0]} alone decides the score"
    return f"{first[0]} moves the score most, then {listing(others[0], most=3)}"


def _range(variable: Characteristic) -> float:
    return float(np.ptp(variable.points[variable.seen]))


def _widest_first(model: Model) -> list[Characteristic]:
    return sorted(model.variables, key=_range, reverse=True)


def _format(model: Model) -> str:
    return ".0f" if model.scaling.whole_points else ".2f"


def _ranges_chart(model: Model, base: str = "") -> show.Figure:
    top = _widest_first(model)[:MOST_BARS]
    ranges = pd.DataFrame({"Points": [_range(v) for v in top]}, [v.label for v in top])
    return show.Figure(
        show.Chart("bar", ranges, "Points", format=_format(model)),
        "How far each variable can move a score, from its worst value to its best",
        finding=f"{deciders(model)}.",
        base=base,
        slide=True,
    )


def _seen_points(result: Validation, variable: Characteristic) -> pd.Series:
    names = pd.Index(map(in_words, bin_names(result, variable.bins)))
    return pd.Series(variable.points, names, name="Points")[variable.seen]


def _extremes(result: Validation, finding: str) -> show.Table:
    rows, points = [], ("Points", _format(result.model))
    for variable in _widest_first(result.model):
        own = _seen_points(result, variable)
        ends = own.idxmin(), own.min(), own.idxmax(), own.max()
        rows.append((variable.name, variable.label, *ends))
    return show.Table(
        "best_and_worst",
        pd.DataFrame(rows, columns=["variable", "label", "worst", "fewest", "best", "most"]),
        "The values that earn each variable's fewest and most points",
        {"label": "Variable", "worst": "Worst", "fewest": points, "best": "Best", "most": points},
        finding=finding,
        base=training_base(result),
        slide=bool(finding),
        folded=True,
    )


def _example(result: Validation) -> show.Figure:
    variable, spec = _widest_first(result.model)[0], _format(result.model)
    own = _seen_points(result, variable)
    return show.Figure(
        show.Chart("bar", own.to_frame(), "Points", format=spec),
        f"The points for {variable.label}",
        finding=f"{variable.label} gives from {span(own.min(), own.max(), spec)} points.",
    )


def _condensed(model: Model, table: pd.DataFrame, names: dict[str, list[str]]) -> pd.DataFrame:
    """With each variable named once, and one row for empty bins that score alike."""
    table = table.assign(bin=[names[v][n] for v, n in table[["variable", "number"]].to_numpy()])
    missing = table["variable"].map({v.name: v.bins.missing for v in model.variables})
    empty = table[(table["count"] == 0) & (table["number"] >= missing)]
    for _, alike in empty.groupby(["variable", "woe"]):
        if len(alike) == 2:
            table = table.drop(alike.index[1])
            table.loc[alike.index[0], "bin"] = "Missing or unseen"
    headings = table["label"].mask(table["variable"].duplicated(), "")
    return inserted(table, "count", "heading", headings)


def _columns(model: Model, words: Terms) -> dict[Hashable, Field]:
    points = {"points": ("Points", _format(model))}
    return words.fields.pick({"heading": "Variable"}, "bin", points, "count", "rate")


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
def overview(card: Scorecard) -> show.Exhibits:
    model = card.model_
    if leaks := leak_finding(model):
        yield show.Caution(leaks)
    if model.variables:
        note = "Counts and rates are the training sample's."
        yield _ranges_chart(model)
        names = {v.name: v.bins.labels(unit=v.unit) for v in model.variables}
        table, words = (
            _condensed(model, shown_points(model), names),
            terms_of(model, Labels({}, {})),
        )
        columns = _columns(model, words) | words.fields.pick("woe")
        yield show.Table("points", table, "Points for every bin", columns, note=note)
    else:
        yield show.Text(f"No variable passed selection: every case scores {model.base_points:g}.")


def leak_finding(model: Model) -> str:
    leaks = [decision for decision in model.selection if decision.leak]
    used = [decision for decision in leaks if decision.selected]
    names = listing(model.labels.get(each.variable, each.variable) for each in used or leaks)
    if not used:
        return names and f"The outcome is all but given away by {names} (not in the scorecard)."
    return (
        f"The outcome is all but given away by {names} (in the scorecard). If that is only known "
        "after the outcome, take it out of the predictors before trusting any figure here."
    )
