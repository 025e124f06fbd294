"""The first screen of a team's or branch's report, and all the units at a glance."""

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.data import phrases
from drivers_lib.key_drivers.grouping import ALL
from drivers_lib.key_drivers.sections import (
    actions,
    amounts,
    changes,
    gap_parts,
    scores,
    summary,
    wording,
)
from drivers_lib.key_drivers.unit import Unit
from drivers_lib.key_drivers.units import Benchmark
from drivers_lib.show import count


@show.section
def unit_summary(unit: Unit, title: str = "") -> show.Exhibits:
    """The first screen: the unit's score against the whole, why, and its priorities.

    >>> from drivers_lib import key_drivers
    >>> unit = key_drivers.example_teams()["Warehouse"]
    >>> "clearly below" in key_drivers.unit_summary(unit).exhibits[1].headline
    True
    """
    title = title or f"“{unit.outcome.label}”, compared with the whole"
    if not unit.people:
        yield show.Title(title, unit.latest)
        when = unit.latest and f" in {unit.latest}"
        yield show.Findings(
            f"Fewer than {unit.min_base} people answered{when}, so no figures are shown.",
            ["This keeps each person's answers private."],
        )
        return
    weighted = "weighted" if unit.study.weights is not None else ""
    facts = (
        count(unit.people, "respondent"),
        weighted,
        unit.latest,
        phrases.filter_words(unit.study),
    )
    base, question = scores.current_base(unit), unit.study.label(unit.study.target)
    yield show.Title(title, " · ".join(filter(None, facts)), base, question)
    aim = f"The aim is less of “{unit.variables[0].label}”." if unit.metric.good < 0 else ""
    yield show.Findings(
        show.sentences(_standing(unit), _news(unit), summary.first_step(unit)),
        [_why(unit), _change(unit), stands_out(unit), aim, scores.turned_note(unit)],
        level=show.Level(
            amounts.score(unit, unit.scores["value"].iloc[0]),
            amounts.out_of(unit.metric),
            f"{amounts.definition(unit)} · {scores.subject(unit)}",
        ),
        actions=actions.to_do(unit),
    )
    if unit.is_compared:
        yield _against_the_whole(unit)
    elif len(unit.priorities):
        yield actions.gains(unit)


@show.section
def benchmark_overview(units: Benchmark) -> show.Exhibits:
    shown = [unit for unit in units.values() if unit.people]
    hidden = [unit.name for unit in units.values() if not unit.people]
    note = f"Too few people answered in {show.listed(hidden)}." if hidden else ""
    if not shown:
        yield show.Text(note)
        return
    table = pd.DataFrame(
        {
            "Unit": unit.name,
            "People": unit.people,
            "Score": amounts.score(unit, unit.scores["value"].iloc[0]),
            "Against the whole": _side(unit) if unit.is_compared else "",
            "First priority": "".join(unit.priorities["label"][:1]),
        }
        for unit in shown
    )
    yield show.Table("units", table, amounts.definition(shown[0]), note=note)


def stands_out(unit: Unit) -> str:
    """The drivers that clearly differ from the whole's, bad news first and the surest first."""
    real = unit.differences.drop(unit.study.target, errors="ignore").query("clear")
    real = real.iloc[np.argsort(real["error"] / real["difference"].abs(), kind="stable")]
    unjudged = real["verdict"] == 0
    sides = {
        "worse": real["verdict"] < 0,
        "better": real["verdict"] > 0,
        "lower": unjudged & (real["difference"] < 0),
        "higher": unjudged & (real["difference"] > 0),
    }
    parts = [
        f"{side} on {show.listed(real['label'][chosen], 3)}"
        for side, chosen in sides.items()
        if chosen.any()
    ]
    return f"Against the whole, {unit.focus} scores {', and '.join(parts)}." if parts else ""


def both_bases(unit: Unit) -> str:
    whole = unit.scores.loc[unit.scores["group"] == ALL, "base"].max()
    against = f"against {count(whole, 'answer')} in all"
    return amounts.base_line(unit, unit.people, scores.subject(unit), against)


def _side(unit: Unit) -> str:
    row = unit.differences.iloc[0]
    if not row["clear"]:
        return "not clearly different from"
    return "clearly below" if row["difference"] < 0 else "clearly above"


def _standing(unit: Unit) -> str:
    own = amounts.level(unit, unit.scores["value"].iloc[0])
    start = f"{amounts.outcome_name(unit)} is {own} for {unit.focus}"
    if not unit.is_compared:
        return f"{start}."
    whole = amounts.score(unit, unit.differences["other"].iloc[0])
    return f"{start}, {_side(unit)} {whole} overall."


def _news(unit: Unit) -> str:
    if unit.changes.empty or not (row := unit.changes.iloc[0])["clear"]:
        return ""
    return f"It has {'fallen' if row['difference'] < 0 else 'risen'} since {row['against']}."


def _why(unit: Unit) -> str:
    if not unit.is_compared:
        return (
            f"Fewer than {unit.min_base} people answered outside {unit.name}, so the whole is not "
            "shown: it would give their answers away."
        )
    row = unit.differences.iloc[0]
    size = amounts.distance(unit, row["difference"])
    if not row["clear"]:
        return f"With {count(unit.people, 'respondent')}, a gap of {size} could be chance."
    return show.sentences(f"The gap of {size} is beyond chance.", gap_parts.causes(unit, unit.gaps))


def _change(unit: Unit) -> str:
    if unit.changes.empty:
        too_few = f"Fewer than {unit.min_base} answered in the wave before, so no change is shown."
        return too_few if unit.latest else ""
    return show.sentences(
        changes.from_then_to_now(unit, unit.changes),
        changes.real_or_chance(unit, unit.changes, unit.change_gaps),
    )


def _against_the_whole(unit: Unit) -> show.Figure:
    table = unit.scores[unit.scores["variable"] == unit.study.target].set_index("group")
    return show.Figure(
        wording.bars(table, "value", amounts.outcome_format(unit), muted=table.index == ALL),
        amounts.definition(unit),
        finding=_standing(unit),
        note=wording.MARGINS,
        base=both_bases(unit),
        slide=True,
    )
