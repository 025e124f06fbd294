import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from statsmodels.stats.outliers_influence import variance_inflation_factor

from drivers_lib import DriversError, Scorecard, WoEBinner

pytestmark = pytest.mark.filterwarnings("ignore::drivers_lib.scorecard.binner.LeakageWarning")


@pytest.fixture(scope="module")
def card(loans):
    return Scorecard(missing_codes={"age": [999]}, labels={"age": "Age in years"}).fit(*loans)


def steps(card):
    return card.model_.selection_log().set_index("variable")["step"].to_dict()


def test_the_classic_fit_is_statsmodels(loans):
    X, y = loans
    card = Scorecard(fit_method="woe", missing_codes={"age": [999]}).fit(X, y)
    design = sm.add_constant(card.binner_.transform(X)[card.model_.names])
    fit, table = sm.Logit(y, design).fit(disp=0), card.model_.coefficients()
    assert table["coefficient"].tolist() == pytest.approx(fit.params.tolist(), rel=1e-6)
    assert table["standard_error"].tolist() == pytest.approx(fit.bse.tolist(), rel=1e-5)
    vifs = [variance_inflation_factor(design.to_numpy(), place) for place in (1, 2, 3)]
    assert table["vif"][1:].tolist() == pytest.approx(vifs)
    exact = Scorecard(fit_method="woe", missing_codes={"age": [999]}, whole_points=False).fit(X, y)
    assert exact.predict_proba(X)[:, 1] == pytest.approx(fit.predict(), abs=1e-7)
    assert np.abs(card.points(X) - exact.points(X)).max() <= 1.5


def test_one_variable_has_slope_minus_one(loans):
    X, y = loans
    card = Scorecard(fit_method="woe").fit(X[["home"]], y)
    assert card.model_.variables[0].coefficient == pytest.approx(-1)


def test_600_points_at_50_to_1_saved_and_loaded(counted, tmp_path):
    X, y = counted({"a": (5000, 100), "b": (2500, 100)})
    Scorecard().fit(X, y).save(tmp_path / "model.json")
    loaded, rows = Scorecard.load(tmp_path / "model.json"), pd.DataFrame({"x": ["a", "b"]})
    assert loaded.points(rows).tolist() == [600, 580]
    assert loaded.predict_proba(rows)[0, 1] == pytest.approx(0.019608, abs=1e-6)


@pytest.mark.parametrize("method", ["joint", "woe"])
@pytest.mark.parametrize("seed", range(2))
def test_noise_is_not_selected(seed, method):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(700, 50)))
    assert len(Scorecard(fit_method=method).fit(X, rng.random(700) < 0.3).model_.variables) <= 5


def test_with_no_variable_everyone_gets_the_base_rate():
    card = Scorecard().fit(np.ones((510, 1)), [0] * 500 + [1] * 10)
    scored = card.score_rows(np.ones((2, 1))).table
    assert scored["score"].tolist() == [600, 600]
    assert scored["reason_1"].isna().all()


def test_the_log_says_why_each_variable_left(loans):
    X, y = loans
    X = X.assign(months=X["age"] * 12, constant=1, sex=X.index % 2)
    card = Scorecard(exclude=["sex"], min_iv=0.001, max_p_value=0.01).fit(X, y)
    assert steps(card) == {
        **dict.fromkeys(["age", "ratio", "home"], "selected"),
        **{"months": "correlation", "constant": "iv", "sex": "excluded", "noise": "significance"},
    }
    forced = steps(Scorecard(fit_method="woe", include=["noise", "months"]).fit(X, y))
    assert (forced["noise"], forced["months"], forced["age"]) == ("forced", "forced", "correlation")


def test_no_coefficient_has_the_wrong_sign_even_if_forced():
    rng = np.random.default_rng(0)
    a, b = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 4000).T
    X, y = pd.DataFrame({"a": a, "b": b}), rng.logistic(size=4000) < 2 * a - 0.7 * b
    assert steps(Scorecard(max_p_value=1).fit(X, y))["b"] == "sign"
    model = Scorecard(fit_method="woe", include=["b"]).fit(X, y).model_
    assert model.variables[1].coefficient == 0 > model.variables[0].coefficient
    assert "held at zero" in model.selection[1].reason


