"""What texts and numbers mean as dates.

Each reader returns a row per value: its time if the day is first, and if the month is (NaT where
that fails); the `unit` of time that it names, as a pandas frequency; and whether it is `dotted`.
"""

from contextlib import suppress
from typing import Final

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from drivers_lib.data.numerals import matching

LAST_SHORT_YEAR = 2049  # as in Windows, 49 is 2049 and 50 is 1950
TIME: Final = "datetime64[us]"
# Days since Excel's day 0. Codes such as 0, 9999 and 99999 lie outside.
_SERIALS, _DAY_ZERO = (10_000, 80_000), np.datetime64("1899-12-30", "us")
_NUMBER = r"^(\d{4}|\d{5}(\.\d+)?|\d{6}|\d{8})$"
_CLOCK = (
    r"(?: at |[ :t])(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))?"
    r" ?(?:(?P<half>[ap])\.?m\.?)?(?: ?(?:z|utc|[a-z]{1,4}t)\b)?(?: ?[-+]\d\d?:?\d*)?"
)
# These leave the parts of a date with one space between them, and a quarter as 2024 q1.
_REWRITES = (
    (r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|\bof\b", ""),
    (r"(\d)(st|nd|rd|th)\b", r"\1"),
    (r"^([a-z]{3,})[-/']?(\d\d)$", r"\1 '\2"),
    (r"(\d)([a-z])", r"\1 \2"),
    (r"([a-z]{3})(\d)", r"\1 \2"),
    (r"[-/.,\s]+", " "),
    (r"^ | $", ""),
    (r"\bsept\b", "sep"),
    (r"^(q\d) ?(\d{4})$", r"\2 \1"),
    *((f" q{quarter}$", f" q{3 * quarter - 2:02}") for quarter in range(1, 5)),
)
_NAMED = [
    (spelling.replace("%b", month), unit)
    for month in ("%b", "%B")
    for spelling, unit in [
        *((day, "D") for day in ("%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y")),
        *((whole, "M") for whole in ("%b %Y", "%Y %b", "%b '%y")),
    ]
]
# Each spelling, and the stretch of time that it means.
_SPELLINGS = [("%Y %m %d", "D"), ("%Y %m", "M"), ("%m %Y", "M"), ("%Y q%m", "Q"), *_NAMED]
_DAY_FIRST = [("%d %m %Y", "D"), ("%d %m %y", "D")]
_MONTH_FIRST = [("%m %d %Y", "D"), ("%m %d %y", "D")]


def read(texts: pa.Array) -> pd.DataFrame:
    """As `from_texts` but without units, which allows a quick way for ISO dates."""
    with suppress(pa.ArrowInvalid):
        texts[:100].cast(pa.timestamp("us"))  # a failing cast is slow, so fail early
        return _settled(np.asarray(texts.cast(pa.timestamp("us"))), "")
    return from_texts(texts)


def from_texts(texts: pa.Array) -> pd.DataFrame:
    """Read texts in lower case. Without their clock times, few distinct days are left to parse."""
    days = pc.replace_substring_regex(texts, _CLOCK, " ").dictionary_encode()
    found = _days(days.dictionary).iloc[days.indices.to_numpy()].reset_index(drop=True)
    clock = pc.extract_regex(texts, _CLOCK)
    if clock.null_count < len(clock):
        since_midnight = _since_midnight(clock)
        found["day_first"] += since_midnight
        found["month_first"] += since_midnight
        found.loc[np.asarray(clock.is_valid()), "unit"] = "us"
    return found


def from_numbers(numbers: np.ndarray) -> pd.DataFrame:
    """Read Excel's serials, and years, months and days such as 2024, 202403 and 20240301."""
    times, units = np.full(len(numbers), "NaT", TIME), np.full(len(numbers), "D", object)
    whole = numbers == np.floor(numbers)
    serial = (numbers >= _SERIALS[0]) & (numbers < _SERIALS[1])
    times[serial] = _DAY_ZERO + np.round(numbers[serial] * 86_400).astype("timedelta64[s]")
    units[~whole] = "us"
    for scale, rest, unit in [(1, "0101", "Y"), (100, "01", "M"), (10_000, "", "D")]:
        fits = whole & (numbers >= 1800 * scale) & (numbers < 2200 * scale)
        digits = [f"{number:.0f}{rest}" for number in numbers[fits]]
        times[fits], units[fits] = pd.to_datetime(digits, format="%Y%m%d", errors="coerce"), unit
    return _settled(times, units)


def _settled(times: np.ndarray, units: np.ndarray | str) -> pd.DataFrame:
    return pd.DataFrame({"day_first": times, "month_first": times, "unit": units, "dotted": False})


def _days(texts: pa.Array) -> pd.DataFrame:
    texts = pc.utf8_trim_whitespace(texts)
    numeric = matching(texts, _NUMBER)
    found = from_numbers(np.asarray(pc.if_else(numeric, texts, None).cast(pa.float64())))
    found["dotted"] = matching(texts, r"^\d\d?\. ?\d\d?\. ?\d+$")
    parts = texts.filter(~numeric)
    for pattern, replacement in _REWRITES:
        parts = pc.replace_substring_regex(parts, pattern, replacement)
    spelled = pd.Series(parts.to_pylist(), np.flatnonzero(~numeric), dtype=object)
    spelled = spelled[matching(parts, r"\d")]  # pandas would read "today" and "now"
    for reading, order in [("day_first", _DAY_FIRST), ("month_first", _MONTH_FIRST)]:
        left = spelled
        for spelling, unit in [*order, *_SPELLINGS]:
            if left.empty:
                break
            times = pd.to_datetime(left, format=spelling, errors="coerce").dropna().astype(TIME)
            if "%y" in spelling:
                times = times.mask(
                    times.dt.year > LAST_SHORT_YEAR, times - pd.DateOffset(years=100)
                )
            found.loc[times.index, reading], found.loc[times.index, "unit"] = times, unit
            left = left.drop(times.index)
    return found


def _since_midnight(clock: pa.StructArray) -> np.ndarray:
    def part(name: str) -> np.ndarray:
        digits = pc.utf8_lpad(pc.struct_field(clock, name), 1, "0")
        return np.asarray(digits.cast(pa.float64()).fill_null(0))

    hour, half = part("hour"), pc.struct_field(clock, "half").fill_null("")
    am, pm = (np.asarray(pc.equal(half, letter)) for letter in "ap")
    hours = np.where(am | pm, hour % 12 + 12 * pm, hour)
    seconds = np.where(hour > 24, np.nan, 3600 * hours + 60 * part("minute") + part("second"))
    return np.round(seconds * 1e6).astype("timedelta64[us]")
