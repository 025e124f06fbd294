"""ShapleyRegression against the literal definitions, and against statsmodels."""

from functools import cache
from itertools import chain, combinations, permutations, product

import numba
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.stats.outliers_influence import variance_inflation_factor

from drivers_lib import ShapleyRegression
from drivers_lib.core.games import solve_tables
from drivers_lib.key_drivers.split import draw_orders

STRUCTURES = [
    {},
    {"controls": ["b", "kind"]},
    {"groups": {"one": ["a", "kind"], "two": ["d", "b", "c"]}},
    {"groups": {"one": ["a", "d"]}, "controls": ["c"]},
]


def study(seed, family="linear", rows=150):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 4)) + rng.normal(size=(rows, 1)), columns=list("abcd"))
    X["kind"] = pd.cut(X["a"] + rng.normal(size=rows), [-99, -1, 1, 99], labels=list("uvw"))
    y = X[list("abcd")] @ rng.uniform(-0.3, 1, 4) + (X["kind"] == "v") + rng.logistic(size=rows)
    weights = rng.uniform(0.3, 3, rows)
    if family == "ordinal":  # whole weights, since statsmodels can only repeat rows
        return X, pd.qcut(y, [0, 0.05, 0.2, 0.5, 0.8, 1], labels=False) ** 2, np.ceil(weights)
    return X, (y > 0).astype(float) if family == "logistic" else y, weights


def ratings(drivers, rows):
    rng = np.random.default_rng(drivers)
    X = rng.normal(size=(rows, drivers)) + rng.normal(size=(rows, 1)) * rng.random(drivers)
    return X, X @ rng.random(drivers) ** 3 + rng.normal(size=rows) * drivers / 8


def refitted(X, y, weights, controls):
    """The fit of any set of drivers, by statsmodels."""

    def fit(names):
        design = pd.get_dummies(X[sorted(names)].assign(one=1), drop_first=True).astype(float)
        if y.nunique() == 5:
            rows = X.index.repeat(weights.astype(int))
            columns = design.drop(columns="one").to_numpy()[rows] if names else None
            model = OrderedModel(y.to_numpy()[rows], columns, distr="logit")
            return -model.fit(method="bfgs", disp=0, skip_hessian=True).llf
        if y.nunique() > 2:
            return sm.WLS(y, design, weights).fit().ssr
        return (
            sm.GLM(y, design, sm.families.Binomial(), var_weights=weights).fit(tol=1e-12).deviance
        )

    loss = cache(fit)
    return lambda names: 1 - loss(frozenset([*names, *controls])) / loss(frozenset())


def mean_gains(value, groups):
    """Each driver's gain, averaged over every order that keeps the groups together."""
    gains = []
    for outer in permutations(groups):
        for inner in product(*map(permutations, outer)):
            order = list(chain(*inner))
            gains.append({n: value(order[: i + 1]) - value(order[:i]) for i, n in enumerate(order)})
    return pd.DataFrame(gains).mean().to_dict()


@pytest.mark.parametrize("family", ["linear", "logistic", "ordinal"])
@pytest.mark.parametrize("structure", STRUCTURES)
def test_values_are_mean_gains_over_orders(structure, family):
    X, y, weights = study(len(str(structure)), family)
    controls, groups = structure.get("controls", []), list(structure.get("groups", {}).values())
    groups += [[name] for name in X if name not in chain(controls, *groups)]
    value = refitted(X, y, weights, controls)
    expected = mean_gains(value, groups)
    model = ShapleyRegression(family=family, **structure).fit(X, y, weights)
    assert model.importance_["shapley"].to_dict() == pytest.approx(
        expected, abs=1e-12 if family == "linear" else 1e-7
    )
    assert model.r2_ == pytest.approx(value(X.columns))

    sampled = ShapleyRegression(family=family, **structure, method="sampled", tolerance=0.005).fit(
        X, y, weights
    )
    assert sampled.shapley_.sum() == pytest.approx(model.shapley_.sum(), abs=1e-12)
    assert sampled.importance_["shapley"].to_dict() == pytest.approx(expected, abs=0.02 * model.r2_)


@pytest.mark.parametrize("family", ["linear", "logistic", "ordinal"])
def test_dominance_is_the_mean_gain_at_each_size(family):
    X, y, weights = study(1, family)
    value = refitted(X, y, weights, [])
    ours = ShapleyRegression(family=family).fit(X, y, weights).dominance_
    for name, size in product(X, range(5)):
        gains = [value([*s, name]) - value(s) for s in combinations(X.columns.drop(name), size)]
        assert ours.at[name, size] == pytest.approx(np.mean(gains), abs=1e-7)


def test_deep_trees_and_wide_players_agree_with_a_table_of_all_subsets():
    X, y = ratings(19, 200)
    blocks = np.split(np.arange(19), [1, 2, 3, 5, 7, 9, 11, 13, 15, 16])
    C, table = np.corrcoef(X.T, y), [0.0]
    for subset in range(1, 2 ** len(blocks)):
        held = np.concatenate([b for place, b in enumerate(blocks) if subset >> place & 1])
        table.append(C[-1, held] @ np.linalg.solve(C[np.ix_(held, held)], C[-1, held]))
    model = ShapleyRegression(groups=dict(enumerate(blocks))).fit(X, y)
    assert model.shapley_.to_numpy() == pytest.approx(solve_tables(np.array(table)), abs=1e-12)


