"""Numbers without labels: which are ratings, where their scales end, and which are mere codes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from drivers_lib.data.codebook import Codebook, Entry, Kind, Origin
from drivers_lib.data.names import words_of

LONGEST_SCALE = 11
MOST_STEPS = 24  # a column with more distinct numbers holds amounts, unless all have labels
CODES = (66, 77, 88, 96, 97, 98, 99)
NINES = tuple(10**digits - 1 for digits in range(3, 11))
FAR_CODES = (997, 998, 9997, 9998, *NINES, -97, -98, -99, *(-code for code in NINES))
USUAL_TOPS = (5, 7, 10)
_COUNTING = re.compile(
    r"(how many|number of|num|n|nr|count|age|years?|months?|weeks?|days?|hours?|minutes?) "
    r"|.* (count|years|months|weeks|days|hours|minutes|size|kids|children) $"
    r"|(kids|children|hh ?size) $"
)
_RECOMMENDING = re.compile(r"recommend|\b(nps|ltr|netpro)|weiterempf|recommand|recomend|aanbeve")


class Tally(NamedTuple):
    values: np.ndarray  # sorted
    rows: np.ndarray

    def without(self, codes: Iterable[object]) -> "Tally":
        barred = set(codes)
        kept = np.array([value not in barred for value in self.values.tolist()], bool)
        return Tally(self.values[kept], self.rows[kept])


def tally(values: np.ndarray, most: int = MOST_STEPS) -> Tally | None:
    """The rows that have each value, if there are few values."""
    if len(np.unique(values[:500])) > most + 1:
        return None
    distinct, rows = np.unique(values, return_counts=True)
    known = distinct == distinct
    return Tally(distinct[known], rows[known]) if known.sum() <= most else None


def asks_to_recommend(entry: Entry) -> bool:
    return bool(_RECOMMENDING.search(" ".join(words_of(f"{entry.name} {entry.label}"))))


def customary_codes(counts: Tally) -> list[float]:
    """The values that a gap parts from the rest, as 99 from 1-10."""
    values = counts.values
    if not len(values) or (values[0] >= 0 and values[-1] - values[0] == len(values) - 1 < 12):
        return []
    far, near = np.isin(values, FAR_CODES), np.isin(values, CODES)
    if (far | near).all():
        return []
    scale = values[~far & ~near]
    amounts = len(scale) > 2 and np.diff(scale).min() > 2  # such as 0, 5 and 10
    if amounts or np.abs(scale).max() > LONGEST_SCALE:
        return values[far & (np.abs(values) > 3 * np.abs(values[~far]).max())].tolist()
    odd = far | near
    if (scale == np.round(scale)).all():
        odd |= _negative_codes(values, scale) | _single_digit_codes(values, counts.rows, odd)
    return values[odd].tolist()


def _negative_codes(values: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Negative values that do not continue the scale, as they do in one from -3 to 3."""
    negative, rest = scale[scale < 0], scale[scale >= 0]
    if not len(negative) or len(rest) < 2 or len(negative) > 3:
        return np.zeros(len(values), dtype=bool)
    unbroken = len(rest) == rest[-1] - rest[0] + 1
    apart = negative[-1] <= -7 or (rest[0] == 1 and len(rest) > 3)
    under_ten = negative.tolist() == [-1] and rest[-1] == 10
    return (values < 0) & unbroken & (apart or under_ten)


def _single_digit_codes(values: np.ndarray, counts: np.ndarray, odd: np.ndarray) -> np.ndarray:
    """7, 8 and 9 after a well-used top of the scale. A count's tail thins out first."""
    for top in (4, 5, 7):
        beyond = (values > top) & ~odd
        well_used = counts[values == top].sum() >= max(10, 0.08 * counts[~odd].sum())
        gap = top + 1 not in values and np.isin(values[beyond], (7, 8, 9)).all()
        if well_used and gap and top - 1 in values:
            return beyond
    return np.zeros(len(values), dtype=bool)


def _answers(entry: Entry, counts: Tally) -> Tally:
    codes = [code for code in customary_codes(counts) if code not in entry.real]
    return counts.without([*codes, *entry.special])


