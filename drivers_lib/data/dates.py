"""Columns of dates, the stretches of time that params name, and periods."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from drivers_lib.core.errors import DriversError, check_choice
from drivers_lib.data import date_spellings as spellings
from drivers_lib.data.numerals import NO_NUMBER, plain

SAMPLE = 200
FEWEST_ROWS = 50  # in a period, on average
MOST_PERIODS = 15
PERIODS = {"week": "W", "month": "M", "quarter": "Q", "year": "Y"}
# Digits and dots alone need a date's full shape: 1.2.10 numbers a section or a version.
_MAY_BE_DATE = r"(?![\d.]+$).*\d\d.*|\d\d\.\d\d\.\d\d|\d+\.\d+\.\d{4}|\d{4}\.\d+\.\d+"
_SAYS_DATE = re.compile(
    r"\b(dt|fecha|dob|timestamp)\b|(?<!to )date\b|datum\b"
    r"|\b(day|start|end|time|month|period|opened|closed|created)$"
)


def are_dates(column: pd.Series) -> bool:
    """Whether nearly all of a sample are dates. Most numbers also need a name that says so."""
    known = column.dropna()
    sample = known.iloc[np.linspace(0, len(known) - 1, min(len(known), SAMPLE)).astype(int)]
    texts = [text for value in sample if (text := plain(value).lower()) not in NO_NUMBER]
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(column.name))
    named = _SAYS_DATE.search(" ".join(words).lower())
    number = r"\d{8}|\d{6}|[2-5]\d{4}(\.\d+)?" if named else r"\d{8}"
    dated = list(filter(re.compile(f"{number}|{_MAY_BE_DATE}").fullmatch, texts))
    if len(dated) < 0.8 * len(texts) or not dated:
        return False
    read = spellings.read(pa.array(dated))
    years = read.day_first.fillna(read.month_first).dt.year
    return bool(years.between(1900, 2100).sum() >= 0.8 * len(texts))


def as_dates(column: pd.Series, day_first: bool | None = None) -> pd.Series:
    """A column that is known to hold dates, as ordered categories of local clock times."""
    codes, values = pd.factorize(column)
    if column.dtype == float:
        read, missing = spellings.from_numbers(values.to_numpy()), np.zeros(len(values), bool)
    else:
        texts = pc.utf8_lower(pa.array(np.asarray(values), pa.string()))
        read, missing = spellings.read(texts), np.asarray(pc.is_in(texts, pa.array(NO_NUMBER)))

    def refusal(where: pd.Series, advice: str) -> DriversError:
        first = int(np.argmax(codes == np.argmax(where)))
        cell = f"row {column.index[first]} holds {plain(column.iloc[first])!r}"
        return DriversError(f"column {column.name!r}, {cell}, {advice}")

    if (strays := read.day_first.isna() & read.month_first.isna() & ~missing).any():
        advice = "which is no date. If that means no answer, add it to missing_codes."
        raise refusal(strays, advice)
    only_day, only_month = read.month_first.isna() & ~missing, read.day_first.isna() & ~missing
    setting = "day_first: true or day_first: false"
    if day_first is None:
        if not (read.dotted & only_month).any():
            only_day |= read.dotted
        if only_day.any() and only_month.any():
            other = values[int(np.argmax(only_day))]
            advice = f"month first, but also {other!r}, day first. Write them alike for {setting}."
            raise refusal(only_month, advice)
        differ = (read.day_first != read.month_first) & ~missing
        if differ.any() and not (only_day | only_month).any():
            raise refusal(differ, f"in which the day or the month may be first. Set {setting}.")
        day_first = bool(only_day.any())
    if (against := only_month if day_first else only_day).any():
        raise refusal(against, f"which is no date with day_first: {str(day_first).lower()}.")
    return _spread(read.day_first if day_first else read.month_first, codes, column)


def span_of(typed: object, day_first: bool | None = None) -> tuple[pd.Timestamp, pd.Timestamp]:
    """The start of the time that a value in params means, and the first instant after it."""
    text = plain(typed).strip()
    try:
        start = as_dates(pd.Series([text], dtype="category"), day_first).iloc[0]
    except DriversError:
        start = pd.NaT
    if pd.isna(start):
        raise DriversError(f"{text!r} is no date, or could be two. Use the form 2024-03-01.")
    unit = spellings.from_texts(pa.array([text.lower()])).unit[0]
    return start, (start.to_period(unit) + 1).start_time


def periods(dates: pd.Series, period: str | None) -> tuple[pd.Series, dict[pd.Timestamp, str], str]:
    """Each row's period, by its start; a label for each start; and the kind of period."""
    codes, values = pd.factorize(dates)
    times = pd.DatetimeIndex(np.asarray(values))
    if period is None:
        period = _fitting_period(times.normalize().unique(), times[codes[codes >= 0]])
    check_choice("period", period, PERIODS)
    starts = _spread(pd.Series(times.to_period(PERIODS[period]).start_time), codes, dates)
    label = {
        "week": "Week of {0.day} {0:%b %Y}",
        "month": "{0:%b %Y}",
        "quarter": "{0.year} Q{0.quarter}",
        "year": "{0.year}",
    }[period]
    return starts, {start: label.format(start) for start in starts.cat.categories}, period


def period_labels(cells: pd.Series, dates: pd.Series) -> dict[pd.Timestamp, str]:
    """Names for dates that stand for months, quarters or years; none for other dates."""
    days = pd.DatetimeIndex(dates.cat.categories)
    whole = [
        name
        for name in ("year", "quarter", "month")
        if (days.to_period(PERIODS[name]).start_time == days).all()
    ]
    if days.empty or not whole:
        return {}
    texts = [plain(cell).lower() for cell in cells[dates.notna()].unique()]
    units = set(spellings.from_texts(pa.array(texts)).unit)
    # Jan-2024 and Apr-2024 are months, though they start quarters. A lone day shows no period.
    spelt = [name for name in whole if units == {PERIODS[name]}]
    return periods(dates, (spelt or whole)[0])[1] if spelt or len(days) > 1 else {}


def _fitting_period(days: pd.DatetimeIndex, rows: pd.DatetimeIndex) -> str:
    """The shortest of which the rows span few, and which has enough rows for a score."""
    choices = list(PERIODS)
    for place, unit in enumerate(PERIODS.values()):
        whole = days.to_period(unit)
        if (whole.start_time == days).all() or (whole.end_time.normalize() == days).all():
            choices = list(PERIODS)[place:]
    if rows.empty:
        return choices[-1]
    # A stray date must not count.
    ends = rows.sort_values()[[len(rows) // 100, -1 - len(rows) // 100]]
    spans = {name: 1 + np.ptp(ends.to_period(PERIODS[name]).asi8) for name in choices}
    few = [name for name in choices if spans[name] <= MOST_PERIODS]
    several = [name for name in few if spans[name] > 1] or few[:1] or ["year"]
    full = (name for name in several if len(rows) >= FEWEST_ROWS * spans[name])
    return next(full, min(several, key=spans.__getitem__))


def _spread(times: pd.Series, codes: np.ndarray, like: pd.Series) -> pd.Series:
    """From a time for each distinct value to a time for each row."""
    places, distinct = pd.factorize(times.astype(spellings.TIME), sort=True)
    kind = pd.CategoricalDtype(pd.DatetimeIndex(distinct), ordered=True)
    rows = pd.Categorical.from_codes(np.append(places, -1)[codes], dtype=kind)
    return pd.Series(rows, like.index, name=like.name)
