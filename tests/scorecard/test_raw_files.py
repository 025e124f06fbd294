"""A card that was trained on a raw file scores that file's cells alike in every engine."""

import io

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from drivers_lib import DataSpec, Scorecard, WoEBinner, load_study, scorecard
from drivers_lib.cli import app
from drivers_lib.score import score_file
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.deploy.trial_rows import trial_rows

OVERRIDE = {"bin": 0, "woe": -0.9, "reason": "Credit policy"}


def as_typed(source):
    return pd.read_csv(source, dtype=str, keep_default_na=False)


def fitted(path, target, bad, bins, reading, **options):
    study = load_study(DataSpec(path, **reading), target, ["*"], ratings=False)
    forced = [each["name"] for each in bins] + options.pop("include", [])
    design = Scorecard(WoEBinner(bins=[Bins(**each) for each in bins]), include=forced, **options)
    return scorecard.fit(design, scorecard.split(study, bad))


def by_the_command(card, cells, folder):
    """The rows as an engine gets them, and what `drivers score` adds to them."""
    cells = cells[card.model_.names].reset_index(drop=True)
    cells.rename_axis("id").to_csv(folder / "in.csv")
    card.save(folder / "model.json")
    score_file(folder / "model.json", folder / "in.csv", folder / "out.parquet")
    scored = pd.read_parquet(folder / "out.parquet").loc[:, "score":]
    return cells.rename_axis("id").reset_index().to_dict("records"), scored


def without_points(found):
    points = found.filter(regex="^points_").astype(float)
    if len(points.columns):
        assert np.allclose(points.sum(axis=1), found["score"].astype(float))
    return found.drop(columns=points.columns)


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    """A file with units, two decimal marks, words among numbers and codes; and its card."""
    rng, rows = np.random.default_rng(0), 2000
    draws = pd.DataFrame(rng.random((rows, 6)), columns=list("abcdef"))
    table = pd.DataFrame(
        {
            "used": draws["a"].map(lambda x: f"{100 * x:.2f}%"),
            "income": draws["b"].map(lambda x: f"${9000 * x:,.2f}"),
            "rent": draws["c"].map(lambda x: f"{3000 * x:,.2f} €".translate({44: ".", 46: ","})),
            "tenure": draws["d"].map(lambda x: f"{60 * x:.0f} months"),
            "arrears": (draws["e"] * 6).astype(int).astype(str),
            "job": np.array(["< 1 year", "=2+2", "10+ years"])[(draws["f"] * 3).astype(int)],
            "bad": (rng.logistic(size=rows) < 2 * draws.sum(axis=1) - 7).astype(int),
        }
    )
    table.loc[::11, "arrears"], table.loc[::13, "arrears"] = "Missing", "-9"
    for name in ("used", "income", "rent", "tenure", "job"):
        table.loc[rng.random(rows) < 0.05, name] = ""
    table.to_csv(path := tmp_path_factory.mktemp("raw") / "loans.csv", index=False)
    bins = [
        {"name": "used", "cuts": [20.1, 83.7], "missing_bin": 1, "overrides": [OVERRIDE]},
        {
            "name": "arrears",
            "cuts": [2, 4],
            "special": [{"code": -9}],
            "missing_codes": ["Missing"],
        },
    ]
    reading = {"missing_codes": ["Missing"], "special_codes": {"arrears": [-9]}}
    words = {"reason_codes": {"used": "R1"}, "reason_wording": {"job": "Time in 'job'"}}
    card = fitted(
        path, "bad", 1, bins, reading, include=["income", "rent", "tenure", "job"], **words
    )
    assert card.model_.units == {"used": "%", "income": "$", "rent": "€", "tenure": "month"}
    return card, table


def test_units_and_the_shipped_rows(simulated, engine, same_detail, tmp_path):
    card, table = simulated
    shipped = as_typed(io.StringIO(trial_rows(card.model_)))
    rows, scored = by_the_command(card, pd.concat([table[:100], shipped]), tmp_path)
    same_detail(without_points(engine(card, rows, detail=True)), card, scored)
    assert scored["no_information"].tolist()[-3:] == [0, 1, 1]


@pytest.fixture(scope="module")
def separated(tmp_path_factory):
    """Amounts without a unit, as 1.470, 294,50 and 1,470.5; their numbers; and their card."""
    rng = np.random.default_rng(0)
    draws = rng.random((1500, 3))
    numbers = pd.DataFrame(10 ** (1 + 6 * draws), columns=["assets", "debt", "limit"]).round(1)
    numbers["assets"] = numbers["assets"].round()
    table = pd.DataFrame(
        {
            "assets": numbers["assets"].map(lambda x: f"{x:,.0f}".replace(",", ".")),
            "debt": numbers["debt"].map(lambda x: f"{x:.2f}".replace(".", ",")),
            "limit": numbers["limit"].map(lambda x: f"{x:,}".removesuffix(".0")),
            "bad": (rng.logistic(size=1500) < 3 * draws.sum(axis=1) - 5).astype(int),
        }
    )
    table.to_csv(path := tmp_path_factory.mktemp("raw") / "book.csv", sep=";", index=False)
    return fitted(path, "bad", 1, [], {}, include=list(numbers)), table, numbers