def test_a_separating_variable_is_selected_and_marked():
    X = pd.DataFrame({"x": np.arange(1000)})
    [decision] = Scorecard().fit(X, X["x"] < 300).model_.selection
    assert decision.selected and decision.leak


def test_aggregated_or_shuffled_rows_give_the_same_model(loans):
    X, y = loans
    rows = X[["home"]].assign(old=X["age"] > 40, odd=X.index % 3, y=y)
    cells = rows.value_counts().reset_index()
    whole = Scorecard(min_iv=0).fit(rows.drop(columns="y"), rows["y"]).model_
    short = (
        Scorecard(min_iv=0).fit(cells[["home", "old", "odd"]], cells["y"], cells["count"]).model_
    )
    pd.testing.assert_frame_equal(whole.selection_log(), short.selection_log())
    pd.testing.assert_frame_equal(whole.points_table(), short.points_table())


def test_unseen_values_get_no_evidence_and_are_counted(card):
    rows = pd.DataFrame({"age": 30, "ratio": 0.5, "home": ["Astronaut", None, " Rent", "rent"]})
    scored = card.score_rows(rows)
    assert scored.unseen.to_dict() == {"age": 0, "ratio": 0, "home": 2}
    assert card.binner_.transform(rows.assign(noise=0))["home"][:2].tolist() == [0, 0]
    scores = scored.table["score"]
    assert scores[2] == scores[3]
    odds = 50 * 2 ** ((scores - 600) / 20)
    assert scored.table["probability"].tolist() == pytest.approx((1 / (1 + odds)).tolist())


def test_scored_rows_show_their_table_with_labels_as_text(loans):
    X, y = loans
    scored = Scorecard(labels={"age": "<b>Age</b>"}).fit(X, y).score_rows(X)
    html = scored._repr_html_()
    assert f"<td>{scored.table['score'][0]}</td>" in html
    assert "&lt;b&gt;Age" in html
    assert html.count("<tr>") < 30


def test_the_model_holds_the_training_distribution(card, loans):
    X, y = loans
    literal = pd.crosstab(card.points(X), y)
    assert list(card.model_.training_scores) == list(literal.itertuples(name=None))
    for variable in card.model_.variables:
        numbers = variable.bins.assign(X[variable.name])
        assert (np.bincount(numbers, y, len(variable.rows)) == variable.counts[:, 1]).all()


@pytest.mark.parametrize(("other", "target"), [("good", "bad"), (1, 2)])
def test_other_targets_need_their_category(card, loans, other, target):
    X, y = loans[0], loans[1].map({0: other, 1: target})
    with pytest.raises(DriversError, match="set target_category"):
        Scorecard().fit(X, y)
    named = Scorecard(target_category=target, missing_codes=[999]).fit(X, y)
    column = named.classes_.tolist().index(target)
    assert (named.predict_proba(X)[:, column] == card.predict_proba(X)[:, 1]).all()


def test_a_population_rate_undoes_oversampling(counted):
    X, y = counted({"a": (900, 300), "b": (100, 700)})
    card = Scorecard(fit_method="woe", population_rate=1 / 11, whole_points=False).fit(X, y)
    assert card.predict_proba(X)[0, 1] == pytest.approx(30 / 930)


def test_pipeline_and_grid_search(loans):
    X, y = loans[0][:800], loans[1][:800]
    pipeline = make_pipeline(WoEBinner(), LogisticRegression())
    searches = [
        GridSearchCV(pipeline, {"woebinner__max_bins": [1, 4]}, scoring="roc_auc", cv=2),
        GridSearchCV(Scorecard(WoEBinner()), {"binner__max_bins": [1, 4]}, scoring="roc_auc", cv=2),
    ]
    for search in searches:
        assert list(search.fit(X, y).best_params_.values()) == [4]


# The checks' targets are 1 and 2 as often as 0 and 1.
@parametrize_with_checks(
    [WoEBinner(target_category=1), Scorecard(target_category=1)],
    expected_failed_checks=lambda estimator: {
        "check_classifiers_classes": "the target category is never guessed from other labels"
    },
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)
