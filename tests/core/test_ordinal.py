"""The ordered logit against statsmodels, and on data that have no finite optimum."""

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.miscmodels.ordinal_model import OrderedModel

from drivers_lib.core.logistic import fit_logistic
from drivers_lib.core.ordinal import Likelihood, fit_ordinal

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def answers(rows=300):
    rng = np.random.default_rng(0)
    X = rng.normal(3, [1, 2], size=(rows, 2))
    levels = np.digitize(X @ [1, -0.5] + rng.logistic(size=rows), [-1, 1, 1.5, 3])
    return X, levels, rng.integers(1, 4, rows)


def test_weights_are_repeated_rows_in_statsmodels():
    X, levels, counts = answers()
    model = OrderedModel(levels.repeat(counts), X.repeat(counts, axis=0), distr="logit")
    theirs, ours = model.fit(method="newton", disp=0), fit_ordinal(X, levels, counts)
    assert ours.coef == pytest.approx(theirs.params[:2], abs=1e-6)
    assert ours.chances(X @ ours.coef) == pytest.approx(theirs.predict(X), abs=1e-6)
    assert np.sqrt(np.diag(ours.covariance))[:3] == pytest.approx(theirs.bse[:3], rel=1e-4)


def test_two_levels_are_a_logit():
    X, levels, counts = answers()
    theirs = sm.GLM(levels > 1, sm.add_constant(X), sm.families.Binomial(), freq_weights=counts)
    theirs, ours = theirs.fit(tol=1e-12), fit_logistic(X, levels > 1, counts)
    assert [ours.intercept, *ours.coef] == pytest.approx(theirs.params)
    assert ours.covariance == pytest.approx(theirs.cov_params(), rel=1e-5)


def test_empty_levels_get_no_chance_and_change_nothing():
    X, levels, counts = answers()
    weights = counts * (levels != 4)
    full = fit_ordinal(X[levels != 4], levels[levels != 4], counts[levels != 4])
    spaced = fit_ordinal(X, 2 * levels + 1, weights)
    chances = spaced.chances(X @ spaced.coef)
    assert chances[:, [1, 3, 5, 7]] == pytest.approx(full.chances(X @ full.coef))
    assert not chances[:, [0, 2, 4, 6, 8, 9]].any()
    lone = fit_ordinal(X, levels, counts * (levels == 2))
    assert (lone.chances(X @ lone.coef) == [0, 0, 1, 0, 0]).all()


def test_a_warm_start_saves_steps_and_a_bad_one_does_no_harm(monkeypatch):
    X, levels, counts = answers()
    starts = {
        "cold": None,
        "warm": fit_ordinal(X, levels, np.ones(len(X))),
        "separated": fit_ordinal(X, np.digitize(-X[:, 0], [-4, -3, -2, -1]), counts),
        "fewer levels": fit_ordinal(X, levels, counts * (levels != 2)),
    }
    expected, steps, derivatives = fit_ordinal(X, levels, counts), [], Likelihood.derivatives
    for name, start in starts.items():
        monkeypatch.setattr(
            Likelihood, "derivatives", lambda *args, n=name: steps.append(n) or derivatives(*args)
        )
        fit = fit_ordinal(X, levels, counts, start=start)
        assert fit.thresholds == pytest.approx(expected.thresholds)
    assert steps.count("warm") < steps.count("cold")


def test_separated_levels_copies_and_constants_are_fitted():
    x = np.r_[np.linspace(0, 1, 60), np.linspace(50, 51, 20)]
    X, levels = np.c_[x, x, np.full(80, 7)], np.arange(80) // 20
    fit = fit_ordinal(X, levels, np.ones(80))
    assert fit.chances(X @ fit.coef)[np.arange(80), levels].min() > 0.9
    assert fit.coef[0] == pytest.approx(fit.coef[1], rel=1e-3) and fit.coef[2] == 0