def test_separators_without_a_unit_are_read_as_in_training(separated, engine):
    card, table, numbers = separated
    shipped = as_typed(io.StringIO(trial_rows(card.model_)))
    plain = ["0.125", "1470.5", "1234.567", "-1470"]
    cells = pd.concat([table[:200], shipped, pd.DataFrame(dict.fromkeys(numbers, plain))])
    rows = cells[list(numbers)].reset_index(drop=True).rename_axis("id").reset_index()
    expected = [
        *card.points(numbers[:200]),
        *shipped["expected_score"].astype(int),
        *card.points(pd.DataFrame(dict.fromkeys(numbers, plain)).astype(float)),
    ]
    assert engine(card, rows.to_dict("records"))["score"].tolist() == expected
    assert shipped["assets"].str.fullmatch(r"\d+\.\d{3}").any()


def test_a_numeric_columns_three_decimals_are_no_thousands(separated, engine, engines):
    if engine is engines["in_pmml"]:
        pytest.skip("PMML's inputs are text")
    card, _, numbers = separated
    X = pd.DataFrame({key: [1.471, 12.345, 123.456, 1470.0] for key in numbers})
    rows = X.rename_axis("id").reset_index().to_dict("records")
    found = engine(card, rows, dict.fromkeys(numbers, "DOUBLE PRECISION"))
    assert found["score"].tolist() == card.points(X).tolist()


@pytest.mark.parametrize("options", [{"whole_points": False}, {"reasons": "best", "pdo": 2}])
def test_fractions_and_ties(loans, engine, same_detail, options):
    card, X = Scorecard(**options).fit(*loans), loans[0][:150]
    rows = X.rename_axis("id").reset_index().to_dict("records")
    types = dict.fromkeys(["age", "ratio", "noise"], "DOUBLE PRECISION")
    same_detail(engine(card, rows, types, detail=True), card, X)


def test_the_shipped_rows_touch_every_bin_and_edge(simulated, tmp_path):
    card = simulated[0]
    shipped = as_typed(io.StringIO(trial_rows(card.model_)))
    scored = by_the_command(card, shipped, tmp_path)[1]
    for name in ("score", "score_grade", "unseen_values", "no_information", "reason_1"):
        assert scored[name].fillna("").astype(str).tolist() == shipped[f"expected_{name}"].tolist()
    for v in card.model_.variables:
        points = set(v.points[list(v.bins.reachable)])
        assert set(shipped[f"expected_points_{v.name}"].astype(int)) == points
    assert {"20%", "20.1%", "83.6%", "83.7%", ""} <= set(shipped["used"])
    assert {"1", "2", "3", "4", "-9", "Missing"} <= set(shipped["arrears"])
    assert not any(cell.startswith("=") for cell in shipped.to_numpy().ravel())


def test_the_command_flags_an_applicant_of_whom_nothing_is_known(simulated, tmp_path):
    card, table = simulated
    card.save(tmp_path / "model.json")
    rows = table[1:4].assign(score_grade="theirs")
    rows.iloc[1:, :6] = ["", "", "", "", "Missing", "astronaut"]
    rows.to_csv(tmp_path / "in.csv", index=False)
    arguments = ["score", tmp_path / "model.json", tmp_path / "in.csv", "-o", tmp_path / "out.csv"]
    said = CliRunner().invoke(app, list(map(str, arguments))).output
    assert "2 with every value blank or unseen" in said
    scored = pd.read_csv(tmp_path / "out.csv")
    assert scored["no_information"].tolist() == [0, 1, 1]
    assert scored["unseen_values"].tolist() == [0, 1, 1]
    assert {"score", "reason_1", "new_score_grade"} <= set(scored)


LOAN_FILES = {
    "lending_club_raw": (
        "Charged Off",
        [
            {
                "name": "revol_util",
                "cuts": [9.4, 50, 83.7],
                "missing_bin": 2,
                "overrides": [OVERRIDE],
            }
        ],
        {"special_codes": {"pub_rec": [0]}},
        ["term", "emp_length", "pub_rec", "zip_code"],
    ),
    "lending_club_2018": (
        1,
        [{"name": "dti", "cuts": [5.83, 20], "missing_bin": 0, "overrides": [OVERRIDE]}],
        {"missing_codes": ["Missing"], "special_codes": {"bc_util": [0]}},
        ["term", "emp_length", "dti_joint", "bc_util", "grade"],
    ),
}


@pytest.fixture(scope="module", params=LOAN_FILES)
def real(request, reference, tmp_path_factory):
    path = reference / "real" / "loans" / f"{request.param}.csv.gz"
    bad, bins, reading, include = LOAN_FILES[request.param]
    card = fitted(path, "loan_status", bad, bins, reading, include=include)
    cells = as_typed(path)
    blanks = cells[(cells[card.model_.names] == "").any(axis=1)][:60]
    shipped = as_typed(io.StringIO(trial_rows(card.model_)))[:60]
    cells = pd.concat([cells[::400], blanks, shipped])
    return card, *by_the_command(card, cells, tmp_path_factory.mktemp("real"))


def test_real_loan_files(real, engine, same_detail):
    card, rows, scored = real
    same_detail(without_points(engine(card, rows, detail=True)), card, scored)