def test_chunks_and_threads_change_nothing(monkeypatch):
    X, y = ratings(24, 300)
    threaded = ShapleyRegression().fit(X, y).shapley_.to_numpy()
    assert ShapleyRegression().fit(X[:, ::-1], y).shapley_.to_numpy()[::-1] == pytest.approx(
        threaded, abs=1e-11
    )
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    assert (ShapleyRegression().fit(X, y).shapley_ == threaded).all()


def test_the_stated_sampling_error_is_the_real_one():
    X, y = ratings(20, 500)
    exact = ShapleyRegression().fit(X, y)
    fits = [
        ShapleyRegression(method="sampled", random_state=s, tolerance=1e-3).fit(X, y)
        for s in range(5)
    ]
    misses = np.array([(fit.shapley_ - exact.shapley_) / fit.shapley_error_ for fit in fits])
    assert 0.75 < np.sqrt(np.mean(misses**2)) < 1.3
    assert max(fit.shapley_error_.max() for fit in fits) <= 1e-3 * exact.r2_


@pytest.mark.parametrize("drivers", [31, 300])
def test_many_drivers_are_sampled(drivers):
    X, y = ratings(drivers, 700)
    model = ShapleyRegression(tolerance=0.001).fit(X, y)
    assert model.shapley_.sum() == pytest.approx(sm.OLS(y, sm.add_constant(X)).fit().rsquared)
    assert (model.shapley_error_ > 0).all()


def test_each_driver_takes_each_place_once_in_a_square():
    orders = draw_orders(list(np.arange(9)[:, None]), seed=0, square=0)
    assert (np.sort(orders, axis=0) == np.arange(9)[:, None]).all()


@pytest.mark.parametrize("seed", range(20))
def test_adjusted_net_effects_are_the_shapley_values(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(40, 7)) @ rng.normal(size=(7, 7)) * 10.0 ** rng.integers(-3, 4, 7)
    y = X / X.std(axis=0) @ rng.normal(size=7) + rng.normal(size=40)
    model = ShapleyRegression().fit(X, y)
    beta = model.coef_ * X.std(axis=0) / y.std()
    assert beta * (np.corrcoef(X.T) @ beta) == pytest.approx(model.shapley_.to_numpy(), rel=1e-8)
    assert model.predict(X).mean() == pytest.approx(y.mean())


def test_controls_are_refitted_around_the_adjusted_drivers():
    X, y, _ = study(2)
    model = ShapleyRegression(controls=["b"]).fit(X, y)
    assert np.cov(y - model.predict(X), X["b"])[0, 1] == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("kind", ["nonrobust", "HC1", "cluster"])
def test_betas_errors_and_inflation(kind):
    X, y, weights = study(3)
    X, people = X[list("abcd")], np.arange(150) // 3 if kind == "cluster" else None
    weights = np.ones(150) if kind == "nonrobust" else weights
    model = ShapleyRegression().fit(X, y, weights, respondent=people)
    options = {"groups": people} if kind == "cluster" else None
    theirs = sm.WLS(y, sm.add_constant(X), weights).fit(cov_type=kind, cov_kwds=options)
    spread = np.sqrt(np.diag(np.cov(X.T, y, aweights=weights)))
    table, scale = model.importance_, spread[:-1] / spread[-1]
    assert table["beta"].to_numpy() == pytest.approx(theirs.params.to_numpy()[1:] * scale)
    assert table["beta_error"].to_numpy() == pytest.approx(theirs.bse.to_numpy()[1:] * scale)
    if kind == "nonrobust":
        factors = [variance_inflation_factor(sm.add_constant(X).to_numpy(), j) for j in range(1, 5)]
        assert table["vif"].to_numpy() == pytest.approx(factors)


def test_two_values_get_the_ordinary_logit():
    X, y, _ = study(4, "logistic")
    X = X[list("abcd")]
    model, theirs = (
        ShapleyRegression().fit(X, y.map({0: "no", 1: "yes"})),
        sm.Logit(y, sm.add_constant(X)).fit(disp=0),
    )
    assert (model.family_, model.target_category_) == ("logistic", "yes")
    assert model.predict(X) == pytest.approx(theirs.predict())
    assert model.importance_["beta_error"].to_numpy() == pytest.approx(
        (theirs.bse[1:] * X.std(ddof=0)).to_numpy()
    )


def test_separated_classes_and_copies_give_finite_logistic_values():
    X, _, _ = study(5)
    X, y = X.assign(copy=X["b"], constant=1), X["a"] > 0
    model, others = ShapleyRegression().fit(X, y), X.drop(columns=["a", "constant"])
    assert model.shapley_.sum() == pytest.approx(1, abs=1e-4)
    assert model.shapley_["copy"] == pytest.approx(model.shapley_["b"], abs=1e-5)
    assert model.dominance_.at["b", 0] > 0 == model.shapley_["constant"]
    assert model.shapley_["a"] > 1 - ShapleyRegression().fit(others, y).r2_ - 1e-4
    assert np.isfinite(model.coef_).all()
