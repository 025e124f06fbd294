from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest
from pandas import Timestamp

from drivers_lib.core.errors import DriversError
from drivers_lib.data.dates import are_dates, as_dates, periods, span_of

SPELLINGS = {
    "2024-03-25": [
        *("25/3/2024", "25/03/24", "2024/3/25", "25.03.2024", "25.03.24", "25MAR2024", "20240325"),
        *("25 March 2024", "March 25, 2024", "Monday, March 25th, 2024", "25-Mar-24", "2024-03-25"),
    ],
    "2015-09-01": ["Sep-2015", "Sep-15", "Sept 2015", "2015-09", "09/2015", "September 2015"],
    "1968-01-01": ["Jan-68"],
    "2024-10-01": ["2024-Q4", "Q4 2024", "2024Q4"],
    "2024-03-25 14:05": [
        *("25/03/2024 2:05 PM", "2024-03-25T14:05:00Z", "2024-03-25 14:05:00.000+0100"),
        *("25MAR2024:14:05:00", "Mon Mar 25 14:05:00 CET 2024", "2024-03-25 14:05:00-05:00"),
        "2024-03-25 14:05:00",
    ],
    "2024-03-25 00:05:01.5": ["March 25, 2024 at 12:05:01.5 a.m."],
}


def column(*cells, name="x"):
    kind = "category" if any(isinstance(cell, str) for cell in cells) else float
    return pd.Series(cells, range(2, len(cells) + 2), dtype=kind, name=name)


def times(*texts):
    return list(map(Timestamp, texts))


@pytest.mark.parametrize("meant", SPELLINGS)
def test_each_spelling_is_a_date(meant):
    for text in SPELLINGS[meant]:
        assert are_dates(column(text)), text
        assert as_dates(column(text)).tolist() == times(meant), text


def test_spellings_mix_and_sort_in_time():
    meant = {text: Timestamp(time) for time, texts in SPELLINGS.items() for text in texts}
    meant |= {"45376": Timestamp("2024-03-25"), "2019": Timestamp("2019-01-01")}
    cells = column(*meant, "NULL", None)
    dates = as_dates(cells)
    assert dates.tolist()[:-2] == list(meant.values())
    assert dates.iloc[-2:].isna().all()
    assert dates.cat.ordered
    assert dates.cat.categories.tolist() == sorted(set(meant.values()))
    assert (dates.name, list(dates.index)) == ("x", list(cells.index))


@pytest.mark.parametrize(
    "cell",
    [
        *("1.1.2", "1.2.10", "10-12", "May", "15-Sep", "Sep 15", "2000-2999", "1-1000", "14:05"),
        *("today", "36 months", "100xx", "2024", 2024, 45376, 12345678, 2024.03, 202403, np.nan),
    ],
)
def test_what_is_no_date(cell):
    assert not are_dates(column(cell))


def test_numbers_are_dates_by_their_shape_or_their_name():
    assert are_dates(column(20240301, 20231231))
    for name in ("StartDate", "open_dt", "Datum", "end"):
        assert are_dates(column(45376, 45377.5, name=name))
    for name in ("end_balance", "paid_to_date", "width"):
        assert not are_dates(column(45376, 45377.5, name=name))
    assert not are_dates(column(12, 300, name="time"))
    found = as_dates(column(45376.5, 20240301, 202403, 2024)).tolist()
    assert found == times("2024-03-25 12:00", "2024-03-01", "2024-03-01", "2024-01-01")


@pytest.mark.parametrize(
    ("cells", "day_first", "meant"),
    [
        (["1/3/2024", "13/03/2024"], None, "2024-03-01"),
        (["1/3/2024", "3/13/2024"], None, "2024-01-03"),
        (["01.03.2024"], None, "2024-03-01"),
        (["01.03.2024", "01.13.2024"], None, "2024-01-03"),
        (["3/3/2024", "2024/1/3"], None, "2024-03-03"),
        (["1/3/2024", "2024/1/3"], True, "2024-03-01"),
        (["01.03.2024"], False, "2024-01-03"),
    ],
)
def test_day_or_month_first(cells, day_first, meant):
    assert as_dates(column(*cells), day_first).iloc[0] == Timestamp(meant)


@pytest.mark.parametrize(
    ("cells", "day_first", "advice"),
    [
        (["3/3/2024", "1/3/2024"], None, "day_first: true or day_first: false"),
        (["13/3/2024", "3/13/2024"], None, "also '13/3/2024'.*day_first"),
        (["1/3/2024", "3/13/2024"], True, "day_first: true"),
        (["2024-03-01", "2024-02-30"], None, "missing_codes"),
        (["2024-03-01", "2024-03-01 31:00"], None, "missing_codes"),
        (["2024-03-01", "today"], None, "missing_codes"),
        ([45376, 9999], None, "missing_codes"),
    ],
)
def test_a_refusal_names_the_cell_and_the_setting(cells, day_first, advice):
    with pytest.raises(DriversError, match=f"^column 'x', row 3 holds '{cells[1]}'.*{advice}"):
        as_dates(column(*cells), day_first)


@pytest.mark.parametrize(
    ("typed", "start", "end"),
    [
        ([2024, "2024"], "2024-01-01", "2025-01-01"),
        (["2024-03", "Mar 2024"], "2024-03-01", "2024-04-01"),
        (["2024-Q2", "2024 Q2", "2024Q2"], "2024-04-01", "2024-07-01"),
        (["2024-03-01", date(2024, 3, 1), "1.3.2024"], "2024-03-01", "2024-03-02"),
        ([datetime(2024, 3, 1, 9)], "2024-03-01 09:00", "2024-03-01 09:00:00.000001"),
    ],
)
def test_the_span_of_a_typed_value(typed, start, end):
    assert {span_of(each) for each in typed} == {(Timestamp(start), Timestamp(end))}


def test_a_typed_value_must_be_one_date():
    assert span_of("1/3/2024", day_first=True)[0] == Timestamp("2024-03-01")
    for typed in ("1/3/2024", "soon", "NA", 5, None, ""):
        with pytest.raises(DriversError, match="2024-03-01"):
            span_of(typed)


@pytest.mark.parametrize(
    ("cells", "asked", "used", "first"),
    [
        (["2018-02-11 23:00", "2018-02-12"], None, "week", "Week of 5 Feb 2018"),
        (["May-2018", "Jun-2018"], None, "month", "May 2018"),
        (["2018-05-31", "2018-06-30"], None, "month", "May 2018"),
        (["2017-Q4", "2018-Q1"], None, "quarter", "2017 Q4"),
        (["2018", "2019"], None, "year", "2018"),
        (pd.date_range("2018-01-01", "2019-06-01").astype(str), None, "quarter", "2018 Q1"),
        (["2018-02-11"], "year", "year", "2018"),
    ],
)
def test_periods(cells, asked, used, first):
    starts, labels, period = periods(as_dates(column(*cells, None)), asked)
    assert (period, labels[starts.iloc[0]]) == (used, first)
    assert list(labels) == list(starts.cat.categories) == sorted(starts.dropna().unique())
    assert pd.isna(starts.iloc[-1])


def test_an_empty_column_and_a_wrong_period():
    for empty in (column(np.nan), column("NA"), column("NA").iloc[:0]):
        assert periods(as_dates(empty), None)[1] == {}
    with pytest.raises(DriversError, match="period must be"):
        periods(as_dates(column("2024")), "fortnight")
