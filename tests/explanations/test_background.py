import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer

from drivers_lib import DriversError, coalitions, explain, shapley_values
from drivers_lib.core.models import fit_weighted, stock_model
from drivers_lib.explanations import inputs as local_inputs
from drivers_lib.explanations.background import background_games


def literal(predict, X, background, weights=None):
    """The definition: overwrite a coalition's columns in every background row, and average."""

    def worth(row, coalition):
        mixed = background.copy()
        for name in coalition:
            mixed[name] = X[name].iloc[[row] * len(mixed)].array
        return np.average(predict(mixed), weights=weights)

    games = [{S: worth(row, S) for S in coalitions(list(X))} for row in range(len(X))]
    return np.array([shapley_values(game) for game in games])


def mixed_table(rows, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "amount": np.where(rng.random(rows) < 0.2, np.nan, rng.normal(size=rows)),
            "rating": rng.integers(1, 6, rows),
            "kind": pd.Categorical(rng.choice(["a", "b", None], rows)),
            "town": rng.choice(["north", "south"], rows),
            "member": rng.random(rows) < 0.5,
        }
    )


def tangled(X):
    amount, chosen = X["amount"].fillna(3), (X["kind"] == "b") & X["member"]
    return np.tanh(amount * X["rating"] / 4 + chosen) + X["kind"].isna() * (X["town"] == "north")


def smooth(X):
    return np.tanh(X[:, :4].sum(axis=1)) * X[:, 4] + expit(X.sum(axis=1))


def test_no_background_row_is_dropped():
    result = explain(lambda X: X[:, 0], [[70]], np.arange(101)[:, None])
    assert (result.base_value, result.values.iloc[0, 0]) == pytest.approx((50, 20))


@pytest.mark.parametrize("dtype", [object, "category"])
def test_categories(dtype):
    background = pd.DataFrame({"c": pd.Series(["a", "b"], dtype=dtype), "x": [0, 2]})
    row = pd.DataFrame({"c": ["b"], "x": [2]}, index=["Q"])
    result = explain(lambda X: 10 * (X["c"] == "b") + X["x"], row, background)
    assert result.values.loc["Q"].to_dict() == pytest.approx({"c": 5, "x": 1})


@pytest.mark.parametrize(
    ("predict", "row", "background", "expected"),
    [
        (lambda X: expit(X[:, 0] + 2 * X[:, 1]), [1, 1], [[0, 0]], [0.151418, 0.301156]),
        (lambda X: X.sum(axis=1), [1e6 + 5, 1], [[1e6, 0]], [5, 1]),
        (lambda X: X[:, 0], [1, 1], [[1, 1], [-1, -1]], [1, 0]),
        (lambda X: X[:, 0], [1, 1], [[1, 1]], [0, 0]),
    ],
)
def test_small_cases(predict, row, background, expected):
    assert list(explain(predict, row, background).values.iloc[0]) == pytest.approx(
        expected, abs=1e-6
    )


@pytest.mark.parametrize("cells", [20, 500_000])
def test_the_definition_with_categories_gaps_repeats_and_weights(cells, monkeypatch):
    monkeypatch.setattr(local_inputs, "BATCH_CELLS", cells)
    table = mixed_table(8)
    X, background = table.iloc[[0, 1, 0]], table.iloc[[1, 2, 3, 3, 4, 5]]
    weights, sizes = [1, 0, 2, 0.5, 1, 3], []

    def predict(rows):
        assert (rows.dtypes == table.dtypes).all()
        sizes.append(rows.size)
        return tangled(rows)

    result = explain(predict, X, background[background.columns[::-1]], weights=weights)
    assert max(sizes) <= cells
    assert result.method == "exact" and not result.errors.any(axis=None)
    np.testing.assert_allclose(result.values, literal(tangled, X, background, weights), atol=1e-12)
    games = background_games(tangled, X, background, weights)
    np.testing.assert_allclose(list(map(shapley_values, games)), result.values, atol=1e-12)


def test_the_definition_where_mixtures_are_too_many_to_number():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 7)))
    predict = lambda X: smooth(X.to_numpy())  # noqa: E731
    result = explain(predict, table[:1], table[1:])
    np.testing.assert_allclose(result.values, literal(predict, table[:1], table[1:]), atol=1e-12)


def test_a_typed_in_row_takes_the_types_of_the_background():
    background = mixed_table(10)
    row = {"amount": None, "rating": 2, "kind": "new", "town": "north", "member": True}

    def predict(X):
        assert X["amount"].dtype == float and X["kind"].dtype == "category"
        return tangled(X)

    for typed in (pd.DataFrame([row]), pd.Series(row)):
        assert explain(predict, typed, background).predictions.iloc[0] == np.tanh(1.5)


def test_yes_no_data_need_few_predictions():
    table, sent = np.random.default_rng(0).integers(2, size=(110, 12)), []
    explain(lambda X: sent.append(len(X)) or smooth(X), table[:10], table[10:])
    assert sum(sent) < 10 * 100 * 2**12 / 100


