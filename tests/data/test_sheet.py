import openpyxl
import pandas as pd
import pytest

from drivers_lib import DriversError
from drivers_lib.data.sheet import Line, read_sheet, sheet_bytes
from drivers_lib.data.source import LIMITS

AWKWARD = ["a; 2 = b", "x, y", "two\nlines", '5" or "more"', "=1+1", " a,", "None", "a: b | c", ""]
LINES = [
    Line("Q1", "Größe", "rating", {"1": "Poor", "2": "Fair"}, ["98", "99"], ["-1"], "1", "2", "%"),
    Line("=A1", "{=1+1}", values={str(code): text for code, text in enumerate(AWKWARD, -1)}),
    Line("01", "'=x", values=dict.fromkeys(AWKWARD, "same"), missing=AWKWARD, special=["a, b"]),
    Line("total"),
]
POOR_FAIR = {"1": "Poor", "2": "Fair"}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("lines", [LINES, [Line("a"), Line("source")], []])
def test_a_written_sheet_reads_back(saved, suffix, lines):
    assert read_sheet(saved(sheet_bytes(lines, suffix), f"book{suffix}")) == lines


def test_a_written_sheet_is_text_to_fill_in(saved):
    sheet = openpyxl.load_workbook(saved(sheet_bytes(LINES, ".xlsx"), "book.xlsx")).active
    assert [cell.value for cell in sheet[2]][3:5] == ["1 = Poor; 2 = Fair", "98; 99"]
    assert sheet["A1"].font.bold and sheet.freeze_panes == "B2"
    filled = [cell for row in sheet for cell in row if cell.value]
    assert {(cell.data_type, cell.number_format) for cell in filled} == {("s", "@")}
    assert "multiple choice" in sheet.data_validations.dataValidation[0].formula1
    assert b"\n'=A1," in sheet_bytes(LINES, ".csv")


@pytest.mark.parametrize(
    "values",
    ["1=Poor, 2=Fair", "1: Poor; 2: Fair;", "1 = Poor\n2 = Fair", "1 - Poor\n2 - Fair"],
)
@pytest.mark.parametrize("name", ["book.csv", "book.parquet"])
def test_other_headings_and_spellings(tmp_path, values, name):
    row = {"Type": "Numeric", "Value Labels": values, "By": "me", "NAME": "Q1", "Question": "Why?"}
    frame = pd.DataFrame([row | {"Missing_values": "98, 99"}])
    (frame.to_csv if name == "book.csv" else frame.to_parquet)(tmp_path / name, index=False)
    assert read_sheet(tmp_path / name) == [Line("Q1", "Why?", "", POOR_FAIR, ["98", "99"])]


@pytest.mark.parametrize(
    "text",
    [
        "variable,label,value,value label\nQ1,Why?,1,Poor\n,,2,Fair\nage,Age,,\n",
        "Codebook\n\nVariable;Question;Code;Label\nQ1;Why?;1;Poor\nq1;Why?;2;Fair\nage;Age;;\n",
        "variable,label,value,label\nQ1,Why?,1,Poor\n,,2,Fair\nage,Age,,\n",
        "variable,value,label\nQ1,,Why?\n,1,Poor\n,2,Fair\nage,,Age\n",
    ],
)
def test_a_row_for_each_code(saved, text):
    assert read_sheet(saved(text)) == [Line("Q1", "Why?", values=POOR_FAIR), Line("age", "Age")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("label,kind\nWhy?,rating\n", "row 1: no heading"),
        ("column,kind\na,id\nb,ratng\n", "row 3: 'ratng' is no kind. Did you mean 'rating'"),
        ("column,values\na,1 = Poor; Fair\n", "row 2: 'Fair' is no code with a label"),
        ("column,values\na,1 = Poor; 1 = Fair\n", "row 2: the code 1 is 'Fair' here, but 'Poor'"),
        ("column,kind\na,id\nA,text\n", "row 3: the kind of 'a' is 'text' here, but 'id'"),
        ("name,code,value label\na,1,Poor\n,1,Fair\n", "row 3: the code 1 of 'a' is 'Fair'"),
        ("column,kind\na,id\n,text\n", "row 3: it names no column"),
    ],
)
def test_a_mistake_names_its_row(saved, text, message):
    with pytest.raises(DriversError, match=f"data.csv, {message}"):
        read_sheet(saved(text))


def test_a_codebooks_workbook_has_the_limits_of_any_other(saved, monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes of unpacked workbook", 100)
    with pytest.raises(DriversError, match="more than 100 bytes of unpacked workbook"):
        read_sheet(saved(sheet_bytes(LINES, ".xlsx"), "book.xlsx"))
