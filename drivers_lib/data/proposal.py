"""A first look at a data file, from which `drivers new` drafts the params."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from drivers_lib.core.moments import FEWEST_TOGETHER
from drivers_lib.data import kinds
from drivers_lib.data.codes import columns_of, without_codes
from drivers_lib.data.formats import open_source
from drivers_lib.data.labels import Labels, gather_labels
from drivers_lib.data.names import find_column
from drivers_lib.data.numerals import plain
from drivers_lib.data.spec import Reading
from drivers_lib.data.suspects import suspect_codes
from drivers_lib.data.table import Hints, Loaded, load
from drivers_lib.data.vocabulary import means_no_answer, numbered

WEIGHT_WORDS = frozenset(["weight", "weights", "wt", "wgt", "wght", "gewicht", "poids", "peso"])
# Beginnings of words, the likeliest first.
TARGET_WORDS = (
    *("target", "outcome", "overall", "osat", "csat", "default", "bad", "churn", "nps", "netpro"),
    *("recommend", "satisf", "loyal", "gesamt", "price", "y", "status", "all"),
)
NON_ANSWERS = ("blank", "none", "-", "--", "?", "skipped", "unknown", "not sure")


@dataclass(frozen=True)
class Proposal:
    target: str | None  # as the file spells it
    targets: list[str]  # the likeliest first
    outcomes: list[str]  # the two values of the target, unless they are 0 and 1
    predictors: list[str]  # the likely targets too: a study drops its own
    left_out: dict[str, str]  # with the reason
    weight: str | None
    filter: dict[str, dict]
    missing_codes: dict[str, list]
    labels: dict[str, dict[int, str]]  # numbers for the words of rating scales


def propose(
    path: str | Path, target: str | None = None, *, ratings: bool = True, **reading: Unpack[Reading]
) -> Proposal:
    """`ratings=False` is for a scorecard, which bins words, gaps and infinity as they are."""
    source = open_source(path, **reading)
    target = target and find_column(target, source.columns)
    labels = gather_labels(source, None)
    repeated = pd.Index(source.columns).duplicated(keep=False)
    names = [name for name, twice in zip(source.columns, repeated, strict=True) if not twice]
    table = load(source, names, Hints(value_labels=labels.values))
    worded = _worded_scales(table.frame) if ratings else {}
    codes = _worded_codes(table, worded)
    if codes or worded:
        labels = gather_labels(source, worded)
        table = load(source, names, Hints(codes=codes, value_labels=labels.values))
    frame = without_codes(table.frame, codes)
    weights = [name for name in names if name != target and _is_weight(frame[name])]
    reasons = dict.fromkeys(source.columns, "shares its name with another column")
    reasons |= {name: _unfit(column, ratings=ratings) for name, column in columns_of(frame)}
    reasons |= {name: f"is unclear. {doubt.advice}" for name, doubt in table.doubts.items()}
    reasons |= dict.fromkeys(weights, "is a weight")
    usable = [name for name in names if not reasons[name] or name == target]
    frame = kinds.with_named_codes(frame[usable], usable, labels, source.scales)
    targets = _likely_targets(frame, labels, ratings=ratings)
    # Any rating serves to show where a scale breaks its trend.
    judges = [target, *targets, *frame.select_dtypes(float).columns[::-1]]
    judge = next((name for name in judges if ratings and name in frame), None)
    for suspect in suspect_codes(frame, judge, labels, {}):
        codes.setdefault(suspect.column, []).append(int(suspect.value))
    frame = without_codes(frame, codes)
    reasons |= _seldom_answered(frame, target, pairs=ratings)
    weight = next(iter(weights), None)
    return Proposal(
        target,
        targets,
        _outcomes(frame[target]) if target in frame else [],
        [name for name in usable if not reasons[name] and name != target],
        {name: f"it {why}" for name, why in reasons.items() if why and name != target},
        weight,
        {weight: {"min": 0}} if weight and table.frame[weight].hasnans else {},
        {name: codes[name] for name in usable if name in codes},
        {name: worded[name] for name in usable if name in worded},
    )


def _worded_scales(frame: pd.DataFrame) -> dict[str, dict[int, str]]:
    answers = {
        name: [text for text in column.cat.categories if not _is_evident_code(text)]
        for name, column in columns_of(frame)
        if column.dtype != float and len(column.cat.categories) <= kinds.MOST_LEVELS
    }
    return numbered(answers)


def _worded_codes(table: Loaded, worded: dict[str, dict[int, str]]) -> dict[str, list]:
    """The texts among numbers, or among a scale's steps, where all of them mean no answer."""
    texts = {name: list(doubt.words) for name, doubt in table.doubts.items()}
    for name in worded:
        texts[name] = list(filter(_is_evident_code, table.frame[name].cat.categories))
    return {name: each for name, each in texts.items() if each and all(map(_is_evident_code, each))}


def _is_evident_code(text: str) -> bool:
    return text.casefold() in NON_ANSWERS or means_no_answer(text)


def _is_weight(column: pd.Series) -> bool:
    """A car's weight is no case weight: those average about 1, or their name says what they are."""
    words = kinds.words_of(str(column.name))
    if column.dtype != float or WEIGHT_WORDS.isdisjoint(w.rstrip("0123456789") for w in words):
        return False
    stated = not {"case", "sample", "sampling", "survey", "final", "design"}.isdisjoint(words)
    return bool(column.min() >= 0 and (stated or 0.7 < column.mean() < 1.4))


def _unfit(column: pd.Series, *, ratings: bool) -> str:
    if reason := kinds.unfit(column, ratings=ratings) or kinds.bookkeeping(column):
        return reason
    if ratings and column.dtype == float and np.isinf(column).any():
        return "holds infinite values"
    # To a scorecard, a gap is a value too.
    return "has one value" if column.nunique(dropna=ratings) == 1 else ""


def _seldom_answered(frame: pd.DataFrame, target: str | None, *, pairs: bool) -> dict[str, str]:
    """Columns with too few answers, or too few in common with a fuller one, as after routing."""
    answered = frame.notna()[frame[target].notna()] if target in frame else frame.notna()
    counts = answered.sum().sort_values(ascending=False, kind="stable")
    gappy = counts.index[counts < len(answered)]
    flags = answered[gappy].to_numpy(np.float32)
    together, kept, reasons = flags.T @ flags, np.zeros(len(gappy), dtype=bool), {}
    for j, name in enumerate(gappy):
        apart = gappy[kept & (together[j] < FEWEST_TOGETHER)]
        if counts[name] < FEWEST_TOGETHER:
            reasons[name] = f"has fewer than {FEWEST_TOGETHER} answers"
        elif pairs and len(apart):
            reasons[name] = f"is seldom or never answered together with {apart[0]}"
        kept[j] = name not in reasons
    return reasons


def _outcomes(target: pd.Series) -> list[str]:
    values = sorted(map(plain, target.dropna().unique().tolist()))
    return values if len(values) == 2 and values != ["0", "1"] else []


def _likely_targets(frame: pd.DataFrame, labels: Labels, *, ratings: bool) -> list[str]:
    ranks: dict[str, int] = {}
    for name, column in columns_of(frame):
        words = kinds.words_of(f"{name} {labels.columns.get(name, '')}")
        words = [word.lstrip("q0123456789") or word for word in words]
        if (ratings and column.dtype == float) or column.nunique() == 2:
            for place, start in enumerate(TARGET_WORDS):
                if any(w == start or (len(start) > 3 and w.startswith(start)) for w in words):
                    ranks.setdefault(name, place)
    return sorted(ranks, key=ranks.__getitem__)[:3]
