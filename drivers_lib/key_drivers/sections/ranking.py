"""The shares of the drivers and of their groups, with their uncertainty."""

import pandas as pd
from matplotlib.axes import Axes

from drivers_lib import show
from drivers_lib.key_drivers.estimator import ShapleyRegression
from drivers_lib.key_drivers.result import KeyDrivers
from drivers_lib.key_drivers.sections import wording
from drivers_lib.key_drivers.sections.wording import FIELDS, leading_note, quoted
from drivers_lib.key_drivers.uncertainty import Bootstrap
from drivers_lib.show import charts, theme

SHARES = ("share", "interval", "ranks", "above")


@show.section
def importance(result: KeyDrivers) -> show.Exhibits:
    """Each driver's share, with intervals, and which differences are real.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.importance(key_drivers.example()).figures[0].finding
    'The first 4 drivers hold 56% of what is explained.'
    """
    table = result.importance
    top = table.head(wording.MOST_BARS)
    half = int((table["share"].cumsum() < 0.5).sum()) + 1
    held = table["share"].head(half).sum()
    faint = top["share"] <= top["noise"]
    limit = result.analysis.noise_share()
    noise = format(limit, ".1%" if limit >= 0.001 else ".2%")
    if (table["noise"] > limit).any():
        noise += ", or more if it has many categories"
    if faint.any():
        noise += "; bars in the second colour are within that"
    yield show.Figure(
        _bars(top, accented=faint),
        f"The drivers of “{result.outcome.label}”, ranked by Shapley share",
        finding=f"{wording.first_few(half)} {held:.0%} of what is explained.",
        note=show.sentences(
            leading_note(len(top), len(table)),
            f"Lines are 95% intervals. A driver of pure noise could get up to {noise}.",
        ),
        slide=True,
    )
    if not (rare := table[table["answered"] < 0.5]).empty:
        yield show.Caution(
            f"Fewer than half of the respondents answered {quoted(rare['label'], most=6)}.",
            "Such a share rests on those who did, and assumes that the others would be like them.",
        )
    fields = ["rank", "label", *(["group_label"] if result.model.groups else []), *SHARES]
    note = (
        "Likely rank is a 95% interval. “Clearly above” gives the ranks that a driver beats by "
        "more than chance, allowing for the many comparisons."
    )
    if result.analysis.split.orders:
        fields.append("share_error")
        note += (
            " Sampling error is the standard error that comes from sampling the orders of entry."
        )
    grouped = table["group"].isin(result.model.groups or [])
    yield show.Table(
        "importance",
        _worded(table).assign(group_label=table["group"].where(grouped, "–")),
        "Shares and ranks, and which differences are real",
        FIELDS.pick(*fields),
        finding=_lead_finding(table),
        note=note,
    )


@show.section
def group_importance(result: KeyDrivers) -> show.Exhibits:
    """The same for groups of drivers, if there are any.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.group_importance(key_drivers.example()).tables["groups"].frame.index[0]
    'Agent'
    """
    if (table := result.groups) is None:
        return
    yield show.Heading("Groups of drivers")
    yield show.Text(
        "The groups share the explained variation first, and each group's part is then split "
        "among its members. So a theme does not gain merely by having many similar questions, "
        "and a member of a large group tends to get less than it would alone."
    )
    loners = len(table) > len(result.model.groups or [])
    yield show.Figure(
        _bars(table),
        "The groups, ranked by Shapley share",
        finding=group_finding(result),
        note=show.sentences(
            "Lines are 95% intervals.", "A driver in no group stands alone." if loners else ""
        ),
        slide=True,
    )
    members = result.importance.groupby("group", sort=False)
    yield show.Table(
        "groups",
        _worded(table).assign(
            group=table.index,
            shapley=result.model.shapley_,
            members=members.size(),
            leader=members["label"].first(),
        ),
        "The groups' shares, and the leading driver in each",
        FIELDS.pick("rank", {"label": "Group"}, "members", *SHARES, "leader"),
    )


@theme.plotting()
def plot_importance(fitted: KeyDrivers | ShapleyRegression, ax: Axes | None = None) -> Axes:
    """The drivers' shares as ranked bars; a result's have their 95% intervals.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.plot_importance(key_drivers.example()).get_xlabel()
    'Share of what the drivers explain'
    """
    table = fitted.importance if isinstance(fitted, KeyDrivers) else _of_model(fitted)
    return charts.draw(_bars(table), ax)


@show.section
def model_overview(model: ShapleyRegression) -> show.Exhibits:
    table = _of_model(model)
    yield show.Figure(_bars(table), f"Shapley shares of an R² of {model.r2_:.3f}")
    columns = FIELDS.pick("label", "share", "correlation", "beta", "vif")
    yield show.Table("importance", table, "Shares, beside the ordinary fit", columns)


@show.section
def bootstrap_overview(bootstrap: Bootstrap) -> show.Exhibits:
    table = bootstrap.drivers.table().sort_values("rank")
    table = table.assign(label=table.index)
    yield show.Figure(_bars(table), "Shapley shares, with 95% intervals")
    columns = FIELDS.pick("rank", "label", "share", "interval", "ranks")
    yield show.Table("shares", _worded(table.assign(ahead_from=None)), "Shares and ranks", columns)


def leaders(table: pd.DataFrame) -> pd.DataFrame:
    """The first, and all that it is not clearly above."""
    return table[~(table["rank"] >= table["ahead_from"].iloc[0])]


def group_finding(result: KeyDrivers) -> str:
    if result.groups is None or len(result.groups) < 2:
        return ""
    first, second = (f"“{row.label}” ({row.share:.0%})" for row in result.groups[:2].itertuples())
    if len(leaders(result.groups)) == 1:
        return f"Among the groups, {first} is clearly ahead of {second}."
    return f"Among the groups, {first} ranks first, but has no clear lead."


def noise_finding(result: KeyDrivers) -> str:
    faint = result.importance.query("share <= noise")
    if faint.empty:
        return ""
    names = quoted(faint["label"]) if len(faint) <= 2 else f"{len(faint)} drivers"
    return f"{names} {'gets' if len(faint) == 1 else 'get'} no more than pure noise could."


def _of_model(model: ShapleyRegression) -> pd.DataFrame:
    table = model.importance_.sort_values("share", ascending=False, kind="stable")
    return table.assign(label=table.index)


def _bars(table: pd.DataFrame, accented: pd.Series | None = None) -> show.Chart:
    top = table.head(wording.MOST_BARS)
    shares = top.set_index("label")["share"].to_frame("Share")
    low, high = top.get("low"), top.get("high")
    return show.Chart(
        "bar", shares, wording.SHARE_AXIS, format=".1%", low=low, high=high, accented=accented
    )


def _worded(table: pd.DataFrame) -> pd.DataFrame:
    def span(first: float, last: float) -> str:
        return f"{first:.0f}" if first == last else f"{first:.0f}–{last:.0f}"

    rows = table.to_dict("records")
    return table.assign(
        interval=[f"{100 * row['low']:.1f}–{row['high']:.1%}" for row in rows],
        ranks=[span(row["best_rank"], row["worst_rank"]) for row in rows],
        above=["–" if pd.isna(rank) else span(rank, len(rows)) for rank in table["ahead_from"]],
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
