import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from drivers_lib import DriversError, ShapleyRegression, example_data, load_study
from drivers_lib.core.records import MIME
from drivers_lib.data.names import find_column, match_columns
from drivers_lib.data.proposal import propose
from drivers_lib.data.selection import value_counts
from drivers_lib.data.spec import DataSpec

SMALL = """Region,client,age,day,w,x,y
North,1,20,2024-01-05,1,1,2
south,2,30,2024-02-05,2,2,
South,2,40,2024-03-05,0,3,4
South,3,,2024-04-05,1,5,5
"""
CLIENTS = {"client": {"label": "Client", "1": "Acme", 2: "Bolt", 3: "Core"}}


@pytest.fixture
def survey(ratings):
    rows = np.arange(400)
    return ratings().assign(
        ResponseId=rows * 7 + 1000,
        email=[f"p{row}@example.com" for row in rows],
        comment=[f"it took {row} minutes to get through" for row in rows],
        day=[f"{row % 28 + 1}/01/2024" for row in rows],
        town=[f"town {row % 120}" for row in rows],
        unused=np.nan,
        wt=np.tile([0.5, 1.5], 200),
        kind=np.tile(["new", "old", "old", "lapsed"], 100),
    )


def test_names_and_patterns():
    columns = ["Q1 ", "q2", "Q[1]", "Total", "TOTAL"]
    assert find_column("q1", columns) == "Q1 "
    assert find_column("TOTAL", columns) == "TOTAL"
    assert match_columns("Q?", columns) == ["Q1 ", "q2"]
    assert match_columns("q[1]", columns) == ["Q[1]"]
    for name, message in [("total", "type it exactly"), ("q22", "mean 'q2'"), ("z*", "matches")]:
        with pytest.raises(DriversError, match=message):
            match_columns(name, columns)


def test_names_need_no_pandas():
    code = "import sys, drivers_lib.data.names; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_roles_and_rows(saved):
    study = load_study(saved(SMALL), "Y", ["x", "y", "W", "*"], weight="w", keep=["region"])
    assert list(study.X) == ["x", "client", "age"]
    assert study.y.to_dict() == {2: 2, 5: 5}
    assert study.kept.region.tolist() == ["North", "South"]
    assert study.account.rows_left_out == {"No outcome": 1, "A weight of zero": 1}
    assert load_study(saved(SMALL), None, ["x"]).y.isna().all()


@pytest.mark.parametrize(
    ("rules", "rows"),
    [
        ({"region": " SOUTH"}, [3, 4, 5]),
        ({"client": [1, "3"]}, [2, 5]),
        ({"client": "bolt"}, [3, 4]),
        ({"age": {"min": 30}, "x": {"max": 2}}, [3]),
        ({"age": [None]}, [5]),
        ({"day": {"min": "2024-02-05", "max": "2024-03"}}, [3, 4]),
    ],
)
def test_filters(saved, rules, rows):
    study = load_study(saved(SMALL), "x", ["w"], filter=rules, labels=CLIENTS)
    assert study.X.index.tolist() == rows


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"filter": {"region": ["North", "Suoth"]}}, "never holds 'Suoth'. Did you mean 'South'"),
        ({"filter": {"age": {"min": 90}}}, "no rows of data.csv once 'age' is at least 90"),
        ({"filter": {"age": {"from": 1}}}, "min, max or both"),
        ({"filter": {"region": {"min": 1}}}, "A range needs"),
        ({"filter": {"age": 30}}, "'y' has no outcome"),
        ({"weight": "age"}, "column 'age', row 5 is empty"),
        ({"weight": "region"}, "holds text"),
        ({"weight": "y"}, "both the target and the weight"),
        ({"keep": ["x"]}, "no other role"),
        ({"labels": {"agee": "Age"}}, "Did you mean 'age'"),
    ],
)
def test_mistakes(saved, options, message):
    with pytest.raises(DriversError, match=message):
        load_study(saved(SMALL), "y", ["x"], **options)


def test_negative_weights_and_infinities(saved):
    path = saved("w,x,y\n1,inf,1\n-2,1,2\n")
    with pytest.raises(DriversError, match="column 'w', row 3 holds -2"):
        load_study(path, "y", ["x"], weight="w")
    with pytest.raises(DriversError, match="column 'x', row 2 holds inf"):
        load_study(path, "y", ["x"])
    assert load_study(path, "y", ["x"], ratings=False).X.x.max() == np.inf


def test_labels_turn_a_worded_scale_into_numbers(saved):
    path = saved("x,y\nagree,1\nDisagree,2\nNeutral,3\n")
    labels = {"x": {1: "Disagree", 2: "Neutral", 3: "Agree"}}
    assert load_study(path, "y", ["x"], labels=labels).X.x.tolist() == [3, 1, 2]


