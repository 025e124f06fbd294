"""Every deployment gives the library's points on every row."""

import re
from hashlib import sha256
from pathlib import Path
from runpy import run_path

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot
from sqlglot import exp
from sqlglot.optimizer.qualify import qualify

from drivers_lib import DriversError, Scorecard, WoEBinner
from drivers_lib.scorecard.deploy.dialects import DIALECTS

run_sas = run_path(str(Path(__file__).with_name("sas_interpreter.py")))["run"]

SPARK = pytest.param("spark", marks=pytest.mark.java)
CODE = ["sqlite", "duckdb", "postgres", "sas", "python", SPARK]
ODD = 'it\'s "odd" \\ %let &x;\n*/ é'
LONG = "a_name_that_is_longer_than_sas_allows_"
CATEGORIES = [
    *['O\'Neil & "Sons"', "%macro; &x", "back\\slash\\", "two\nlines", "Rent", "Élevé", "eleve"],
    *["Съешь же ещё этих мягких французских булок да выпей чаю", "ΟΔΟΣ", "Straße", "İzmir"],
    *["a*[b]?", "x" * 300, "'); DROP TABLE t; --", "${spark.master} <&>\x01"],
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


def source_of(query):
    steps = {step.alias for step in query.find_all(exp.CTE)}
    [table] = [table for table in query.find_all(exp.Table) if table.name not in steps]
    return table


def numbers(table):
    return table.astype(float).to_numpy()


def test_points_are_identical(card, rows, engine):
    assert (
        numbers(engine(card, rows, TYPES))[:, 0].tolist()
        == card.points(pd.DataFrame(rows)).tolist()
    )


@pytest.mark.parametrize("engine", CODE, indirect=True)
def test_woe_alone(card, rows, engine):
    expected = card.binner_.transform(pd.DataFrame(rows))
    assert numbers(engine(card.binner_, rows, TYPES)) == pytest.approx(
        expected.to_numpy(), abs=1e-14
    )
    selected = expected[card.model_.names].to_numpy()
    assert numbers(engine(card, rows, TYPES, woe=True)) == pytest.approx(selected, abs=1e-14)


@pytest.mark.parametrize("engine", CODE, indirect=True)
def test_missing_has_its_woe(counted, engine):
    binner = WoEBinner().fit(*counted({"A": (30, 10), None: (10, 30)}))
    rows = [{"id": 0, "x": "A"}, {"id": 1, "x": None}]
    assert numbers(engine(binner, rows))[:, 0] == pytest.approx([1.098612, -1.098612])


@pytest.mark.parametrize("engine", ["sqlite", "sas", SPARK], indirect=True)
@pytest.mark.parametrize("codes", [[], ["blank"]])
def test_an_undeclared_word_among_numbers_gets_no_score(counted, engine, codes):
    card = Scorecard(missing_codes=codes).fit(*counted({1: (5000, 100), 5: (2500, 100)}))
    cells = ["1", " 5.0 ", "5e0", "unknown", "5 years", "1,200"]
    rows = [{"id": n, "x": cell} for n, cell in enumerate(cells)]
    scores = numbers(engine(card, rows))[:, 0]
    assert scores.tolist() == pytest.approx([600, 580, 580, *[np.nan] * 3], nan_ok=True)
    unscored = engine(card, rows, detail=True)[3:]
    assert unscored[["score", "probability", "score_grade", "reason_1"]].isna().all(axis=None)


def test_blank_text_among_numbers_is_missing(counted, engine):
    counts = {1: (5000, 100), 5: (2500, 100), np.nan: (1250, 100)}
    rows = [{"id": n, "x": cell} for n, cell in enumerate(["5", "", "  ", None, "NaN"])]
    scores = numbers(engine(Scorecard().fit(*counted(counts)), rows))[:, 0]
    assert scores.tolist() == [580, 560, 560, 560, 560]


def test_a_number_that_counts_only_by_being_there(counted, engine):
    card = Scorecard().fit(*counted({1: (5000, 100), np.nan: (2500, 100)}))
    rows = [{"id": 0, "x": "7"}, {"id": 1, "x": None}]
    assert numbers(engine(card, rows))[:, 0].tolist() == card.points(pd.DataFrame(rows)).tolist()


def test_a_scorecard_without_variables(engine):
    card = Scorecard().fit(np.ones((510, 1)), [0] * 500 + [1] * 10)
    assert numbers(engine(card, [{"id": 0}])).tolist() == [[600]]
    detail = engine(card, [{"id": 0}], detail=True)
    assert numbers(detail[["score", "score_grade", "no_information"]]).tolist() == [[600, 1, 0]]


def test_a_predictor_called_score_is_kept(counted, engine):
    X, y = counted({"a": (5000, 100), "b": (2500, 100)})
    card = Scorecard().fit(X.rename(columns={"x": "Score"}), y)
    assert numbers(engine(card, [{"id": 0, "Score": "b"}])).tolist() == [[580]]
    assert 'AS "new_score"' in card.to_sql()
    with pytest.raises(DriversError, match="already have a column"):
        card.to_sas(name="score")


def test_sas_stops_in_a_session_that_cannot_read_its_text(counted, engines):
    accented = Scorecard().fit(*counted({"a": (5000, 100), "élevé": (2500, 100)}))
    with pytest.raises(RuntimeError, match="aborted"):
        engines["in_sas"](accented, [{"x": "élevé"}], encoding="LATIN1")
    plain = Scorecard().fit(*counted({"a": (5000, 100), "b": (2500, 100)}))
    assert engines["in_sas"](plain, [{"x": "B\xa0"}], encoding="LATIN1")["score"][0] == 580


@pytest.mark.parametrize("detail", [False, True])
def test_snowflake_finds_ordinary_columns(loans, detail):
    card = Scorecard().fit(*loans)
    for table, spelt in [("applicants", str.upper), ('"applicants"', '"{}"'.format)]:
        query = sqlglot.parse_one(card.to_sql("snowflake", table, detail=detail), "snowflake")
        schema = {table: {spelt(name): "TEXT" for name in loans[0]}}
        found = qualify(query, dialect="snowflake", schema=schema).named_selects  # or it raises
        assert [name.lower() for name in found[:5]] == [*loans[0], "score"]


def test_the_sql_says_which_model_it_is_and_cleans_each_column_once(loans, tmp_path):
    card = Scorecard().fit(*loans)
    card.save(tmp_path / "model.json")
    digest = sha256((tmp_path / "model.json").read_bytes()).hexdigest()
    assert all(digest in code for code in (card.to_sas(), card.to_python(), card.to_pmml()))
    query = card.to_sql()
    assert query.startswith("-- Scorecard for default = 1") and digest in query.splitlines()[1]
    assert query.count('t."home"') == 1
    [case] = re.findall(r"CASE\n +WHEN _text_home.*?END AS _points_home", query, re.DOTALL)
    assert len(case.splitlines()) <= 7


def test_weights_of_evidence_have_no_detail(card):
    with pytest.raises(DriversError, match="detail is for a scorecard's points"):
        card.to_sql(woe=True, detail=True)


def test_the_detail_of_awkward_rows_is_identical(card, rows, engine, same_detail):
    same_detail(engine(card, rows, TYPES, detail=True), card, pd.DataFrame(rows))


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
    assert len(sqlglot.parse(card.to_sql(dialect, detail=True), dialect)) == 1
    [query] = sqlglot.parse(card.to_sql(dialect, "risk.new applicants"), dialect)
    texts = {node.this for node in query.find_all(exp.Literal, exp.National)}
    assert {'o\'neil & "sons"', "back\\slash\\", "'); drop table t; --"} <= texts
    read = {column.name.lower() for column in query.find_all(exp.Column) if column.table == "t"}
    assert read >= {*card.model_.names, "*"}
    assert query.named_selects[-1] == "score"
    assert source_of(query).name == "new applicants"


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
    assert [(part.name, part.quoted) for part in source_of(query).parts] == parts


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
