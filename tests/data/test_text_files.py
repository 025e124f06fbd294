import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest

from drivers_lib import DriversError, read_table
from drivers_lib.data import delimited
from drivers_lib.data.formats import open_source
from drivers_lib.data.source import LIMITS

CLEAN = "id,city,price,score\n1,Zürich,1234.5,4\n2,Köln,0.25,\n3,Zürich,17,5\n"
EXPECTED = {
    "id": [1, 2, 3],
    "city": ["Zürich", "Köln", "Zürich"],
    "price": [1234.5, 0.25, 17],
    "score": [4, None, 5],
}
HEAD, BODY = CLEAN.split("\n", 1)
EUROPEAN = CLEAN.replace(",", ";").replace("1234.5", "1.234,5").replace("0.25", "0,25")


def contents(frame):
    return {name: [None if pd.isna(v) else v for v in column] for name, column in frame.items()}


SAME = {
    "clean": CLEAN,
    "european": f"Umfrage, Welle 1;;;\n;;;\n{EUROPEAN}".encode("cp1252"),
    "bare title": f"Survey\n\n{CLEAN}",
    "title with a line break": f'"Survey\nof 2024"\n{CLEAN}',
    "export details": f"Exported,2024-01-05\nRows,3\n\n{CLEAN}",
    "group names": f"Who,,What,\n{CLEAN}",
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "big endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "bars": CLEAN.replace(",", "|"),
    "sep line": f"sep=;\r\n{EUROPEAN}",
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "spaces": CLEAN.replace(",", " , "),
    "quotes after spaces": CLEAN.replace(",Köln", ', "Köln"'),
    "letter case": CLEAN.replace("3,Zürich", "3, ZÜRICH"),
    "empty rows": CLEAN.replace("\n2", "\n\n,,,\n  \n2") + "\n\n",
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "separator after the data": HEAD + "\n" + BODY.replace("\n", ",\n"),
    "separator after the names": f"{HEAD},\n{BODY}",
    "total": CLEAN + "Total,,1251.75,9\n",
    "total in the second column": CLEAN + ",TOTAL:,1251.75,9\n",
    "footnotes": CLEAN + "\nSource: our survey, wave 2\n* provisional\n",
    "padded footnotes": CLEAN + ",,,\nBase: all adults,,,\nFigures are provisional,,,\n",
    "question text": f"{HEAD}\nId,Where?,What did you pay?,How was it?\n{BODY}",
    "qualtrics": f"{HEAD}\nId,Where?,Paid?,How?\n"
    + ",".join(['"{""ImportId"":""Q""}"'] * 4)
    + f"\n{BODY}",
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_as_people_save_it_reads_as_the_clean_one(saved, form):
    path = saved(SAME[form])
    assert contents(read_table(path)) == EXPECTED
    assert contents(read_table(path, columns=["SCORE "])) == {"score": EXPECTED["score"]}
    assert open_source(path).columns == list(EXPECTED)


def test_gzip(saved):
    path = saved(gzip.compress(EUROPEAN.encode("cp1252")), "data.txt.GZ")
    assert contents(read_table(path)) == EXPECTED


def test_question_text_becomes_the_labels(saved):
    assert read_table(saved(SAME["question text"])).attrs["labels"]["score"] == "How was it?"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("x\n1\n2\n", {"x": [1, 2]}),
        ("a,b\nx,y\nz,w\n", {"a": ["x", "z"], "b": ["y", "w"]}),
        (",a\n0,5\n1,6\n", {"Column 1": [0, 1], "a": [5, 6]}),
        ("y,900,902\n1,.5,.6\n2,.7,.8\n", {"y": [1, 2], "900": [0.5, 0.7], "902": [0.6, 0.8]}),
        ('a,b\n1,"x\ny, z"\n2,"5"" disk"\n', {"a": [1, 2], "b": ["x\ny, z", '5" disk']}),
        ("a,b\nNA,NA\n1,2\n3,4\n", {"a": [None, 1, 3], "b": [None, 2, 4]}),
        ("a,b\nTotal,1\nShell,3\nTotal,2\n", {"a": ["Total", "Shell", "Total"], "b": [1, 3, 2]}),
        ("a,b\nAnn Lee,1\nCy Doe,\n", {"a": ["Ann Lee", "Cy Doe"], "b": [1, None]}),
        ("a,b\nGold,1\nBase: basic,2\n", {"a": ["Gold", "Base: basic"], "b": [1, 2]}),
        ("Wave,2024\n\na,b\n1,2\n3,4\n", {"a": [1, 3], "b": [2, 4]}),
        ("a,b\nx;y,1\nx;z,2\n", {"a": ["x;y", "x;z"], "b": [1, 2]}),
        ("id,a\nR1,1\nR2,2\nR3,\n", {"id": ["R1", "R2", "R3"], "a": [1, 2, None]}),
        (
            "<img src=x>,$5 to $10,=1+1\n1,2,3\n",
            {"<img src=x>": [1], "$5 to $10": [2], "=1+1": [3]},
        ),
    ],
)
def test_honest_oddities(saved, content, expected):
    assert contents(read_table(saved(content))) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "data.csv is empty"),
        ("\n \n", "is empty"),
        (HEAD, "no rows of data"),
        (HEAD + "\n", "no rows of data"),
        (BODY, "no column names above row 1.*header_row"),
        (b"PK\x03\x04\x00\x00\xff\x81", "binary"),
        (CLEAN + "4,Bern", "row 5 has 2 cells where 4 .* cut short"),
        (CLEAN + "4,Bern,1,5,3\n", "row 5 has 5 cells"),
        (CLEAN + "Wave two\n4,Bern,1,5\n", "row 5 has 1 cell "),
        (CLEAN.replace(",4\n", ',"4\n'), "row 2 opens a quote"),
        (CLEAN.replace(",Köln", ',"Köln'), "row 3 has 2 cells"),
        (CLEAN + CLEAN, "repeats the column names in row 5"),
        (CLEAN.replace("city", "price"), "'price' on columns 2 and 3"),
        ("a,b\nx,1\ny,2\nEast total,3\nz,2\n", "row 4 holds 'East total'"),
        ("a,b\n" + "1,2\n" * 6 + "6,12\n", "row 8 is the sum"),
    ],
)
def test_refusals_name_the_place(saved, content, message):
    with pytest.raises(DriversError, match=message):
        read_table(saved(content))


