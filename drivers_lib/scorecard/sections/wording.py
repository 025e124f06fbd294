"""What the sections share: the tables' fields, and the names of samples, outcomes and bins."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.core.disclosure import FEWEST_PEOPLE
from drivers_lib.core.errors import listing
from drivers_lib.data.labels import Labels, key
from drivers_lib.data.names import words_of
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.judged import Judged
from drivers_lib.scorecard.model import Model
from drivers_lib.scorecard.result import Validation
from drivers_lib.scorecard.settings import Value
from drivers_lib.scorecard.statuses import Class
from drivers_lib.scorecard.values import joined

MOST_LISTED = 12  # categories in a bin's name
MOST_BARS = 25  # in a chart with one for each variable
BAD = r"\b(bad|default|delinq|charged? ?off|writ(ten|e) ?off|dpd|loan status)"
FIELDS = show.Fields(
    sample="Sample",
    label="Variable",
    bin="Bin",
    band="Score",
    count=("Count", ",.0f"),
    share=("Share", ".1%"),
    targets=("Targets", ",.0f"),
    rate=("Target rate", ".1%"),
    woe=("WoE", ".3f"),
    iv=("IV", ".3f"),
    selected="In the scorecard",
    reason="Reason",
    auc=("AUC", ".3f"),
    gini=("Gini", ".3f"),
    ks=("KS", ".3f"),
    psi=("PSI", ".3f"),
    verdict="Verdict",
    **{f"{name}_interval": "95% interval" for name in ("auc", "gini", "ks", "gain")},
)


@dataclass(frozen=True)
class Terms:
    """What the reader calls the two outcomes, and the rate of the one that is predicted."""

    bads: str
    goods: str
    rate: str

    @property
    def fields(self) -> show.Fields:
        own = {"targets": (capital(self.bads), ",.0f"), "rate": (capital(self.rate), ".1%")}
        return show.Fields({**FIELDS, **own})


LENDING = Terms("bads", "goods", "bad rate")


def terms_of(model: Model, labels: Labels) -> Terms:
    """Only a list of statuses, or what a lender would call bad, is taken to be so."""
    name = labels.of_value(model.target, model.target_category)
    is_flag = name.casefold() in ("1", "y", "yes", "true")
    words = " ".join(words_of(model.target_label if is_flag else name))
    if model.statuses or (re.search(BAD, words) and not re.search(r"\b(no|not|non|good)\b", words)):
        return LENDING
    if re.fullmatch(r"[-\d.]+|.|yes|no|true|false", name.casefold()):  # alone, these say nothing
        name = f"{model.target_label}: {name}"
    return Terms(f"“{name}” cases", "other cases", f"“{name}” rate")


def terms(result: Validation) -> Terms:
    return terms_of(result.model, result.labels)


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


def cases(sample: Judged, *, known: bool = False) -> float:
    """How many people a sample holds, or how many of them have an outcome."""
    people = np.ones(len(sample.X)) if sample.people is None else sample.people
    if sample.X.empty:  # a saved model's training sample
        people = sample.sampled.weights
    return people[~np.isnan(sample.sampled.events)].sum() if known else people.sum()


def who(result: Validation) -> str:
    """The main sample, without the word."""
    if result.monitoring:
        return "new"
    if not result.others:
        return "training"
    return "later" if result.main.name in ("Later", "Out of time") else "held-out"


def which(result: Validation) -> str:
    """The main sample's periods, if they are others than training's."""
    periods = result.main.kept.get("period")
    if periods is None or not periods.count() or not result.can_shift:
        return ""
    first, last = periods.min(), periods.max()
    return f" ({first})" if first == last else f" ({first} to {last})"


def weighted(result: Validation) -> str:
    if result.model.scaling.population_rate and (result.main.factors != 1).any():
        return "weighted to the population's rate"
    return "weighted" if (result.main.sampled.weights != 1).any() else ""


def filter_words(result: Validation) -> str:
    return f"Only where {listing(result.conditions, most=20)}" if result.conditions else ""


def base_line(result: Validation, *, known: bool = True) -> str:
    """Who an exhibit on the main sample rests on, as a slide's foot says it."""
    size = cases(result.main, known=known)
    whom = show.count(size, f"{who(result)} case")
    if size < cases(result.main):
        whom += " with an outcome"
    return base_of(result, whom + which(result), weighted(result))


