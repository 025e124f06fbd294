import datetime
import struct
import tracemalloc
import zipfile
from decimal import Decimal
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlwt

from drivers_lib import DriversError, load_study, read_table
from drivers_lib.data import delimited
from drivers_lib.data.formats import open_source
from drivers_lib.data.source import LIMITS
from drivers_lib.data.table import read_chunks

FRAME = pd.DataFrame({"code": ["007", "012", "007"], "x": [1.234, np.nan, 5], "y": [1.0, 2, 3]})
ROWS = [list(FRAME), ["007", 1.234, 1], ["012", None, 2], ["007", 5, 3]]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def write_xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for i, row in enumerate(ROWS):
        for j, cell in enumerate(row):
            sheet.write(i, j, cell)
    book.save(path)


WRITERS = {
    "xlsx": lambda frame, path: workbook(path, data=[["Title"], [], *ROWS, ["Total", 6.234, 6]]),
    "xls": write_xls,
    "ods": lambda frame, path: frame.to_excel(path, index=False, engine="odf"),
    "parquet": pd.DataFrame.to_parquet,
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_table(tmp_path, suffix):
    path = tmp_path / f"data.{suffix}"
    WRITERS[suffix](FRAME, path)
    pd.testing.assert_frame_equal(read_table(path), FRAME.astype({"code": "category"}))
    assert list(read_table(path, columns=["y", "code"])) == ["y", "code"]
    chunks = list(read_chunks(path, 2, numbers=["X"]))
    assert pd.concat(chunk.cells for chunk in chunks).code.tolist() == ["007", "012", "007"]
    np.testing.assert_array_equal(pd.concat(chunk.values for chunk in chunks).X, FRAME.x)


@pytest.mark.parametrize("suffix", [*WRITERS, "sas7bdat"])
def test_a_damaged_file_gets_one_line(tmp_path, suffix):
    path = tmp_path / f"data.{suffix}"
    WRITERS.get(suffix, WRITERS["sav"])(FRAME, path)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(DriversError, match=f"data.{suffix} is damaged") as caught:
        read_table(path)
    assert str(tmp_path) not in str(caught.value)


def test_the_sheet_is_found_or_asked_for(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Notes=[["About"], ["Wave", 2]], Data=ROWS)
    assert list(read_table(path)) == list(FRAME)
    path = workbook(tmp_path / "b.xlsx", Old=[*ROWS, ROWS[1]], New=ROWS)
    with pytest.raises(DriversError, match=r"sheets 'Old' and 'New'\. Set sheet"):
        read_table(path)
    assert len(read_table(path, sheet="new")) == len(read_table(path, sheet=2)) == 3
    with pytest.raises(DriversError, match="Did you mean 'New'"):
        read_table(path, sheet="Neww")


def record(kind, content=b""):
    """One record of a binary workbook, of under 128 bytes."""
    start = [kind] if kind < 128 else [kind & 127 | 128, kind >> 7]
    return bytes([*start, len(content)]) + content


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def test_a_binary_workbook_with_a_chart_sheet(tmp_path):
    parts = {"Chart": "chartsheets/sheet1.bin", "Data": "worksheets/sheet1.bin"}
    listed = b"".join(record(156, bytes(8) + wide(name) + wide(name)) for name in parts)
    links = "".join(f'<Relationship Id="{name}" Target="{part}"/>' for name, part in parts.items())
    cells = record(148, struct.pack("<4I", 0, 2, 0, 0)) + record(145)
    for row, cell in enumerate([(6, wide("x")), *((5, struct.pack("<d", x)) for x in (1.5, 2))]):
        cells += record(0, struct.pack("<I", row) + bytes(21)) + record(cell[0], bytes(8) + cell[1])
    with zipfile.ZipFile(path := tmp_path / "a.xlsb", "w") as book:
        ends = record(144) + record(157, bytes(26)) + record(132)
        book.writestr("xl/workbook.bin", record(131) + record(143) + listed + ends)
        book.writestr("xl/_rels/workbook.bin.rels", f"<Relationships>{links}</Relationships>")
        book.writestr(f"xl/{parts['Chart']}", record(129) + record(130))
        book.writestr(f"xl/{parts['Data']}", record(129) + cells + record(146) + record(130))
    assert read_table(path).x.tolist() == read_table(path, sheet=2).x.tolist() == [1.5, 2]
    with pytest.raises(DriversError, match="'Chart' has no cells"):
        read_table(path, sheet=1)


def test_a_sheets_mixed_cells(tmp_path):
    day = datetime.date(2024, 1, 5)
    rows = [[*"abcd"], [1.234, True, day, 1], ["2", False, day, "#N/A"], ["NA", True, day, 3]]
    frame = read_table(workbook(tmp_path / "a.xlsx", data=rows))
    assert frame.iloc[0].tolist() == [1.234, 1, "2024-01-05", 1]
    assert frame.count().tolist() == [2, 3, 3, 2]


def test_workbook_limits(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(DriversError, match="cells on a sheet"):
        read_table(tmp_path / "far.xlsx")
    monkeypatch.setitem(LIMITS, "bytes of unpacked workbook", 100)
    with pytest.raises(DriversError, match="unpacked workbook"):
        read_table(tmp_path / "far.xlsx")


def test_parquet_types(tmp_path):
    columns = {
        "id": [2**62, 2**62 + 1],
        "flag": [True, None],
        "money": [Decimal("1.234"), Decimal("2.000")],
        "when": [datetime.datetime(2024, 1, 5), datetime.datetime(2024, 1, 5, 9, 30)],
        "code": pa.array(["01", "02"]).dictionary_encode(),
        "size": pa.array(pd.Categorical(["S", "L"], ["S", "L"], ordered=True)),
        "other": [[1], None],
        "blob": [b"\xff", None],
        "nothing": [None, None],
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    frame = read_table(tmp_path / "a.parquet")
    assert frame.iloc[0, :6].tolist() == [str(2**62), 1, 1.234, "2024-01-05", "01", "S"]
    assert frame["size"].cat.ordered and list(frame["size"].cat.categories) == ["S", "L"]
    assert next(read_chunks(tmp_path / "a.parquet", 9)).cells.id.tolist() == columns["id"]


@pytest.fixture
def spss(tmp_path, ratings):
    frame = ratings().assign(region=[1.0, 2, 3, 3] * 100, member=[0.0, 1] * 200)
    frame.loc[:9, "a"], frame.loc[:4, "b"] = 99, -8

    def write(**missing_ranges):
        pyreadstat.write_sav(
            frame,
            tmp_path / "a.sav",
            column_labels={"a": "Speed", "b": "Price"},
            variable_value_labels={
                "a": {1: "Terrible", 5: "Superb", 99: "Don't know"},
                "c": dict(enumerate(["Very poor", "Poor", "Fair", "Good", "Excellent"], 1)),
                "region": {1: "North", 2: "South", 3: "West"},
                "member": {0: "No", 1: "Yes"},
            },
            missing_ranges=missing_ranges,
        )
        return tmp_path / "a.sav"

    return write


def test_spss_labels_and_declared_missing_values(spss):
    path = spss(a=[99], b=[{"lo": -9, "hi": -1}])
    study = load_study(path, "overall", ["*"], labels={"B": "Value", "a": {"5": "Best"}})
    assert study.X.isna().sum()[["a", "b"]].tolist() == [10, 5]
    assert study.missing_codes == {"a": [99], "b": [-8]}
    assert list(study.X.select_dtypes("category")) == ["region"]
    assert [study.label(name) for name in "abc"] == ["Speed", "Value", "c"]
    assert [study.value_label("a", value) for value in (1, 2.0, 5)] == ["Terrible", "2", "Best"]
    assert study.value_label("region", study.X.region.iloc[0]) == "North"
    assert read_table(path).a.max() == 5


def test_an_undeclared_dont_know_label_is_no_answer(spss):
    assert load_study(spss(), "overall", ["a"]).X.a.max() == 5


def test_spss_portable(tmp_path):
    frame = FRAME.rename(columns=str.upper).assign(DAY=datetime.date(2024, 1, 5))
    labels = {"column_labels": {"X": "Speed"}, "variable_format": {"DAY": "DATE11"}}
    pyreadstat.write_por(frame, tmp_path / "a.por", **labels)
    read = read_table(tmp_path / "a.por", columns=["day", "x", "code"])
    assert read.iloc[0].tolist() == ["2024-01-05", 1.234, "007"]
    assert read.attrs["labels"] == {"X": "Speed"}


def test_only_the_ordinal_measure_marks_a_scale(tmp_path):
    measures = {"x": "scale", "y": "ordinal"}
    pyreadstat.write_sav(FRAME, tmp_path / "a.sav", variable_measure=measures)
    assert open_source(tmp_path / "a.sav").scales == {"y"}


def test_a_sas_format_is_found_whatever_its_width(tmp_path, monkeypatch):
    """No library writes a SAS catalog, so a transport file and a mock stand in."""
    pyreadstat.write_xport(FRAME, tmp_path / "a.sas7bdat")
    (tmp_path / "formats.sas7bcat").touch()
    formats = {"SEXF": {1.0: "Male"}, "$Q1F": {"007": "Bond"}}

    def read(*arguments, **options):
        frame, meta = pyreadstat.read_xport(*arguments, **options)
        meta.variable_to_label = {"y": "SEXF8.", "code": "$q1f3", "x": "BEST12.2"}
        return frame, meta

    catalog = None, SimpleNamespace(value_labels=formats)
    monkeypatch.setattr(pyreadstat, "read_sas7bdat", read)
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda path, encoding: catalog)
    labels = read_table(tmp_path / "a.sas7bdat").attrs["value_labels"]
    assert labels == {"y": {1: "Male"}, "code": {"007": "Bond"}}


def test_statas_four_byte_floats_are_the_decimals_that_they_print(tmp_path):
    pd.DataFrame({"x": np.float32([0.7, np.nan])}).to_stata(tmp_path / "a.dta", write_index=False)
    np.testing.assert_array_equal(read_table(tmp_path / "a.dta").x, [0.7, np.nan])


def test_stata_labels(tmp_path):
    labels = {"column_labels": {"x": "Speed"}, "variable_value_labels": {"y": {1: "Low"}}}
    pyreadstat.write_dta(FRAME, tmp_path / "a.dta", **labels)
    study = load_study(tmp_path / "a.dta", "y", ["x"])
    assert (study.label("x"), study.value_label("y", 1)) == ("Speed", "Low")


def test_chunks_keep_the_cells_and_parse_the_models_columns(saved):
    path = saved("id;Pay;kind\n007;1.234,5;01\n1234567890123456789;;1\n ab ;BLANK;2\nTotal;9;\n")
    chunks = list(read_chunks(path, 1, numbers=["pay"], text=["kind"], missing_codes=["blank"]))
    cells, values = (pd.concat(getattr(c, part) for c in chunks) for part in ("cells", "values"))
    assert cells.to_csv(sep=";", index=False) == path.read_text().removesuffix("Total;9;\n")
    np.testing.assert_array_equal(values.pay, [1234.5, np.nan, np.nan])
    assert values.kind.tolist() == ["01", "1", "2"]
    assert values.index.tolist() == [2, 3, 4]


def test_chunks_refuse_what_a_whole_column_would(saved):
    with pytest.raises(DriversError, match="row 3 holds 'x'"):
        list(read_chunks(saved("a,b\n1,1\n2,x\n3,1\n"), 1, numbers=["b"]))
    with pytest.raises(DriversError, match="changes its decimal mark"):
        list(read_chunks(saved("a;b\n1;1.5\n2;2,5\n"), 1, numbers=["b"]))


def test_chunks_take_bounded_memory(saved, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 1 << 15)
    path = saved("id,x\n" + f"{'a' * 90},1.5\n" * 100_000)
    before, peak, rows = pa.total_allocated_bytes(), 0, 0
    tracemalloc.start()
    for chunk in read_chunks(path, 5000, numbers=["x"]):
        rows, peak = rows + len(chunk.values), max(peak, pa.total_allocated_bytes() - before)
    peak += tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows == 100_000
    assert peak < path.stat().st_size / 2
