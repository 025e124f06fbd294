"""The shares in each segment or wave, with the real differences marked."""

from itertools import compress
from math import ceil
from string import ascii_uppercase as LETTERS

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.core.disclosure import FEWEST_PEOPLE, common_values
from drivers_lib.core.errors import listing
from drivers_lib.shapley.segments import Comparison, Segment
from drivers_lib.show.key_drivers.ranking import SHARE_AXIS
from drivers_lib.show.key_drivers.results import MOST_ROWS, Results, leading_note

SEGMENTS_PER_TABLE = 6
MOST_CHARTED_SEGMENTS, MOST_CHARTED_DRIVERS = 6, 8


def section(results: Results) -> None:
    if (comparison := results.comparison) is None:
        return
    show.heading(f"Differences by {_column(results)}")
    common = common_values(results.study.kept[results.segment]).index
    for value, reason in comparison.left_out.items():
        if value in common:
            show.caution(f"{_name(results, value)} is left out.", reason)
    if any(value not in common for value in comparison.left_out):
        show.caution(f"Segments of under {FEWEST_PEOPLE} respondents are left out.")
    if len(comparison.segments) < 2:
        show.text(finding(results))
        return
    _bases(results, comparison.segments)
    if results.groups is not None:
        _compare(results, comparison, "group", results.groups)
    _compare(results, comparison, "driver", results.drivers)


def finding(results: Results) -> str:
    """The groups' difference if they have one, since it is the broader; else the drivers'."""
    if (comparison := results.comparison) is None:
        return ""
    by_group = results.groups is not None and comparison.higher(groups=True).any()
    return _difference(results, comparison, "group" if by_group else "driver")


def _column(results: Results) -> str:
    return results.study.label(str(results.segment))


def _name(results: Results, value: object) -> str:
    """A bare code says nothing without its column: "Wave 2"."""
    name = results.study.value_label(str(results.segment), value)
    return name if any(map(str.isalpha, name)) else f"{_column(results)} {name}"


def _difference(results: Results, comparison: Comparison, kind: str) -> str:
    """The widest real gap."""
    if sum(each.testable for each in comparison.segments) < 2:
        return f"The bases are too small to test for differences by {_column(results)}."
    segments, shares = comparison.segments, comparison.shares(groups=kind == "group")
    if not (higher := comparison.higher(groups=kind == "group")).any():
        return f"No {kind} clearly differs in importance by {_column(results)}."
    estimates = np.array([each.estimate for each in shares])
    gaps = (estimates[:, None] - estimates) * higher
    a, b, player = np.unravel_index(gaps.argmax(), gaps.shape)
    more, less = (
        f"{_name(results, segments[s].value)} ({estimates[s, player]:.0%}"
        f"{', a small base' * segments[s].small_base})"
        for s in (a, b)
    )
    label = results.study.label(shares[0].names[player])
    differing = int(higher.any(axis=(0, 1)).sum())
    also = f" In all, {differing} {kind}s differ." * (differing > 1)
    return f"“{label}” matters more for {more} than for {less}.{also}"


def _bases(results: Results, segments: list[Segment]) -> None:
    rows = []
    for letter, segment in zip(LETTERS, segments, strict=False):
        analysis, design = segment.analysis, segment.analysis.design
        rows.append(
            {
                "letter": letter,
                "segment": _name(results, segment.value),
                "respondents": design.people,
                "effective": design.effective_size,
                "outcome": design.mean_outcome,
                "r2": analysis.r2,
                "leader": results.study.label(analysis.layout.drivers[analysis.shapley.argmax()]),
                "small_base": segment.small_base,
                "tested": segment.testable,
            }
        )
    table = pd.DataFrame(rows)
    show.table(
        "segment_bases",
        table,
        "The segments, each analysed on its own",
        {
            "letter": "Key",
            "segment": _column(results),
            "respondents": ("Base", ",.0f"),
            "effective": ("Effective base", ",.0f"),
            "outcome": ("Outcome", ".0%") if results.yes_no else ("Mean outcome", ",.2f"),
            "r2": ("R²", ".2f"),
            "leader": "First driver",
        },
        marks={"effective": table["small_base"]},
    )
    if table["small_base"].any():
        untested = listing(table["segment"][~table["tested"]], most=8)
        show.caution(
            f"Small base: {listing(table['segment'][table['small_base']], most=8)}.",
            "Shares from so little data are rough, and more even than the true ones.",
            f"Too small to test for differences: {untested}." * bool(untested),
        )


def _compare(results: Results, comparison: Comparison, kind: str, overall: pd.DataFrame) -> None:
    segments, shares = comparison.segments, comparison.shares(groups=kind == "group")
    higher, players = comparison.higher(groups=kind == "group"), shares[0].names
    names = {
        letter: _name(results, each.value) + " (small base)" * each.small_base
        for letter, each in zip(LETTERS, segments, strict=False)
    }
    table = overall[["label", "rank", "share"]].assign(name=overall.index)
    table["differs"] = pd.Series(higher.any(axis=(0, 1)), players)
    for letter, own, beats in zip(names, shares, higher, strict=True):
        beaten = ["".join(compress(names, column)) for column in beats.T]
        table[f"share_{letter}"] = pd.Series(own.estimate, players)
        table[f"above_{letter}"] = pd.Series(beaten, players)
    words = _difference(results, comparison, kind)
    worth_a_chart = higher.any() or kind == "group" or results.groups is None
    tested = dict(compress(names.items(), (each.testable for each in segments)))
    if worth_a_chart and 2 <= len(tested) <= MOST_CHARTED_SEGMENTS:
        _chart(table, tested, kind, words)
        words = ""
    _tables(table, names, kind, words)


def _chart(table: pd.DataFrame, names: dict[str, str], kind: str, words: str) -> None:
    chosen = table.sort_values("differs", ascending=False, kind="stable").head(MOST_CHARTED_DRIVERS)
    bars = chosen.sort_values("rank").set_index("label")[[f"share_{letter}" for letter in names]]
    show.chart(
        show.Chart("bar", bars.set_axis(list(names.values()), axis=1), SHARE_AXIS, format=".1%"),
        f"The {kind}s' shares by segment",
        finding=words,
        note=f"Shown: any {kind}s that differ, and the leading ones. " * (len(bars) < len(table))
        + "Gaps of this size can be chance." * (not table["differs"].any()),
        slide=True,
    )


def _tables(table: pd.DataFrame, names: dict[str, str], kind: str, words: str) -> None:
    shown = table[table["differs"] | (table["rank"] <= MOST_ROWS)].copy()
    for letter in names:
        cells = shown[f"above_{letter}"] + shown[f"share_{letter}"].map(" {:.1%}".format)
        shown[letter] = cells.str.strip()
    pages = np.array_split(list(names), ceil(len(names) / SEGMENTS_PER_TABLE))
    for page, keys in enumerate(pages):
        letters = keys.tolist()
        columns = {letter: (f"{letter}: {names[letter]}", "s") for letter in letters}
        show.table(
            f"segment_{kind}s" + f"_{page + 1}" * bool(page),
            shown,
            f"Each {kind}'s share in each segment" + ", continued" * bool(page),
            {"label": kind.capitalize(), "share": ("All", ".1%"), **columns},
            marks={letter: shown[f"above_{letter}"] != "" for letter in letters},
            finding="" if page else words,
            note=f"{leading_note(len(shown), len(table))}A letter marks a share that is clearly "
            "above that segment's, at a false discovery rate of 5% over all the comparisons.",
        )
