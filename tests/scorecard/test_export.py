"""Every deployment gives the library's points on every row."""

import os
import re
import sqlite3
from pathlib import Path
from runpy import run_path

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot
from sqlglot import exp

from drivers_lib import DriversError, Scorecard, WoEBinner
from drivers_lib.scorecard.sas import sas_names
from drivers_lib.scorecard.sql import DIALECTS

run_sas = run_path(str(Path(__file__).with_name("sas_interpreter.py")))["run"]

ODD = 'it\'s "odd" \\ %let &x;\n*/ é'
LONG = "a_name_that_is_longer_than_sas_allows_"
CATEGORIES = [
    *['O\'Neil & "Sons"', "%macro; &x", "back\\slash\\", "two\nlines", "Rent", "Élevé", "eleve"],
    *["Съешь же ещё этих мягких французских булок да выпей чаю", "ΟΔΟΣ", "Straße", "İzmir"],
    *["a*[b]?", "x" * 300, "'); DROP TABLE t; --"],
]
SPELLINGS = [
    " rent",
    "RENT\t",
    "\xa0Rent ",
    "ÉLEVÉ",
    "E\u0301leve\u0301",
    "οδος",
    "STRASSE",
    "two   lines",
]
STRANGERS = ["Astronaut", "izmir", "aa[b]c", "élève", "\u2003rent", "x" * 301]
TYPES = {"rate": "DOUBLE PRECISION", "single": "REAL", "zone": "INTEGER", "flag": "BOOLEAN"}
TYPES |= {f"{LONG}1": "NUMERIC(9, 2)", f"{LONG}2": "INTEGER"}


@pytest.fixture(scope="module")
def card():
    rng = np.random.default_rng(0)
    choices = {
        ODD: [*CATEGORIES, None, "n/a"],
        "rate": [-1, 0.01, 0.011, 0.02, 0.5, 999, np.nan],
        "single": [0.6, 0.7, 0.8, 0.9],
        "zone": ["01", "02", "03"],
        "flag": [True, False],
        "typed": ["1.5", "2.5", "BLANK"],
        f"{LONG}1": [0.1, 0.2, 0.3],
        f"{LONG}2": [1, 2, 3, -9],
    }
    picks = {name: rng.integers(len(values), size=6000) for name, values in choices.items()}
    X = pd.DataFrame({name: [choices[name][p] for p in pick] for name, pick in picks.items()})
    risk = sum(pick / pick.max() - 0.5 for pick in picks.values())
    variables = {
        ODD: {"method": "manual", "special_codes": ["eleve"]},
        "rate": {"cuts": [0.0100905, 0.0129155, 0.1 + 0.2], "special_codes": [-1]},
        f"{LONG}1": {"treatment": "nominal"},
        f"{LONG}2": {"missing": "nearest"},
    }
    codes = {ODD: ["N/A"], "rate": [999], "typed": ["blank"], f"{LONG}2": [-9]}
    card = Scorecard(WoEBinner(variables=variables), pdo=200, include=list(X), missing_codes=codes)
    return card.fit(X, rng.logistic(size=6000) < risk)


@pytest.fixture(scope="module")
def rows():
    """Raw rows, as lists of Python values: on cuts, missing, unseen and oddly spelt."""
    columns = {
        ODD: [*CATEGORIES, *SPELLINGS, *STRANGERS, None, "", "  ", "N/a"],
        "rate": [
            0.0100905,
            0.011,
            0.0129155,
            0.3,
            0.1 + 0.2,
            -1,
            999,
            None,
            np.nan,
            np.inf,
            -np.inf,
        ],
        "single": [0.6, 0.7, 0.8, 0.9, None],
        "zone": [1, 2, 3, 4, None],
        "flag": [True, False, None],
        "typed": ["1.5", " 2.5", "Blank", "", None, "2"],
        f"{LONG}1": [0.1, 0.2, 0.3, 0.25, None],
        f"{LONG}2": [1, 2, 3, -9, None, 7, 0],
    }
    return [{"id": n} | {k: v[n % len(v)] for k, v in columns.items()} for n in range(200)]


