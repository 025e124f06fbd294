"""Cross-validated PLS against ikpls and scikit-learn, on the same simulated data and folds."""

import contextlib
import io
from functools import partial

import numpy as np
from harness import alone, compare, measure
from ikpls.fast_cross_validation.numpy import PLS as FastKernelPLS
from sklearn.cross_decomposition import PLSRegression

from drivers_lib import CCR, PLS, CCRLogistic, cross_validate_components, select_components
from drivers_lib.components.folds import deal_rounds

FOLDS = 10


def simulate(rows, predictors):
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(rows, 5))
    X = factors @ rng.normal(size=(5, predictors)) + rng.normal(size=(rows, predictors))
    return X, factors.sum(axis=1) + rng.normal(size=rows), rng.uniform(0.3, 3, rows)


def squared_errors(y, predicted, weights=None):
    errors = (predicted[..., 0] - y[:, 0]) ** 2
    return errors.sum(axis=1) if weights is None else errors @ weights.ravel()


def press_by_ikpls(algorithm, X, y, weights, components, dealt):
    model = FastKernelPLS(algorithm, scale_Y=False)
    with contextlib.redirect_stdout(io.StringIO()):
        rounds = [
            model.cross_validate(X, y, components, fold, squared_errors, weights, 1, 0)
            for fold in dealt
        ]
    return sum(sum(each.values()) for each in rounds) / len(dealt)


def press_by_scikit_learn(X, y, components, dealt):
    """One fit per fold, with the smaller models read from it: far quicker than GridSearchCV."""
    press = np.zeros(components)
    for fold in dealt:
        for out in (fold == label for label in range(FOLDS)):
            model = PLSRegression(components).fit(X[~out], y[~out])
            gains = model.transform(X[out]) * model.y_loadings_[0] * y[~out].std(ddof=1)
            press += ((y[out, None] - y[~out].mean() - gains.cumsum(axis=1)) ** 2).sum(axis=0)
    return press / len(dealt)


def race(rows, predictors, *, rounds=10, weighted=False):
    X, y, weights = simulate(rows, predictors)
    weights, components = weights if weighted else None, min(10, predictors)
    dealt = deal_rounds(np.ones(rows, bool), FOLDS, rounds, 0, strata=None, classes=None)
    total = np.cov(y, aweights=weights, bias=True) * (weights.sum() if weighted else rows)
    job = f"PLS, {rounds} × {FOLDS} folds, {rows:,} × {predictors:,}" + ", weighted" * weighted
    ours = measure(
        lambda: cross_validate_components(
            PLS(components), X, y, FOLDS, rounds, sample_weight=weights
        )
    )
    # ikpls's second algorithm builds a p × p matrix, which is hopeless on very wide data.
    algorithms = (1, 2) if predictors < 1000 else (1,)
    runs = [
        measure(partial(press_by_ikpls, a, X, y, weights, components, dealt)) for a in algorithms
    ]
    peers = [("ikpls, its better algorithm", min(runs, key=lambda run: run.seconds), 2)]
    if not weighted:  # PLSRegression takes no weights
        run = measure(lambda: press_by_scikit_learn(X, y, components, dealt))
        peers.append(("scikit-learn", run, 10))
    for name, run, target in peers:
        np.testing.assert_allclose(ours.result["score"], 1 - run.result / total, atol=1e-8)
        compare(job, ours, name, run, target=target)


def without_peers(rows, predictors):
    X, y, weights = simulate(rows, predictors)
    gappy = np.where(np.random.default_rng(1).random(X.shape) < 0.1, np.nan, X)
    for name, model, data in [
        ("CCR", CCR(10), (X, y)),
        ("CCR with gaps", CCR(10), (gappy, y)),
        ("CCR-logistic", CCRLogistic(4), (X, y > 0)),
    ]:
        run = measure(partial(select_components, model, *data, 6, 2, sample_weight=weights))
        job = f"{name}, nested step-down, 2 × 6 folds, {rows:,} × {predictors:,}"
        alone(job, run, "no open peer found")


def main():
    race(24, 6)
    race(60, 401)
    race(20_000, 100, rounds=5)
    race(15_000, 120, rounds=1)
    race(3000, 300, rounds=1)
    race(500, 400, rounds=1)
    race(60, 4010, rounds=3)
    race(2000, 40, weighted=True)
    race(200_000, 100, rounds=2, weighted=True)
    without_peers(500, 20)


if __name__ == "__main__":
    main()
