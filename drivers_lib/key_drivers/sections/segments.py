"""The shares in each segment or wave, with the real differences marked."""

from collections.abc import Callable
from functools import partial
from itertools import compress
from math import ceil
from string import ascii_uppercase as LETTERS

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.core.disclosure import FEWEST_PEOPLE, common_values
from drivers_lib.core.errors import listing
from drivers_lib.key_drivers.result import KeyDrivers
from drivers_lib.key_drivers.sections import wording
from drivers_lib.key_drivers.sections.wording import FIELDS, leading_note
from drivers_lib.key_drivers.segments import Comparison

SEGMENTS_PER_TABLE = 6
MOST_CHARTED_SEGMENTS, MOST_CHARTED_DRIVERS = 6, 8


@show.section
def segment_differences(result: KeyDrivers) -> show.Exhibits:
    """The shares in each segment, with the real differences marked. Empty without a `segment`.

    >>> from drivers_lib import key_drivers
    >>> list(key_drivers.segment_differences(key_drivers.example()).tables)
    ['segment_bases', 'segment_groups', 'segment_drivers']
    """
    if (comparison := result.comparison) is None:
        return
    yield show.Heading(f"Shares by {_column(result)}", name="segment_shares")
    common = common_values(result.study.once_each(result.study.kept[str(result.compared_by)])).index
    for value, reason in comparison.left_out.items():
        if value in common:
            yield show.Caution(f"{_name(result, value)} is left out.", reason)
    if any(value not in common for value in comparison.left_out):
        yield show.Caution(f"Segments of under {FEWEST_PEOPLE} respondents are left out.")
    if len(comparison.segments) < 2:
        yield show.Text(_difference(result, comparison, "driver"))
        return
    yield from _bases(result, comparison)
    if result.groups is not None:
        yield from _tables(result, comparison, "group")
    yield from _tables(result, comparison, "driver")


@show.section
def segment_importance(result: KeyDrivers) -> show.Exhibits:
    """The drivers that matter more in one segment than in another. Empty if none does.

    >>> from drivers_lib import key_drivers
    >>> len(key_drivers.segment_importance(key_drivers.example()).figures) < 2
    True
    """
    comparison = result.comparison
    if comparison is None or len(comparison.segments) < 2 or not result.is_sound:
        return
    # The groups' difference if they have one, since it is the broader.
    by_group = result.groups is not None and bool(comparison.higher(groups=True).any())
    if not (by_group or comparison.higher().any()):
        return
    kind = "group" if by_group else "driver"
    table, names = _side_by_side(result, comparison, kind)
    yield show.Heading(f"What matters differs by {_column(result)}", name="segment_importance")
    yield show.Text(_difference(result, comparison, kind))
    tested = dict(compress(names.items(), (each.testable for each in comparison.segments)))
    if len(tested) <= MOST_CHARTED_SEGMENTS:
        yield _chart(table, tested, kind, f"What matters differs by {_column(result)}.")


@show.section
def comparison_overview(comparison: Comparison) -> show.Exhibits:
    table = comparison.table().rename(columns=str)
    top = table.loc[table.mean(axis=1).nlargest(MOST_CHARTED_DRIVERS).index]
    yield show.Figure(
        show.Chart("bar", top, wording.SHARE_AXIS, format=".1%"), "The leading shares by segment"
    )
    columns = FIELDS.pick("label", {name: (name, ".1%") for name in table.columns})
    yield show.Table("segments", table.assign(label=table.index), "Each segment's shares", columns)


def _column(result: KeyDrivers) -> str:
    return result.study.label(str(result.compared_by))


def _name(result: KeyDrivers, value: object) -> str:
    """A bare code says nothing without its column: "Wave 2"."""
    name = result.study.value_label(str(result.compared_by), value)
    return name if any(map(str.isalpha, name)) else f"{_column(result)} {name}"


def _difference(result: KeyDrivers, comparison: Comparison, kind: str) -> str:
    return difference(result, comparison, kind, f"by {_column(result)}", partial(_name, result))


def difference(
    result: KeyDrivers, comparison: Comparison, kind: str, by: str, name: Callable[[object], str]
) -> str:
    """The widest real gap."""
    if sum(each.testable for each in comparison.segments) < 2:
        return f"The bases are too small to test for differences in importance {by}."
    segments, shares = comparison.segments, comparison.shares(groups=kind == "group")
    if not (higher := comparison.higher(groups=kind == "group")).any():
        return f"No {kind} clearly differs in importance {by}."
    estimates = np.array([each.estimate for each in shares])
    gaps = (estimates[:, None] - estimates) * higher
    a, b, player = np.unravel_index(gaps.argmax(), gaps.shape)
    more, less = (
        f"{name(segments[s].value)} ({estimates[s, player]:.0%}"
        f"{', a small base' if segments[s].small_base else ''})"
        for s in (a, b)
    )
    label = result.study.label(shares[0].names[player])
    differing = int(higher.any(axis=(0, 1)).sum())
    also = f" In all, {differing} {kind}s differ." if differing > 1 else ""
    return f"“{label}” matters more for {more} than for {less}.{also}"


