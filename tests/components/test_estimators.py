import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from drivers_lib import CCR, PLS, CCRLogistic, DriversError
from drivers_lib.components import predictor_roles
from drivers_lib.components.solvers import step_sizes
from drivers_lib.core.logistic import fit_logistic

SHAPES = [(40, 6), (15, 40)]
LINEAR = [CCR(2), PLS(2), PLS(2, scale=False)]


def ols(X, y, weights):
    root = np.sqrt(weights)
    return np.linalg.lstsq(np.c_[np.ones(len(y)), X] * root[:, None], y * root, rcond=None)[0][1:]


def ridge_logit(X, events, weights, ridge=1e-3):
    """Slopes under a penalty on the variance of the log odds."""
    cov = np.atleast_2d(np.cov(X.T, aweights=weights, bias=True))
    whiten = np.linalg.inv(np.linalg.cholesky(cov)).T
    return whiten @ fit_logistic(X @ whiten, events, weights, ridge=ridge * weights.sum()).coef


def literal_ccr(X, y, weights, n_components, regress=ols):
    """Slide 5: one regression for each predictor and component. Loadings and component weights."""
    loadings = np.empty((0, X.shape[1]))
    for _ in range(n_components):
        slopes = [regress(np.c_[X @ loadings.T, x], y, weights)[-1] for x in X.T]
        loadings = np.vstack([loadings, np.array(slopes) / X.shape[1]])
    return loadings, regress(X @ loadings.T, y, weights)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n_components", [1, 2, 4])
def test_ccr_is_the_literal_algorithm(simulate, shape, n_components):
    X, y, weights = simulate(*shape)
    loadings, component_weights = literal_ccr(X, y, weights, n_components)
    model = CCR(n_components).fit(X, y, weights)
    assert_allclose(model.loadings_, loadings, rtol=1e-8)
    assert_allclose(model.component_weights_, component_weights, rtol=1e-8)
    assert_allclose(model.coef_, component_weights @ loadings, rtol=1e-8)
    assert weights @ (y - model.predict(X)) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("shape", [(200, 6), (20, 30)])
@pytest.mark.parametrize("tails", ["normal", "heavy"])
def test_ccr_logistic_is_the_literal_algorithm(simulate, shape, tails):
    X, y, weights = simulate(*shape)
    X, events = X**5 if tails == "heavy" else X, (y > np.quantile(y, 0.8)).astype(float)
    loadings, component_weights = literal_ccr(X, events, weights, 3, ridge_logit)
    model = CCRLogistic(3).fit(X, events, weights)
    assert_allclose(model.loadings_ * model.scale_, loadings * model.scale_, atol=1e-6)
    assert_allclose(
        model.standardized_coef_, component_weights @ loadings * model.scale_, atol=1e-6
    )
    assert weights @ (events - model.predict_proba(X)[:, 1]) == pytest.approx(0, abs=1e-6)


def test_ccr_logistic_with_every_component_is_logistic_regression(simulate):
    X, y, weights = simulate(300, 4)
    ours = CCRLogistic(4, ridge=1e-12).fit(X, np.where(y > 5, "yes", "no"), weights)
    theirs = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(
        X, y > 5, weights
    )
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-7)
    assert list(ours.classes_) == ["no", "yes"]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("scale", [True, False])
def test_pls_agrees_with_scikit_learn(simulate, shape, scale):
    X, y, _ = simulate(*shape)
    ours, theirs = PLS(5, scale).fit(X, y), PLSRegression(5, scale=scale).fit(X, y)
    assert_allclose(ours.coef_, theirs.coef_[0], rtol=1e-9)
    assert_allclose(ours.predict(X), theirs.predict(X), rtol=1e-9)
    assert_allclose(np.cov(ours.loadings_ @ X.T, bias=True), np.eye(5), atol=1e-9)
    assert_allclose(ours.component_weights_ @ ours.loadings_, ours.coef_, rtol=1e-9)


