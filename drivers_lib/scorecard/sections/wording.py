"""What the sections share: the tables' fields, and the names of samples, outcomes and bins."""

from collections.abc import Sequence

import pandas as pd

from drivers_lib import show
from drivers_lib.core.disclosure import FEWEST_PEOPLE
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.result import Validation
from drivers_lib.scorecard.settings import Value
from drivers_lib.scorecard.values import joined

MOST_LISTED = 12  # categories in a bin's name
MOST_BARS = 25  # in a chart with one for each variable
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


def target(result: Validation) -> str:
    model = result.model
    return f"“{model.target_label}: {result.labels.of_value(model.target, model.target_category)}”"


def where(result: Validation) -> str:
    """The main sample, to follow "in"."""
    name = result.main.name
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

    return bins.labels(describe)
