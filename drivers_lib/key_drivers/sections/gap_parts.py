"""One gap in the outcome, split among the drivers: as words, and as a chart."""

from dataclasses import replace

import pandas as pd

from drivers_lib import show
from drivers_lib.key_drivers.gaps import UNEXPLAINED
from drivers_lib.key_drivers.sections import amounts, wording
from drivers_lib.key_drivers.sections.amounts import Reported

MOST_PARTS = 7
MOST_NAMED = 2


def causes(result: Reported, gaps: pd.DataFrame, what: str = "it") -> str:
    """A sentence on the drivers that clearly push the way of the gap. `gaps` is by predictor."""
    if gaps.empty:
        return ""
    drivers, gap = gaps.drop(UNEXPLAINED), gaps["gap"].iloc[0]
    named = drivers[drivers["clear"] & (drivers["contribution"] * gap > 0)].head(MOST_NAMED)
    if named.empty:
        return f"No single driver clearly accounts for {what}."
    part = named["contribution"].sum()
    size = "all" if abs(part) >= abs(gap) else amounts.distance(result, part)
    verb = "accounts" if len(named) == 1 else "account"
    return f"{show.listed(named['label'])} {verb} for {size} of {what}."


def parts_figure(
    result: Reported, gaps: pd.DataFrame, caption: str, finding: str, base: str
) -> show.Figure:
    drivers, gap = gaps.drop(UNEXPLAINED), gaps["gap"].iloc[0]
    most = MOST_PARTS + (len(drivers) == MOST_PARTS + 1)
    top = drivers.head(most).sort_values("contribution", ascending=gap < 0)
    rest = {"label": f"The other {len(drivers) - most} drivers", "differs": False}
    rest["contribution"] = drivers["contribution"].iloc[most:].sum()
    others = [pd.DataFrame([rest])] if len(drivers) > most else []
    table = pd.concat([top, *others, gaps.loc[[UNEXPLAINED]].assign(differs=False)])
    style = amounts.change_style(result, table["contribution"].abs().max())
    points = style.factor * table.set_index("label")[["contribution", "low", "high"]]
    axis = style.change_unit.capitalize() if style.change_unit.islower() else style.change_unit
    chart = wording.bars(points, "contribution", f"+{style.change_format}", axis, ~table["differs"])
    return show.Figure(
        replace(chart, accented=result.metric.good * table["contribution"] < 0),
        caption,
        finding=finding,
        note=show.sentences(
            f"The bars add up to {amounts.change_style(result, gap).change(gap)}.",
            wording.MARGINS,
            "A driver is in colour if its score clearly differs.",
            "Among so many comparisons, a grey bar's line can miss zero by chance."
            if (~table["differs"] & (table["low"] * table["high"] > 0)).any()
            else "",
        ),
        base=base,
        slide=True,
    )
