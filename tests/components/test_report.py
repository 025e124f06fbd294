"""The report's blocks on data of several kinds."""

import nbformat
import numpy as np
import pandas as pd
import pytest

from drivers_lib import DriversError, load_study
from drivers_lib.components import comparison
from drivers_lib.components.result import analyse
from drivers_lib.core.records import MIME
from drivers_lib.data.outcomes import outcome_of
from drivers_lib.lessons import cars as slides
from drivers_lib.show import exhibit


@pytest.fixture
def records(monkeypatch):
    shown = []
    monkeypatch.setattr(exhibit, "display", lambda bundle, raw: shown.append(bundle.get(MIME, {})))
    return shown


@pytest.fixture
def survey(tmp_path):
    rng = np.random.default_rng(0)
    quality, mood, noise, luck = rng.normal(size=(4, 120))
    table = pd.DataFrame({"rating": quality + mood, "mood": mood, "noise": noise, "luck": luck})
    table["score"] = quality + 0.3 * luck
    table["happy"] = np.where(table["score"] > 0, "yes", "no")
    table["area"] = rng.choice(["north", "south", "west"], 120)
    table["wt"] = rng.uniform(0.5, 2, 120)
    table["band"], table["code"] = 1 + (table["score"] > 0), rng.integers(3, size=120)
    table.loc[::11, "mood"] = np.nan
    table.to_csv(tmp_path / "survey.csv", index=False)
    return tmp_path / "survey.csv"


def run(notebook, **values):
    """Run a notebook's cells here, with `values` in place of the example's."""
    names = {}
    for cell in nbformat.read(notebook, 4).cells:
        if "injected-parameters" in cell.metadata.get("tags", []):
            names.update(values)
        elif cell.cell_type == "code":
            exec(cell.source, names)
    return names


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        (
            {"weight": "wt", "stratify": "luck", "sweep": "MOOD"},
            ["CCR predicts score", "mood acts as a suppressor"],
        ),
        (
            {"target": "happy", "target_category": "no"},
            ["CCR-logistic predicts “happy: no”", "AUC"],
        ),
        (
            {"target": "band", "target_category": "High", "labels": {"band": {1: "Low", 2: "High"}}}
            | {"predictors": ["rating", "code"], "categorical": ["code"]},
            ["“rating” counts most in predicting “band: High”", "of the 4 predictors"],
        ),
        ({"target": "luck"}, ["Neither CCR nor PLS predicts luck"]),
        ({"predictors": ["Rating"], "stratify": "Rating"}, ["rating alone predicts score"]),
    ],
)
def test_the_findings_fit_the_data(root, survey, records, params, expected):
    usual = {"data": survey, "target": "score", "predictors": ["rating", "mood", "noise", "area"]}
    run(root / "notebooks" / "ccr_vs_pls.ipynb", **usual | params, rounds=1)
    (findings,) = (record for record in records if record.get("kind") == "findings")
    words = " ".join([findings["headline"], *findings["points"]])
    assert all(phrase in words for phrase in expected), words


def test_a_target_of_three_categories_is_refused(survey):
    with pytest.raises(DriversError, match="number or have two values"):
        analyse(load_study(survey, "area", ["rating"]))


def test_a_labelled_target_is_named_by_value_or_label(survey):
    study = load_study(survey, "band", ["rating"], labels={"band": {1: "Low", 2: "High"}})
    for category in (1, "1", "low"):
        events, words = outcome_of(study, category)
        assert words == "“band: Low”" and (events == (study.y == 1)).all()
    with pytest.raises(DriversError, match="holds High and Low: set target_category"):
        outcome_of(study, None)


def test_the_cars_report_holds_the_six_models_of_slide_7(root, records):
    cars = {"data": root / "data" / "cars.csv", "target": "PRICE", "predictors": slides.PREDICTORS}
    run(root / "notebooks" / "ccr_vs_pls.ipynb", **cars)
    tables = {r["name"]: pd.DataFrame(r["rows"]) for r in records if r.get("kind") == "table"}
    six = tables["six_models"].set_index("predictor").loc[slides.PREDICTORS].drop(columns="label")
    printed = [model.coefficients for model in slides.PRINTED.values()]
    np.testing.assert_allclose(six.T, printed, atol=0.005)
    covariances = tables["one_component"].set_index("predictor").covariance
    expected = pd.read_csv(cars["data"], index_col="MODEL").cov().PRICE
    np.testing.assert_allclose(covariances, expected[covariances.index])


def test_logistic_work_is_bounded_by_default(simulate, monkeypatch):
    X, y, _ = simulate(200, 5)
    X, y = pd.DataFrame(X).add_prefix("x"), (y > 5) * 1.0
    one_round = 200 * 15 * (4 * 5 + 10 * (4 + 3 + 2 + 1))

    def work(budget, **options):
        monkeypatch.setattr(comparison, "LOGISTIC_ROWS", budget)
        result = comparison.compare(X, y, **options)
        sizes = result.methods["ccr"].scores.index.unique("n_predictors")
        return len(result.design.dealt), len(sizes), result.too_large

    assert work(2 * one_round) == (2, 5, False)
    assert work(one_round // 4) == (1, 1, True)
    assert work(1, step_down=True, rounds=2) == (2, 5, False)
