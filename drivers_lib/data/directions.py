"""Which end of each scale is the good one.

Labels such as "satisfied" say so, and so does `scales`. "Agree" and "yes" do not, since a statement
may be a complaint; bare numbers say nothing at all. Those take their direction from the outcome.
"""

import re

import numpy as np
import pandas as pd

from drivers_lib.data.codebook import Codebook, Entry, Kind, Origin
from drivers_lib.data.names import fold, words_of
from drivers_lib.data.scales import asks_to_recommend

CLEAR = 3.0  # standard errors
CLEAR_LEAN = 0.05  # of the scale's length
MOST_ROWS = 10_000
_UNWANTED = re.compile(
    r"\b(churn|attrit|cancel|complain|default|defect|quit\b|leav(e|ing)\b|switch|burnout|laps)"
)
_BAD_END = re.compile(
    r"bad|left|lost|leave[rs]?|charged off|(churn|cancel|default|defect|laps|switch|quit)\w*"
)


def oriented(
    X: pd.DataFrame, y: pd.Series, book: Codebook, hope: int = 0, within: pd.Series | None = None
) -> Codebook:
    """The directions of the outcome, and of the ratings and flags in X, that nobody stated.

    `hope` is the end of the outcome that the analyst predicts, such as a `target_category`.
    `within` gives each row's group, such as its brand. What sets the groups apart is no evidence.
    """
    outcome = book[str(y.name)]
    items = [book[k] for k in X.columns if book[k].ends and X[k].dtype == float]
    rows = slice(None, None, 1 + len(y) // MOST_ROWS)
    answers = X[[item.name for item in items]].iloc[rows].to_numpy(float)
    groups = np.zeros(len(answers)) if within is None else pd.factorize(within.iloc[rows])[0]
    evidence = _evidence(answers, _as_numbers(y.iloc[rows], outcome), groups)
    if not outcome.is_stated("direction"):
        outcome = _outcome(outcome, hope or outcome.more, items, answers, evidence)
    found = {outcome.name: outcome}
    for item, sign in zip(items, evidence, strict=True):
        if item.is_stated("direction"):
            continue
        if sign * item.more * outcome.direction < 0:
            found[item.name] = item.pointed(-item.more, Origin.VALUES)
        else:
            found[item.name] = item.pointed(item.more, _usual_origin(item))
    return Codebook(book | found)


def _usual_origin(entry: Entry) -> Origin:
    return Origin.WORDING if "more" in entry.origins else Origin.ASSUMED


def _as_numbers(y: pd.Series, entry: Entry) -> np.ndarray:
    if y.dtype == float:
        return y.to_numpy()
    return np.where(y.isna(), np.nan, y == entry.ends[1]) if entry.ends else np.zeros(len(y))


def _evidence(answers: np.ndarray, y: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each column, the sign of its correlation with y where that is clear, and else 0."""
    both = ~np.isnan(answers) & np.isfinite(y)[:, None]
    rows = both.sum(axis=0)
    a, b = (np.where(both, values, 0.0) for values in (answers, y[:, None]))
    for group in np.unique(groups):
        own = both & (groups == group)[:, None]
        for values in (a, b):
            values -= own * values.sum(axis=0, where=own) / np.maximum(own.sum(axis=0), 1)
    spread = np.sqrt((a * a).sum(axis=0) * (b * b).sum(axis=0))
    z = np.sqrt(rows) * (a * b).sum(axis=0) / np.maximum(spread, 1e-12)
    return np.sign(z) * (np.abs(z) > CLEAR)


def _outcome(
    outcome: Entry, usual: int, items: list[Entry], answers: np.ndarray, evidence: np.ndarray
) -> Entry:
    stated = np.array([item.direction * item.is_stated("direction") for item in items])
    if vote := int(np.sign(stated @ evidence)):
        return outcome.pointed(vote, Origin.VALUES)
    if asks_to_recommend(outcome) and outcome.ends == (0, 10):
        return outcome.pointed(outcome.more, Origin.WORDING)
    if outcome.kind is not Kind.RATING and outcome.ends:
        low, high = (bool(_BAD_END.fullmatch(fold(outcome.value_label(e)))) for e in outcome.ends)
        if low != high:
            return outcome.pointed(1 if low else -1, Origin.WORDING)
    words = words_of(outcome.label or outcome.name)
    # Of two names, such as Won and Drawn, neither is known to be more of the thing.
    unwanted = outcome.kind is not Kind.CATEGORY and bool(_UNWANTED.search(" ".join(words)))
    ratings = [j for j, item in enumerate(items) if item.kind is Kind.RATING]
    for way in (1, -1):
        battery = [j for j in ratings if evidence[j] * items[j].more * way > 0]
        if len(battery) > 1 and 2 * len(battery) > len(ratings):
            lean = np.mean([items[j].more * _lean(answers[:, j], items[j]) for j in battery])
            is_worded = all("more" in items[j].origins for j in battery)
            return _by_battery(
                outcome, usual, way, float(lean), unwanted=unwanted, is_worded=is_worded
            )
    if unwanted and len(words) <= 2 and outcome.kind is not Kind.RATING:
        return outcome.pointed(-outcome.more, Origin.WORDING)
    return outcome.pointed(usual, _usual_origin(outcome))


def _by_battery(
    outcome: Entry, usual: int, way: int, lean: float, *, unwanted: bool, is_worded: bool
) -> Entry:
    """The outcome goes this `way` as the ratings rise, whose answers lean to their good end.

    A word such as "complaint" counts only where the answers agree: it may have been resolved.
    """
    is_rating = outcome.kind is Kind.RATING
    if unwanted and (
        way != outcome.more or (lean < -CLEAR_LEAN and not is_rating and not is_worded)
    ):
        return outcome.pointed(-outcome.more, Origin.WORDING)
    if way == usual:
        return outcome.pointed(usual, _usual_origin(outcome))
    if is_worded:  # nothing runs backward, so a statement is a complaint
        return outcome.pointed(usual if lean < -2 * CLEAR_LEAN else way, Origin.VALUES)
    if abs(lean) < CLEAR_LEAN or is_rating:
        return outcome.pointed(usual, Origin.UNCLEAR)
    return outcome.pointed(way if lean > 0 else usual, Origin.VALUES)


def _lean(answers: np.ndarray, entry: Entry) -> float:
    """How far the mean lies above the middle, as a part of the scale."""
    return float((np.nanmean(answers) - np.mean(entry.ends)) / np.ptp(entry.ends))
