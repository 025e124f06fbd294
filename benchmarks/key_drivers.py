"""Shapley regression beside pingouin, ls-spa and statsmodels."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pingouin
import statsmodels.api as sm
from harness import Run, alone, compare, measure
from ls_spa import ls_spa
from statsmodels.miscmodels.ordinal_model import OrderedModel
from threadpoolctl import threadpool_limits

from drivers_lib import ShapleyRegression
from drivers_lib.core.games import solve_tables


def survey(rows: int, drivers: int) -> tuple[pd.DataFrame, pd.Series]:
    """Five-point ratings that share a halo, and an outcome that a few of them drive."""
    rng = np.random.default_rng(drivers)
    halo = rng.normal(size=(rows, 1)) * rng.uniform(0.4, 1, drivers)
    ratings = np.clip(np.round(3.4 + 0.8 * (halo + rng.normal(size=(rows, drivers)))), 1, 5)
    signal = ratings @ rng.random(drivers) ** 3
    outcome = signal + rng.normal(0, 0.8 * signal.std(), rows)
    return pd.DataFrame(ratings).add_prefix("q"), pd.Series(outcome)


def exact(rows: int, drivers: int, target: float = 2) -> Run:
    X, y = survey(rows, drivers)
    ours = measure(lambda: ShapleyRegression().fit(X, y))
    peer = measure(lambda: pingouin.linear_regression(X, y, relimp=True))
    assert np.allclose(ours.result.shapley_, peer.result["relimp"].dropna(), rtol=0, atol=1e-9)
    compare(f"Exact, {rows:,} × {drivers}", ours, "pingouin", peer, target=target)
    return peer


def beyond_pingouin(peer: Run, rows: int, drivers: int, resampled: int, resamples: int) -> None:
    """Jobs that pingouin cannot do, against the time of its one fit with 16 drivers."""
    X, y = survey(rows, drivers)
    ours = measure(lambda: ShapleyRegression().fit(X, y))
    assert not ours.result.shapley_error_.any()
    assert np.isclose(ours.result.shapley_.sum(), sm.OLS(y, sm.add_constant(X)).fit().rsquared)
    compare(f"Exact, {rows:,} × {drivers}", ours, "pingouin with 16", peer, target=1)
    X, y = survey(rows, resampled)
    ours = measure(lambda: ShapleyRegression().fit(X, y).bootstrap(resamples))
    job = f"{resamples:,} resamples, {rows:,} × {resampled}"
    compare(job, ours, "one pingouin fit with 16", peer, target=1)


def sampled(rows: int, drivers: int, samples: int) -> None:
    """Both are judged against a long run, and ours must be at least as close to it."""
    X, y = survey(rows, drivers)
    X, y = X - X.mean(), y - y.mean()  # ls-spa fits no intercept
    truth = ShapleyRegression(method="sampled", tolerance=5e-5, random_state=1).fit(X, y)
    with threadpool_limits(1):  # ls-spa is many times slower with two BLAS threads
        peer = measure(lambda: ls_spa(X, X, y, y, max_samples=samples, tolerance=0))
    goal = np.linalg.norm(peer.result.attribution - truth.shapley_)
    assert goal < 0.1 * truth.r2_
    tolerance = 4 * goal / truth.r2_

    def fit() -> ShapleyRegression:
        return ShapleyRegression(method="sampled", tolerance=tolerance).fit(X, y)

    while np.linalg.norm(fit().shapley_ - truth.shapley_) > goal:
        tolerance *= 0.8
    job = f"Sampled to an error of {goal:.1e}, {rows:,} × {drivers}"
    compare(job, measure(fit), f"ls-spa, {samples:,} samples", peer, target=100)


def every_subset(X: pd.DataFrame, likelihood: Callable[[np.ndarray], float]) -> np.ndarray:
    """Shapley values of McFadden's R², from a peer's fit of each subset of the columns."""
    values, drivers = X.to_numpy(), X.shape[1]
    masks = (np.arange(2**drivers)[:, None] >> np.arange(drivers) & 1).astype(bool)
    likelihoods = np.array([likelihood(values[:, mask]) for mask in masks])
    return solve_tables(1 - likelihoods / likelihoods[0])


def logistic(rows: int, drivers: int, target: float = 2) -> None:
    X, outcome = survey(rows, drivers)
    y = (outcome > outcome.quantile(0.6)).to_numpy(float)

    def likelihood(columns: np.ndarray) -> float:
        return sm.Logit(y, np.c_[np.ones(rows), columns]).fit(disp=0).llf

    ours = measure(lambda: ShapleyRegression().fit(X, y))
    peer = measure(lambda: every_subset(X, likelihood))
    assert np.allclose(ours.result.shapley_, peer.result, rtol=0, atol=1e-7)
    compare(f"Logistic, {rows:,} × {drivers}", ours, "statsmodels", peer, target=target)


def ordinal(rows: int, drivers: int, target: float) -> None:
    """A skewed five-point outcome. statsmodels gets BFGS, since its default does not converge."""
    X, outcome = survey(rows, drivers)
    y = pd.qcut(outcome, [0, 0.05, 0.15, 0.4, 0.75, 1], labels=False).to_numpy()

    def likelihood(columns: np.ndarray) -> float:
        model = OrderedModel(y, columns if columns.size else None, distr="logit")
        return model.fit(method="bfgs", disp=0, skip_hessian=True).llf

    ours = measure(lambda: ShapleyRegression(family="ordinal").fit(X, y))
    peer = measure(lambda: every_subset(X, likelihood))
    assert np.allclose(ours.result.shapley_, peer.result, rtol=0, atol=1e-7)
    compare(f"Ordinal, {rows:,} × {drivers}", ours, "statsmodels", peer, target=target)


def untuned(rows: int, drivers: int, many: int) -> None:
    X, y = survey(rows, drivers)
    rng = np.random.default_rng(0)
    groups = {f"theme {k}": list(X.columns[k::4]) for k in range(4)}
    X = X.mask(rng.random(X.shape) < 0.25).assign(branch=rng.integers(20, size=rows).astype(str))
    weights = rng.uniform(0.3, 3, rows)
    ours = measure(lambda: ShapleyRegression(groups).fit(X, y, weights))
    alone(f"Gaps, weights, 4 groups and 20 categories, {rows:,} × {drivers + 1}", ours)
    X, y = survey(rows, many)
    ours = measure(lambda: ShapleyRegression().fit(X, y))
    error = ours.result.shapley_error_.max() / ours.result.r2_
    alone(f"Sampled, {rows:,} × {many}", ours, f"largest standard error of a share: {error:.3%}")


def main() -> None:
    exact(2000, 18, target=1000)
    beyond_pingouin(exact(2000, 16), 2000, drivers=30, resampled=20, resamples=1000)
    exact(500, 10)
    exact(20_000, 12)
    sampled(2000, 100, samples=8192)
    logistic(2000, 12, target=50)
    logistic(20_000, 8)
    ordinal(2000, 12, target=1000)
    untuned(2000, 24, many=300)


if __name__ == "__main__":
    main()