def run_sql(connection, query, rows, *, mark="?", text="TEXT"):
    quoted = {name: '"' + name.replace('"', '""') + '"' for name in rows[0]}
    types = TYPES | {"id": "INTEGER"}
    columns = ", ".join(f"{quoted[name]} {types.get(name, text)}" for name in rows[0])
    cursor = connection.cursor()
    cursor.execute(f"CREATE TEMPORARY TABLE applicants ({columns})")
    marks = ", ".join([mark] * len(quoted))
    cursor.executemany(f"INSERT INTO applicants VALUES ({marks})", [list(r.values()) for r in rows])
    cursor.execute(query)
    result = pd.DataFrame(cursor.fetchall(), columns=[column[0] for column in cursor.description])
    connection.close()
    assert list(result)[: len(quoted)] == list(quoted)
    return result.sort_values("id").iloc[:, len(quoted) :].astype(float).to_numpy()


def in_sqlite(model, rows, **options):
    query = model.to_sql("sqlite", "applicants", **options)
    return run_sql(sqlite3.connect(":memory:"), query, rows, text="TEXT COLLATE NOCASE")


def in_duckdb(model, rows, **options):
    query = model.to_sql("duckdb", "applicants", **options)
    return run_sql(duckdb.connect(), query, rows, text="TEXT COLLATE NOACCENT")


def in_postgres(model, rows, **options):
    if not (address := os.environ.get("DRIVERS_POSTGRES")):
        pytest.skip("DRIVERS_POSTGRES is not set")
    import psycopg

    query = model.to_sql("postgres", "applicants", **options)
    return run_sql(psycopg.connect(address), query, rows, mark="%s")


def in_sas(model, rows, **options):
    names = sas_names(rows[0])
    renamed = [{names[name]: value for name, value in row.items()} for row in rows]
    texts = [names[name] for name in rows[0] if any(isinstance(row[name], str) for row in rows)]
    results = run_sas(model.to_sas(**options), renamed, texts)
    return np.array([list(result.values())[len(names) :] for result in results])


def in_python(model, rows, **options):
    source, module = model.to_python(**options), {}
    assert not re.search(r"^\s*(import|from) ", source, re.MULTILINE)
    exec(source, module)
    if "woe" in module:
        return np.array([list(module["woe"](row).values()) for row in rows])
    return np.array([[module["score"](row)] for row in rows])


TARGETS = pytest.mark.parametrize("run", [in_sqlite, in_duckdb, in_postgres, in_sas, in_python])


@TARGETS
def test_points_are_identical(card, rows, run):
    assert run(card, rows)[:, 0].tolist() == card.points(pd.DataFrame(rows)).tolist()


@TARGETS
def test_woe_alone(card, rows, run):
    expected = card.binner_.transform(pd.DataFrame(rows))
    assert run(card.binner_, rows) == pytest.approx(expected.to_numpy(), abs=1e-14)
    selected = expected[card.model_.names].to_numpy()
    assert run(card, rows, woe=True) == pytest.approx(selected, abs=1e-14)


@TARGETS
def test_missing_has_its_woe(counted, run):
    binner = WoEBinner().fit(*counted({"A": (30, 10), None: (10, 30)}))
    rows = [{"id": 0, "x": "A"}, {"id": 1, "x": None}]
    assert run(binner, rows)[:, 0] == pytest.approx([1.098612, -1.098612])


@pytest.mark.parametrize("run", [in_sqlite, in_sas])
@pytest.mark.parametrize("codes", [[], ["blank"]])
def test_an_undeclared_word_among_numbers_gets_no_score(counted, run, codes):
    card = Scorecard(missing_codes=codes).fit(*counted({1: (5000, 100), 5: (2500, 100)}))
    cells = ["1", " 5.0 ", "5e0", "unknown", "5 years", "1,200"]
    scores = run(card, [{"id": n, "x": cell} for n, cell in enumerate(cells)])[:, 0]
    assert scores.tolist() == pytest.approx([600, 580, 580, *[np.nan] * 3], nan_ok=True)


@TARGETS
def test_a_scorecard_without_variables(run):
    card = Scorecard().fit(np.ones((510, 1)), [0] * 500 + [1] * 10)
    assert run(card, [{"id": 0}]).tolist() == [[600]]


@TARGETS
def test_a_predictor_called_score_is_kept(counted, run):
    X, y = counted({"a": (5000, 100), "b": (2500, 100)})
    card = Scorecard().fit(X.rename(columns={"x": "Score"}), y)
    assert run(card, [{"id": 0, "Score": "b"}]).tolist() == [[580]]
    assert 'AS "new_score"' in card.to_sql()
    with pytest.raises(DriversError, match="already have a column"):
        card.to_sas(name="score")


