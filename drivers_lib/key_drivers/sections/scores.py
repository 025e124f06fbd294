"""Where the client stands: the scores of the outcome and the drivers, and those of each segment."""

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.key_drivers.breakdown import Breakdown
from drivers_lib.key_drivers.grouping import ALL
from drivers_lib.key_drivers.metric import Metric
from drivers_lib.key_drivers.result import KeyDrivers
from drivers_lib.key_drivers.sections import amounts, wording
from drivers_lib.key_drivers.sections.amounts import Reported
from drivers_lib.key_drivers.sections.wording import MOST_BARS, MOST_ROWS, leading_note
from drivers_lib.key_drivers.tallies import Variable
from drivers_lib.show import number
from drivers_lib.show.tables import Columns

MOST_COLUMNS = 12
MARKS = {1: " ▲", -1: " ▼", 0: ""}
MARKS_NOTE = "▲ and ▼ mark a score that is higher or lower than {} by more than chance."


@show.section
def scores(result: KeyDrivers) -> show.Exhibits:
    """How the drivers are rated: for the brand in focus and the latest wave, if there are such.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.scores(key_drivers.example()).figures[0].caption
    'How each driver is rated, out of 10'
    """
    own, base = result.current.scores.set_index("variable"), current_base(result)
    drivers = on_one_scale([v for v in result.variables[1:] if v.name in own.index])
    if len(drivers) < 2:
        return
    metric, top = drivers[0].metric, drivers[:MOST_BARS]
    table = own.loc[[v.name for v in top]].assign(row=[v.row_label for v in top])
    backward = np.array([v.metric.good < 0 and not metric.is_flag for v in top])
    merit = table["value"].mask(backward, sum(metric.limits) - table["value"])
    table = table.loc[merit.sort_values(ascending=False, kind="stable").index]
    first, last = (f"“{label}”" for label in table["label"].iloc[[0, -1]])
    if metric.is_flag:
        heading = f"{first} is chosen most, and {last} least"
    elif backward.any():
        heading = f"{first} scores best, and {last} worst"
    else:
        heading = f"{first} scores highest, and {last} lowest"
    yield show.Heading(heading, name="scores")
    yield show.Figure(
        show.Chart("bar", table.set_index("row")[["value"]], format=amounts.score_format(metric)),
        ratings_caption(metric),
        finding=heading + ".",
        note=show.sentences(
            leading_note(len(top), len(drivers)),
            turned_note(result),
        ),
        base=base,
        slide=True,
    )


def ratings_caption(metric: Metric) -> str:
    if metric.is_flag:
        return "The share who say so"
    how = amounts.out_of(metric) or f"as the share who give {amounts.box_words(metric)}"
    return f"How each driver is rated, {how}"


def on_one_scale(drivers: list[Variable]) -> list[Variable]:
    """Those on the commonest scale, which can share a chart."""
    drivers = [v for v in drivers if v.metric.ends]
    alike = [(v.metric.measure, v.metric.ends) for v in drivers]
    return [v for v, k in zip(drivers, alike, strict=True) if k == max(alike, key=alike.count)]


@show.section
def segment_scores(result: KeyDrivers) -> show.Exhibits:
    """Each segment's scores, with those that clearly differ from the rest marked.

    >>> from drivers_lib import key_drivers
    >>> list(key_drivers.segment_scores(key_drivers.example()).tables)
    ['scores_by_segment']
    """
    if (found := result.by_segment) is None or len(found.outcome_scores) < 2:
        return
    column, finding = result.study.label(found.groups.column), segment_finding(result, found)
    yield show.Heading(finding.removesuffix("."), name="segment_scores")
    differs = found.outcome_differences.set_index("group")["clear"]
    yield ranked_groups(result, found, differs[differs].index, column, finding, subject(result))
    yield grid(result, found, "scores_by_segment", f"Every score, by {column}", "the rest")


def segment_finding(result: KeyDrivers, found: Breakdown) -> str:
    name, real = amounts.outcome_name(result), found.outcome_differences.query("clear")
    name = f"In {result.latest}, {name}" if result.latest else name
    if real.empty:
        return f"{name} does not clearly differ by {result.study.label(found.groups.column)}."
    # Bad news first.
    most = real.iloc[int((result.metric.good * real["difference"]).argmin())]
    side = "lower" if most["difference"] < 0 else "higher"
    own, everyone = (amounts.score(result, most[field]) for field in ("value", "other"))
    return f"{name} is {side} for {most['group']}: {own}, against {everyone} overall."


def ranked_groups(
    result: KeyDrivers, found: Breakdown, stressed: pd.Index, by: str, finding: str, scope: str
) -> show.Figure:
    lowest_first = result.metric.good < 0
    table = found.outcome_scores.sort_values("value", ascending=lowest_first, kind="stable")
    hidden = len(table) < len(set(found.groups.codes[found.groups.scope]) - {-1})
    muted = ~table.index[:MOST_BARS].isin(stressed) if len(stressed) else None
    bases = (f"{group} ({base:,})" for group, base in table["base"].items())
    return show.Figure(
        wording.bars(table.head(MOST_BARS), "value", amounts.outcome_format(result), muted=muted),
        f"{amounts.definition(result)}, by {by}" + (result.latest and f", in {result.latest}"),
        finding=finding,
        note=show.sentences(
            wording.MARGINS,
            "Only those who rated a brand count for it." if found is result.by_brand else "",
            f"Bases: {listing(bases, most=MOST_COLUMNS)}." if table["base"].nunique() > 1 else "",
            f"The first {MOST_BARS} of {len(table)} are shown." if len(table) > MOST_BARS else "",
            f"Groups of under {found.min_base} people are not shown." if hidden else "",
            "Nor is one that would give their scores away." if hidden and found.strict else "",
        ),
        base=amounts.base_line(result, found.people, scope),
        slide=True,
    )


