"""The shares in each segment or wave, with the real differences marked."""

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
    kinds = ["driver", *["group"] * (results.groups is not None)]
    found = [words for kind in kinds if (words := _largest_difference(results, segments, kind))]
    return " ".join(found) or _no_difference(results, "driver")


def _column(results: Results) -> str:
    return results.study.label(str(results.segment))


def _name(results: Results, value: object) -> str:
    return results.study.value_label(str(results.segment), value)


def _shares(segments: list[Segment], kind: str) -> list[Shares]:
    return [each.shares.groups if kind == "group" else each.shares.drivers for each in segments]


def _no_difference(results: Results, kind: str) -> str:
    return f"No {kind}'s share differs by “{_column(results)}” by more than chance would give."


def _largest_difference(results: Results, segments: list[Segment], kind: str) -> str:
    shares = _shares(segments, kind)
    if not (higher := higher_than(shares)).any():
        return ""
    estimates = np.array([each.estimate for each in shares])
    a, b, player = np.unravel_index(
        ((estimates[:, None] - estimates) * higher).argmax(), higher.shape
    )
    more, less = (
        f"“{_name(results, segments[s].value)}” ({estimates[s, player]:.1%}"
        f"{', a small base' * segments[s].small_base})"
        for s in (a, b)
    )
    label, others = results.study.label(shares[0].names[player]), higher.any(axis=(0, 1)).sum() - 1
    also = f"; {others} more {kind + 's differ' if others > 1 else kind + ' differs'} too" * bool(
        others
    )
    return f"{'The group ' * (kind == 'group')}“{label}” matters more for {more} than for {less}{also}."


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
    higher = higher_than(shares)
    differs = pd.Series(higher.any(axis=(0, 1)), shares[0].names)[overall.index]
    names = [_name(results, each.value) + " (small base)" * each.small_base for each in segments]
    table = overall[["label", "share"]].assign(name=overall.index)
    marks = pd.DataFrame(index=overall.index)
    for letter, own, beats in zip(LETTERS, shares, higher, strict=False):
        beaten = pd.Series(
            ["".join(np.array(list(LETTERS))[np.flatnonzero(b)]) for b in beats.T], own.names
        )
        table[f"share_{letter}"] = pd.Series(own.estimate, own.names)
        table[letter] = (table[f"share_{letter}"].map("{:.1%} ".format) + beaten).str.strip()
        marks[letter] = beaten != ""
    words = _largest_difference(results, segments, kind) or _no_difference(results, kind)
    if len(segments) <= MOST_CHARTED_SEGMENTS:
        top = table.loc[
            differs.sort_values(ascending=False, kind="stable").index[:MOST_CHARTED_DRIVERS]
        ]
        top = top.sort_values("share", ascending=False, kind="stable").set_index("label")
        bars = top[[f"share_{letter}" for letter in marks]].set_axis(names, axis=1)
        show.chart(
            show.Chart("bar", bars, SHARE_AXIS, format=".1%"),
            f"The {kind}s' shares by {_column(results)}",
            finding=words,
            note=f"Shown: any {kind}s that differ, and the leading ones." * (len(top) < len(table)),
            slide=True,
        )
        words = ""
    shown = differs | (overall["rank"] <= MOST_ROWS)
    for start in range(0, len(segments), SEGMENTS_PER_TABLE):
        part = slice(start, start + SEGMENTS_PER_TABLE)
        headers = {
            key: f"{key}: {name}" for key, name in zip(LETTERS[part], names[part], strict=False)
        }
        show.table(
            f"segment_{kind}s" + f"_{start // SEGMENTS_PER_TABLE + 1}" * bool(start),
            table[shown],
            f"Each {kind}'s share in each segment" + ", continued" * bool(start),
            {"label": kind.capitalize(), "share": ("All", ".1%"), **headers},
            marks={key: marks[key][shown] for key in headers},
            finding="" if start else words,
            note=f"{leading_note(shown.sum(), len(table))}A letter marks a share that is clearly above "
            "that segment's, at a false discovery rate of 5% over all the comparisons.",
        )
