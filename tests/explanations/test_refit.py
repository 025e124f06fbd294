import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from drivers_lib import DriversError, coalitions, explain_refit, shapley_values
from drivers_lib.explanations.refit import refit_games

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(60, 3)) + RNG.normal(size=(60, 1)), columns=list("abc"))
Y = X.a + X.b * X.c + RNG.normal(size=60)
WEIGHTS = RNG.uniform(0.5, 2, 60)


def literal(estimator, y, output=lambda model, rows: model.predict(rows)):
    game = {frozenset(): np.average(y, weights=WEIGHTS)}
    for coalition in list(coalitions(list(X)))[1:]:
        some = X[sorted(coalition)]
        model = clone(estimator).fit(some, y, sample_weight=WEIGHTS)
        game[coalition] = output(model, some[:1])[0]
    return shapley_values(game)


def first_row(estimator, y=Y):
    return explain_refit(estimator, X[:1], X, y, sample_weight=WEIGHTS).values.iloc[0]


def test_copies_share_the_credit():
    copies = np.array([[1, 1], [-1, -1], [2, 2], [-2, -2]])
    result = explain_refit(LinearRegression(), [[1, 1]], copies, copies[:, 0])
    assert list(result.values.iloc[0]) == pytest.approx([0.5, 0.5])
    assert result.reading == "refit"


@pytest.mark.parametrize(
    "estimator", [LinearRegression(), Ridge(), RandomForestRegressor(5, random_state=3)]
)
def test_the_definition(estimator):
    expected = literal(estimator, Y)
    np.testing.assert_allclose(first_row(estimator), expected, atol=1e-10)
    [game] = refit_games(estimator, X[:1], X, Y, WEIGHTS, seed=0)
    np.testing.assert_allclose(shapley_values(game), expected, atol=1e-10)


def test_a_classifier_is_explained_by_its_probability():
    expected = literal(LogisticRegression(), Y > 0, lambda m, rows: m.predict_proba(rows)[:, 1])
    np.testing.assert_allclose(first_row(LogisticRegression(), np.where(Y > 0, "y", "n")), expected)


def test_a_pipeline_that_names_its_columns():
    columns = make_column_transformer((StandardScaler(), ["c", "a"]), ("passthrough", [1]))
    values = first_row(make_pipeline(columns, LinearRegression()))
    np.testing.assert_allclose(values, literal(LinearRegression(), Y), atol=1e-10)


@pytest.mark.parametrize(
    ("estimator", "y", "output"),
    [(SVC(), Y > 0, "decision_function"), (PLSRegression(2), Y, "predict")],
)
def test_awkward_estimators_add_up(estimator, y, output):
    result = explain_refit(estimator, X[:4], X, y)
    expected = getattr(clone(estimator).fit(X, y), output)(X[:4])
    np.testing.assert_allclose(result.values.sum(axis=1) + result.base_value, expected)


def test_an_unseeded_estimator_gives_the_same_values_twice():
    assert first_row(RandomForestRegressor(3)).equals(first_row(RandomForestRegressor(3)))


def test_ols_ignores_units_and_constants():
    odd = X.assign(a=X.a * 1e-8, b=X.b + 1e6, d=0.1)
    result = explain_refit(LinearRegression(), odd[:1], odd, Y, sample_weight=WEIGHTS)
    np.testing.assert_allclose(
        result.values.iloc[0], [*first_row(LinearRegression()), 0], atol=1e-8
    )


def test_sampled_values_add_up_and_lie_within_their_errors():
    rng = np.random.default_rng(1)
    wide = rng.normal(size=(100, 10)) + rng.normal(size=(100, 1))
    job = (LinearRegression(), wide[:20], wide, wide[:, :3].sum(axis=1))
    exact, result = explain_refit(*job), explain_refit(*job, method="sampled", orders=30)
    assert (exact.method, result.method) == ("exact", "sampled")
    np.testing.assert_allclose(result.values.sum(axis=1), exact.values.sum(axis=1))
    assert 0.5 < ((result.values - exact.values) / result.errors).to_numpy().std() < 1.5


def test_too_many_fits_are_refused():
    wide = np.ones((50, 30))
    with pytest.raises(DriversError, match="method='sampled'"):
        explain_refit(Ridge(), wide[:1], wide, np.arange(50), method="exact")