def grid(result: KeyDrivers, found: Breakdown, name: str, caption: str, against: str) -> show.Table:
    """Variables down, and groups across. An arrow marks a score that clearly differs."""
    whose = "" if found is result.by_brand else result.focus
    when = "" if found is result.by_wave else result.latest
    groups = found.outcome_scores.index[-MOST_COLUMNS:]
    is_cut = len(found.outcome_scores) > MOST_COLUMNS
    values = found.scores.pivot(index="variable", columns="group", values="value")
    ways = found.directions.reindex(index=values.index, columns=groups).fillna(0)
    rows = []
    for variable in (v for v in found.variables[: MOST_ROWS + 1] if v.name in values.index):
        own = values.loc[variable.name]
        spec = amounts.score_format(variable.metric, np.nanmax(own.abs()))
        marks = ways.loc[variable.name].to_dict()
        rows.append([variable.row_label, *(number(own[k], spec) + MARKS[marks[k]] for k in groups)])
    bases = found.outcome_scores["base"].reindex(groups).map(lambda base: number(base, ",.0f"))
    fields = [f"group_{place}" for place in range(1, len(groups) + 1)]
    table = pd.DataFrame([*rows, ["Base", *bases]], columns=["label", *fields])
    return show.Table(
        name,
        table,
        caption,
        {"label": ""} | {field: (group, "s") for field, group in zip(fields, groups, strict=True)},
        marks={field: table[field].str.contains("[▲▼]") for field in fields},
        note=show.sentences(
            MARKS_NOTE.format(against),
            f"The last {MOST_COLUMNS} are shown." if is_cut else "",
            turned_note(result),
        ),
        base=amounts.base_line(result, found.people, whose, when),
        slide="appendix",
        folded=True,
    )


def turned_note(result: Reported) -> str:
    if not any(v.metric.is_reversed for v in result.variables):
        return ""
    return "On a reversed scale, the answer with the lowest code counts as the highest score."


def subject(result: Reported) -> str:
    """Such as "Coke, 2017 Q4"; empty if the advice is for all the rows."""
    return ", ".join(filter(None, [result.focus, result.latest]))


def not_asked(result: KeyDrivers) -> str:
    """Why some drivers have no score now, and so cannot be priorities."""
    answers, whom = result.analysis.design.values[result.advice.rows], subject(result)
    scored, whom = set(result.current.scores["variable"]), whom and f" ({whom})"
    absent = [v for v in result.variables[1:] if v.name not in scored]
    never = [v.label for v in absent if np.isnan(answers[:, v.column]).all()]
    few = [v.label for v in absent if v.label not in never]
    return show.sentences(
        f"Not asked{whom}, so not a priority: {show.listed(never)}." if never else "",
        f"Too few answered {show.listed(few)}{whom} for that to be a priority." if few else "",
    )


def current_base(result: Reported) -> str:
    people = result.current.people if isinstance(result, KeyDrivers) else result.people
    return amounts.base_line(result, people, subject(result))


@show.section
def all_scores(result: Reported) -> show.Exhibits:
    """Every score with its interval and bases, and every gap's parts, for the appendix.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.all_scores(key_drivers.example()).tables["scores"].frame["group"][0]
    'All'
    """
    yield show.Heading("Every score", name="all_scores")
    yield _scores_table(result.scores, note=turned_note(result))
    if len(gaps := result.gaps):
        spec = "+" + amounts.outcome_format(result, finer=True).lstrip("+")
        amount = {k: (k.capitalize(), spec) for k in ("contribution", "low", "high")}
        columns: Columns = {"group": "Group", "against": "Against", "label": "Driver", **amount}
        caption = "Each driver's part of each gap, with 95% intervals"
        yield show.Table("gaps", gaps, caption, columns, folded=True)


@show.section
def breakdown_overview(found: Breakdown) -> show.Exhibits:
    table, outcome = found.outcome_scores, found.variables[0]
    if len(table):
        spec = amounts.score_format(outcome.metric, table["value"].abs().max())
        yield show.Figure(
            wording.bars(table, "value", spec), f"{outcome.label}, with 95% intervals"
        )
    yield _scores_table(found.scores)


def _scores_table(table: pd.DataFrame, note: str = "") -> show.Table:
    columns = {"group": "Group"} if (table["group"] != ALL).any() else {}
    numbers = {k: (k.capitalize(), ",.3f") for k in ("value", "low", "high")}
    bases = {"base": ("Base", ",.0f"), "effective": ("Effective base", ",.0f")}
    shown = table.assign(
        measure=table["metric"].map({"mean": "Mean", "top_box": "Share", "nps": "NPS"})
    )
    layout: Columns = {**columns, "label": "Variable", "measure": "Score", **numbers, **bases}
    caption = "Scores, with 95% intervals"
    return show.Table("scores", shown, caption, layout, note=note, folded=True)
