"""Tree ensembles, against brute force on the model's own predictions."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn import ensemble
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

from drivers_lib import DriversError, explain, explain_refit
from drivers_lib.core.games import solve_tables

lightgbm, xgboost = pytest.importorskip("lightgbm"), pytest.importorskip("xgboost")
FEW = {"n_estimators": 6, "random_state": 0}
LIGHT = FEW | {"verbose": -1, "n_jobs": 1, "min_data_per_group": 5, "min_child_samples": 5}
XG = FEW | {"enable_categorical": True, "n_jobs": 1}
NUMBERS = ["an amount", "tenths", "count"]


@pytest.fixture(autouse=True)
def one_thread():
    with threadpool_limits(1):
        yield


def brute_force(predict, X, background, weights=None, players=None):
    """Every coalition's columns overwrite those of every background row."""
    players = players or [[name] for name in X]
    pool, size, values = pd.concat([background, X]), len(background), []
    coalition, other = np.divmod(np.arange(2 ** len(players) * size), size)
    for row in range(len(X)):
        mixed = {
            name: pool[name].array.take(np.where(coalition >> bit & 1, size + row, other))
            for bit, names in enumerate(players)
            for name in names
        }
        made = np.asarray(predict(pd.DataFrame(mixed)[X.columns]), float).reshape(-1, size)
        values.append(solve_tables(np.average(made, axis=1, weights=weights)))
    return np.array(values)


def table(rows=400):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "an amount": np.where(rng.random(rows) < 0.2, np.nan, rng.normal(size=rows)),
            "town": pd.Categorical(rng.choice([*"zyxwvu", None], rows), list("zyxwvu")),
            "tenths": rng.integers(-3, 4, rows) / 10,
            "code": pd.Categorical(rng.choice([10, 20, 35], rows)),
            "count": rng.integers(4, size=rows),
        }
    )
    signal = X["an amount"].fillna(2) * X.town.isin(["z", "w"]) + 3 * X.tenths * (X.code == 20)
    return X, signal + X.town.isna() + (X["count"] == 0) + rng.normal(size=rows) / 5


def encoded(model, encoder, **options):
    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    steps = (encoder, ["town", "code"]), (numbers, NUMBERS)
    return make_pipeline(make_column_transformer(*steps, **options), model)


def check(model, own, X, tolerance=1e-9, method="trees"):
    rows, background, weights = X[:6], X[4:24], np.arange(20)
    result = explain(model, rows, background, weights=weights)
    assert result.method == method and not result.errors.any(axis=None)
    expected = brute_force(own, rows, background, weights)
    assert abs(expected).max() > 0.01
    np.testing.assert_allclose(result.values, expected, atol=tolerance, rtol=0)
    np.testing.assert_allclose(result.predictions, own(rows), atol=tolerance, rtol=0)
    return result


@pytest.mark.parametrize(
    "model",
    [
        ensemble.HistGradientBoostingRegressor(max_iter=6),
        lightgbm.LGBMRegressor(**LIGHT),
        lightgbm.LGBMRegressor(**LIGHT, zero_as_missing=True),
        lightgbm.LGBMRegressor(**LIGHT, boosting_type="rf", subsample=0.7, subsample_freq=1),
        xgboost.XGBRegressor(**XG),
        xgboost.XGBRegressor(**XG, missing=0, booster="dart", rate_drop=0.5),
        encoded(ensemble.ExtraTreesRegressor(**FEW), OneHotEncoder()),
        encoded(ensemble.GradientBoostingRegressor(**FEW), OneHotEncoder(drop="first")),
        encoded(DecisionTreeRegressor(), OrdinalEncoder()),
        encoded(lightgbm.LGBMRegressor(**LIGHT), OneHotEncoder(), sparse_threshold=1),
        encoded(xgboost.XGBRegressor(**XG), OneHotEncoder(), sparse_threshold=1),
    ],
)
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_regressors_with_categories_and_missing_values(model):
    X, y = table()
    check(model.fit(X, y), model.predict, X, 1e-5 if "XGB" in repr(model) else 1e-9)