def _bases(result: KeyDrivers, comparison: Comparison) -> show.Exhibits:
    table = comparison.bases()
    table.insert(0, "letter", list(LETTERS[: len(table)]))
    table["segment"] = [_name(result, each.value) for each in comparison.segments]
    table["leader"] = table["leader"].map(result.study.label)
    outcome = {
        "outcome": ("Outcome", ".0%") if result.outcome.two_valued else ("Mean code", ",.2f")
    }
    if result.questions.stated_base:  # a hidden segment's mean would follow by subtraction
        table, outcome = table.drop(columns="outcome"), {}
    columns = FIELDS.pick("letter", {"segment": _column(result)}, "respondents", "effective")
    yield show.Table(
        "segment_bases",
        table,
        "The segments, each analysed on its own",
        columns | FIELDS.pick(outcome, "r2", {"leader": "First driver"}),
        marks={"effective": table["small_base"]},
    )
    if table["small_base"].any():
        untested = listing(table["segment"][~table["tested"]], most=8)
        yield show.Caution(
            f"Small base: {listing(table['segment'][table['small_base']], most=8)}.",
            "Shares from so little data are rough, and more even than the true ones.",
            f"Too small to test for differences: {untested}." if untested else "",
        )


def _side_by_side(
    result: KeyDrivers, comparison: Comparison, kind: str
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The shares, and the segments' names by their letters."""
    segments, shares = comparison.segments, comparison.shares(groups=kind == "group")
    higher, players = comparison.higher(groups=kind == "group"), shares[0].names
    names = {
        letter: _name(result, each.value) + (" (small base)" if each.small_base else "")
        for letter, each in zip(LETTERS, segments, strict=False)
    }
    overall = result.importance if kind == "driver" or result.groups is None else result.groups
    table = overall[["label", "rank", "share"]].assign(name=overall.index)
    table["differs"] = pd.Series(higher.any(axis=(0, 1)), players)
    for letter, own, beats in zip(names, shares, higher, strict=True):
        beaten = ["".join(compress(names, column)) for column in beats.T]
        table[f"share_{letter}"] = pd.Series(own.estimate, players)
        table[f"above_{letter}"] = pd.Series(beaten, players)
    return table, names


def _chart(table: pd.DataFrame, names: dict[str, str], kind: str, words: str) -> show.Figure:
    chosen = table.sort_values("differs", ascending=False, kind="stable").head(MOST_CHARTED_DRIVERS)
    bars = chosen.sort_values("rank").set_index("label")[[f"share_{letter}" for letter in names]]
    bars.columns = list(names.values())
    choice = f"Shown: any {kind}s that differ, and the leading ones."
    return show.Figure(
        show.Chart("bar", bars, wording.SHARE_AXIS, format=".1%"),
        f"The {kind}s' shares by segment",
        finding=words,
        note=choice if len(bars) < len(table) else "",
        slide=True,
    )


def _tables(result: KeyDrivers, comparison: Comparison, kind: str) -> show.Exhibits:
    table, names = _side_by_side(result, comparison, kind)
    shown = table[table["differs"] | (table["rank"] <= wording.MOST_ROWS)].copy()
    for letter in names:
        cells = shown[f"above_{letter}"] + shown[f"share_{letter}"].map(" {:.1%}".format)
        shown[letter] = cells.str.strip()
    pages = np.array_split(list(names), ceil(len(names) / SEGMENTS_PER_TABLE))
    for page, keys in enumerate(pages):
        letters = keys.tolist()
        columns = {letter: (f"{letter}: {names[letter]}", "s") for letter in letters}
        yield show.Table(
            f"segment_{kind}s_{page + 1}" if page else f"segment_{kind}s",
            shown,
            f"Each {kind}'s share in each segment" + (", continued" if page else ""),
            {"label": kind.capitalize(), "share": ("All", ".1%"), **columns},
            marks={letter: shown[f"above_{letter}"] != "" for letter in letters},
            finding="" if page else _difference(result, comparison, kind),
            note=show.sentences(
                leading_note(len(shown), len(table)),
                "A letter marks a share that is clearly above that segment's, at a false discovery",
                "rate of 5% over all the comparisons.",
            ),
        )
