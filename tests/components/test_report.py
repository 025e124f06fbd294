"""The report's blocks on data of several kinds."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from drivers_lib import CCR, PLS, DriversError, components, cross_validate_components, load_study
from drivers_lib.components import analyse, example, lineup
from drivers_lib.components.lineup import with_indicators
from drivers_lib.data.outcomes import outcome_of
from drivers_lib.lessons import cars as slides


@pytest.fixture
def study_of(tmp_path):
    def load(table, target, **options):
        table.to_csv(tmp_path / "table.csv", index=False)
        return load_study(
            tmp_path / "table.csv", target, list(table.drop(columns=target)), **options
        )

    return load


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
            ["predicts “band: High”", "of rating (+", "of the 4 predictors"],
        ),
        ({"target": "luck"}, ["Neither CCR nor PLS predicts luck"]),
        ({"predictors": ["Rating"], "stratify": "Rating"}, ["rating alone predicts score"]),
    ],
)
def test_the_findings_fit_the_data(run_notebook, survey, params, expected):
    usual = {"data": survey, "target": "score", "predictors": ["rating", "mood", "noise", "area"]}
    words = run_notebook("ccr_vs_pls", **usual | params, rounds=1).html
    assert not [phrase for phrase in expected if phrase not in words]


def test_a_target_of_three_categories_is_refused(survey):
    with pytest.raises(DriversError, match="number or have two values"):
        analyse(load_study(survey, "area", ["rating"]))


def test_a_labelled_target_is_named_by_value_or_label(survey):
    study = load_study(survey, "band", ["rating"], labels={"band": {1: "Low", 2: "High"}})
    for category in (1, "1", "low"):
        outcome = outcome_of(study, category)
        assert outcome.label == "band: Low" and (outcome.values == (study.y == 1)).all()
    with pytest.raises(DriversError, match="holds High and Low: set target_category"):
        outcome_of(study, None)


def test_the_cars_report_holds_the_six_models_of_slide_7(root, run_notebook):
    cars = {"data": root / "data" / "cars.csv", "target": "PRICE", "predictors": slides.PREDICTORS}
    tables = run_notebook("ccr_vs_pls", **cars).tables
    six = tables["six_models"].set_index("predictor").loc[slides.PREDICTORS].drop(columns="label")
    printed = [model.coefficients for model in slides.PRINTED.values()]
    np.testing.assert_allclose(six.T, printed, atol=0.005)
    covariances = tables["one_component"].set_index("predictor").covariance
    expected = pd.read_csv(cars["data"], index_col="MODEL").cov().PRICE
    np.testing.assert_allclose(covariances, expected[covariances.index])


def test_logistic_work_is_bounded_by_default(simulate, study_of, monkeypatch):
    X, y, _ = simulate(200, 5)
    study = study_of(pd.DataFrame(X).add_prefix("x").assign(y=(y > 5) * 1), "y")
    one_round = 200 * 15 * (4 * 5 + 10 * (4 + 3 + 2 + 1))

    def work(budget, **options):
        monkeypatch.setattr(lineup, "MOST_WORK", budget)
        result = analyse(study, **options)
        sizes = result.curves.index.unique("n_predictors")
        return len(result.plan.dealt), len(sizes), result.too_large

    assert work(2 * one_round) == (2, 5, False)
    assert work(one_round // 4) == (1, 1, True)
    assert work(1, step_down=True, rounds=2) == (2, 5, False)


def test_the_comparison_has_ols_only_where_it_exists(cars, study_of):
    (X, y), fold = cars, np.arange(24) % 6
    table = X.assign(PRICE=y, batch=fold)
    result = analyse(study_of(table, "PRICE", keep=["batch"]), fold="batch")
    ols = LinearRegression().fit(X, y)
    np.testing.assert_allclose(result.equations["ordinary"], [ols.intercept_, *ols.coef_])
    saturated = cross_validate_components(CCR(6), X, y, fold).loc[6, "score"]
    assert result.scores.loc["ordinary", "held_out"] == pytest.approx(saturated)
    assert "ordinary" not in analyse(study_of(table[:8], "PRICE", keep=["batch"]), rounds=1).chosen


def test_units_move_only_unscaled_pls(cars):
    (X, y), sweep = cars, example().unit_sweep()
    refits = [PLS(1, False).fit(X.assign(CYLINDER=X.CYLINDER * f), y) for f in sweep.index]
    unscaled = np.ptp([model.standardized_coef_[0] for model in refits])
    moved = (sweep.max() - sweep.min()).to_dict()
    assert moved == pytest.approx({"unscaled_pls": unscaled, "scaled_pls": 0, "ccr": 0})
    assert sweep.index.name == "CYLINDER" and unscaled > 0.4
    with pytest.raises(DriversError, match="Did you mean 'POWER'"):
        example().unit_sweep("POWR")


def test_categories_become_indicators(study_of):
    table = pd.DataFrame(
        {"y": [3, 1, 4, 1, 5, 9], "sex": list("fmfmfm"), "area": [*"bab", None, *"aa"]}
    )
    numbers, labels, sources = with_indicators(study_of(pd.concat([table] * 5), "y"))
    assert list(numbers) == ["sex = m", "area = a", "area = b", "area = nan"]
    assert list(sources) == ["sex", "area", "area", "area"]
    assert list(numbers.iloc[3]) == [1, 0, 0, 1]
    assert list(labels) == ["sex: m", "area: a", "area: b", "area: no answer"]
    with pytest.raises(DriversError, match="'name' has 6 categories"):
        with_indicators(study_of(table.assign(name=list("abcdef")), "y", text=["name"]))


def test_no_part_of_a_result_names_a_rare_category(survey, study_of):
    table = pd.read_csv(survey)[["score", "rating", "area"]]
    table.loc[:3, "area"] = "Lundy"
    result = analyse(study_of(table, "score"), rounds=1, step_down=False)
    parts = [result.X.T, result.coefficients, result.equations, result.roles, result.counts]
    for text in [*(part.to_csv() for part in parts), result.ccr._repr_html_()]:
        assert "area = rare category 1" in text and "Lundy" not in text


def test_the_walkthroughs_step_down_curve_has_one_legend(cars):
    (figure,) = slides.stepped_down(11, CCR(2, n_predictors=3), *cars, seed=0).figures
    (legend,) = figure.drawing.figure.legends
    assert [text.get_text().strip() for text in legend.texts] == ["Ours", "The slide's choice"]


def test_rows_that_spoil_every_model_are_named(study_of):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(500, 1, (100, 3)), columns=["heat", "flow", "speed"])
    table["output"] = table.sum(axis=1) + rng.normal(size=100)
    table.loc[16, "flow"] = 0
    exhibits = components.summary(analyse(study_of(table, "output"))).exhibits
    assert exhibits[1].headline.startswith("No model predicts")
    assert exhibits[2].words.endswith("Check the file's row 18 (“flow”).")


@pytest.mark.parametrize("sign", [1, -1])
def test_the_first_screen_says_if_the_largest_weights_cancel(study_of, sign):
    shared, *own = np.random.default_rng(0).normal(size=(4, 200))
    table = pd.DataFrame({"a": shared + 0.6 * own[0], "b": shared + 0.6 * own[1]})
    table["y"] = table["a"] + sign * table["b"] + 0.5 * own[2]
    points = " ".join(components.summary(analyse(study_of(table, "y"))).exhibits[1].points)
    assert ("cancel each other" in points) == (sign < 0)
    assert "About 95% of predictions are within" in points
