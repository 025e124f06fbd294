"""A tracker: the trend, what moved beyond chance, and which drivers account for it."""

import pandas as pd

from drivers_lib import show
from drivers_lib.key_drivers.breakdown import Breakdown
from drivers_lib.key_drivers.result import KeyDrivers
from drivers_lib.key_drivers.sections import amounts, gap_parts, segments
from drivers_lib.key_drivers.sections.amounts import Reported
from drivers_lib.key_drivers.sections.scores import grid
from drivers_lib.show.amounts import titled

MOST_NAMED = 3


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
    differences, gaps = headline_change(waves)
    latest, told = differences[["group", "against"]].iloc[0]
    also = show.sentences(other_moves(result, waves), _shift(result))
    people = waves.people_in(told, latest)
    base = amounts.base_line(result, people, result.focus, f"{told} and {latest}")
    yield from explained(result, differences, gaps, base, also)
    yield grid(result, waves, "scores_by_wave", "Every score, wave by wave", "the one before")


def explained(
    result: Reported, differences: pd.DataFrame, gaps: pd.DataFrame, base: str, also: str = ""
) -> show.Exhibits:
    """The heading and chart of one change between two waves."""
    outcome, moved = differences.iloc[0], _moved(result, differences)
    latest, told = outcome["group"], outcome["against"]
    if outcome["clear"] and len(gaps):
        what = "the fall" if outcome["difference"] < 0 else "the rise"
        heading = gap_parts.causes(result, gaps, what)
    else:
        heading = titled(moved, _moved(result, differences, sized=False))
        heading = heading or f"No driver has clearly moved since {told}."
    yield show.Heading(heading.removesuffix("."), name="changes")
    if words := show.sentences("" if moved == heading else moved, also):
        yield show.Text(words)
    if len(gaps):
        caption = f"Each driver's part of the change from {told} to {latest}"
        yield gap_parts.parts_figure(result, gaps, caption, heading, base)


def trend(result: KeyDrivers, waves: Breakdown) -> show.Figure:
    table = waves.outcome_scores
    return show.Figure(
        show.Chart(
            "line",
            table[["value"]].set_axis([result.focus or amounts.outcome_name(result)], axis=1),
            format=amounts.outcome_format(result),
            low=table["low"],
            high=table["high"],
        ),
        amounts.definition(result) + (result.focus and f", for {result.focus}"),
        finding=_course(result, waves),
        note="The band shows the margin of error.",
        base=amounts.base_line(result, waves.people, result.focus),
        slide=True,
    )


def _course(result: KeyDrivers, waves: Breakdown) -> str:
    """For the trend's slide, which follows that of the headline."""
    row, name = headline_change(waves)[0].iloc[0], amounts.outcome_name(result)
    if row["clear"]:
        way = "fall" if row["difference"] < 0 else "rise"
        return f"The {way} in {name} since {row['against']} is beyond chance."
    values = waves.outcome_scores["value"]
    low, high = (amounts.score(result, value) for value in (values.min(), values.max()))
    return f"Since {values.index[0]}, {name} has stayed between {low} and {high}."


def headline_change(waves: Breakdown) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The latest change, or if that is within chance, a real one since the first wave."""
    return _planned(waves)[-1 if _has_drifted(waves) else 0]


def from_then_to_now(result: Reported, differences: pd.DataFrame) -> str:
    row = differences.iloc[0]
    name, latest, told = amounts.outcome_name(result), row["group"], row["against"]
    then, now = amounts.score(result, row["other"]), amounts.score(result, row["value"])
    name = f"For {result.focus}, {name}" if result.focus else name
    if not row["clear"]:
        return f"{name} is {now} in {latest}, with no clear change from {then} in {told}."
    way = "fell" if row["difference"] < 0 else "rose"
    return f"{name} {way} from {then} in {told} to {now} in {latest}."


def real_or_chance(result: Reported, differences: pd.DataFrame, gaps: pd.DataFrame) -> str:
    if not differences["clear"].iloc[0]:
        chance = f"A change of this size in {amounts.outcome_name(result)} could be chance."
        return show.sentences(chance, _moved(result, differences))
    return show.sentences("The change is beyond chance.", gap_parts.causes(result, gaps))


def other_change(result: KeyDrivers, waves: Breakdown) -> str:
    """Of the latest step and the change since the first wave, the one that the headline lacks."""
    if len(waves.groups.planned) < 2:
        return ""
    row = _planned(waves)[0 if _has_drifted(waves) else 1][0].iloc[0]
    then = f"{amounts.score(result, row['other'])} in {row['against']}"
    if _has_drifted(waves):
        return f"The latest step, from {then}, could be chance."
    way = "down" if row["difference"] < 0 else "up"
    return f"In the longer run, the score is {way} from {then}." if row["clear"] else ""


def other_moves(result: KeyDrivers, waves: Breakdown) -> str:
    """The drivers that moved over the span that the headline lacks, unless it says so already."""
    told, other = headline_change(waves)[0], _planned(waves)[0 if _has_drifted(waves) else -1][0]
    said = (told["difference"] * told["clear"]).reindex(other.index) * other["difference"] > 0
    return _moved(result, other.assign(clear=other["clear"] & ~said))


def _planned(waves: Breakdown) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    """The differences and gaps since the wave before; then, with more waves, since the first."""
    names = waves.groups.names
    return [waves.between(names[latest], names[then]) for latest, then in waves.groups.planned]


def _has_drifted(waves: Breakdown) -> bool:
    clear = [differences["clear"].iloc[0] for differences, _ in _planned(waves)]
    return bool(clear[-1] and not clear[0])


def _moved(result: Reported, differences: pd.DataFrame, *, sized: bool = True) -> str:
    real, parts = differences[1:].query("clear"), []
    for way, sign in (("fell", -1), ("rose", 1)):
        if len(own := real[sign * real["difference"] > 0]):
            named = own.head(MOST_NAMED - (len(own) > MOST_NAMED)).to_dict("records")
            sizes = "; ".join(" to ".join(amounts.both_scores(result, row)) for row in named)
            words = f"{show.listed(own['label'], MOST_NAMED)} clearly {way}"
            parts.append(f"{words} ({sizes})" if sized else words)
    return f"Since {real['against'].iloc[0]}, {', and '.join(parts)}." if parts else ""


def _shift(result: KeyDrivers) -> str:
    if result.shift is None or result.shift.left_out or not result.is_sound:
        return ""
    return segments.difference(result, result.shift, "driver", "over time", str)