@pytest.mark.parametrize(
    ("model", "output"),
    [
        (ensemble.HistGradientBoostingClassifier(max_iter=6), "log-odds"),
        (lightgbm.LGBMClassifier(**LIGHT, sigmoid=2), "log-odds"),
        (lightgbm.LGBMClassifier(**LIGHT, boosting_type="rf", colsample_bytree=0.7), "log-odds"),
        (xgboost.XGBClassifier(**XG), "log-odds"),
        (
            encoded(
                ensemble.GradientBoostingClassifier(loss="exponential", **FEW), OneHotEncoder()
            ),
            "log-odds",
        ),
        (encoded(ensemble.RandomForestClassifier(**FEW), OrdinalEncoder()), "chance"),
    ],
)
def test_boosted_classifiers_are_in_log_odds_and_forests_in_chances(model, output):
    X, y = table()
    model.fit(X, y > 0.5)
    link = logit if output == "log-odds" else np.asarray
    own = lambda X: link(model.predict_proba(X)[:, 1].astype(float))  # noqa: E731
    assert check(model, own, X, 1e-5 if "XGB" in repr(model) else 1e-9).output == output


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    "model",
    [
        ensemble.RandomForestRegressor(**FEW),
        ensemble.HistGradientBoostingRegressor(max_iter=6, min_samples_leaf=2),
        lightgbm.LGBMRegressor(**LIGHT),
        xgboost.XGBRegressor(**XG),
    ],
)
def test_values_on_and_beside_a_threshold(model, dtype):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(-2, 3, (300, 2)) / 10, columns=["a", "b"]).astype(dtype)
    model.fit(X, 50 * X.a * X.b + 9 * X.a)
    steps = np.unique(X).astype(float)
    ties = np.r_[steps, (steps[1:] + steps[:-1]) / 2, np.arange(-4, 5) / 20]
    near = [np.nextafter(ties.astype(k), np.array(way, k)) for k in ("f4", "f8") for way in (-1, 1)]
    values = np.r_[ties, *near, np.nan]
    rows = pd.DataFrame({"a": values, "b": rng.permutation(values)}).astype(dtype)
    result = explain(model, rows, rows[::9])
    assert result.method == "trees"
    np.testing.assert_allclose(result.predictions, model.predict(rows), atol=1e-5)
    expected = brute_force(model.predict, rows[::7], rows[::9])
    np.testing.assert_allclose(result.values[::7], expected, atol=1e-5)


def chain(width):
    """A tree with every column on one path."""
    X = pd.DataFrame(np.eye(width + 1, width)).rename(columns=str)
    return ensemble.RandomForestRegressor(2, bootstrap=False).fit(X, np.arange(width + 1) ** 2), X


def test_a_path_with_more_than_16_features():
    forest, X = chain(18)
    assert forest.estimators_[0].get_depth() == 18
    many = pd.DataFrame(np.random.default_rng(0).random((300, 18)) < 0.15, columns=X.columns) * 1.0
    result = explain(forest, many[:1], many[1:3])
    np.testing.assert_allclose(
        result.values, brute_force(forest.predict, many[:1], many[1:3]), atol=1e-9
    )
    by_pairs = explain(forest.predict, many[:5], many, method="exact")
    np.testing.assert_allclose(explain(forest, many, many).values[:5], by_pairs.values, atol=1e-9)


@pytest.mark.parametrize(("width", "method"), [(63, "trees"), (70, "exact")])
def test_the_longest_paths(width, method):
    forest, X = chain(width)
    result = explain(forest, X, X[-9:])
    assert result.method == method
    np.testing.assert_allclose(result.values, explain(forest.predict, X, X[-9:]).values, atol=1e-8)


@pytest.mark.parametrize(
    "model",
    [
        lightgbm.LGBMRegressor(**LIGHT, objective="poisson"),
        lightgbm.LGBMRegressor(**LIGHT, linear_tree=True),
        make_pipeline(PCA(2), DecisionTreeRegressor()),
    ],
)
def test_what_is_no_sum_of_trees_is_enumerated(model):
    X, y = table()
    X = X[NUMBERS].fillna(0)
    check(model.fit(X, abs(y)), model.predict, X, method="exact")


