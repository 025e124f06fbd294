"""The order in time that the names of waves show, such as Spring 2024 or Wave 9."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from drivers_lib.data.names import fold

_MONTHS = (
    *("jan(uary)?", "feb(ruary)?", "mar(ch)?", "apr(il)?", "may", "june?", "july?", "aug(ust)?"),
    *("sep(t|tember)?", "oct(ober)?", "nov(ember)?", "dec(ember)?"),
)
# Winter is left out: it may start its year, or end it.
_SEASONS = ("spring", "summer", "autumn|fall")
_STAGES = ("before|pre", "after|post")
_CYCLES = (_MONTHS, ("q1", "q2", "q3", "q4"), ("h1", "h2"), _SEASONS, _STAGES)
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|(?:(?<=fy)|(?<=fy )|(?<=['’])|(?<=[qh]\d ))\d\d\b")


class _Time(NamedTuple):
    year: int  # 0 if there is none
    place: int  # in the cycle
    number: int
    cycle: tuple[str, ...]
    rest: str


def in_time_order(labels: Sequence[str]) -> list[str] | None:
    """The labels from the earliest on, or None if they do not show their order."""
    times = {label: _read(label) for label in labels}
    order = sorted(times, key=times.__getitem__)
    found = [times[label] for label in order]
    years = {time.year for time in found}
    if 0 not in years and len(years) == len(found):
        return order
    alike = len({(bool(time.year), time.cycle, time.rest) for time in found}) == 1
    if not alike or len(set(found)) < len(found):
        return None
    if found[0].cycle is _MONTHS and "fy" in found[0].rest:
        return None  # a fiscal year may start in any month
    return order if found[0].year or _fit_one_year(found) else None


def _read(label: str) -> _Time:
    text, year, place = fold(label), 0, 0
    cycle: tuple[str, ...] = ()
    if found := _YEAR.search(text):
        year = int(found[0]) + (2000 if len(found[0]) == 2 else 0)
        text = _YEAR.sub("", text, count=1)
    for names, step, name in ((c, n, name) for c in _CYCLES for n, name in enumerate(c)):
        text, met = re.subn(rf"(?<![a-z])({name})(?![a-z\d])", "", text, count=1)
        if met:
            cycle, place = names, step
            break
    number = re.search(r"\d+", text)
    rest = re.sub(r"[\W_]", "", re.sub(r"\d+(st|nd|rd|th)?", "#", text, count=1))
    return _Time(year, place, int(number[0]) if number else 0, cycle, rest)


def _fit_one_year(times: list[_Time]) -> bool:
    """Without a year, Nov, Dec and Jan most likely span two, and Autumn and Spring may."""
    cycle, places = times[0].cycle, [time.place for time in times]
    if cycle is _SEASONS or any(a.number > b.number for a, b in pairwise(times)):
        return False
    over_new_year = len(cycle) + places[0] - places[-1]
    return all(b - a <= over_new_year for a, b in pairwise(places))
