"""The shares of the drivers and of their groups, with their uncertainty."""

from typing import Any

import pandas as pd

from drivers_lib import show
from drivers_lib.show.key_drivers.results import MOST_BARS, Results, first_few, leading_note, quoted

SHARE_AXIS = "Share of what the drivers explain"


def drivers(results: Results) -> None:
    table = results.drivers
    top = table.head(MOST_BARS)
    half = int((table["share"].cumsum() < 0.5).sum()) + 1
    faint = top["share"] <= top["noise"]
    show.chart(
        _bars(top, accented=faint),
        f"The drivers of “{results.outcome}”, ranked by Shapley share",
        finding=f"{first_few(half)} {table['share'].head(half).sum():.0%} of what is explained.",
        note=f"{leading_note(len(top), len(table))}Lines are 95% intervals. A driver of pure noise "
        f"could get up to {_noise(results)}"
        + ", or more if it has many categories" * bool((table["noise"] > results.noise).any())
        + ("; bars in the second colour are within that." if faint.any() else "."),
        slide=True,
    )
    _rarely_answered(table)
    columns: dict[str, str | tuple[str, str]] = {"rank": "Rank", "label": "Driver"}
    if results.groups is not None:
        columns["group_label"] = "Group"
    columns |= {"share": ("Share", ".1%"), **_UNCERTAINTY}
    sampled = bool(results.analysis.split.orders)
    if sampled:
        columns["share_error"] = ("Sampling error", ".2%")
    show.table(
        "importance",
        _worded(table).assign(
            group_label=table["group"].where(table["group"].isin(results.model.groups or []), "–"),
        ),
        "Shares and ranks, and which differences are real",
        columns,
        finding=_lead_finding(table),
        note="Likely rank is a 95% interval. “Clearly above” gives the ranks that a driver beats "
        "by more than chance, allowing for the many comparisons."
        + " Sampling error is the standard error that comes from sampling the orders of entry."
        * sampled,
    )


def groups(results: Results) -> None:
    if (table := results.groups) is None:
        return
    show.heading("Groups of drivers")
    show.text(
        "The groups share the explained variation first, and each group's part is then split "
        "among its members. So a theme does not gain merely by having many similar questions, "
        "and a member of a large group tends to get less than it would alone."
    )
    top = table.head(MOST_BARS)
    show.chart(
        _bars(top),
        "The groups, ranked by Shapley share",
        finding=group_finding(results),
        note="Lines are 95% intervals."
        + " A driver in no group stands alone." * (len(table) > len(results.model.groups or [])),
        slide=True,
    )
    members = results.drivers.groupby("group", sort=False)
    show.table(
        "groups",
        _worded(table).assign(
            group=table.index,
            shapley=results.model.shapley_,
            members=members.size(),
            leader=members["label"].first(),
        ),
        "The groups' shares, and the leading driver in each",
        {
            "rank": "Rank",
            "label": "Group",
            "members": "Drivers",
            "share": ("Share", ".1%"),
            **_UNCERTAINTY,
            "leader": "Leading driver",
        },
    )


def leaders(table: pd.DataFrame) -> pd.DataFrame:
    """The first, and all that it is not clearly above."""
    return table[~(table["rank"] >= table["ahead_from"].iloc[0])]


def group_finding(results: Results) -> str:
    if results.groups is None or len(results.groups) < 2:
        return ""
    first, second = (
        f"“{row.label}” ({row.share:.0%})" for row in results.groups.head(2).itertuples()
    )
    if len(leaders(results.groups)) == 1:
        return f"Among the groups, {first} is clearly ahead of {second}."
    return f"Among the groups, {first} ranks first, but has no clear lead."


def noise_finding(results: Results) -> str:
    faint = results.drivers[results.drivers["share"] <= results.drivers["noise"]]
    if faint.empty:
        return ""
    names = quoted(faint["label"]) if len(faint) <= 2 else f"{len(faint)} drivers"
    return f"{names} {'gets' if len(faint) == 1 else 'get'} no more than pure noise could."


_UNCERTAINTY: dict[str, Any] = {
    "interval": "95% interval",
    "ranks": "Likely rank",
    "above": "Clearly above",
}


def _noise(results: Results) -> str:
    return format(results.noise, ".1%" if results.noise >= 0.001 else ".2%")


def _bars(table: pd.DataFrame, accented: pd.Series | None = None) -> show.Chart:
    shares = table.set_index("label")[["share"]].rename(columns={"share": "Share"})
    return show.Chart(
        "bar",
        shares,
        SHARE_AXIS,
        format=".1%",
        low=table["low"],
        high=table["high"],
        accented=accented,
    )


def _worded(table: pd.DataFrame) -> pd.DataFrame:
    def span(first: float, last: float) -> str:
        return f"{first:.0f}" if first == last else f"{first:.0f}–{last:.0f}"

    rows = list(table.itertuples())
    return table.assign(
        interval=[f"{100 * row.low:.1f}–{row.high:.1%}" for row in rows],
        ranks=[span(row.best_rank, row.worst_rank) for row in rows],
        above=["–" if pd.isna(row.ahead_from) else span(row.ahead_from, len(rows)) for row in rows],
    )


def _lead_finding(table: pd.DataFrame) -> str:
    first, level = quoted(table["label"].head(1)), len(leaders(table))
    if len(table) == 1:
        return ""
    if level == 1:
        return f"{first} is clearly above every other driver."
    if level == len(table):
        return f"{first} is clearly above {table['ahead_of'].iloc[0]} of the other drivers."
    return f"{first} is clearly above every driver from rank {level + 1} down."


def _rarely_answered(table: pd.DataFrame) -> None:
    if not (rare := table[table["answered"] < 0.5]).empty:
        show.caution(
            f"Fewer than half of the respondents answered {quoted(rare['label'], most=6)}.",
            "Such a share rests on those who did, and assumes that the others would be like them.",
        )
