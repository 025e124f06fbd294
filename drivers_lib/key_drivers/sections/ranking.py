"""The shares of the drivers and of their groups, with their uncertainty."""

import pandas as pd
from matplotlib.axes import Axes

from drivers_lib import show
from drivers_lib.key_drivers.estimator import ShapleyRegression
from drivers_lib.key_drivers.result import KeyDrivers
from drivers_lib.key_drivers.sections import wording
from drivers_lib.key_drivers.sections.wording import FIELDS, leading_note
from drivers_lib.key_drivers.uncertainty import Bootstrap
from drivers_lib.show import charts, listed, theme

MOST_NAMED, LONGEST_NAMES = 3, 70
SHARES = ("share", "interval", "ranks", "above")


@show.section
def importance(result: KeyDrivers) -> show.Exhibits:
    """Each driver's share, with its margin of error. Empty if the shares could be noise.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.importance(key_drivers.example()).figures[0].finding
    '“Q18a” ranks first in importance, but has no clear lead.'
    """
    if not result.is_sound:
        return
    table = result.importance
    top = table.head(wording.MOST_BARS)
    faint = top["share"] <= top["noise"]
    within = [result.study.label(name).lower() for name in result.questions.within]
    yield show.Heading(finding(result, sized=False).removesuffix("."), name="importance")
    yield show.Figure(
        _bars(top, muted=faint),
        f"Each driver's share of what the drivers explain about “{result.outcome.label}”",
        finding=finding(result, sized=False),
        note=show.sentences(
            leading_note(len(top), len(table)),
            f"Answers are compared within each {' and '.join(within)}." if within else "",
            wording.MARGINS,
            "A driver in grey gets no more than chance could give it." if faint.any() else "",
        ),
        slide=True,
    )
    if not (rare := table[table["answered"] < 0.5]).empty:
        yield show.Caution(
            f"Fewer than half of the respondents answered {listed(rare['label'], most=6)}.",
            "Such a share rests on those who did, and assumes that the others would be like them.",
        )


@show.section
def group_importance(result: KeyDrivers) -> show.Exhibits:
    """The same for groups of drivers, if there are any.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.group_importance(key_drivers.example()).tables["groups"].frame.index[0]
    'Agent'
    """
    if (table := result.groups) is None or not result.is_sound:
        return
    loners = len(table) > len(result.model.groups or [])
    yield show.Heading(_group_finding(table).removesuffix("."), name="themes")
    yield show.Figure(
        _bars(table),
        "Each theme's share of what the drivers explain",
        finding=_group_finding(table),
        note=show.sentences(
            "A theme does not gain by having many similar questions.",
            "A driver in no theme stands alone." if loners else "",
            wording.MARGINS,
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
        "The themes' shares, and the leading driver in each",
        FIELDS.pick("rank", {"label": "Theme"}, "members", *SHARES, "leader"),
        folded=True,
    )


@show.section
def importance_in_full(result: KeyDrivers) -> show.Exhibits:
    """Every driver's share and rank, with intervals, and which differences are real.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.importance_in_full(key_drivers.example()).tables["importance"].frame.index[0]
    'Q18a'
    """
    table, limit = result.importance, result.analysis.noise_share()
    fields = ["rank", "label", *(["group_label"] if result.model.groups else []), *SHARES]
    noise = format(limit, ".1%" if limit >= 0.001 else ".2%")
    if (table["noise"] > limit).any():
        noise += ", or more if it has many categories"
    notes = [
        "Likely rank is a 95% interval. “Clearly above” gives the ranks that a driver beats by",
        "more than chance, allowing for the many comparisons.",
        f"A driver of pure noise could get up to {noise}.",
        _noise_finding(result),
    ]
    if within := [result.study.label(name) for name in result.questions.within]:
        fields.append("pooled_share")
        notes.append(
            f"The pooled share ignores {listed(within)}, so it credits mere differences in that."
        )
    if result.analysis.split.orders:
        fields.append("share_error")
        notes.append("Sampling error is the standard error from sampling the orders of entry.")
    grouped = table["group"].isin(result.model.groups or [])
    yield show.Heading("Shares and ranks", name="shares")
    yield show.Table(
        "importance",
        _worded(table).assign(group_label=table["group"].where(grouped, "–")),
        "Shapley shares, and which differences are real",
        FIELDS.pick(*fields),
        finding=_lead_finding(table),
        note=show.sentences(*notes),
        slide=len(table) <= wording.MOST_BARS and result.is_sound,
    )


def finding(result: KeyDrivers, *, sized: bool = True) -> str:
    drivers = result.importance
    if len(drivers) == 1:
        return f"{listed(drivers['label'])} is the only driver in this study."
    first = _leaders(drivers)
    together = 1 < len(first) <= min(MOST_NAMED, len(drivers) - 1)
    together = together and len(listed(first["label"])) <= LONGEST_NAMES
    named = first if together else first.head(1)
    names, share = listed(named["label"]), f"{named['share'].sum():.0%} of what the drivers explain"
    if together:
        return f"{names} matter most" + (f": together, {share}." if sized else ".")
    if len(first) == 1:
        return f"{names} matters most" + (f", with {share}." if sized else ".")
    return f"{names} ranks first in importance, but has no clear lead."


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
def result_overview(result: KeyDrivers) -> show.Exhibits:
    yield show.Figure(_bars(result.importance), f"The drivers of “{result.outcome.label}”")
    yield importance_in_full(result).tables["importance"]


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


def _leaders(table: pd.DataFrame) -> pd.DataFrame:
    """The first, and all that it is not clearly above."""
    return table[~(table["rank"] >= table["ahead_from"].iloc[0])]


def _group_finding(groups: pd.DataFrame) -> str:
    if len(groups) < 2:
        return "All the drivers are in one theme."
    first, second = (f"“{row.label}” ({row.share:.0%})" for row in groups[:2].itertuples())
    if len(_leaders(groups)) == 1:
        return f"Among the themes, {first} is clearly ahead of {second}."
    return f"Among the themes, {first} ranks first, but has no clear lead."


def _noise_finding(result: KeyDrivers) -> str:
    faint = result.importance.query("share <= noise")
    if faint.empty:
        return ""
    names = listed(faint["label"]) if len(faint) <= 2 else f"{len(faint)} drivers"
    return f"{names} {'gets' if len(faint) == 1 else 'get'} no more than pure noise could."


def _of_model(model: ShapleyRegression) -> pd.DataFrame:
    table = model.importance_.sort_values("share", ascending=False, kind="stable")
    return table.assign(label=table.index)


def _bars(table: pd.DataFrame, muted: pd.Series | None = None) -> show.Chart:
    top = table.head(wording.MOST_BARS).set_index("label").rename(columns={"share": "Share"})
    return wording.bars(top, "Share", ".1%", wording.SHARE_AXIS, muted)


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
    first, level = listed(table["label"].head(1)), len(_leaders(table))
    if len(table) == 1:
        return ""
    if level == 1:
        return f"{first} is clearly above every other driver."
    if not table["ahead_of"].iloc[0]:
        return f"{first} is not clearly above any other driver."
    if level == len(table):
        return f"{first} is clearly above {table['ahead_of'].iloc[0]} of the other drivers."
    return f"{first} is clearly above every driver from rank {level + 1} down."
