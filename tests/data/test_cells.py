import numpy as np
import pandas as pd
import pytest

from drivers_lib import DriversError, read_table

GAP = np.nan


@pytest.fixture
def column(saved):
    """Read cells as a column of a file whose other columns say nothing about decimal marks."""

    def read(cells, **options):
        rows = "".join(f"r{i};1;{cell}\n" for i, cell in enumerate(cells))
        return read_table(saved("id;n;x\n" + rows), **options).x

    return read


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.47", "2"], [1.47, 2]),
        (["1,47", "1,234"], [1.47, 1.234]),
        (["1.234,5", "1.000"], [1234.5, 1000]),
        (["1,234.5", "1,000"], [1234.5, 1000]),
        (["1.234.567", "1.000"], [1234567, 1000]),
        (["0.125", "1.234"], [0.125, 1.234]),
        (["1 234,5", "1\u00a0000", "2’000"], [1234.5, 1000, 2000]),
        (["12,34,567.5", "1"], [1234567.5, 1]),
        (["45%", "7.5 %"], [45, 7.5]),
        (["$1,200.50", "-$3", "($4.00)", "$-5"], [1200.5, -3, -4, -5]),
        (["1,5 €", "−2 €", "3-"], [1.5, -2, -3]),
        (["12 kg", "7.5kg", "3"], [12, 7.5, 3]),
        ([f"{n} month{'s' * (n > 1)}" for n in range(1, 300)], range(1, 300)),
        (["1e3", "1,5E-2", "+2"], [1000, 0.015, 2]),
        (["1", "NA", "n/a", "#N/A", "#DIV/0!", ".", "NULL", " "], [1, *[GAP] * 7]),
        (["TRUE", "false", ""], [1, 0, GAP]),
        (["inf", "-Infinity", "1"], [np.inf, -np.inf, 1]),
        (["01", "07", "10"], [1, 7, 10]),
        (["1 - Poor", "2", "Excellent (5)"], [1, 2, 5]),
        (["1 - Very poor", "2 - Poor", "3 - Good"], [1, 2, 3]),
    ],
)
def test_numbers(column, cells, expected):
    np.testing.assert_array_equal(column(cells).to_numpy(), np.array(expected, float), strict=True)


@pytest.mark.parametrize(
    "cells",
    [
        ["None", "NA", "ZA"],
        ["007", "12", "120"],
        ["01", "02", "03"],
        ["1234567890123456789", "1234567890123456788"],
        ["0", "1", "2", "3+"],
        ["18-24", "25-34", "65"],
        ["2024-01-05", "2024-02-01"],
        ["05.01.2024", "01.02.2024"],
        ["1 - North", "2 - South"],
        ["yes", "no"],
        ["36 months", "60 months"],
    ],
)
def test_categories(column, cells):
    read = column(cells)
    assert isinstance(read.dtype, pd.CategoricalDtype)
    assert read.tolist() == cells


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2", "BLANK"], "data.csv, column 'x', row 4 holds 'BLANK' .* missing_codes"),
        (["None", "1", "2"], "row 2 holds 'None'"),
        (["5", "1.234"], "row 3 holds '1.234' .* Set decimal"),
        (["1.000", "2.000"], "Set decimal"),
        (["1,234", "5"], "Set decimal"),
        (["1.47", "2,5"], "row 3 holds '2,5' but also '1.47'"),
        (["$1", "€2"], "one unit"),
        (["1 kg", "2 lbs"], "one unit"),
        (["1", "2", "DK", "Refused"], "holds 'DK' .* missing_codes.* categorical"),
        (["45%", "0.5"], "row 3 holds '0.5' among percentages"),
    ],
)
def test_ambiguous_cells_are_refused(column, cells, message):
    with pytest.raises(DriversError, match=message):
        column(cells)


def test_settings_resolve_them(column):
    assert column(["5", "1.234"], decimal=",").tolist() == [5, 1234]
    assert column(["5", "1.234"], decimal=".").tolist() == [5, 1.234]
    assert column(["1.47"], decimal=",").tolist() == [1.47]
    assert column(["1", "2", "blank"], missing_codes={"x": ["BLANK", 2]}).count() == 1
    assert column(["1", "2", "B"], text=["x"]).tolist() == ["1", "2", "B"]


def test_each_column_has_its_own_decimal_mark(saved):
    frame = read_table(saved("a;b\n1.47;1.234,5\n2;3\n"))
    assert frame.to_numpy().tolist() == [[1.47, 1234.5], [2, 3]]


def test_an_open_column_follows_the_others(saved):
    assert read_table(saved("a;b\n1,5;1.234\n"), columns=["b"]).b[0] == 1234
    assert read_table(saved('a,b\n1.234,"1,234"\n')).iloc[0].tolist() == [1.234, 1234]


def test_late_cells_count_as_much_as_early_ones(column):
    assert column(["1"] * 500 + ["007"]).iloc[-1] == "007"
    assert column(["1,5"] * 500 + ["1.234"]).iloc[-1] == 1234


def test_categories_take_their_commonest_spelling_and_a_natural_order(column):
    read = column([" rent", "Rent", "Rent ", "B10", "B2", "#N/A"])
    assert list(read.cat.categories) == ["B2", "B10", "Rent"]
    assert read.isna().sum() == 1


def test_the_frame_can_be_edited(saved):
    frame = read_table(saved("a,b\n1,2\n3,4\n"))
    frame.loc[0, "a"] = 9
    assert frame.a.tolist() == [9, 3]