def looks_rated(entry: Entry, counts: Tally) -> bool:
    """A few whole numbers in a row, that are not a count: those start at 0, and thin out."""
    values, rows = _answers(entry, counts)
    if len(values) < 2 or not 3 <= np.ptp([*values, 1]) <= LONGEST_SCALE or (values % 1).any():
        return list(values) in ([1, 2, 3], [-1, 0, 1])
    if any(_COUNTING.match(" ".join([*words_of(text), ""])) for text in (entry.name, entry.label)):
        return False
    if values[0] < 0:
        return bool(-values[0] - 1 <= values[-1] <= 1 - values[0])
    thins_out = values[rows.argmax()] <= 1 and values @ rows / rows.sum() < 0.3 * values[-1]
    is_count = values[0] == 0 and thins_out and not asks_to_recommend(entry)
    return not is_count and values[-1] <= 11 and 2 * np.sum(np.diff(values) == 1) > len(values) - 1


def with_ends(book: Codebook, counts: Mapping[str, Tally | None]) -> Codebook:
    """A step that nobody chose shows in the rest of the question's battery, or of the survey."""
    seen = {
        name: (float(answers[0]), float(answers[-1]))
        for name, each in counts.items()
        if book[name].kind in (Kind.RATING, Kind.FLAG)
        and each is not None
        and len(answers := _answers(book[name], each).values)
    }
    ratings = {name: ends for name, ends in seen.items() if book[name].kind is Kind.RATING}
    batteries = defaultdict(list)
    for name, ends in ratings.items():
        batteries[battery_of(name)].append(book[name].ends or ends)
    everywhere = Counter(top for each in batteries.values() for _, top in each)
    zero_tops = [high for low, high in ratings.values() if low == 0]
    for name, (low, high) in seen.items():
        entry, alike = book[name], sum(abs(top - high) <= 1 for top in zero_tops)
        if entry.ends:
            # Labels that lie close together may name only some of the steps.
            in_part = np.ptp(entry.ends) < 4 and entry.origins["ends"] is Origin.WORDING
            if entry.kind is Kind.RATING and (in_part or entry.real):
                book[name] = replace(entry, ends=(min(low, *entry.ends), max(high, *entry.ends)))
        elif name in ratings and low == 0 and high < 9 and alike < 3 and _is_guessed(entry):
            book[name] = replace(entry, kind=Kind.NUMBER)  # from 0, with no battery: a count
        elif name in ratings:
            ends = _scale_of(entry, low, high, batteries[battery_of(name)], everywhere)
            book[name] = entry.told(Origin.VALUES, ends=ends)
        else:
            book[name] = entry.told(Origin.VALUES, ends=(low, high) if low < high else ())
    return book


def _is_guessed(entry: Entry) -> bool:
    return entry.origins["kind"] is Origin.VALUES and not asks_to_recommend(entry)


def battery_of(name: str) -> str:
    """Q7 for Q7a and Q7_12; price for price_a."""
    found = re.match(r"\D*\d+|[^\W_]+", name)
    return found[0].casefold() if found else name


def _scale_of(
    entry: Entry, low: float, high: float, battery: list[tuple], everywhere: Counter[float]
) -> tuple[float, float]:
    if low < 0:
        return -max(-low, high), max(-low, high)
    tops = Counter(top for _, top in battery if high <= top <= high + 3)
    top = max(tops, key=lambda top: (tops[top], top))
    if top not in USUAL_TOPS:
        near = [each for each in USUAL_TOPS if 0.8 * each <= top < each]
        shared = sum(tops.values()) >= 3 and tops[top] > 0.8 * sum(tops.values())
        top = next((each for each in near if everywhere[each] and not shared), top)
    if asks_to_recommend(entry) and 7 < top <= 10:
        return 0.0, 10.0
    from_zero = sum(bottom == 0 for bottom, end in battery if end == top)
    return (0.0 if low == 0 or 3 * from_zero >= len(battery) else 1.0), float(top)