def test_many_components_stay_accurate_on_spectra(root):
    meats = pd.read_csv(root / "data" / "meats.csv.gz")
    X, y = meats.filter(like="x_").to_numpy(), meats["fat"].to_numpy()
    theirs = PLSRegression(25).fit(X, y).predict(X)
    assert_allclose(PLS(25).fit(X, y).predict(X), theirs, atol=1e-4)
    loadings, component_weights = literal_ccr(X, y, np.ones(len(y)), 15)
    literal = (X - X.mean(axis=0)) @ (component_weights @ loadings) + y.mean()
    assert_allclose(CCR(15).fit(X, y).predict(X), literal, atol=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_properties(simulate, seed):
    rng = np.random.default_rng(seed)
    predictors = int(rng.integers(3, 12))
    X, y, weights = simulate(30, predictors, seed)

    def fitted(model, X=X, y=y):
        return model.fit(X, y, weights).linear_predictor(X)

    units = rng.choice([-1, 1], predictors) * 10 ** rng.uniform(-8, 8, predictors)
    for model in (CCR(2), CCR(2, n_predictors=2), PLS(2)):
        assert_allclose(fitted(model, (X + 100) * units), fitted(model), rtol=1e-8)
    logistic = CCRLogistic(2)
    assert_allclose(fitted(logistic, X * units, y > 5), fitted(logistic, X, y > 5), atol=1e-7)
    assert not np.allclose(fitted(PLS(1, False), X * units), fitted(PLS(1, False)))
    assert_allclose(fitted(CCR(1)), fitted(PLS(1)), rtol=1e-10)
    least_squares = LinearRegression().fit(X, y, weights).predict(X)
    for model in (CCR(predictors), PLS(predictors), PLS(predictors, False), CCR(99)):
        assert_allclose(fitted(model), least_squares, rtol=1e-7)


@pytest.mark.parametrize("model", LINEAR, ids=str)
@pytest.mark.parametrize(
    ("X", "y", "coef", "intercept"),
    [
        ([[1], [2], [3]], [12, 14, 16], [2], 10),
        ([[1, 0.1], [2, 0.1], [3, 0.1], [4, 0.1]], [1, 3, 2, 4], [0.8, 0], 0.5),
        ([[1, 1], [2, 2], [3, 3], [4, 4]], [1, 3, 2, 4], [0.4, 0.4], 0.5),
        ([[1, 2], [2, 1], [3, 4], [4, 3]], [0.1] * 4, [0, 0], 0.1),
    ],
    ids=["a line", "a constant", "a copy", "a constant outcome"],
)
def test_small_cases(model, X, y, coef, intercept):
    model.fit(X, y)
    assert_allclose([*model.coef_, model.intercept_], [*coef, intercept], atol=1e-12)
    assert model.n_components_ == any(coef)


@pytest.mark.parametrize("model", LINEAR, ids=str)
@pytest.mark.parametrize("seed", range(5))
def test_components_beyond_the_rank_add_nothing(simulate, model, seed):
    X, y, _ = simulate(30, 3, seed)
    mixed = X @ np.random.default_rng(seed).normal(size=(3, 12 + 10 * seed))
    deep = clone(model).set_params(n_components=10).fit(mixed, y)
    assert deep.n_components_ == 3
    assert_allclose(deep.predict(mixed), LinearRegression().fit(X, y).predict(X), rtol=1e-7)


@pytest.mark.parametrize("model", [CCR(12), PLS(12), PLS(12, scale=False)], ids=str)
def test_rounding_error_never_becomes_a_component(model):
    rng = np.random.default_rng(0)
    for trial in range(300):
        rows, rank, predictors = rng.integers(8, 40), rng.integers(1, 6), rng.integers(6, 60)
        factors = rng.normal(size=(rows, rank))
        y = rng.normal(size=rows) + factors[:, 0]
        if trial % 2:
            X = factors @ rng.normal(size=(rank, predictors))
        else:
            X = factors[:, np.r_[range(rank), rng.integers(0, rank, predictors)]]
        X = (X + 10 ** rng.uniform(0, 3)) * 10 ** rng.uniform(-3, 3, X.shape[1])
        assert model.fit(X, y).n_components_ <= rank


@pytest.mark.parametrize("model", [*LINEAR, CCRLogistic(2)], ids=str)
def test_step_down_is_refitting_without_the_weakest(simulate, model):
    X, y, weights = simulate(60, 9)
    y, kept = (y > 5).astype(int), list(range(9))
    while len(kept) > 1:
        kept.pop(np.abs(model.fit(X[:, kept], y, weights).standardized_coef_).argmin())
        stepped = clone(model).set_params(n_predictors=len(kept)).fit(X, y, weights)
        assert list(np.flatnonzero(stepped.support_)) == kept
        assert_allclose(stepped.coef_[kept], model.fit(X[:, kept], y, weights).coef_)


def test_step_down_keeps_the_earlier_of_tied_columns(simulate):
    X, y, _ = simulate(30, 1)
    model = CCR(2, n_predictors=1).fit(X * [0.3, 7, 1], y)
    assert list(model.support_) == [True, False, False]


def test_step_sizes():
    assert step_sizes(50, 0.25, fewest=18) == [50, 38, 29, 22, 20, 19, 18]
    assert step_sizes(50, 0.25, fewest=35) == [50, 38, 35]
    assert step_sizes(30, 0) == list(range(30, 0, -1))


def test_gaps_on_tall_data_recover_the_complete_model(simulate):
    X, y, _ = simulate(4000, 4)
    gappy = np.where(np.random.default_rng(1).random(X.shape) < 0.25, np.nan, X)
    complete, model = CCR(3).fit(X, y), CCR(3).fit(gappy, y)
    assert_allclose(model.standardized_coef_, complete.standardized_coef_, atol=0.03)
    expected = LinearRegression().fit(X[:, 1:], X[:, 0]).predict(X[:5, 1:])
    without_first = np.c_[np.full(5, np.nan), X[:5, 1:]]
    assert_allclose(complete.fill_gaps(without_first)[:, 0], expected, atol=1e-7)  # it has a ridge


def test_gaps_on_wide_data_take_the_means(simulate):
    X, y, _ = simulate(12, 30)
    X[np.random.default_rng(1).random(X.shape) < 0.1] = np.nan
    by_means = np.where(np.isnan(X), np.nanmean(X, axis=0), X)
    assert_allclose(CCR(3).fit(X, y).predict(X), CCR(3).fit(by_means, y).predict(by_means))


def test_far_more_predictors_than_rows(simulate):
    X, y, _ = simulate(20, 100_000)  # their covariance matrix would take 80 GB
    assert CCR(3, n_predictors=10).fit(X, y).support_.sum() == 10


def test_roles_find_a_planted_suppressor():
    signal, halo, noise = np.random.default_rng(0).normal(size=(3, 2000))
    X = np.c_[signal + halo, halo, noise]
    roles = predictor_roles(CCR(2).fit(X, signal), X, signal)
    assert list(roles["role"]) == ["prime", "suppressor", ""]


@pytest.mark.parametrize(
    ("model", "X", "y", "message"),
    [
        (CCR(0), [[1], [2]], [1, 2], "n_components"),
        (CCR(n_predictors=1.5), [[1], [2]], [1, 2], "n_predictors"),
        (PLS(drop_share=1), [[1], [2]], [1, 2], "drop_share"),
        (CCRLogistic(ridge=0), [[1], [2]], [0, 1], "ridge"),
        (CCR(), pd.DataFrame({"area": ["a", "b"]}), [1, 2], "'area'.*get_dummies"),
        (CCR(), pd.DataFrame({"ratio": [1, np.inf]}), [1, 2], "infinity in 'ratio'"),
        (CCR(), [[1], [2]], [1, np.nan], "without an outcome"),
        (CCR(), [[1], [2]], ["a", "b"], "CCRLogistic"),
    ],
)
def test_mistakes_are_named(model, X, y, message):
    with pytest.raises(DriversError, match=message):
        model.fit(X, y)


@pytest.mark.parametrize("model", [CCR(), PLS(), CCRLogistic()], ids=str)
def test_a_pipeline_can_be_tuned(simulate, model):
    X, y, _ = simulate(300, 5)
    pipeline = make_pipeline(StandardScaler(), model)
    setting = f"{pipeline.steps[-1][0]}__n_components"
    search = GridSearchCV(pipeline, {setting: [1, 3]}, cv=3).fit(X, (y > 5).astype(int))
    assert search.best_params_ == {setting: 3}


@parametrize_with_checks([CCR(), PLS(), CCRLogistic()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)