def settled_cases(result: Validation) -> str:
    """Those that predicted rates are judged on."""
    if result.settled is result.main:
        return f"{who(result)} cases"
    return f"{'new' if result.monitoring else 'held-out'} cases before {result.young[0]}"


def settled_base(result: Validation) -> str:
    if result.settled is result.main:
        return base_line(result)
    whom = f"{cases(result.settled, known=True):,.0f} {settled_cases(result)}"
    return base_of(result, whom, weighted(result))


def training_base(result: Validation) -> str:
    whom = show.count(cases(result.training), "training case")
    if result.samples is None:  # the model's own counts, which no filter has touched
        return f"Base: the model's {whom}."
    return base_of(result, whom, "weighted" if result.samples.training.weights is not None else "")


def title_base(result: Validation) -> str:
    if result.monitoring:
        return base_line(result, known=False)
    if not result.others:
        return training_base(result)
    pooled = [s.name for s in result.samples.held_out if s.pooled] if result.samples else []
    tested = sum(cases(each) for each in result.others if each.name not in pooled)
    built = f"{show.count(cases(result.training), 'case')} for training"
    return base_of(result, f"{built} and {tested:,.0f} for testing", weighted(result))


def base_of(result: Validation, *facts: str) -> str:
    parts = f"Base: {', '.join(filter(None, facts))}", filter_words(result)
    return " ".join(f"{part}." for part in parts if part)


def target(result: Validation) -> str:
    names = status_names(result, result.model.outcomes.bad)
    return f"“{result.model.target_label}: {' or '.join(names) or 'bad'}”"


def status_names(result: Validation, values: Sequence[Class]) -> list[str]:
    """Without any of a list's statuses that only other clients have."""
    if result.filtered and result.model.statuses and result.rows:
        held = set(map(key, result.rows[0].y.dropna().unique()))
        values = [value for value in values if key(value) in held]
    return [result.labels.of_value(result.model.target, value) for value in values]


def where(result: Validation) -> str:
    """The main sample, to follow "in"."""
    name = result.main.name
    name = name.replace("Out of time", "out-of-time")
    return "the new data" if result.monitoring else f"the {name[0].lower()}{name[1:]} sample"


def span(low: float, high: float, spec: str) -> str:
    return f"{show.number(low, spec)} to {show.number(high, spec)}"


def with_intervals(table: pd.DataFrame, **formats: str) -> pd.DataFrame:
    """After the ends of each named field's interval, the two as text."""
    for name, spec in formats.items():
        ends = table[[f"{name}_low", f"{name}_high"]].dropna()
        spans = [span(low, high, spec) for low, high in ends.to_numpy()]
        table = inserted(table, f"{name}_high", f"{name}_interval", pd.Series(spans, ends.index))
    return table


def inserted(table: pd.DataFrame, after: str, field: str, values: pd.Series) -> pd.DataFrame:
    table = table.copy()
    table.insert(list(table).index(after) + 1, field, values)
    return table


def bin_names(result: Validation, bins: Bins, *, for_scoring: bool = False) -> list[str]:
    """Each bin's name, in which rare categories and other clients' are only counted.

    To score any case, a reader needs them all, unless the report is on a part of a file.
    """
    hidden = set() if for_scoring and not result.filtered else result.hidden(bins)

    def describe(group: Sequence[Value]) -> str:
        named = [result.labels.of_value(bins.name, v) for v in group if v not in hidden]
        if not for_scoring and len(named) > MOST_LISTED:
            named = named[: MOST_LISTED - 2]
        if not (others := len(group) - len(named)):
            return joined(named)
        if named:
            return f"{joined(named)} and {show.count(others, 'other')}"
        return f"{show.count(others, 'category', 'categories')} of under {FEWEST_PEOPLE} cases here"

    rows = result.training.X if result.samples else result.main.X
    return bins.labels(describe, (result.card.units or {}).get(bins.name), rows[bins.name])
