"""Small inputs that other tools get wrong, and mistakes that need a message."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from drivers_lib import DriversError, ShapleyRegression

x, z, y = np.arange(1.0, 7), np.array([2.0, 1, 4, 3, 6, 5]), np.array([1.0, 3, 2, 5, 4, 6])
PLAIN = [0.764762, 0.216190]
WEIGHTS = np.array([2, 1, 1, 1, 1, 3])


def with_correlations(r1, r2, between, rows=50):
    draws = np.random.default_rng(0).normal(size=(rows, 3))
    basis = np.linalg.qr(draws - draws.mean(axis=0))[0]
    data = basis @ np.linalg.cholesky([[1, between, r1], [between, 1, r2], [r1, r2, 1]]).T
    return data[:, :2], data[:, 2]


@pytest.mark.parametrize(
    ("columns", "weights", "expected"),
    [
        ([x, z], None, PLAIN),
        ([x * 1e-8, z], None, PLAIN),
        ([x + 1e9, z], None, PLAIN),
        ([x, z], WEIGHTS, [0.721122, 0.268479]),
        ([x, z], WEIGHTS * 0.01, [0.721122, 0.268479]),
        ([x, x, z], None, [0.385669, 0.385669, 0.209615]),
        ([x], None, [0.784490]),
        ([x, z, x * 0 + 0.1], WEIGHTS * 0 + 0.3, [*PLAIN, 0]),
    ],
)
def test_known_values(columns, weights, expected):
    model = ShapleyRegression().fit(np.column_stack(columns), y, weights)
    assert model.shapley_.to_numpy() == pytest.approx(expected, abs=1e-6)
    assert (model.shapley_ == 0).tolist() == [value == 0 for value in expected]
    assert not model.shapley_error_.any()
    assert model.importance_["share"].sum() == pytest.approx(1)
    assert np.isfinite(model.coef_).all()


def test_an_uncorrelated_driver_is_never_negative():
    model = ShapleyRegression().fit(*with_correlations(0.6, 0, 0.6))
    assert model.shapley_.to_numpy() == pytest.approx([0.46125, 0.10125])


def test_a_suppressor_is_flipped_unless_its_sign_is_stated():
    data = with_correlations(0.6, 0.01, 0.6)
    free, stated = (ShapleyRegression(signs=s).fit(*data) for s in (None, {"x1": 1}))
    assert free.coef_[1] < 0 < stated.coef_[1]
    assert free.importance_["suppressor"].tolist() == [False, True]
    assert (free.score(*data), stated.score(*data)) == pytest.approx((0.53, 0.20), abs=0.005)


def test_copies_have_infinite_inflation_and_equal_coefficients():
    model = ShapleyRegression().fit(np.c_[x, x, z], y)
    assert np.isinf(model.importance_["vif"]).tolist() == [True, True, False]
    assert model.coef_[0] == pytest.approx(model.coef_[1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"family": "probit"}, "family must be"),
        ({"family": "logistic"}, "must have two values"),
        ({"controls": ["xx"]}, "Did you mean 'x'"),
        ({"controls": ["x", "x2", "z"]}, "leaves no drivers"),
        ({"groups": {"a": ["x"], "b": ["x", "z"]}}, "another group"),
        ({"groups": {"z": ["x"]}}, "name of a driver"),
        ({"signs": {"x": 1, "x2": -1}}, "opposite signs"),
        ({"tolerance": 0}, "above zero"),
    ],
)
def test_mistakes_get_a_message(options, message):
    with pytest.raises(DriversError, match=message):
        ShapleyRegression(**options).fit(pd.DataFrame({"x": x, "x2": x, "z": z}), y)


def test_too_few_rows_are_sent_to_ccr():
    with pytest.raises(DriversError, match="CCR"):
        ShapleyRegression().fit(np.random.default_rng(0).normal(size=(6, 5)), y)


def test_hours_of_exact_work_are_refused_with_the_estimate():
    data = np.random.default_rng(0).normal(size=(99, 46))
    with pytest.raises(DriversError, match=r"about \d+ hours"):
        ShapleyRegression(method="exact").fit(data[:, 1:], data[:, 0])


def test_rows_without_an_outcome_or_a_weight_are_left_out():
    X = pd.DataFrame({"x": [*x, 9, 0], "z": [*z, 0, 9]})
    model = ShapleyRegression().fit(X, [*y, np.nan, 7], [1] * 7 + [0])
    assert model.shapley_.to_numpy() == pytest.approx(PLAIN, abs=1e-6)


def test_coefficients_follow_the_columns_as_given():
    X = pd.DataFrame({"z": z, "kind": list("ababbb"), "x": x})
    model = ShapleyRegression(controls=["z"]).fit(X, y)
    assert model.coef_names_ == ["z", "kind=b", "x"]
    by_hand = model.intercept_ + np.c_[z, X["kind"] == "b", x] @ model.coef_
    assert model.predict(X[["x", "kind", "z"]]) == pytest.approx(by_hand)
    assert model.predict(X.assign(kind="new")) == pytest.approx(model.predict(X.assign(kind=None)))


def refusals(_):
    return {"check_sample_weight_equivalence_on_dense_data": "fewer rows than drivers are refused"}


@parametrize_with_checks([ShapleyRegression()], expected_failed_checks=refusals)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_pipeline_and_grid_search():
    X, outcome = with_correlations(0.6, 0.01, 0.6, rows=300)
    pipeline = make_pipeline(StandardScaler(), ShapleyRegression())
    search = GridSearchCV(pipeline, {"shapleyregression__signs": [{1: 1}, None]}).fit(X, outcome)
    assert search.best_params_ == {"shapleyregression__signs": None}
