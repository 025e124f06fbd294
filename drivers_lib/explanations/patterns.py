"""How a predictor's contribution goes with its value."""

from enum import StrEnum

import numpy as np
import pandas as pd

from drivers_lib.core.disclosure import FEWEST_PEOPLE, common_values
from drivers_lib.core.estimate import Z
from drivers_lib.data.codebook import Entry, Kind
from drivers_lib.explanations.players import TOGETHER

MOST_BANDS = 12
SLIGHT = 0.1  # of the whole range: a turn smaller than this is not worth a word


class Trend(StrEnum):
    NONE = "no effect"
    BY_CATEGORY = "by category"
    GROUP = "no single direction"
    RISES = "raises it"
    FALLS = "lowers it"
    VALLEY = "lowers it, then raises it"
    PEAK = "raises it, then lowers it"
    UNSTEADY = "no steady direction"


def is_category(column: pd.Series, entry: Entry) -> bool:
    return entry.kind is Kind.CATEGORY or not pd.api.types.is_numeric_dtype(column)


def average_steps(
    column: pd.Series, contributions: pd.Series, weights: np.ndarray, entry: Entry
) -> pd.DataFrame:
    """The `mean` contribution and its `error`, by category or by the value at which a band starts.

    Each rests on enough people to be shown, and `last` is its highest value.
    """
    values = column.to_numpy()
    if is_category(column, entry):
        groups = {level: values == level for level in common_values(column).index}
    else:
        starts = _band_starts(column)
        band = np.searchsorted(starts, values, side="right") * column.notna().to_numpy()
        groups = {start: band == place for place, start in enumerate(starts, 1)}
    steps, rows = contributions.to_numpy(), []
    for own in groups.values():
        mean = np.average(steps[own], weights=weights[own])
        rows.append((mean, steps[own].std() / own.sum() ** 0.5, values[own].max()))
    return pd.DataFrame(rows, list(groups), ["mean", "error", "last"])


def pattern(
    column: pd.Series, contributions: pd.Series, steps: pd.DataFrame, entry: Entry
) -> Trend:
    if np.ptp(contributions) == 0:
        return Trend.NONE
    if is_category(column, entry):
        return Trend.GROUP if (column == TOGETHER).all() else Trend.BY_CATEGORY
    mean, error = steps["mean"].to_numpy(), steps["error"].to_numpy()
    change = np.triu(mean - mean[:, None])  # from each band to every later one
    least = np.maximum(Z * np.hypot(error, error[:, None]), SLIGHT * abs(change).max(initial=0))
    rises, falls = change > least, -change > least
    valley = (falls.any(axis=0) & rises.any(axis=1)).any()
    peak = (rises.any(axis=0) & falls.any(axis=1)).any()
    if valley != peak:
        return Trend.VALLEY if valley else Trend.PEAK
    trend = pd.DataFrame(np.c_[column.rank(), contributions]).corr().to_numpy()[0, 1]
    if trend > 0.5 and not falls.any():
        return Trend.RISES
    return Trend.FALLS if trend < -0.5 and not rises.any() else Trend.UNSTEADY


def _band_starts(column: pd.Series) -> list[float]:
    """Equal values stay together, so a column of mostly zeros still has bands above them."""
    values, counts = np.unique(column.dropna(), return_counts=True)
    least = max(FEWEST_PEOPLE, counts.sum() / MOST_BANDS if len(values) > MOST_BANDS else 0)
    starts: list[float] = []
    filled = least
    for value, count, left in zip(values, counts, counts[::-1].cumsum()[::-1], strict=True):
        if filled >= least and left >= max(FEWEST_PEOPLE, least / 2):
            starts, filled = [*starts, float(value)], 0
        filled += count
    return starts
