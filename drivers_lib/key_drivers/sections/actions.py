"""What to do: one list of priorities, shown as a chart, a map, sliders and a table."""

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.key_drivers.advice import FIRST_FEW, Advice
from drivers_lib.key_drivers.metric import Measure, Metric
from drivers_lib.key_drivers.result import KeyDrivers
from drivers_lib.key_drivers.sections import amounts, wording
from drivers_lib.key_drivers.sections.amounts import Reported
from drivers_lib.key_drivers.sections.scores import current_base, not_asked
from drivers_lib.key_drivers.sections.wording import FIELDS, leading_note
from drivers_lib.show import number
from drivers_lib.show.amounts import Amounts
from drivers_lib.show.sliders import Response, Slider

MOST_GAINS = 8
FEWEST_ON_MAP, MOST_ON_MAP = 3, 24
MOST_MAP_CHARACTERS, LONGEST_MAP_LABEL = 600, 60  # beyond these, labels would collide or be cut
QUADRANTS = (
    *("Matters more, weaker", "Matters more, stronger"),
    *("Matters less, weaker", "Matters less, stronger"),
)
EFFORT = "Every driver gets the same effort: a tenth of the way from where it is to its best."
SHARED = (
    "Drivers that move together share the credit, so one may show a gain that is really another's. "
    "The ranges cover sampling error only."
)
LEVEL = "The first two priorities are level: neither is clearly worth more."
NOT_CAUSE = (
    "These figures show association, not cause. People who give better answers on one driver "
    "differ in other ways too, so a real change may move the outcome less, or not at all. "
    "Test a change before you promise its effect."
)


@show.section
def actions(result: KeyDrivers) -> show.Exhibits:
    """The priorities, the map and the what-if. Empty where the data support no advice.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.actions(key_drivers.example()).tables["priorities"].frame["predictor"].iloc[0]
    'Q18a'
    """
    if result.priorities.empty:
        return
    yield show.Heading(improve_first(result, FIRST_FEW), name="priorities")
    if result.by_wave is not None or result.by_brand is not None:  # or else the summary has it
        yield gains(result)
    yield priority_table(result, len(result.advice.what_if))
    if len(result.advice.standings) >= FEWEST_ON_MAP:
        yield from _map(result)
    yield sliders(result)
    yield show.Caution(NOT_CAUSE)


def _are_level(result: Reported) -> bool:
    """Whether the second priority's worth lies within the likely range of the first's."""
    table = result.priorities
    return len(table) > 1 and bool(table["gain"].iloc[1] >= table["low"].iloc[0])


def improve_first(result: Reported, most: int = 1) -> str:
    labels = [f"“{label}”" for label in result.priorities["label"]]
    level = 2 if _are_level(result) else 1
    then = f", then {listing(labels[level:most])}" if labels[level:most] else ""
    return f"Improve {' or '.join(labels[:level])} first{then}"


@show.section
def advice_overview(advice: Advice) -> show.Exhibits:
    table = advice.what_if
    if len(table):
        chart = wording.bars(table.head(MOST_GAINS).set_index("label"), "gain", "")
        yield show.Figure(chart, "What the same effort on each driver is worth", note=EFFORT)
    columns = FIELDS.pick("label", "mean", {"step": "Move", "gain": "Gain", "clear": "A priority"})
    yield show.Table("what_if", table, "Every driver", columns)


def to_do(result: Reported) -> list[show.Action]:
    """The first few priorities, for the summary."""
    if result.priorities.empty:
        return []
    table, found = _worded(result, result.priorities.head(FIRST_FEW)), []
    for row in table.to_dict("records"):
        verb = "Raise" if row["target"] > row["score"] else "Lower"
        words = f"{verb} “{row['label']}” from {row['now']} to {row['then']}"
        scale = amounts.out_of(_metric(result, row["predictor"]))
        beside_boxes = result.metric.measure is Measure.TOP_BOX and not result.outcome.two_valued
        words = show.sentences(words, scale, "on average" if scale and beside_boxes else "")
        found.append(show.Action(words, _style(result).change(row["change"]), row["interval"]))
    return found


def gains(result: Reported) -> show.Figure:
    style = _style(result)
    top = style.factor * result.priorities.set_index("label")[["gain", "low", "high"]][:MOST_GAINS]
    name, unit = amounts.outcome_name(result), style.change_unit
    verb = "add to" if result.metric.good > 0 else "take off"
    return show.Figure(
        wording.bars(top, "gain", style.change_format, muted=np.arange(len(top)) >= FIRST_FEW),
        f"What improving each driver would {verb} {name}" + (unit and f", in {unit}"),
        finding=f"{improve_first(result)}.",
        note=show.sentences(LEVEL if _are_level(result) else "", EFFORT, wording.MARGINS, SHARED),
        base=current_base(result),
        slide=True,
    )


def sliders(result: KeyDrivers) -> show.Sliders:
    """The what-if for the leading priorities, each in the unit of its score."""
    advice, whole, found = result.advice, result.effects.whole, []
    for row in result.priorities.head(MOST_GAINS).to_dict("records"):
        metric = _metric(result, row["predictor"])
        per_point = row["step"] / (row["target"] - row["score"])
        ends = row["score"] + (np.array([row["worst"], row["best"]]) - row["mean"]) / per_point
        effect = whole.coef[row["column"]] * row["answered"] * per_point
        found.append(
            Slider(
                metric.named(row["label"]),
                row["score"],
                min(*ends, row["score"]),
                max(*ends, row["score"]),
                _move_format(metric, row),
                effect if whole.curve else whole.sign * effect,
            )
        )
    response = None
    if curve := whole.curve:
        shares = whole.shares(advice.rows)
        parts = curve.fit.thresholds, curve.points, curve.centres[shares > 0], shares[shares > 0]
        response = Response(float(curve.fit.coef[0]), *(each.tolist() for each in parts))
    spec = amounts.outcome_format(result, finer=True)
    return show.Sliders(amounts.definition(result), advice.now, spec, found, response)


