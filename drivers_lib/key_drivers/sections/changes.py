"""A tracker: the trend, what moved beyond chance, and which drivers account for it."""

import pandas as pd

from drivers_lib import show
from drivers_lib.key_drivers.breakdown import Breakdown
from drivers_lib.key_drivers.result import KeyDrivers
from drivers_lib.key_drivers.sections import amounts, gap_parts, segments
from drivers_lib.key_drivers.sections.amounts import Reported
from drivers_lib.key_drivers.sections.scores import grid


@show.section
def changes(result: KeyDrivers) -> show.Exhibits:
    """What changed between the waves, and why. Empty without waves or a `date`.

    The trend itself is the summary's chart.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.changes(key_drivers.example()).exhibits
    []
    """
    if (waves := result.by_wave) is None:
        return
    latest, before, first = _landmarks(waves)
    told = first if _has_drifted(waves) else before
    lately = _moved(waves.between(latest, before)[0]) if told != before else ""
    also = show.sentences(lately, _shift(result))
    scope = ", ".join(filter(None, [result.focus, f"{told} and {latest}"]))
    base = amounts.base_line(result, waves.people_in(told, latest), scope)
    yield from explained(result, *waves.between(latest, told), base, also)
    yield grid(result, waves, "scores_by_wave", "Every score, wave by wave", "the one before")


def explained(
    result: Reported, differences: pd.DataFrame, gaps: pd.DataFrame, base: str, also: str = ""
) -> show.Exhibits:
    """The heading and chart of one change between two waves."""
    outcome, moved = differences.iloc[0], _moved(differences)
    latest, told = outcome["group"], outcome["against"]
    if outcome["clear"] and len(gaps):
        way = "fall" if outcome["difference"] < 0 else "rise"
        heading = gap_parts.causes(result, gaps).replace(" of it.", f" of the {way}.")
        heading = heading.replace(" for it.", f" for the {way}.")
    else:
        heading = moved or f"No driver has clearly moved since {told}."
    yield show.Heading(heading.removesuffix("."), name="changes")
    if words := show.sentences("" if moved == heading else moved, also):
        yield show.Text(words)
    if len(gaps):
        caption = f"Each driver's part of the change from {told} to {latest}"
        yield gap_parts.parts_figure(result, gaps, caption, heading, base)


def trend(result: KeyDrivers, waves: Breakdown) -> show.Figure:
    table = waves.outcome_scores.reindex(waves.shown_groups).dropna(subset="value")
    return show.Figure(
        show.Chart(
            "line",
            table[["value"]].set_axis([result.focus or amounts.outcome_name(result)], axis=1),
            format=amounts.outcome_format(result),
            low=table["low"],
            high=table["high"],
        ),
        ", ".join(
            filter(None, [amounts.definition(result), result.focus and f"for {result.focus}"])
        ),
        finding=change_finding(result),
        note="The band shows the margin of error.",
        base=_base(result, waves),
        slide=True,
    )


def change_finding(result: KeyDrivers) -> str:
    """The latest change, or if that is within chance, a real one since the first wave."""
    if (waves := result.by_wave) is None:
        return ""
    latest, before, first = _landmarks(waves)
    told = first if _has_drifted(waves) else before
    return from_then_to_now(result, waves.between(latest, told)[0].iloc[0])


def from_then_to_now(result: Reported, row: pd.Series) -> str:
    name, latest, told = amounts.outcome_name(result), row["group"], row["against"]
    then, now = amounts.score(result, row["other"]), amounts.score(result, row["value"])
    name = f"For {result.focus}, {name}" if result.focus else name
    if not row["clear"]:
        return f"{name} is {now} in {latest}, with no clear change from {then} in {told}."
    way = "fell" if row["difference"] < 0 else "rose"
    return f"{name} {way} from {then} in {told} to {now} in {latest}."


def change_point(result: KeyDrivers) -> str:
    """Whether the change in `change_finding` is real, and why."""
    if (waves := result.by_wave) is None:
        return ""
    latest, before, first = _landmarks(waves)
    return real_or_chance(result, *waves.between(latest, first if _has_drifted(waves) else before))


def real_or_chance(result: Reported, differences: pd.DataFrame, gaps: pd.DataFrame) -> str:
    if not differences["clear"].iloc[0]:
        return show.sentences("A change of this size could be chance.", _moved(differences))
    return show.sentences("The change is beyond chance.", gap_parts.causes(result, gaps))


def other_change(result: KeyDrivers) -> str:
    """Of the latest step and the change since the first wave, the one that the headline lacks."""
    if (waves := result.by_wave) is None or len(waves.groups.planned) < 2:
        return ""
    latest, before, first = _landmarks(waves)
    row = waves.between(latest, before if _has_drifted(waves) else first)[0].iloc[0]
    then = f"{amounts.score(result, row['other'])} in {row['against']}"
    if _has_drifted(waves):
        return f"The latest step, from {then}, could be chance."
    way = "down" if row["difference"] < 0 else "up"
    return f"In the longer run, the score is {way} from {then}." if row["clear"] else ""


def _landmarks(waves: Breakdown) -> tuple[str, str, str]:
    """The latest wave, the one before, and the first."""
    names, pairs = waves.groups.names, waves.groups.pairs
    (latest, before), first = waves.groups.planned[0], pairs[0][1]
    return names[latest], names[before], names[first]


def _has_drifted(waves: Breakdown) -> bool:
    latest, before, first = _landmarks(waves)
    recent, overall = (waves.between(latest, then)[0]["clear"].iloc[0] for then in (before, first))
    return bool(overall and not recent)


def _moved(differences: pd.DataFrame) -> str:
    real = differences[1:].query("clear")
    ways = {
        "rose": real["label"][real["difference"] > 0],
        "fell": real["label"][real["difference"] < 0],
    }
    parts = [f"{show.listed(labels, 3)} {way}" for way, labels in ways.items() if len(labels)]
    return f"Since {real['against'].iloc[0]}, {', and '.join(reversed(parts))}." if parts else ""


def _shift(result: KeyDrivers) -> str:
    if result.shift is None or result.shift.left_out or not result.is_sound:
        return ""
    return segments.difference(result, result.shift, "driver", "over time", str)


def _base(result: KeyDrivers, waves: Breakdown) -> str:
    return amounts.base_line(result, waves.people, result.focus)