def test_boosters_arrays_and_early_stopping():
    X, y = table()
    X = X[NUMBERS]
    stopped = xgboost.XGBRegressor(n_jobs=1, early_stopping_rounds=3, learning_rate=0.9)
    stopped.fit(X[:200], y[:200], eval_set=[(X[200:], y[200:])], verbose=False)
    check(stopped, stopped.predict, X, 1e-5)
    check(stopped.get_booster(), stopped.get_booster().inplace_predict, X, 1e-5)
    light = lightgbm.LGBMRegressor(**LIGHT).fit(X.to_numpy(), y).booster_
    arrays = explain(light, X[:3].to_numpy(), X[3:9].to_numpy())
    np.testing.assert_allclose(arrays.values, brute_force(light.predict, X[:3], X[3:9]), atol=1e-9)


def test_columns_are_found_by_name_and_categories_by_their_words():
    X, y = table()
    for model in (lightgbm.LGBMRegressor(**LIGHT), xgboost.XGBRegressor(**XG)):
        other = X.assign(town=X.town.astype(object), spare=np.arange(400)).iloc[:, ::-1]
        values = explain(model.fit(X, y), other[:9], other).values
        np.testing.assert_allclose(values[X.columns], explain(model, X[:9], X).values, atol=1e-9)
        assert not values.spare.any()


def test_groups_are_one_player_by_every_method():
    X, y = table()
    X = pd.get_dummies(X.drop(columns="code").fillna({"an amount": 0}), dtype=float)
    groups = {"town": ["town_*"], "size": ["count", "tenths"]}
    players = [["an amount"], ["tenths", "count"], list(X.filter(like="town"))]
    forest, line = ensemble.RandomForestRegressor(**FEW).fit(X, y), LinearRegression().fit(X, y)
    for given, model in [(forest, forest), (forest.predict, forest), (line, line)]:
        result = explain(given, X[:4], X[4:30], groups=groups)
        expected = brute_force(model.predict, X[:4], X[4:30], players=players)
        np.testing.assert_allclose(result.values, expected, atol=1e-9)
    assert list(result.X) == ["an amount", "size", "town"]
    assert list(result.X.town) == list(table()[0].town[:4].astype(object).fillna("none of these"))
    refit = explain_refit(line, X[:4], X, y, groups={"all": ["*"]})
    np.testing.assert_allclose(refit.values["all"], line.predict(X[:4]) - y.mean())


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ({"a": ["count"], "b": ["c*"]}, "'count' is in 'a' and 'b'"),
        ({"town": ["count"]}, "also a predictor"),
        ({"a": ["cuont"]}, "Did you mean 'count'"),
    ],
)
def test_mistaken_groups_are_named(groups, message):
    with pytest.raises(DriversError, match=message):
        explain(lambda X: X["count"], table()[0][:1], table()[0], groups=groups)


def test_three_classes_are_refused():
    X = table()[0]
    for model in (lightgbm.LGBMClassifier(**LIGHT), xgboost.XGBClassifier(**XG)):
        with pytest.raises(DriversError, match="two classes"):
            explain(model.fit(X, X["count"]), X, X)


@pytest.mark.parametrize("by_trees", [False, True])
def test_two_draws_of_the_background_differ_by_their_stated_errors(by_trees, monkeypatch):
    monkeypatch.setattr("drivers_lib.explanations.trees.CHEAP", 0)
    X, y = table()
    X = X[NUMBERS].fillna(0).to_numpy()
    model = DecisionTreeRegressor(max_depth=6, random_state=0).fit(X, y)
    truth, given = explain(model, X[:5], X), model if by_trees else model.predict
    runs = [explain(given, X[:5], X, background_size=40, random_state=k) for k in range(25)]
    missed = np.mean([(run.values - truth.values) ** 2 for run in runs])
    assert 0.6 < missed / np.mean([run.errors**2 for run in runs]) < 1.5


def test_it_converts_to_shaps_explanation():
    shap = pytest.importorskip("shap")
    converted = explain(lambda X: X[:, 0] * X[:, 1], [[2, 3]], [[0, 0]]).to_shap()
    assert isinstance(converted, shap.Explanation)
    assert (converted[0].values.tolist(), converted[0].base_values) == ([3, 3], 0)
