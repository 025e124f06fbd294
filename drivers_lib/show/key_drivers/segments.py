"""The shares in each segment or wave, with the real differences marked."""

from itertools import compress
from math import ceil
from string import ascii_uppercase as LETTERS

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.shapley.segments import Segment, higher_than
from drivers_lib.shapley.uncertainty import Shares
from drivers_lib.show.key_drivers.ranking import SHARE_AXIS
from drivers_lib.show.key_drivers.results import MOST_ROWS, Results, leading_note, quoted

SEGMENTS_PER_TABLE = 6
MOST_CHARTED_SEGMENTS, MOST_CHARTED_DRIVERS = 6, 8


def section(results: Results) -> None:
    if (comparison := results.comparison) is None:
        return
    show.heading(f"Differences by {_column(results)}")
    for value, reason in comparison.left_out.items():
        show.caution(f"“{_name(results, value)}” is left out.", reason)
    if len(segments := comparison.segments) < 2:
        show.text(finding(results))
        return
    _bases(results, segments)
    if results.groups is not None:
        _compare(results, segments, "group", results.groups)
    _compare(results, segments, "driver", results.drivers)


def finding(results: Results) -> str:
    if results.comparison is None:
        return ""
    if len(segments := results.comparison.segments) < 2:
        return f"Fewer than two values of “{_column(results)}” have enough data to compare."
    kinds = ["group"] * (results.groups is not None) + ["driver"]
    real = [kind for kind in kinds if higher_than(_shares(segments, kind)).any()]
    if not real:
        return f"No {' or '.join(kinds)} clearly differs in importance by “{_column(results)}”."
    return " ".join(_difference(results, segments, kind) for kind in real)


def _column(results: Results) -> str:
    return results.study.label(str(results.segment))


def _name(results: Results, value: object) -> str:
    return results.study.value_label(str(results.segment), value)


def _shares(segments: list[Segment], kind: str) -> list[Shares]:
    return [each.shares.groups if kind == "group" else each.shares.drivers for each in segments]


def _difference(results: Results, segments: list[Segment], kind: str) -> str:
    """The widest real gap, or else the widest of any."""
    shares = _shares(segments, kind)
    higher, estimates = higher_than(shares), np.array([each.estimate for each in shares])
    gaps = (estimates[:, None] - estimates) * (higher | ~higher.any())
    a, b, player = np.unravel_index(gaps.argmax(), gaps.shape)
    more, less = (
        f"“{_name(results, segments[s].value)}” ({estimates[s, player]:.1%}"
        f"{', a small base' * segments[s].small_base})"
        for s in (a, b)
    )
    label = f"“{results.study.label(shares[0].names[player])}”"
    if not higher.any():
        widest = f" Even the widest gap, on {label} between {more} and {less}, may be chance."
        return f"No {kind} clearly differs by “{_column(results)}”.{widest * bool(a != b)}"
    others = int(higher.any(axis=(0, 1)).sum()) - 1
    also = f" In all, {others + 1} {kind}s differ by “{_column(results)}”." * bool(others)
    return f"{label} matters more for {more} than for {less}.{also}"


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
                "outcome": np.average(design.outcome, weights=design.weights),
                "r2": analysis.r2,
                "leader": results.study.label(analysis.layout.drivers[analysis.shapley.argmax()]),
                "small_base": segment.small_base,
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
        show.caution(
            f"Small base: {quoted(table['segment'][table['small_base']], most=8)}.",
            "Shares from so few respondents are rough, and more even than the true ones.",
        )


def _compare(results: Results, segments: list[Segment], kind: str, overall: pd.DataFrame) -> None:
    shares = _shares(segments, kind)
    higher, players = higher_than(shares), shares[0].names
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
    words = _difference(results, segments, kind)
    worth_a_chart = higher.any() or kind == "group" or results.groups is None
    if worth_a_chart and len(segments) <= MOST_CHARTED_SEGMENTS:
        _chart(table, names, kind, words)
        words = ""
    _tables(table, names, kind, words)


def _chart(table: pd.DataFrame, names: dict[str, str], kind: str, words: str) -> None:
    chosen = table.sort_values("differs", ascending=False, kind="stable").head(MOST_CHARTED_DRIVERS)
    bars = chosen.sort_values("rank").set_index("label")[[f"share_{letter}" for letter in names]]
    show.chart(
        show.Chart("bar", bars.set_axis(list(names.values()), axis=1), SHARE_AXIS, format=".1%"),
        f"The {kind}s' shares by segment",
        finding=words,
        note=f"Shown: any {kind}s that differ, and the leading ones." * (len(bars) < len(table)),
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