def test_the_library_itself_bins_these_rows_rightly(card):
    bins = card.binner_.evidence_[ODD].bins
    assert bins.bins_of(SPELLINGS) == bins.bins_of(
        [CATEGORIES[n] for n in (4, 4, 4, 5, 5, 8, 9, 3)]
    )
    assert bins.unseen not in bins.bins_of(SPELLINGS)
    assert set(bins.bins_of(STRANGERS)) == {bins.unseen}
    rate = card.binner_.evidence_["rate"].bins
    labels = [rate.labels()[n] for n in rate.assign(pd.Series([0.0100905, 0.011, 999]))]
    assert labels == ["[0.0100905, 0.0129155)", "[0.0100905, 0.0129155)", "Missing"]
    single = card.binner_.evidence_["single"].bins
    assert single.assign(pd.Series([0.6, 0.7, 0.8, 0.9], dtype="float32")).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_parses_and_text_stays_text(card, dialect):
    [query] = sqlglot.parse(card.to_sql(dialect, "risk.new applicants"), dialect)
    texts = {node.this for node in query.find_all(exp.Literal, exp.National)}
    assert {'o\'neil & "sons"', "back\\slash\\", "'); drop table t; --"} <= texts
    assert {column.name for column in query.find_all(exp.Column)} >= {*card.model_.names, "*"}
    assert query.named_selects[-1] == "score"
    assert query.find(exp.Table).name == "new applicants"


def test_unknown_dialects_and_data_sets_are_refused(card):
    with pytest.raises(DriversError, match="dialect must be 'postgres'"):
        card.to_sql("access")
    with pytest.raises(DriversError, match="not a SAS data set"):
        card.to_sas(out="x; run;")
    with pytest.raises(DriversError, match="not a table's name"):
        card.to_sql(table="risk.")


@pytest.fixture
def small_card(counted):
    return Scorecard().fit(*counted({"a": (5000, 100), "b": (2500, 100)}))


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(
    ("typed", "parts"),
    [
        ("dwh.risk.applicants", [("dwh", False), ("risk", False), ("applicants", False)]),
        ('"My Table"', [("My Table", True)]),
        ('risk."Order"', [("risk", False), ("Order", True)]),
        ("[dbo] . `My Table`", [("dbo", True), ("My Table", True)]),
        ('"a ""b"""', [('a "b"', True)]),
        ('x"; DROP TABLE t; --', [('x"; DROP TABLE t; --', True)]),
    ],
)
def test_a_tables_name_is_quoted_once(small_card, dialect, typed, parts):
    [query] = sqlglot.parse(small_card.to_sql(dialect, typed), dialect)
    assert [(part.name, part.quoted) for part in query.find(exp.Table).parts] == parts


def test_the_query_finds_a_table_with_an_awkward_name(small_card):
    database = duckdb.connect()
    database.sql("""CREATE SCHEMA risk; CREATE TABLE risk."My 1.0" AS SELECT 'b' AS x""")
    query = small_card.to_sql("duckdb", 'memory.risk."My 1.0"')
    assert database.sql(query).fetchall() == [("b", 580)]
    assert "FROM dwh..applicants AS t" in small_card.to_sql("tsql", "dwh..applicants")


@pytest.mark.parametrize(
    ("typed", "read", "renamed"),
    [
        ("work.applicants", "work.applicants", False),
        ('"My Table"', "'My Table'n", False),
        ("dwh.risk.applicants", "risk.applicants", True),
        ("dwh..applicants", "dwh.applicants", True),
        (f"1st-project.{LONG}", f"_st_proj.{LONG[:32]}", True),
        ("x';\n*/ %let &y; run;", "'x'';___ %let &y; run;'n", True),
    ],
)
def test_sas_reads_the_nearest_name_that_it_takes(small_card, typed, read, renamed):
    program = small_card.to_sas(typed)
    assert f"  set {read};" in program.splitlines()
    assert ("SAS limits names" in program) == renamed
    assert ("validmemname=extend" in program) == read.endswith("'n")
    assert run_sas(program, [{"x": "b"}], ["x"])[0]["score"] == 580
