"""Naming the categories that training never saw, so that a changed data feed can be traced."""

from collections import Counter

import numpy as np
import pandas as pd

from drivers_lib.core.disclosure import common_values
from drivers_lib.core.errors import listing
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.values import as_text

MOST_NAMED = 3


def commonest_unseen(
    bins: Bins, column: pd.Series, people: np.ndarray | None = None
) -> Counter[str]:
    """How many people have each, if they are enough for it to be named."""
    rows = bins.assign(column) == bins.unseen
    texts = column[rows].astype(object).map(as_text)
    counts = common_values(texts, None if people is None else people[rows])
    return Counter(dict(counts.nlargest(MOST_NAMED)))


def such_as(values: Counter[str]) -> str:
    names = listing(f"“{value}”" for value, _ in values.most_common(MOST_NAMED))
    return names and f", such as {names}"
