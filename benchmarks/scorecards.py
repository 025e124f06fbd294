"""Binning, scorecards and scoring beside optbinning, on simulated applicants."""

import numpy as np
import optbinning
import pandas as pd
from harness import alone, compare, measure
from interpret.glassbox import ExplainableBoostingClassifier
from sklearn.linear_model import LogisticRegression

from drivers_lib import Scorecard, WoEBinner
from drivers_lib.core.metrics import auc

QUANTILES = {"prebinning_method": "quantile", "max_n_prebins": 20}


def applicants(rows, variables):
    rng = np.random.default_rng(0)
    columns, risk = {}, rng.logistic(size=rows)
    for number in range(variables):
        values = rng.normal(size=rows)
        risk += values * (0.6 - 0.5 * number / variables)
        columns[f"v{number}"] = np.exp(values) if number % 2 else values
    return pd.DataFrame(columns, copy=False), (risk > 2.5).astype(int)


def untidy(rows, variables):
    """Gaps, ties, many categories and weights."""
    X, y = applicants(rows, variables)
    rng = np.random.default_rng(1)
    for number, name in enumerate(X):
        if number % 4 == 0:
            X[name] = "c" + pd.qcut(X[name], 100, labels=False).astype(str)
        elif number % 4 == 1:
            X[name] = X[name].round()
        X.loc[rng.random(rows) < 0.1, name] = np.nan
    return X, y, rng.integers(1, 4, rows).astype(float)


def process(X, settings, jobs=None):
    """optbinning with our default limits."""
    each = dict.fromkeys(X, settings | {"max_n_bins": 10, "min_bin_size": 0.05})
    return optbinning.BinningProcess(list(X), binning_fit_params=each, n_jobs=jobs)


def check_iv(binner, peer):
    theirs = peer.summary().set_index("name")["iv"].astype(float)
    assert binner.iv_.sum() >= 0.98 * theirs.sum()
    assert np.corrcoef(binner.iv_, theirs[binner.iv_.index])[0, 1] > 0.9


def binning(rows, variables=20):
    X, y = applicants(rows, variables)
    size = f"{rows:,} × {variables}"
    ours = measure(lambda: WoEBinner().fit(X, y))
    runs = [measure(lambda n=n: process(X, QUANTILES, n).fit(X, y), budget=0) for n in (None, -1)]
    fastest = min(runs, key=lambda run: run.seconds)
    check_iv(ours.result, fastest.result)
    compare(f"Binning, {size}", ours, "optbinning, 20 quantiles", fastest, target=10)
    default = measure(lambda: process(X, {}).fit(X, y), budget=0)
    check_iv(ours.result, default.result)
    compare(f"Binning, {size}", ours, "optbinning, default", default, target=50)

    woe = measure(lambda: ours.result.transform(X))
    peer = measure(lambda: fastest.result.transform(X))
    assert np.corrcoef(woe.result["v0"], peer.result["v0"])[0, 1] > 0.9
    compare(f"WoE transform, {size}", woe, "optbinning", peer, target=10)


def memory(rows, variables=20):
    X, y = applicants(rows, variables)
    run = measure(lambda: WoEBinner().fit(X, y), budget=0)
    alone(f"Binning, {rows:,} × {variables}", run, peak(run, X))


def peak(run, X):
    data = X.memory_usage().sum() / 1e6
    return f"the peak is {1 + run.megabytes / data:.2f} times the data's {data:,.0f} MB (limit: 2)"


def scorecard(shape, X, y, weights=None):
    def peer_card():
        scaling = {"pdo": 20, "odds": 50, "scorecard_points": 600}
        card = optbinning.Scorecard(process(X, {}), LogisticRegression(), "pdo_odds", scaling)
        return card.fit(X, y, sample_weight=weights, metric_missing="empirical")

    size = f"{len(X):,} × {X.shape[1]}{shape}"
    ours, peer = measure(lambda: Scorecard().fit(X, y, weights)), measure(peer_card, budget=0)
    compare(f"Scorecard, {size}", ours, "optbinning, which selects nothing", peer)
    if len(X) >= 1_000_000:
        alone(f"Scorecard, {size}", ours, peak(ours, X))
    points = measure(lambda: ours.result.points(X))
    peer_points = measure(lambda: peer.result.score(X))
    assert abs(auc(y, -points.result) - auc(y, -peer_points.result)) < 0.03
    compare(f"Points, {size}", points, "optbinning", peer_points)


def boosted_additive(rows, variables=20):
    X, y = applicants(rows, variables)
    ours = measure(lambda: Scorecard().fit(X, y))
    peer = measure(
        lambda: ExplainableBoostingClassifier(interactions=0, n_jobs=-1).fit(X, y), budget=0
    )
    assert abs(auc(y, -ours.result.points(X)) - auc(y, peer.result.predict_proba(X)[:, 1])) < 0.03
    compare(f"Scorecard, {rows:,} × {variables}", ours, "additive EBM", peer, target=10)


def mostly_noise(rows, variables, real):
    X, y = applicants(rows, real)
    noise = np.random.default_rng(2).normal(size=(rows, variables - real))
    return X.join(pd.DataFrame(noise).add_prefix("noise")), y


def main():
    binning(1_000_000)
    memory(10_000_000)
    scorecard("", *applicants(10_000, 20))
    scorecard("", *applicants(100_000, 20))
    scorecard("", *applicants(1_000_000, 20))
    scorecard(", of which 30 matter", *mostly_noise(50_000, 200, 30))
    scorecard(", all of which matter", *applicants(50_000, 200))
    boosted_additive(10_000)
    boosted_additive(100_000)
    scorecard(", gaps, ties, text, weights", *untidy(20_000, 60))


if __name__ == "__main__":
    main()
