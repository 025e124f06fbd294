"""The reader's short cuts give what its careful way gives."""

import numpy as np
import pyarrow as pa
import pytest

from drivers_lib import DriversError, read_table
from drivers_lib.data import delimited, numbers
from drivers_lib.data.cells import parse

COLUMNS = [["0", "10", None], ["-3", "0"], ["7,0", "10,0", None], ["0,5", "2"], ["1.25", "NA"]]
STRAYS = ["007", "-0", "07,0", "1,3", "1.000", "1,000", "1e3", "NA", "nan", "-", "9" * 17, "x"]


def outcome(cells, decimal):
    parsed = parse(pa.chunked_array([["cut off", *cells[:9]], cells[9:]])[1:], "auto", decimal, {})
    return list(map(str, parsed.values)), parsed.doubt, parsed.mark, parsed.remarks


@pytest.mark.parametrize("decimal", [".", ",", None])
@pytest.mark.parametrize("cells", COLUMNS)
def test_a_late_stray_is_judged_as_in_the_careful_way(cells, decimal, monkeypatch):
    columns = [[*cells * 110, stray] for stray in STRAYS]
    quick = [outcome(column, decimal) for column in columns]
    monkeypatch.setattr(numbers, "plain", lambda *_: None)
    assert quick == [outcome(column, decimal) for column in columns]


def test_ratings_with_decimal_commas_take_the_quick_way():
    parsed = numbers.plain(pa.array(["7,0", None, "10,0"], pa.large_string()), "auto", None)
    np.testing.assert_array_equal(parsed.values, [7, np.nan, 10])


def test_a_files_first_quote_may_come_late(saved, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 512)
    rows = '"n","note"\n' + "1,fine\n" * 300
    table = read_table(saved(rows + '2,"two\nlines"\n' * 100))
    assert table.note.value_counts().to_dict() == {"fine": 300, "two\nlines": 100}
    with pytest.raises(DriversError, match="row 302 opens a quote"):
        read_table(saved(rows + '2,"open\n3,fine\n4,fine\n'))


def test_numbers_can_be_changed_in_place(saved):
    table = read_table(saved("a,b\n1,2.5\n3,\n"))
    table.loc[0, ["a", "b"]] = 0
    assert table.sum().tolist() == [3, 0]
