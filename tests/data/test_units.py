import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

from drivers_lib import DriversError, read_table
from drivers_lib.data.numerals import FRACTION
from drivers_lib.data.table import read_chunks


def test_a_columns_unit_is_kept(saved):
    frame = read_table(saved("a,b,c,d\n45%,$3,2 kg,1\n7%,$4,3,2\n"))
    assert frame.attrs["units"] == {"a": "%", "b": "$", "c": "kg"}


def test_excels_percent_formats(tmp_path):
    formats = {"a": "0%", "b": "0.0%;[Red]-0.0%", "sign": '0"%"', "plain": "0.00", "late": "0.00%"}
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Data")
    for column, (name, code) in enumerate(formats.items(), 25):
        sheet.cell(3, column, name)
        for row in range(200 if name == "late" else 4, 210):
            sheet.cell(row, column, 0.07).number_format = code
    book.save(tmp_path / "a.xlsx")
    frame = read_table(tmp_path / "a.xlsx")
    assert frame.attrs["units"] == dict.fromkeys(["a", "b", "late"], FRACTION)
    assert frame.iloc[-1].tolist() == [0.07] * 5
    frame = read_table(tmp_path / "a.xlsx", units=dict.fromkeys(formats, "%"))
    assert frame.iloc[-1].tolist() == [7, 7, 0.07, 0.07, 7]


def test_open_documents_percentages(tmp_path):
    book, table, names = OpenDocumentSpreadsheet(), Table(name="Data"), TableRow()
    for name in "abc":
        names.addElement(cell := TableCell(valuetype="string"))
        cell.addElement(P(text=name))
    row = TableRow(numberrowsrepeated=3)
    row.addElement(TableCell(valuetype="float", value=0.5, numbercolumnsrepeated=2))
    row.addElement(TableCell(valuetype="percentage", value=0.07))
    table.addElement(names)
    table.addElement(row)
    book.spreadsheet.addElement(table)
    book.save(tmp_path / "a.ods")
    assert read_table(tmp_path / "a.ods").attrs["units"] == {"c": FRACTION}


def test_fractions_whose_format_cannot_be_read_are_not_taken_for_percentages(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for i, row in enumerate([["a", "b"], [0.45, 45], [0.07, 7]]):
        for j, cell in enumerate(row):
            sheet.write(i, j, cell)
    book.save(path := tmp_path / "a.xls")
    assert read_table(path, units={"a": FRACTION, "b": "%"}).iloc[0].tolist() == [0.45, 45]
    with pytest.raises(DriversError, match=r"column 'a' should hold percentages.*\.xlsx"):
        read_table(path, units={"a": "%"})


def test_codes_have_no_unit_and_later_rows_keep_the_columns(saved):
    path = saved("id,a\n1,99%\n2,99\n3,-7\n4,7\n5,83.70%\n")
    options = {"units": {"A": FRACTION}, "special_codes": {"a": [-7]}, "missing_codes": [99]}
    chunks = read_chunks(path, 2, numbers=["a"], **options)
    values = pd.concat(chunk.values for chunk in chunks).a
    np.testing.assert_array_equal(values, [0.99, np.nan, -7, 0.07, 0.837])


def test_another_unit_is_refused_but_another_spelling_is_not(saved):
    path = saved("a,b\n2 lb,3 USD\n4 lb,5 USD\n")
    assert read_table(path, units={"b": "$"}).b.tolist() == [3, 5]
    with pytest.raises(DriversError, match="column 'a' is in lb, but should be in kg"):
        read_table(path, units={"a": "kg"})
