"""One variable's weights of evidence, as a table and as a chart."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.text import Annotation
from sklearn.utils.validation import check_is_fitted

from drivers_lib import show
from drivers_lib.core.disclosure import FEWEST_PEOPLE
from drivers_lib.scorecard.binner import WoEBinner, check_names
from drivers_lib.scorecard.estimator import Scorecard
from drivers_lib.scorecard.evidence import Evidence
from drivers_lib.scorecard.result import Validation
from drivers_lib.scorecard.sections.wording import Terms, bin_names, terms
from drivers_lib.show import charts, theme

# Siddiqi's rule of thumb: the least IV that earns each word.
STRENGTHS = {"strong": 0.3, "medium": 0.1, "weak": 0.02, "negligible": -np.inf}
TARGETS = Terms("targets", "non-targets", "target rate")  # a binner alone has no name for them


def strength(iv: float) -> str:
    return next(word for word, least in STRENGTHS.items() if iv >= least)


@theme.plotting()
def plot_woe(fitted: WoEBinner | Scorecard, variable: str, ax: Axes | None = None) -> Axes:
    """The weight of evidence of each of a variable's bins.

    >>> from drivers_lib import scorecard
    >>> scorecard.plot_woe(scorecard.example().card, "duration").get_xlabel()[:18]
    'Weight of evidence'
    """
    check_is_fitted(fitted)
    known: dict[str, Evidence]
    if isinstance(fitted, Scorecard) and not hasattr(fitted, "binner_"):  # it was loaded
        known = {each.name: each for each in fitted.model_.variables}
    else:
        known = (fitted if isinstance(fitted, WoEBinner) else fitted.binner_).evidence_
    check_names("variable", [variable], known)
    earlier, bars = len(ax.texts) if ax else 0, _bars(known[variable].table(), TARGETS)
    ax = charts.draw(replace(bars, x_label=""), ax)
    ax.set_xlabel("Weight of evidence\n(negative: more targets)")  # short enough for a panel
    labels = fitted.model_.labels if isinstance(fitted, Scorecard) else {}
    ax.set_title(labels.get(variable, variable))
    # In narrow axes, a value left of its bar would run into the bins' names.
    for value in ax.texts[earlier:]:
        value.set_in_layout(True)
        if isinstance(value, Annotation) and value.xy[0] < 0:
            value.xy = (0, value.xy[1])
            value.set(x=3, horizontalalignment="left")
    return ax


def woe_chart(evidence: Evidence, label: str, result: Validation | None = None) -> show.Figure:
    table, caption = _shown(evidence, result), f"Weight of evidence by bin: {label}"
    words = terms(result) if result else TARGETS
    finding = _finding(evidence, table, label, words)
    return show.Figure(_bars(table, words), caption, finding=finding)


def woe_table(
    evidence: Evidence, label: str, result: Validation | None = None, *, note: str = ""
) -> show.Table:
    """A variable of the scorecard also gets its rates in any held-out sample."""
    table = _shown(evidence, result).assign(variable=evidence.name)
    words = terms(result) if result else TARGETS
    columns = words.fields.pick("bin", "count", "share", "targets", "rate", "woe", "iv")
    for variable in result.model.variables if result else ():
        if variable.name == evidence.name:
            table["points"], columns["points"] = pd.Series(variable.points), ("Points", ".0f")
    if result and result.others and "points" in table:
        table["held_out_rate"] = result.main.rates(evidence.bins)
        columns["held_out_rate"] = ("Held-out rate", ".1%")
    if (table["flag"] != "").any():
        columns["flag"] = "Note"
    if len(table) < len(evidence.table()):
        note = show.sentences(note, f"Bins of under {FEWEST_PEOPLE} cases are not shown.")
    caption = f"Bins of {label} (IV {show.number(evidence.iv, '.3f')}, {strength(evidence.iv)})"
    return show.Table(f"woe_{evidence.name}", table, caption, columns, note=note)


def against_rates(result: Validation, variables: Sequence[Evidence]) -> list[str]:
    """A sentence for each of their bins that outscores a safer one, from the clearest."""
    names = {each.name: bin_names(result, each.bins) for each in variables}
    return [
        f"In {result.label(name)}, “{names[name][number]}” gets more points than "
        f"“{names[name][safer]}” despite a higher {terms(result).rate}, since "
        f"{result.label(rival)} already counts that risk."
        for name, number, safer, _, rival in result.against_woe.to_numpy()
        if name in names
    ]


def _shown(evidence: Evidence, result: Validation | None) -> pd.DataFrame:
    table = evidence.table()
    if result is None:
        return table
    table = table.assign(bin=pd.Series(bin_names(result, evidence.bins)))
    return table[~result.training.thin(evidence.bins)[table.index]]


def _finding(evidence: Evidence, table: pd.DataFrame, label: str, words: Terms) -> str:
    """Where the target is rarest and commonest, among the bins large enough to have a WoE."""
    table = table[table["rate"].notna() & ~evidence.too_few[table.index]]
    if table["rate"].nunique() < 2:
        return f"{label} does not separate the outcomes."
    low, high = (
        f"{row['rate']:.1%} ({row['bin']})" if len(row["bin"]) <= 30 else f"{row['rate']:.1%}"
        for row in (table.iloc[table["rate"].argmin()], table.iloc[table["rate"].argmax()])
    )
    return f"{label}: the {words.rate} runs from {low} to {high}."


def _bars(table: pd.DataFrame, words: Terms) -> show.Chart:
    woe = table.set_index("bin")["woe"].to_frame("WoE")
    axis = f"Weight of evidence (negative where {words.bads} are more common)"
    return show.Chart("bar", woe, axis, format=".2f", accented=table["woe"].to_numpy() < 0)