def _style(result: Reported) -> Amounts:
    """That of a typical gain, so that all of them are written alike."""
    return amounts.change_style(result, result.priorities["gain"].head(FIRST_FEW).min())


def _metric(result: Reported, driver: str) -> Metric:
    return Metric.of_driver(result.study.codebook[driver], Measure.MEAN)


def _move_format(metric: Metric, row: dict) -> str:
    """Fine enough to show the move, and no finer, even from a mean of next to zero."""
    move, size = abs(row["target"] - row["score"]), max(abs(row["target"]), abs(row["score"]))
    spec = amounts.score_format(metric, min(size, 100 * move) or size)
    return ".1%" if spec == ".0%" and move < 0.015 else spec


def _worded(result: Reported, table: pd.DataFrame) -> pd.DataFrame:
    """Each driver's scores in its own format, and the change as the score would show it."""
    style, labels, now, then, intervals = _style(result), [], [], [], []
    for row in table.to_dict("records"):
        metric = _metric(result, row["predictor"])
        spec = _move_format(metric, row)
        labels.append(metric.named(row["label"]))
        now.append(number(row["score"], spec))
        then.append(number(row["target"], spec))
        low, high = map(style.bare, sorted(result.metric.good * row[k] for k in ("low", "high")))
        intervals.append(f"{low} to {high}")
    points = style.factor * table["change"]
    return table.drop(columns="column").assign(
        label=labels, now=now, then=then, points=points, interval=intervals
    )


def _columns(result: Reported) -> dict:
    style = _style(result)
    worth = "Worth" + (style.change_unit and f", in {style.change_unit}"), f"+{style.change_format}"
    scores = {"now": ("Now", "s"), "then": ("Aim", "s")}
    return FIELDS.pick("label", scores, {"points": worth, "interval": ("Likely range", "s")})


def priority_table(result: Reported, drivers: int) -> show.Table:
    table = _worded(result, result.priorities)
    others = drivers - len(table)
    rest = f"{show.count(others, 'other driver')} would bring no clear gain."
    return show.Table(
        "priorities",
        table,
        "The priorities, and what each is worth",
        FIELDS.pick("rank") | _columns(result),
        note=show.sentences(EFFORT, SHARED, rest if others else ""),
        base=current_base(result),
        folded=True,
    )


@show.section
def what_if(result: KeyDrivers) -> show.Exhibits:
    """What the same effort on each driver would bring, whether or not it is a priority.

    >>> from drivers_lib import key_drivers
    >>> len(key_drivers.what_if(key_drivers.example()).tables["what_if"].frame)
    11
    """
    if result.priorities.empty:
        return
    table = _worded(result, result.advice.what_if)
    spec = amounts.outcome_format(result, finer=True)
    expected = {"expected": (result.metric.named("Outcome"), spec)}
    answered = FIELDS.pick("answered") if (table["answered"] < 1).any() else {}
    yield show.Heading("What each driver is worth", name="what_if")
    yield show.Table(
        "what_if",
        table,
        "The expected outcome if one driver improves and the others stay",
        _columns(result) | expected | answered | {"clear": "A priority"},
        note="A change counts only for those who answered the question." if answered else "",
    )


def _map(result: KeyDrivers) -> show.Exhibits:
    advice, first = result.advice, result.priorities.index[:FIRST_FEW]
    points = advice.standings.assign(performance=advice.performance)
    points["rank"] = result.importance["rank"]
    top = points[(np.arange(len(points)) < MOST_ON_MAP) | points.index.isin(first)]
    lengths = top["label"].str.len()
    crowded = lengths.sum() > MOST_MAP_CHARACTERS or lengths.max() > LONGEST_MAP_LABEL
    spots = top[["performance", "share"]].set_axis(["Performance", "Share"], axis=1)
    unscored = {v.name for v in result.variables[1:]} - set(result.current.scores["variable"])
    apart = result.importance["label"].drop([*unscored.union(points.index)])
    yield show.Figure(
        show.Chart(
            "scatter",
            spots.set_axis(top["rank" if crowded else "label"].astype(str)),
            "Performance, from the worst score (0%) to the best (100%)",
            wording.SHARE_AXIS,
            format=".0%",
            x_format=".0%",
            crosshair=(points["performance"].mean(), points["share"].mean()),
            quadrants=QUADRANTS,
            muted=~top.index.isin(first),
        ),
        "Importance against performance" + (", numbered by importance" if crowded else ""),
        finding=f"{show.listed(top['label'][first[:1]])} matters, and has room to improve.",
        note=show.sentences(
            leading_note(len(top), len(points)),
            "The first priorities are in colour, and the dashed lines are the averages.",
            "" if apart.empty else f"Not a score that can be improved: {show.listed(apart)}.",
            not_asked(result),
        ),
        base=current_base(result),
        slide=True,
    )
    if crowded:
        key = top[["rank", "predictor", "label", "share", "performance"]]
        columns = FIELDS.pick(
            {"rank": "Point"}, "label", "share", {"performance": ("Performance", ".0%")}
        )
        yield show.Table("map", key, "The points on the map", columns, slide=True)