@pytest.mark.parametrize("cells", [200, 500_000])
def test_sampled_values_add_up_and_their_errors_are_honest(cells, monkeypatch):
    table = np.random.default_rng(1).normal(size=(50, 9))
    X, background, weights = table[:40], table[40:], np.arange(1, 11)
    exact = explain(smooth, X, background, weights=weights)
    monkeypatch.setattr(local_inputs, "BATCH_CELLS", cells)
    options = {"weights": weights, "method": "sampled", "budget": 800}
    result = explain(smooth, X, background, **options)
    assert result.method == "sampled"
    np.testing.assert_allclose(result.values.sum(axis=1), smooth(X) - result.base_value, atol=1e-12)
    ratio = np.sum((result.values - exact.values).to_numpy() ** 2) / np.sum(result.errors.values**2)
    assert 0.7 < ratio < 1.4
    assert result.values.equals(explain(smooth, X, background, **options).values)


def test_many_predictors_are_sampled_and_exact_ones_refused():
    table = np.random.default_rng(0).normal(size=(6, 80))
    result = explain(lambda X: X[:, 0] * X[:, 1], table[:1], table[1:], budget=1)
    exact = explain(lambda X: X[:, 0] * X[:, 1], table[:1, :2], table[1:, :2])
    assert result.method == "sampled"
    np.testing.assert_allclose(result.values, np.c_[exact.values, np.zeros((1, 78))], atol=1e-12)
    with pytest.raises(DriversError, match="method='sampled'"):
        explain(smooth, table[:1], table[1:], method="exact")


@pytest.mark.parametrize(
    ("model", "output", "method"),
    [
        (LinearRegression(), "predict", "closed form"),
        (LogisticRegression(), "decision_function", "closed form"),
        (make_pipeline(SplineTransformer(), Ridge()), "predict", "closed form"),
        (LogisticRegression(), "predict", "exact"),
        (PoissonRegressor(), "predict", "exact"),
        (make_pipeline(PolynomialFeatures(), Ridge()), "predict", "exact"),
    ],
)
def test_only_additive_models_take_the_closed_form(model, output, method):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=list("abc"))
    predict = getattr(model.fit(X, (X.a + X.b * X.c > 0).astype(int)), output)
    weights = np.arange(38)
    result = explain(predict, X[:2], X[2:], weights=weights)
    assert result.method == method
    np.testing.assert_allclose(result.values, literal(predict, X[:2], X[2:], weights), atol=1e-12)


def test_the_stock_linear_model_takes_the_closed_form():
    X = mixed_table(60)
    model = fit_weighted(stock_model("linear", X, binary=False), X, tangled(X))
    result = explain(model.predict, X[:1], X)
    assert result.method == "closed form"
    np.testing.assert_allclose(result.values, literal(model.predict, X[:1], X), atol=1e-12)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"predict": lambda X: np.c_[X, X]}, "predict_proba"),
        ({"predict": lambda X: np.full(len(X), "yes")}, "one number for each row"),
        ({"predict": lambda X: X["a"] * np.nan}, "missing or infinite"),
        ({"background": pd.DataFrame({"b": [1]})}, "lacks 'a'"),
        ({"background": np.ones((2, 3))}, "background has 3"),
        ({"background": pd.DataFrame({"a": []})}, "no rows"),
        ({"weights": [1, 2, 3]}, "each of 2 background rows"),
        ({"method": "fast"}, "method must be"),
        (dict.fromkeys(["X", "background"], pd.DataFrame({"a": range(5000)})), "too many"),
    ],
)
def test_mistakes_are_named(changes, message):
    table = pd.DataFrame({"a": [1.0, 2.0]})
    with pytest.raises(DriversError, match=message):
        explain(**{"predict": lambda X: X["a"], "X": table, "background": table} | changes)


@pytest.mark.parametrize("levels", [2, 5, 10**6])
def test_agrees_with_shap(levels):
    shap = pytest.importorskip("shap")
    table = np.random.default_rng(0).integers(levels, size=(300, 8)) / levels
    model = HistGradientBoostingRegressor(max_iter=30).fit(table, smooth(4 * table - 2))
    theirs = shap.ExactExplainer(model.predict, table[5:35])(table[:5], silent=True)
    ours = explain(model.predict, table[:5], table[5:35])
    np.testing.assert_allclose(ours.values, theirs.values, atol=1e-9, rtol=0)
    np.testing.assert_allclose(ours.base_value, theirs.base_values, atol=1e-9, rtol=0)


@pytest.mark.parametrize("size", [None, 20])
def test_known_predictions_are_not_asked_for_again_and_change_nothing(size):
    background, asked = mixed_table(300).assign(place=np.arange(300)), []
    X = mixed_table(2, seed=1).assign(place=-1)

    def predict(rows):
        asked.append(len(rows))
        return rows["rating"] * rows["member"] + rows["place"] / 100

    known = predict(background)
    plain = explain(predict, X, background, background_size=size)
    usual, asked[:] = sum(asked[1:]), []
    told = explain(predict, X, background, background_size=size, background_predictions=known)
    assert sum(asked) == usual - len(background)
    pd.testing.assert_frame_equal(told.values, plain.values)
    pd.testing.assert_frame_equal(told.errors, plain.errors)


@pytest.mark.parametrize(
    ("known", "message"), [([1.0], "each of 2 background rows"), ([1.0, np.nan], "missing")]
)
def test_known_predictions_are_checked(known, message):
    with pytest.raises(DriversError, match=message):
        explain(lambda X: X[:, 0], [[1]], [[0], [2]], background_predictions=known)
