import base64
import re

import numpy as np
import pandas as pd
import pytest

from drivers_lib import DriversError, Scorecard, explain, explanations, load_study, shapley_values
from drivers_lib.explanations.sections import figures
from drivers_lib.explanations.sections.wording import Scale
from drivers_lib.show import charts
from drivers_lib.show.charts import image_html

ENCODE = charts._encode
SMALL = {"background_size": 10, "sample_size": 30}


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "id": [f"person-{n}" for n in range(300)],
            "income": rng.normal(size=300).round(6),
            "age": np.where(rng.random(300) < 0.1, np.nan, rng.uniform(20, 80, 300).round(6)),
            "branch": rng.choice(["01", "02"], 300),
            "job": ["Astronaut", *rng.choice(["Clerk", "Cook"], 299)],
        }
    )
    signal = 2 * table.income + 2 * (table.branch == "02") + rng.normal(size=300)
    return table.assign(spend=signal, status=np.where(signal > 1, "bad", "good"))


@pytest.fixture
def report(people, tmp_path, run_notebook):
    def run(target, table=people, **params):
        table.to_csv(path := tmp_path / "people.csv", index=False)
        names = ["income", "age", "branch", "job"]
        return run_notebook("explain", data=path, target=target, predictors=names, **SMALL | params)

    return run


@pytest.fixture
def card(people, tmp_path):
    card = Scorecard(target_category="bad").fit(people[["income", "branch"]], people.status)
    card.save(tmp_path / "model.json")
    return card


def findable(report):
    """All that a reader could find: the page, the pictures' source and the records."""
    picture = re.compile(r'base64,([^"]+)')
    page = report.html + str(report.records)
    return picture.sub(lambda found: base64.b64decode(found[1]).decode(), page)


def test_with_no_rows_chosen_nobody_is_shown(people, report, monkeypatch):
    monkeypatch.setattr(charts, "_encode", ENCODE)  # this test reads the pictures too
    shown = report("spend", model="linear", id_column="id", sample_size=300)
    page, result = findable(shown), shown.names["result"]
    assert "<svg" in page and "made up" in page
    assert "person-" not in page and "Astronaut" not in page
    assert result.local.X.merge(people, on=["income", "age"]).empty
    assert result.importance.predictor.iloc[0] == "income"


@pytest.mark.parametrize("draw", [figures.beeswarm, figures.dependence])
def test_a_picture_does_not_keep_the_order_of_the_rows(people, draw):
    def picture(rows):
        X = rows[["income", "age"]]
        explained = explain(lambda X: X.fillna(0).round().sum(axis=1), X, X[:1] * 0 + np.nan)
        return image_html(draw(explained, list(X), Scale(".1f", name="Spend")), "")

    assert picture(people) == picture(people[::-1])


@pytest.mark.parametrize(
    ("model", "reading"), [("boosting", "background"), ("logistic", "refit"), ("svm", "background")]
)
def test_a_chosen_row_is_explained_by_its_lattice(report, people, model, reading):
    options = {"model": model, "reading": reading, "target_category": "bad"}
    shown = report("status", rows=["person-7"], id_column="id", **options)
    result, cases = shown.names["result"], shown.names["cases"]
    assert cases.income.tolist() == [people.income[7]]
    values = result.local.values.iloc[0]
    np.testing.assert_allclose(shapley_values(result.games[0]), values, atol=1e-12)
    chance = result.subject.estimator.predict_proba(cases)[0, 1]
    assert values.sum() + result.local.base_value == pytest.approx(chance)
    assert "Predictions are the chance of “status: bad”" in shown.summary


def test_a_saved_scorecard_is_explained_by_its_points(report, people, card, tmp_path):
    shown = report("status", scorecard=tmp_path / "model.json", rows=["person-7"], id_column="id")
    local, points = shown.names["result"].local, card.model_.points_by_variable(people)
    assert local.method == "closed form"
    np.testing.assert_allclose(local.values.iloc[0], points.iloc[7] - points.mean())
    assert "id person-7" in (page := findable(shown)) and "person-8" not in page


def test_a_scorecard_keeps_a_variable_that_the_filter_holds_still(report, people, card, tmp_path):
    case = people[people.branch == "02"].iloc[[0]]
    options = {"filter": {"branch": "02"}, "rows": list(case.id), "id_column": "id"}
    local = report("status", scorecard=tmp_path / "model.json", **options).names["result"].local
    np.testing.assert_allclose(local.predictions, card.points(case))
    assert local.values["branch"].iloc[0] == pytest.approx(0)


def test_a_row_without_an_outcome_or_a_weight_is_explained_but_not_fitted(report, people):
    table = people.assign(w=1.0)
    table.loc[7, ["spend", "w"]] = np.nan
    options = {"model": "linear", "weight": "w", "categorical": ["branch"]}
    result = report("spend", table, rows=[9], **options).names["result"]
    X = result.subject.study.X
    assert len(X) == 299 and result.local.X.income.tolist() == [people.income[7]]
    expected = result.subject.estimator.predict(people.loc[[7], X.columns])
    np.testing.assert_allclose(result.local.predictions, expected)


def test_new_applicants_get_the_scorecards_points(report, people, card, tmp_path):
    (tmp_path / "new.csv").write_text("id,income,branch\nA,,02\nB,,03\nC,,Harbour\n")
    files = {"scorecard": tmp_path / "model.json", "new_data": tmp_path / "new.csv"}
    shown = report("status", id_column="id", labels={"branch": {"01": "Harbour"}}, **files)
    local = shown.names["result"].local
    expected = card.points(pd.DataFrame({"income": np.nan, "branch": ["02", "03", "01"]}))
    np.testing.assert_allclose(local.predictions[["id A", "id B", "id C"]], expected)
    assert local.base_value == pytest.approx(card.points(people).mean())
    assert "No row with an outcome has “branch: 03”" in shown.html


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("spend", {"rows": [9999]}, "Row 9999"),
        ("spend", {"model": "logistic"}, "set model to linear"),
        ("spend", {"sample_size": 0}, "sample_size must be"),
        ("status", {}, "target_category"),
    ],
)
def test_mistakes_are_named(report, target, options, message):
    with pytest.raises(DriversError, match=message):
        report(target, **options)


def test_a_scorecard_is_not_refitted(report, card, tmp_path):
    with pytest.raises(DriversError, match="cannot be refitted"):
        report("status", scorecard=tmp_path / "model.json", reading="refit")


def test_gaps_get_a_bar_years_no_comma_and_a_grouped_stranger_its_caution(people):
    frame = people.assign(year_built=1950 + people.index % 60)
    frame["spend"] += 20 * frame["age"].isna()
    study = load_study(frame, "spend", ["income", "age", "year_built", "branch", "job"])
    case = study.X[:1].assign(job="Pilot")
    groups = {"Work": ["branch", "job"]}
    result = explanations.analyse(explanations.fit_model(study), case, groups=groups)
    table = explanations.which_way(result).tables["direction"].frame.set_index("value")
    moves = result.overall.values["age"][result.overall.X["age"].isna()]
    assert table["move"]["(missing)"] == pytest.approx(moves.mean()) and moves.mean() > 10
    shown = explanations.case_reasons(result)
    assert "year_built: 1950" in shown.figures[0].drawing.data.index
    assert any("has “job: Pilot”" in getattr(each, "words", "") for each in shown.exhibits)
