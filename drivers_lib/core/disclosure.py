"""What a report's files may hold. Its folder goes to a client as it is, so these rules are firm.

1. Only its own rows. The filter applies to every file that it reads (`data.selection`).
2. No value that only the settings name: they may be written for several clients at once.
3. No category that few people have, unless scoring needs it: then its name, and no count.
4. No value of the few people at either end of a column.

A build's worker imports this, so it leaves numpy and pandas to its callers.
"""

import math
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeVar

from drivers_lib.core.records import FOR_EACH

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

FEWEST_PEOPLE = 5  # behind any category or extreme that is shown
FEWEST_IN_UNIT = 10  # behind any figure in the report of a team, whose manager knows its people
LONGEST_SCALE = 12
Setting = TypeVar("Setting")


def batch_column() -> str | None:
    """The `for_each` column, in a report that shares its settings with other clients' reports."""
    return os.environ.get(FOR_EACH) or None


def shareable_settings(settings: Mapping[str, Setting]) -> Mapping[str, Setting]:
    """Any setting may name rows outside the filter, and a part would run to other results."""
    return {} if settings.get("filter") or settings.get("for_each") else settings


def people_per_row(weights: "np.ndarray | None", weight_kind: str) -> "np.ndarray | None":
    """The weights, if they count people. None says that each row is one person."""
    if weights is None or weight_kind != "frequency" or (weights % 1).any():
        return None
    return weights


def common_values(column: "pd.Series", people: "np.ndarray | None" = None) -> "pd.Series":
    """The values that may be named and counted, in order, with how many people have each."""
    if people is None:
        counts = column.value_counts(sort=False)
    else:
        rows = column.to_frame("value").assign(people=people)
        counts = rows.groupby("value", observed=True)["people"].sum()
    return counts[counts >= FEWEST_PEOPLE].sort_index()


def is_scale(answers: "pd.Series") -> bool:
    """Small whole numbers, as ratings are. Their steps belong to the question, not to a person."""
    known = answers.dropna()
    return bool(known.abs().max() <= LONGEST_SCALE and not (known % 1).any())


def shown_range(answers: "pd.Series") -> tuple[float, float]:
    """The lowest and highest values that enough people reach, or the ends of a scale."""
    known = answers.dropna()
    if is_scale(known):
        return known.min(), known.max()
    if len(known) < 2 * FEWEST_PEOPLE:
        return math.nan, math.nan
    values = known.to_numpy(float, copy=True)
    values.partition([FEWEST_PEOPLE - 1, len(values) - FEWEST_PEOPLE])
    return values[FEWEST_PEOPLE - 1], values[-FEWEST_PEOPLE]
