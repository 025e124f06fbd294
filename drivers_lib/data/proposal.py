"""A first look at a data file, from which `drivers new` drafts the params."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from drivers_lib.data import kinds
from drivers_lib.data.codes import without_codes
from drivers_lib.data.formats import open_source
from drivers_lib.data.labels import Labels, gather_labels
from drivers_lib.data.suspects import suspect_codes
from drivers_lib.data.table import Rules, load
from drivers_lib.data.vocabulary import means_no_answer

WEIGHT_WORDS = frozenset(["weight", "weights", "wt", "wgt", "wght", "gewicht", "poids", "peso"])
# Beginnings of words, the likeliest first.
TARGET_WORDS = (
    *("target", "outcome", "overall", "osat", "csat", "default", "bad", "churn", "nps", "netpro"),
    *("recommend", "satisf", "loyal", "gesamt", "price", "y", "all"),
)
NON_ANSWERS = ("blank", "none", "-", "--", "?", "skipped", "unknown", "not sure")


@dataclass(frozen=True)
class Proposal:
    predictors: list[str]  # the likely targets too: a study drops its own
    left_out: dict[str, str]  # with the reason
    weight: str | None
    targets: list[str]  # the likeliest first
    missing_codes: dict[str, list]


def propose(path: str | Path, **reading: Any) -> Proposal:
    source = open_source(path, **reading)
    labels = gather_labels(source, None)
    repeated = pd.Index(source.columns).duplicated(keep=False)
    names = [name for name, twice in zip(source.columns, repeated, strict=True) if not twice]
    table = load(source, names, Rules(value_labels=labels.values))
    codes: dict[str, list] = {
        name: list(doubt.words)
        for name, doubt in table.doubts.items()
        if doubt.words and all(map(_is_evident_code, doubt.words))
    }
    if codes:
        table = load(source, names, Rules(codes=codes, value_labels=labels.values))
    frame = without_codes(table.frame, codes)
    weight = next((name for name in names if _is_weight(frame[name])), None)
    reasons = dict.fromkeys(source.columns, "shares its name with another column")
    reasons |= {name: _unfit(column) for name, column in frame.items()}
    reasons |= dict.fromkeys(table.doubts, "holds cells that cannot be read as numbers")
    reasons |= {weight: "is the weight"} if weight else {}
    predictors = [name for name, reason in reasons.items() if not reason]
    frame = kinds.with_named_codes(frame[predictors], predictors, labels, source.scales)
    targets = _likely_targets(frame, labels)
    # Any rating serves to show where a scale breaks its trend.
    judge = next(iter([*targets, *frame.select_dtypes(float).columns[::-1]]), None)
    for suspect in suspect_codes(frame, judge, labels, {}):
        codes.setdefault(suspect.column, []).append(int(suspect.value))
    left_out = {name: f"it {reason}" for name, reason in reasons.items() if reason}
    return Proposal(
        predictors, left_out, weight, targets, {k: codes[k] for k in predictors if k in codes}
    )


def _is_evident_code(text: str) -> bool:
    return text.casefold() in NON_ANSWERS or means_no_answer(text)


def _is_weight(column: pd.Series) -> bool:
    """A car's weight is no case weight: those average about 1, or their name says what they are."""
    words = kinds.words_of(str(column.name))
    if column.dtype != float or WEIGHT_WORDS.isdisjoint(w.rstrip("0123456789") for w in words):
        return False
    stated = not {"case", "sample", "sampling", "survey", "final", "design"}.isdisjoint(words)
    return bool((column >= 0).all() and (stated or 0.7 < column.mean() < 1.4))


def _unfit(column: pd.Series) -> str:
    if reason := kinds.unfit(column, ratings=True):
        return reason
    if kinds.is_row_number(column):
        return "is an identifier"
    if column.dtype == float and column.abs().max() == float("inf"):
        return "holds infinite values"
    return "has one value" if column.nunique() == 1 else ""


def _likely_targets(frame: pd.DataFrame, labels: Labels) -> list[str]:
    def rank(name: str) -> int | None:
        words = kinds.words_of(f"{name} {labels.columns.get(name, '')}")
        words = [word.lstrip("q0123456789") or word for word in words]
        starts = (
            place
            for place, start in enumerate(TARGET_WORDS)
            if any(word == start or (len(start) > 3 and word.startswith(start)) for word in words)
        )
        return next(starts, None)

    usable = [k for k, column in frame.items() if column.dtype == float or column.nunique() == 2]
    ranks = {name: place for name in usable if (place := rank(name)) is not None}
    return sorted(ranks, key=ranks.__getitem__)[:3]
