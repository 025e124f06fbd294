"""The reasons for a score: the variables whose points fall furthest short of their baselines.

Every bin's shortfall is ranked once, here. So each engine only compares whole numbers, and all of
them break a tie alike: in favour of the earlier variable.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from drivers_lib.core.disclosure import FEWEST_PEOPLE
from drivers_lib.core.documents import Record
from drivers_lib.core.errors import DriversError, listing
from drivers_lib.data.labels import keyed, value_label
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.settings import Value
from drivers_lib.scorecard.values import joined

if TYPE_CHECKING:
    from drivers_lib.scorecard.model import Model

MOST_REASONS = 4
NO_REASON = 999_999  # the rank of a bin that is not short of its baseline
NEAR_CUTOFF = 0.05  # the share of all applicants who count as just above a cut-off
MOST_LISTED = 12  # categories in the name of a bin
Baseline = Literal["mean", "best"] | float


class Reason(Record):
    """How one variable is given as a reason."""

    baseline: float
    wording: str
    code: str | None = None
    bins: tuple[str, ...]  # each bin in words


@dataclass(frozen=True)
class Lookup:
    """What a row gets from one variable. Each array has an entry for every bin."""

    bins: Bins  # with missing values in their own bin, even where they score as another
    reason: Reason
    names: list[str]
    points: np.ndarray
    ranks: np.ndarray  # of the shortfall among all variables' bins, from 1 for the largest
    unseen: np.ndarray  # no training row was in it

    @property
    def code(self) -> str:
        return self.reason.code or self.bins.name

    @property
    def informs(self) -> np.ndarray:
        """Flags the bins of values that are neither missing nor unseen."""
        return ~self.unseen & (np.arange(len(self.points)) < self.bins.missing)


def lookups(model: "Model") -> list[Lookup]:
    pairs = list(zip(model.variables, reasons_of(model), strict=True))
    shortfalls = np.concatenate([[], *(reason.baseline - v.points for v, reason in pairs)])
    ranks = np.argsort(np.argsort(-shortfalls, kind="stable")) + 1
    ranks = np.where(shortfalls > 0, ranks, NO_REASON).astype(np.int32)
    found, start = [], 0
    for v, reason in pairs:
        hosts = np.r_[: v.bins.missing, v.bins.missing_goes_to, v.bins.unseen]
        apart = v.bins.model_copy(update={"missing_bin": None})
        names = [reason.bins[host] for host in hosts]
        own = v.points[hosts], ranks[start + hosts], ~v.seen[hosts]
        found.append(Lookup(apart, reason, names, *own))
        start += len(hosts)
    return found


def reasons_of(model: "Model") -> list[Reason]:
    """A variable that states none is named by its label, and judged against its best bin."""
    unique = len({v.label for v in model.variables}) == len(model.variables)
    return [
        v.reason
        or Reason(
            baseline=max(v.points[v.seen], default=0),
            wording=v.label if unique else v.name,
            bins=bin_words(v.bins, {}, v.unit),
        )
        for v in model.variables
    ]


def find_baselines(model: "Model", frame: pd.DataFrame, weights: np.ndarray) -> dict[str, float]:
    """Each variable's mean points: of all applicants, or of those at or just above the cut-off."""
    if model.reasons == "best" or not model.variables:
        return {}
    if model.reasons != "mean":
        scores = model.total(frame)
        above = pd.Series(weights).groupby(scores).sum().loc[model.reasons :].cumsum()
        if above.empty or above.iloc[-1] < FEWEST_PEOPLE:
            raise DriversError(
                f"reasons: fewer than {FEWEST_PEOPLE} training cases score {model.reasons:g} or "
                f"more. Give a lower cut-off: half of the rows reach {np.median(scores):.0f}."
            )
        enough = min(max(NEAR_CUTOFF * weights.sum(), FEWEST_PEOPLE), above.iloc[-1])
        weights = weights * ((scores >= model.reasons) & (scores <= (above >= enough).idxmax()))
    points = ((v.name, v.bins.look_up(frame[v.name], 1.0 * v.points)) for v in model.variables)
    return {name: round(float(own @ weights / weights.sum()), 4) for name, own in points}


def baseline_words(model: "Model") -> str:
    if isinstance(model.reasons, float):
        return f"the mean points of cases that score {model.reasons:g} or just above"
    return "the mean points of all cases" if model.reasons == "mean" else "the best bins"


def check_codes(codes: Sequence[str]) -> None:
    """PMML would add up the shortfalls of variables that share a code."""
    if shared := sorted({code for code in codes if codes.count(code) > 1}):
        raise ValueError(f"each variable needs its own reason code, but {listing(shared)} repeats")


def reason_columns(
    tables: Sequence[Lookup], bins: Sequence[np.ndarray], rows: int
) -> dict[str, pd.Categorical]:
    """Each row's reason_1 to reason_4, and then their bins and any codes."""
    firsts = [np.full(rows, NO_REASON, np.int32) for _ in range(MOST_REASONS)]
    for table, own in zip(tables, bins, strict=True):
        rank = table.ranks[own]
        for place, held in enumerate(firsts):  # insert it among the least so far
            firsts[place], rank = np.minimum(held, rank), np.maximum(held, rank)
    ranks = np.array([rank for table in tables for rank in table.ranks], dtype=int)
    short = ranks != NO_REASON
    columns = {}
    for ending, texts in reason_texts(tables).items():
        codes, levels = pd.factorize(pd.Index([text for own in texts for text in own], dtype=str))
        by_rank = np.full(len(ranks) + 2, -1)  # NO_REASON is clipped to the last
        by_rank[ranks[short]] = codes[short]
        for place, first in enumerate(firsts, 1):
            found = by_rank.take(first, mode="clip")
            columns[f"reason_{place}{ending}"] = pd.Categorical.from_codes(found, levels)
    return columns


def reason_texts(tables: Sequence[Lookup]) -> dict[str, list[list[str]]]:
    """What is said of a reason, by its column's ending: for each variable, a text for each bin."""
    texts = {"": [[table.reason.wording] * len(table.names) for table in tables]}
    texts["_bin"] = [table.names for table in tables]
    if any(table.reason.code for table in tables):
        texts["_code"] = [[table.code] * len(table.names) for table in tables]
    return texts


def in_words(interval: str) -> str:
    """A band of numbers, for a reader who does not know "[9, 12)"."""
    interval = re.sub(r"^< (?=[-−\d])", "under ", interval)
    interval = re.sub(r"^≥ (\S*\d%?)", r"\1 or more", interval)
    return re.sub(r"^\[(\S+), (\S+)\)", r"\1 to under \2", interval)


def bin_words(
    bins: Bins, value_labels: Mapping, unit: str | None, column: pd.Series | None = None
) -> tuple[str, ...]:
    labels = dict(value_labels) | keyed(value_labels)

    def describe(group: Sequence[Value]) -> str:
        if len(group) > MOST_LISTED:  # a shortened list might leave out the applicant's own
            return f"one of {len(group)} values, such as {value_label(labels, group[0])}"
        return joined([value_label(labels, value) for value in group])

    names = bins.labels(describe, unit, column)
    return tuple(names if bins.groups else map(in_words, names))  # "< 1 year" is no band
