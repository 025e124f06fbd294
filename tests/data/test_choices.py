import numpy as np
import pandas as pd
import pytest

from drivers_lib import DriversError, read_table
from drivers_lib.data.choices import choices_in, flags
from drivers_lib.data.formats import open_source


def category(cells):
    return pd.Series(cells, dtype="category")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,3", "2", None], ["1", "2", "3"]),
        (["1,2,10", "4", "NA"], ["1", "2", "4", "10"]),
        (["1;3", "2"], ["1", "2", "3"]),
        (["101,102", "101", "102"], ["101", "102"]),
        (["Email, Phone", "phone", "Post"], ["Email", "Phone", "Post"]),
        (["Email,Phone", "Email,Post", "Phone,Post"], ["Email", "Phone", "Post"]),
        (["Email;Phone;", "Post;"], ["Email", "Phone", "Post"]),
        (["Yes, often;No", "Yes, often"], ["No", "Yes, often"]),
        (["Web (app, site), Post", "Post"], ["Post", "Web (app, site)"]),
        (["Friends, family", "Friends, family, TV", "TV"], ["Friends, family", "TV"]),
        (["Austin, TX", "Dallas, TX", "Washington, DC", "Seattle, Washington"], None),
        (["Smith, John", "Jones, John", "Smith, Ann"], None),
        (["Yes, often", "Yes, sometimes", "Yes", "No"], None),
        (["Under 1,000", "1,000 to 2,000", "2,000"], None),
        (["Quick, but dear", "Fine; I would return", "Fine", "Slow, rude, and dirty"], None),
        (["1,5", "2,5", "3"], None),
        (["Email", "Phone"], None),
        ([None], None),
    ],
)
def test_choices_are_found_in_lists_only(cells, expected):
    assert choices_in(category(cells)) == expected


def test_a_declared_column_needs_no_evidence():
    assert choices_in(category(["1,5", "2,5"]), sure=True) == ["1", "2", "5"]
    assert choices_in(category(["TV, Web", "Post"]), sure=True) == ["Post", "TV", "Web"]
    assert choices_in(category(["TV", "Post"]), sure=True) == ["Post", "TV"]


def test_only_the_rows_at_hand_give_choices():
    assert choices_in(category(["1,3", "2", "4"])[:2]) == ["1", "2", "3"]


def test_flags():
    column = category(["1,3", "11", None, "3; 1", "NA"]).set_axis([5, 6, 7, 8, 9])
    expected = {"1": [1, 0, np.nan, 1, np.nan], "11": [0, 1, np.nan, 0, np.nan]}
    found = pd.DataFrame(flags(column, ["1", "11"]))
    pd.testing.assert_frame_equal(found, pd.DataFrame(expected, column.index))
    worded = flags(category(["yes, often;TV", "Yes"]), ["TV", "Yes", "Yes, often"])
    assert pd.DataFrame(worded).to_numpy().tolist() == [[1, 0, 1], [0, 1, 0]]


@pytest.fixture
def beside(saved):
    """Save cells as the column x, beside a column that may show the file's decimal mark."""

    def save(cells, other="1"):
        return saved("id;n;x\n" + "".join(f'r{i};{other};"{c}"\n' for i, c in enumerate(cells)))

    return save


@pytest.mark.parametrize(
    ("cells", "other"),
    [
        (["1,3", "2"], "0.25"),
        (["3,1", "1,3", "2,99", "99,2"], "0.25"),
        (["1,3", "2", "1,2,4"], "1"),
        (["1,3"] * 300 + ["2", "1,2,4"], "0,25"),
        (["1", "2", "3", "4", "1;3"], "1"),
        (["1", "2", "3", "4", "1, 3"], "1"),
        (["01,03", "02"], "1"),
    ],
)
def test_clear_lists_are_categories(beside, cells, other):
    assert read_table(beside(cells, other)).x.tolist() == cells


@pytest.mark.parametrize(
    ("cells", "other"),
    [(["1,3", "2"], "1"), (["1,3", "2"], "0,25"), (["1,3", *"12345" * 20], "0.25")],
)
def test_pairs_that_may_be_fractions_are_asked_about(beside, cells, other):
    message = "row 2 holds '1,3' .* decimal: \",\" .* kinds: {'x': multiple choice}"
    with pytest.raises(DriversError, match=message):
        read_table(beside(cells, other))
    assert read_table(beside(cells, other), decimal=",").x[0] == 1.3
    assert read_table(beside(cells, other), text=["x"]).x[0] == "1,3"


@pytest.mark.parametrize("other", ["1", "0.25", "0,25"])
@pytest.mark.parametrize(
    "cells",
    [
        *(["1,5", "2,5", "3"], ["1,3", "3,3"], ["1,3", "2,0"], ["1,3", "0,4"], ["1,25", "2,75"]),
        *(["1,3", "2,05"], ["4,1", "2,3", "3,7"], ["1,3"] * 300 + ["2,2"], ["23,4", "31,7"]),
    ],
)
def test_decimal_commas_stay_numbers(beside, cells, other):
    assert read_table(beside(cells, other)).x.tolist() == [
        float(cell.replace(",", ".")) for cell in cells
    ]


def test_choices_do_not_make_the_files_mark_a_comma(saved):
    path = saved('x,y\n"1,3",1.234\n2,2.345\n')
    assert open_source(path).decimal == "."
    assert read_table(path).to_dict("list") == {"x": ["1,3", "2"], "y": [1.234, 2.345]}
