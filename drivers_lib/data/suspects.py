"""Numbers that seem to mean "no answer", and missing codes that seem to be answers."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from drivers_lib.data.codebook import Codebook, Kind, Origin
from drivers_lib.data.codes import columns_of, numbers_among
from drivers_lib.data.scales import (
    CODES,
    FAR_CODES,
    LONGEST_SCALE,
    MOST_STEPS,
    customary_codes,
    tally,
)

SCALE_ENDS = (0, 6, 8, 11)  # just beyond 1-5, 1-7 and 1-10
SURE = 4.0  # standard errors


@dataclass(frozen=True)
class Suspect:
    column: str
    value: float
    reason: str  # completes "which ..."


def suspect_codes(frame: pd.DataFrame, target: str | None, book: Codebook) -> list[Suspect]:
    """Values that lie far outside their scale, or break its trend."""
    found, ratings = [], {}
    for name, column in columns_of(frame):
        entry = book[name]
        if column.dtype != float or entry.kind is Kind.CATEGORY or entry.recipe:
            continue
        answers = column.to_numpy()
        extremes = [reduce(answers, initial=np.nan) for reduce in (np.fmin.reduce, np.fmax.reduce)]
        has_ends = entry.kind is Kind.RATING and entry.origins.get("ends") not in (
            Origin.VALUES,
            None,
        )
        # Among many values, a code can only be the highest or the lowest.
        worth_a_look = has_ends or not set(extremes).isdisjoint([*CODES, *FAR_CODES])
        if (counts := tally(answers, len(answers) if worth_a_look else MOST_STEPS)) is None:
            continue
        values, odd = counts.values, customary_codes(counts)
        if has_ends:
            odd = values[(values < entry.ends[0]) | (values > entry.ends[1])].tolist()
        found += [Suspect(name, value, "lies outside the scale") for value in odd]
        scale = counts.without(odd).values
        if len(scale) > 3 and set(scale.tolist()) <= set(range(LONGEST_SCALE + 1)):
            ratings[name] = np.where(np.isin(answers, odd), np.nan, answers) if odd else answers
    if target is not None and (outcome := _as_numbers(frame[target])) is not None:
        breakers = _trend_breakers(ratings, target, ratings.get(target, outcome))
        found += [each for each in breakers if not _is_an_end(each, book)]
    return [each for each in found if each.value not in numbers_among(book[each.column].real)]


def _is_an_end(suspect: Suspect, book: Codebook) -> bool:
    entry = book[suspect.column]
    return entry.is_stated("ends") and suspect.value in entry.ends


def _as_numbers(outcome: pd.Series) -> np.ndarray | None:
    if outcome.dtype == float:
        return np.where(np.isfinite(outcome), outcome, np.nan)
    codes = outcome.cat.codes.to_numpy()
    return np.where(codes < 0, np.nan, codes) if len(outcome.cat.categories) == 2 else None


def _trend_breakers(
    ratings: dict[str, np.ndarray], target: str, outcome: np.ndarray
) -> list[Suspect]:
    """Scale ends at which the outcome falls back towards its mean, across the columns alike."""
    drivers = {name: values for name, values in ratings.items() if name != target}
    extremes = {k: (np.fmin.reduce(v), np.fmax.reduce(v)) for k, v in ratings.items()}
    tests = [(drivers, outcome)]
    if target in ratings and drivers and not {*SCALE_ENDS}.isdisjoint(extremes[target]):
        tests.append(({target: outcome}, pd.DataFrame(drivers).mean(axis=1).to_numpy()))
    found = []
    for columns, against in tests:
        for end in SCALE_ENDS:
            ending = {k: v for k, v in columns.items() if end in extremes[k]}
            # An honest 0-10 scale must not hide the 0 beside 1-5 scales.
            for long in (False, True):
                alike = {k: v for k, v in ending.items() if (extremes[k][1] > 8) == long}
                reason = "breaks the trend that the rest of the scale follows"
                found += [Suspect(name, end, reason) for name in _breaking(alike, end, against)]
    return found


def _breaking(columns: dict[str, np.ndarray], end: int, outcome: np.ndarray) -> list[str]:
    """Compare the outcome at the end with that at the nearest values, pooled over the columns.

    Under any monotone trend the end lies further from the mean. Each respondent's weights are
    summed first, since one who skips a question skips many.
    """
    known = ~np.isnan(outcome)
    if not columns or known.sum() < 30:
        return []
    y = outcome[known] - outcome[known].mean()
    contrast, reach, names = np.zeros(len(y)), 0.0, []
    at_any_end = np.zeros(len(y), dtype=bool)
    for name, values in columns.items():
        x = values[known]
        at_end, (near, direction) = x == end, _neighbours(x, y, end)
        if at_end.any() and near.any():
            weight = direction / (1 / at_end.sum() + 1 / near.sum())
            contrast += weight * (at_end / at_end.sum() - near / near.sum())
            reach += weight * y[near].mean()
            at_any_end |= at_end
            names.append(name)
    fall = -contrast @ y
    sure = fall > SURE * y.std() * np.linalg.norm(contrast) and at_any_end.sum() >= 5
    return names if sure and fall > reach / 2 > 0 else []


def _neighbours(x: np.ndarray, y: np.ndarray, end: int) -> tuple[np.ndarray, float]:
    """The rows nearest to a scale's end, and the sign of the outcome's trend towards it."""
    inner = (x > 0) & (x != end) & ~((x == np.fmax.reduce(x)) & np.isin(x, SCALE_ENDS))
    nobody = np.zeros(len(x), dtype=bool), 0.0
    if inner.sum() < 20 or not x[inner].std() or not y[inner].std():
        return nobody
    # Counts crowd at their low end, and none at all may well differ from a few.
    if x[inner].mean() < 0.4 * x[inner].max() or np.mean(x == 0) > 0.5:
        return nobody
    distance = np.abs(x - end)
    trend = -np.corrcoef(distance[inner], y[inner])[0, 1]
    if abs(trend) * np.sqrt(inner.sum()) < 2:
        return nobody
    return inner & (distance <= np.partition(distance[inner], 14)[14]), float(np.sign(trend))


def erased_answers(frame: pd.DataFrame, codes: Mapping[str, list]) -> list[Suspect]:
    """Codes from one list for all columns that some column seems to use as answers."""
    scales = {}
    for name, listed in codes.items():
        if frame[name].dtype == float and (numbers := numbers_among(listed)):
            values = frame[name].dropna().unique()
            coded = np.isin(values, numbers)
            if not coded.all():
                scales[name] = values[coded].tolist(), values[~coded].min(), values[~coded].max()
    short_scales = any(3 <= high <= 7 for _, _, high in scales.values())
    return [
        Suspect(name, code, "lies within that column's range")
        for name, (used, low, high) in scales.items()
        for code in used
        if low < code < high
        or (high > LONGEST_SCALE and high < code <= 1.1 * high and code < 997)
        or (code == 0 and (high == 1 or (high > 8 and short_scales)))
    ]
