"""One variable's weights of evidence, as a table and as a chart."""

from typing import Any

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.core.disclosure import FEWEST_PEOPLE
from drivers_lib.data.labels import Labels
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.evidence import Evidence
from drivers_lib.scorecard.sections.naming import Naming
from drivers_lib.show.numbers import number
from drivers_lib.show.tables import Columns

# Siddiqi's rule of thumb: the least IV that earns each word.
STRENGTHS = {"strong": 0.3, "medium": 0.1, "weak": 0.02, "negligible": -np.inf}
MOST_BARS = 25  # in a chart with one for each variable
WOE_COLUMNS: Columns = {
    "bin": "Bin",
    "count": ("Count", ",.0f"),
    "share": ("Share", ".1%"),
    "targets": ("Targets", ",.0f"),
    "rate": ("Target rate", ".1%"),
    "woe": ("WoE", ".3f"),
    "iv": ("IV", ".3f"),
}


def strength(iv: float) -> str:
    return next(word for word, least in STRENGTHS.items() if iv >= least)


def bin_labels(bins: Bins, labels: Labels | None = None) -> list[str]:
    """Each bin's name, with the values' labels in place of their codes."""
    if labels is None or bins.groups is None or not labels.values.get(bins.name):
        return bins.labels()
    groups = [[labels.of_value(bins.name, value) for value in group] for group in bins.groups]
    return bins.model_copy(update={"groups": groups}).labels()


def woe_frame(evidence: Evidence, naming: Naming | None = None) -> pd.DataFrame:
    table = evidence.table()
    if naming is None:
        return table
    table["bin"] = pd.Series(naming.bins(evidence.bins))
    return table[~naming.thin(evidence.bins)[table.index]]


def woe_finding(evidence: Evidence, label: str = "", naming: Naming | None = None) -> str:
    """Where the target is rarest and commonest, among the bins large enough to have a WoE."""
    table = woe_frame(evidence, naming).dropna(subset="rate")
    table = table[~table["flag"].str.contains("too few rows")]
    label = label or evidence.name
    if table["rate"].nunique() < 2:
        return f"{label} does not separate the outcomes."
    low, high = (table.loc[place] for place in (table["rate"].idxmin(), table["rate"].idxmax()))
    where = [f" ({row['bin']})" if len(row["bin"]) <= 30 else "" for row in (low, high)]
    return (
        f"{label}: the target rate runs from {low['rate']:.1%}{where[0]} "
        f"to {high['rate']:.1%}{where[1]}."
    )


def woe_spec(evidence: Evidence, naming: Naming | None = None) -> show.Chart:
    """The chart's record; `show.charts.draw` makes axes of it."""
    table = woe_frame(evidence, naming)
    woe = table.set_index("bin")[["woe"]].rename(columns={"woe": "WoE"})
    axis = "Weight of evidence (negative where the target is more common)"
    return show.Chart("bar", woe, axis, format=".2f", accented=table["woe"].to_numpy() < 0)


def woe_chart(
    evidence: Evidence, label: str = "", naming: Naming | None = None, **options: Any
) -> None:
    """`options` go to `show.chart`."""
    options.setdefault("finding", woe_finding(evidence, label, naming))
    caption = f"Weight of evidence by bin: {label or evidence.name}"
    show.chart(woe_spec(evidence, naming), caption, **options)


def woe_table(
    evidence: Evidence,
    label: str = "",
    naming: Naming | None = None,
    *,
    name: str = "",
    held_out: np.ndarray | None = None,
    **options: Any,
) -> None:
    """Recorded as `name`, or else as woe_VARIABLE. `options` go to `show.table`.

    `held_out` has other rows' non-targets and targets in each bin, whose rates are shown too.
    """
    table = woe_frame(evidence, naming).assign(variable=evidence.name)
    columns = dict(WOE_COLUMNS)
    if held_out is not None:
        table["held_out_rate"] = pd.Series(held_out[:, 1]) / held_out.sum(axis=1)
        columns["held_out_rate"] = ("Held-out rate", ".1%")
    if (table["flag"] != "").any():
        columns["flag"] = "Note"
    if naming and naming.thin(evidence.bins).any():
        thin = f"Bins of under {FEWEST_PEOPLE} cases are not shown."
        options["note"] = f"{options.get('note', '')} {thin}".strip()
    iv = f"IV {number(evidence.iv, '.3f')}, {strength(evidence.iv)}"
    caption = f"Bins of {label or evidence.name} ({iv})"
    show.table(name or f"woe_{evidence.name}", table, caption, columns, **options)