def test_a_repeated_name_matters_only_when_used(saved):
    assert read_table(saved("a,b,b\n1,2,3\n"), columns=["a"]).shape == (1, 1)


def test_settings_override_what_is_found(saved):
    polish = saved("a,b\nŁódź,1\n".encode("cp1250"))
    assert read_table(polish, encoding="cp1250").a[0] == "Łódź"
    with pytest.raises(DriversError, match="encoding is 'klingon'"):
        read_table(polish, encoding="klingon")
    assert list(read_table(saved("a,b\nc,d\ne,f\n"), header_row=2)) == ["c", "d"]
    with pytest.raises(DriversError, match="header_row is 9"):
        read_table(saved(CLEAN), header_row=9)


def test_a_gzip_that_is_cut_short(saved):
    with pytest.raises(DriversError, match="cut short"):
        read_table(saved(gzip.compress(CLEAN.encode())[:-12], "data.csv.gz"))


@pytest.mark.parametrize("limit", ["rows", "columns", "cells to load", "bytes of unpacked text"])
def test_limits(saved, monkeypatch, limit):
    monkeypatch.setitem(LIMITS, limit, 2)
    with pytest.raises(DriversError, match=f"more than 2 {limit}"):
        read_table(saved(gzip.compress(CLEAN.encode()), "data.csv.gz"))


def test_row_numbers_and_encoding_hold_over_many_blocks(saved, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 512)
    lines = ["Title", "a,b,c", *(f"{i},x,1" if i % 97 else " " for i in range(1, 2000))]
    lines[1500] = "1,café,oops"
    path = saved("\n".join(lines).encode("cp1252"))
    assert list(read_table(path, columns=["b"]).b.cat.categories) == ["café", "x"]
    with pytest.raises(DriversError, match="column 'c', row 1501 holds 'oops'"):
        read_table(path)


@pytest.mark.parametrize("seed", range(40))
def test_random_tables_survive_random_dialects(saved, seed):
    random = np.random.default_rng(seed)
    rows, separator, comma = random.integers(8, 300), random.choice(list(",;\t|")), seed % 2
    words = ["North", "None", "NA", "Très bien", 'a "b"', "x, y; z", "two\nlines"]
    table = {
        "word": random.choice(words, rows).tolist(),
        "amount": random.normal(0, 5000, rows).round(2).tolist(),
        "rating": [None if v == 6 else v for v in random.integers(1, 7, rows).tolist()],
    }
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator, lineterminator=random.choice(["\n", "\r\n"]))
    writer.writerows([["A title"], []] * (seed % 3 == 0) + [list(table)])
    for word, amount, rating in zip(*table.values(), strict=True):
        text = format(amount, ",.2f" if seed % 4 > 1 else ".2f")
        writer.writerow([word, text.translate({44: ".", 46: ","} if comma else {}), rating])
    path = saved(out.getvalue().encode(random.choice(["utf-8", "utf-16", "cp1252"])))
    assert contents(read_table(path)) == table


@pytest.mark.parametrize(
    "text",
    [
        "q,y\nGood,1\nPoor,2\nGood,3\nAverage,2\n",
        "way,q\ncar,yes\ncar,no\ntrain,no\nOther: bus,yes\n",
        "n\n0\n1\n0\n1\n0\n2\n",
    ],
)
def test_a_last_row_that_only_resembles_a_total_or_a_note_is_data(saved, text):
    assert len(read_table(saved(text))) == text.count("\n") - 1


@pytest.mark.parametrize(
    "last", [[], [[""] * 20], [["Total", *"9" * 19]], [[""] * 9 + ["Total", *"9" * 10]]]
)
def test_a_few_columns_of_many_have_the_rows_that_all_have(saved, last):
    rows = [[f"x{j}" for j in range(20)], *([str(i)] * 20 for i in range(1, 9))]
    rows[4] = [""] * 10 + ["4"] * 9 + [""] if last else rows[4]
    path = saved("".join(",".join(row) + "\n" for row in rows + last))
    few = read_table(path, columns=["x15", "x5"])
    assert few.x15.tolist() == list(range(1, 9))
    assert few.equals(read_table(path)[["x15", "x5"]])