def test_a_pattern_skips_what_cannot_be_a_predictor_and_a_name_is_refused(saved, survey):
    path = saved(survey)
    assert list(load_study(path, "overall", ["*"], weight="wt").X) == [*"abcd", "kind"]
    assert "town" in load_study(path, "overall", ["*"], ratings=False).X
    for name, why in [("town", "50 categories"), ("day", "dates"), ("comment", "free text")]:
        with pytest.raises(DriversError, match=f"'{name}' .*{why}"):
            load_study(path, "overall", ["a", name])


def test_a_proposal_loads_with_any_target(saved, survey):
    survey = survey.astype({"b": object}).assign(mixed=[1, 2, 3, "lots"] * 100)
    survey.loc[:9, "a"], survey.loc[:9, "b"] = 99, "Don't know"
    proposal = propose(path := saved(survey))
    assert proposal.predictors == [*"abcd", "overall", "kind"]
    assert set(proposal.left_out) == set(survey) - set(proposal.predictors)
    assert (proposal.weight, proposal.targets) == ("wt", ["overall"])
    assert proposal.missing_codes == {"a": [99], "b": ["Don't know"]}
    for target in proposal.predictors:
        study = load_study(path, target, proposal.predictors, missing_codes=proposal.missing_codes)
        assert study.X.shape[1] == 5


def test_a_cars_weight_is_no_case_weight(saved):
    assert propose(saved("weight,price\n1200,1\n900,2\n")).weight is None


def test_each_counted_value_selects_its_rows(saved):
    path = saved(SMALL)
    counts = value_counts(DataSpec(path, labels=CLIENTS, filter={"region": "south"}), "CLIENT")
    assert counts == [(2, "Bolt", 2), (3, "Core", 1)]
    for column in ("client", "region", "age"):
        for value, _, rows in json.loads(json.dumps(value_counts(DataSpec(path), column))):
            assert len(load_study(path, "x", ["w"], filter={column: [value]}).X) == rows


def test_a_filtered_study_knows_nothing_of_other_values(saved, shown):
    options = {"filter": {"client": [2]}, "labels": CLIENTS, "keep": ["client"]}
    study = load_study(saved(SMALL), "x", ["region", "age"], **options)
    everything = repr(study) + repr(study.X.dtypes.tolist()) + repr(shown(study))
    assert "Client is Bolt" in everything
    assert not any(word in everything for word in ("Acme", "Core", "North"))


def test_the_data_section(saved, shown, survey, tmp_path):
    survey.loc[:19, "a"], survey.loc[:3, "overall"], survey.loc[9, "kind"] = 99, 99, "Ann Lee"
    options = {"weight": "wt", "missing_codes": [99], "labels": {"a": "<img src=x>"}}
    bundles = shown(load_study(saved(survey), "overall", ["*"], **options))
    html = "".join(bundle["text/html"] for bundle in bundles)
    for words in ("data.csv was read as UTF-8", "4 rows with no outcome", "day holds dates"):
        assert words in html
    for words in (str(tmp_path), "Ann Lee", "example.com", "<img"):
        assert words not in html
    row = bundles[-1][MIME]["rows"][1]
    assert row["missing"] == pytest.approx(16 / 396)
    assert (row["max"], row["mean"]) == (5, pytest.approx(survey.a[20:].mean()))


def test_only_codes_that_occur_in_the_reports_rows_are_listed(saved, shown):
    path = saved("g,a,b,y\n1,99,1,1\n1,1,BLANK,2\n1,2,2,3\n2,98,3,4\nTotal,,,\n")
    study = load_study(path, "y", ["a", "b"], missing_codes=[97, 98, 99, "blank"], filter={"g": 1})
    text = repr(shown(study))
    assert "Read as no answer: 99 in a; blank in b." in text
    assert "under the table were left out." in text
    assert study.missing_codes["y"] == [97, 98, 99, "blank"]


def test_a_named_predictor_that_this_report_cannot_use_is_accounted_for(saved):
    options = {"keep": ["region"], "filter": {"client": 3}}
    study = load_study(saved(SMALL), "y", ["region", "client", "age", "x"], **options)
    assert study.account.columns_left_out == {
        "Region": "has another role",
        "client": "has one value under the filter",
        "age": "has no answers in the chosen rows",
    }


def test_round_amounts_are_no_rating(saved):
    assert load_study(saved("x,y\n0,1\n5,2\n10,2\n99,3\n"), "y", ["x"]).X.x.max() == 99


