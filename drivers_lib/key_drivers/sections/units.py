"""A team's or branch's findings: how it scores beside the whole, why, and what to do first."""

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.key_drivers.grouping import ALL
from drivers_lib.key_drivers.sections import actions, amounts, changes, gap_parts, scores
from drivers_lib.key_drivers.sections.unit_summary import both_bases, stands_out
from drivers_lib.key_drivers.sections.wording import MOST_BARS, leading_note
from drivers_lib.key_drivers.unit import Unit
from drivers_lib.show.tables import Columns


@show.section
def unit_scores(unit: Unit) -> show.Exhibits:
    """Each driver's score beside the whole's, with those that clearly differ marked.

    >>> from drivers_lib import key_drivers
    >>> list(key_drivers.unit_scores(key_drivers.example_teams()["Sales"]).tables)
    ['comparison']
    """
    if not unit.people:
        return
    compared = unit.differences.drop(unit.study.target, errors="ignore")
    usual = "No driver is clearly rated above or below the whole." if len(compared) else ""
    finding = stands_out(unit) or usual or f"How {unit.focus} rates each driver."
    yield show.Heading(finding.removesuffix("."), name="scores")
    drivers = scores.on_one_scale([v for v in unit.variables[1:] if v.name in compared.index])
    if len(drivers) > 1:
        lead = compared["difference"]
        top = sorted(drivers[:MOST_BARS], key=lambda v: lead[v.name] * (v.metric.good or 1))
        bars = compared.loc[[v.name for v in top], ["value", "other"]]
        bars = bars.set_axis([v.row_label for v in top]).set_axis([unit.name, ALL], axis=1)
        yield show.Figure(
            show.Chart("bar", bars, format=amounts.score_format(drivers[0].metric)),
            scores.ratings_caption(drivers[0].metric),
            finding=finding,
            note=show.sentences(
                leading_note(len(bars), len(drivers)), "The furthest behind the whole come first."
            ),
            base=both_bases(unit),
            slide=True,
        )
    yield _comparison(unit)


@show.section
def unit_gap(unit: Unit) -> show.Exhibits:
    """Each driver's part of the gap between the unit and the whole.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.unit_gap(key_drivers.example_teams()["Sales"]).figures[0].caption
    "Each driver's part of the gap between Sales and the whole"
    """
    if unit.gaps.empty:
        return
    finding = "The gap to the whole could be chance, so its parts are only a guide."
    if unit.differences["clear"].iloc[0]:
        finding = gap_parts.causes(unit, unit.gaps, "the gap")
    yield show.Heading(finding.removesuffix("."), name="gap")
    caption = f"Each driver's part of the gap between {unit.focus} and the whole"
    yield gap_parts.parts_figure(unit, unit.gaps, caption, finding, both_bases(unit))


@show.section
def unit_changes(unit: Unit) -> show.Exhibits:
    """The unit's own change since the wave before. Empty unless enough people answered in both.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.unit_changes(key_drivers.example_teams()["Sales"]).exhibits
    []
    """
    if unit.changes.empty:
        return
    latest, before = unit.changes[["group", "against"]].iloc[0]
    base = f"Base: {unit.focus}, in {before} and in {latest}."
    yield from changes.explained(unit, unit.changes, unit.change_gaps, base)
    yield show.Table(
        "changes",
        _side_by_side(unit, unit.changes),
        f"Every score, in {before} and in {latest}",
        {"label": "", "theirs": (before, "s"), "ours": (latest, "s")},
        marks={"ours": unit.changes["clear"]},
        note=scores.MARKS_NOTE.format(f"in {before}"),
        base=base,
        folded=True,
    )


@show.section
def unit_priorities(unit: Unit) -> show.Exhibits:
    """What the unit should improve first. Empty where the data support no advice.

    >>> from drivers_lib import key_drivers
    >>> list(key_drivers.unit_priorities(key_drivers.example_teams()["Sales"]).tables)
    ['priorities']
    """
    if unit.priorities.empty:
        return
    yield show.Heading(actions.improve_first(unit, actions.FIRST_FEW), name="priorities")
    if unit.is_compared:  # or else the summary has it
        yield actions.gains(unit)
    yield actions.priority_table(unit, len(unit.what_if))
    yield show.Caution(actions.NOT_CAUSE)


@show.section
def unit_method(unit: Unit) -> show.Exhibits:
    """How the unit's figures were made, and each of them with its interval.

    >>> from drivers_lib import key_drivers
    >>> list(key_drivers.unit_method(key_drivers.example_teams()["Sales"]).tables)
    ['scores', 'gaps']
    """
    yield show.Heading("Method", name="method")
    yield show.Bullets(
        [
            f"The whole, or “{ALL}”, is everyone in the study, this group included.",
            unit.latest and f"Scores are those of {unit.latest}; driver weights use every wave.",
            "How much each driver matters was estimated once, on the whole, by Shapley value "
            "regression. The report assumes that the drivers matter alike in this group.",
            "A driver's part of a gap is its weight times the difference in its means. A priority "
            "combines that weight with this group's own room to improve.",
            "A difference is called clear at a false discovery rate of 5% over this report's own "
            "comparisons. Ranges are 95% intervals.",
            f"No figure rests on fewer than {unit.min_base} people, and the whole is shown only "
            f"where at least {unit.min_base} others answered.",
        ]
    )
    if unit.people:
        yield scores.all_scores(unit)


def _side_by_side(unit: Unit, table: pd.DataFrame) -> pd.DataFrame:
    """With `value` and `other` in each variable's own format, and an arrow where they differ."""
    ours, theirs = [], []
    for row in table.to_dict("records"):
        other, value = amounts.both_scores(unit, row)
        way = np.sign(row["difference"]) if row["clear"] else 0
        ours.append(value + scores.MARKS[way])
        theirs.append(other)
    labels = table["variable"].map({v.name: v.row_label for v in unit.variables})
    return table.assign(label=labels, ours=ours, theirs=theirs)


def _comparison(unit: Unit) -> show.Table:
    own = unit.scores[unit.scores["group"] != ALL].set_index("variable", drop=False)
    table = own[["variable", "label", "metric", "value", "base"]].join(
        unit.differences[["other", "difference", "low", "high", "clear"]]
    )
    table["clear"] = table["clear"].eq(True)
    whole: Columns = {"theirs": (ALL, "s")} if len(unit.differences) else {}
    notes = [scores.MARKS_NOTE.format("the whole's")] if whole else []
    if whole and table["other"].hasnans:
        notes.append("A dash means that too few others answered.")
    if hidden := [v.label for v in unit.variables if v.name not in own.index]:
        notes.append(f"Fewer than {unit.min_base} answered {show.listed(hidden, 12)}.")
    return show.Table(
        "comparison",
        _side_by_side(unit, table),
        "Every score, beside the whole's" if whole else "Every score",
        {"label": "", "ours": (unit.name, "s"), **whole, "base": ("Answers", ",.0f")},
        marks={"ours": table["clear"]},
        note=show.sentences(*notes, scores.turned_note(unit)),
        base=scores.current_base(unit),
    )