def test_a_stray_value_shows_in_the_distribution(saved, shown):
    frame = pd.DataFrame({"a": [1, 2, 2, 3, 6] * 5, "b": [1, 2, 2, 3, 55] * 5})
    rows = shown(load_study(saved(frame), "a", ["b"], labels={"a": {1: "Poor"}}))[-1][MIME]["rows"]
    assert rows[0]["distribution"] == "1 (Poor) ▄▇▄··▄ 6"
    assert rows[1]["distribution"].endswith("55:\u00a020%")


def test_the_data_section_of_a_wide_study(saved, shown):
    frame = pd.DataFrame(np.random.default_rng(0).random((20, 130))).add_prefix("x")
    record = shown(load_study(saved(frame), "x0", ["*"]))[-1][MIME]
    assert len(record["rows"]) == 120 and "10 more predictors" in record["note"]


def test_the_example_survey_gives_the_same_numbers_in_any_format(root, tmp_path, shown):
    frame = pd.read_csv(root / "data/call_centre.csv")
    european = frame.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n")
    (tmp_path / "a.csv").write_bytes(f"Enquête\r\n\r\n{european}".encode("cp1252"))
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame([["Survey"]]).to_excel(book, header=False, index=False)
        frame.to_excel(book, startrow=2, index=False)
    pyreadstat.write_sav(frame, tmp_path / "a.sav")

    def results(path):
        study = load_study(path, "overall", ["Q*"], weight="weight", missing_codes=[98, 99])
        model = ShapleyRegression().fit(study.X, study.y, sample_weight=study.weights)
        return model.shapley_.to_dict(), shown(study)[-1][MIME]["rows"]

    expected = results(root / "data/call_centre.csv")
    for name in ("a.csv", "a.xlsx", "a.sav"):
        assert results(tmp_path / name) == expected


def test_a_target_whose_codes_name_things_is_no_number(tmp_path):
    path = tmp_path / "plans.csv"
    pd.DataFrame({"plan": [1, 2, 3] * 9, "price": range(5, 59, 2)}).to_csv(path, index=False)
    labels = {"plan": {1: "Stay", 2: "Switch", 3: "Cancel"}}
    assert load_study(path, "plan", ["price"], labels=labels).y.dtype == "category"
    vouched = load_study(path, "plan", ["price"], labels=labels, real_codes={"plan": [1, 2, 3]})
    assert vouched.y.dtype == float


def test_a_dataframe_gives_the_study_that_its_file_does():
    path = example_data("call_centre.csv")
    settings = {"weight": "weight", "filter": {"region": ["North"]}, "missing_codes": [99]}
    of_file = load_study(path, "overall", ["Q*"], **settings)
    frame = pd.read_csv(path)
    of_frame = load_study(frame.sample(frac=1, random_state=0), "overall", ["Q*"], **settings)
    assert of_frame.codebook == of_file.codebook
    np.testing.assert_array_equal(of_frame.X, of_file.X)
    pd.testing.assert_series_equal(of_frame.weights, frame.loc[of_frame.X.index, "weight"])


def test_a_dataframes_own_types_are_read():
    rows = 40
    frame = pd.DataFrame(
        {
            "y": np.arange(rows) / 3,
            "mixed": [1, "2", None, 4.5] * 10,
            "count": pd.array([30, None, 70, 90] * 10, "Int64"),
            "member": [True, False] * 20,
            "mood": pd.Categorical(["Low", "Very_High", "Medium", "High"] * 10),
            "day": pd.date_range("2026-01-01", periods=rows),
        },
        index=[f"r{row}" for row in range(rows)],
    )
    study = load_study({"Spring": frame, "Autumn": frame}, "y", ["*"])
    expected = [[1, 30, 1, 1], [2, np.nan, 0, 4], [np.nan, 70, 1, 2], [4.5, 90, 0, 3]]
    np.testing.assert_array_equal(study.X.head(4), expected)
    np.testing.assert_array_equal(load_study(frame, "y", ["*"]).X.head(4), expected)
    assert study.kept["wave"].value_counts().to_dict() == {"Spring": rows, "Autumn": rows}


def test_columns_from_0_with_unlike_tops_are_counts():
    bedrooms = np.repeat(np.arange(9), [2, 20, 90, 200, 60, 10, 5, 1, 1])
    frame = pd.DataFrame({"bedrooms": bedrooms, "price": bedrooms * 1000.5})
    frame = frame.assign(cars=bedrooms.clip(0, 5), baths=bedrooms.clip(0, 4))
    book = load_study(frame, "price", ["*"]).codebook
    assert {book[name].kind for name in frame} == {"number"}
