"""The ordinal family against statsmodels' OrderedModel, and on awkward outcomes."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import somersd
from statsmodels.miscmodels.ordinal_model import OrderedModel

from drivers_lib import DriversError, ShapleyRegression
from drivers_lib.core.games import solve_tables
from drivers_lib.core.ordinal import Likelihood, fit_ordinal
from drivers_lib.key_drivers.families.ordinal import concordance
from drivers_lib.key_drivers.held_out import hold_out

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
CODES = np.array([1, 2, 4, 5, 9])


def study(rows=150):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(rows, 4)) + rng.normal(size=(rows, 1)), columns=list("abcd"))
    return X, X @ [1, 0.5, -0.3, 0] + rng.logistic(size=rows), rng.uniform(0.3, 3, rows)


def scale(rows=150):
    X, y, weights = study(rows)
    return X, CODES[pd.qcut(y, [0, 0.05, 0.2, 0.5, 0.8, 1], labels=False)], weights


def ordinal(**settings):
    return ShapleyRegression(family="ordinal", **settings)


def test_coefficients_errors_and_predictions_are_statsmodels():
    X, y, _ = scale()
    model = ordinal().fit(X, y)
    theirs = OrderedModel(y, X.to_numpy(), distr="logit").fit(method="newton", disp=0)
    cuts, spread = theirs.model.transform_threshold_params(theirs.params), X.std(ddof=0).to_numpy()
    assert (model.family_, model.intercept_) == ("ordinal", 0)
    assert model.coef_ == pytest.approx(theirs.params[:4], abs=1e-5)
    assert model.thresholds_ == pytest.approx(cuts[1:-1], abs=1e-5)
    assert model.predict(X) == pytest.approx(theirs.predict() @ CODES, abs=1e-5)
    errors = model.importance_["beta_error"].to_numpy()
    assert errors == pytest.approx(theirs.bse[:4] * spread, rel=1e-4)

    pulls = theirs.model.score_obs(theirs.params).reshape(50, 3, -1).sum(axis=1)
    sandwich = ((pulls @ theirs.cov_params()) ** 2).sum(axis=0) * 50 / 49 * 149 / 145
    errors = ordinal().fit(X, y, respondent=np.arange(150) // 3).importance_["beta_error"]
    assert errors.to_numpy() == pytest.approx(np.sqrt(sandwich[:4]) * spread, rel=1e-4)


def test_reversing_the_outcome_keeps_shares_and_intervals():
    X, y, weights = scale()
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.1)
    up, down = ordinal().fit(X, y, weights), ordinal().fit(X, 10 - y, weights)
    pd.testing.assert_frame_equal(
        up.bootstrap(20).drivers.table(), down.bootstrap(20).drivers.table(), atol=1e-6
    )
    assert up.predict(X) == pytest.approx(10 - down.predict(X))


def test_resamples_follow_refits():
    X, y, weights = scale(rows=600)
    analysis = ordinal().fit(X, y, weights).analysis_
    counts = [analysis.design.draw_counts(analysis.settings.seed, n) for n in range(10)]
    refits = np.array([ordinal().fit(X, y, weights * each).analysis_.shares for each in counts])
    values = analysis.resampled_values(range(10))
    misses = values / values.sum(axis=1, keepdims=True) - refits
    assert misses.std(axis=0).max() < 0.3 * refits.std(axis=0).max()


def test_two_levels_are_the_logistic_case_in_their_own_codes():
    X, y, weights = study()
    y = y > 0
    ours, logistic = ordinal().fit(X, 3 + 2 * y, weights), ShapleyRegression().fit(X, y, weights)
    assert ours.shapley_.to_numpy() == pytest.approx(logistic.shapley_.to_numpy())
    assert ours.predict(X) == pytest.approx(3 + 2 * logistic.predict(X))


def test_an_ordered_categorical_gives_the_order():
    X, y, _ = scale()
    steps = ["poor", "fair", "never chosen", "good", "great", "best"]
    places = np.array([0, 1, 3, 4, 5])[np.searchsorted(CODES, y)]
    words, numbers = (
        pd.Categorical.from_codes(places, steps, ordered=True),
        ordinal().fit(X, places),
    )
    for given in (words, pd.Series(words)):
        model = ordinal().fit(X, given)
        assert model.predict(X) == pytest.approx(numbers.predict(X))
        assert model.score(X, given) == pytest.approx(numbers.score(X, places))
    rising = ordinal().fit(X, pd.Categorical(y, ordered=True))
    assert rising.predict(X) == pytest.approx(ordinal().fit(X, y).predict(X))
    with pytest.raises(DriversError, match="must be finite numbers"):
        ordinal().fit(X, words.as_unordered())


def test_many_distinct_values_are_refused():
    X, y, _ = study()
    with pytest.raises(DriversError, match=r"150 distinct values.* use the family 'linear'"):
        ordinal().fit(X, y)


def converged(X, levels, weights):
    losses, levels = [], np.unique(levels, return_inverse=True)[1]
    for subset in range(2 ** X.shape[1]):
        columns = X[:, subset >> np.arange(X.shape[1]) & 1 == 1]
        fit = fit_ordinal(columns, levels, weights)
        losses.append(Likelihood(columns, levels, weights).at(np.r_[fit.coef, fit.thresholds])[0])
    return solve_tables(1 - np.array(losses) / losses[0])


@pytest.mark.parametrize("trouble", ["separated", "one end apart", "rare", "faint", "copy"])
def test_awkward_data_give_the_converged_values(trouble):
    X, y, _ = study(400)
    X = X.to_numpy(copy=True)
    y = X[:, 0] if trouble == "separated" else y.to_numpy()
    levels, weights = 2 * pd.qcut(y, 4, labels=False), np.ones(400)
    if trouble == "one end apart":
        X[:, 1] = levels == 6
    if trouble in ("rare", "faint"):
        levels[:4], weights[:4] = [1, 3, 5, 7], 1e-6 if trouble == "faint" else 1
    if trouble == "copy":
        X[:, 1], X[:, 2] = X[:, 0], 3
    model = ordinal().fit(X, levels, weights)
    assert model.shapley_.to_numpy() == pytest.approx(converged(X, levels, weights), abs=1e-5)
    assert np.isfinite([*model.predict(X), *model.bootstrap(20).drivers.table()["high"]]).all()


@pytest.mark.parametrize("seed", [26, 31, 73])  # these take over 200 passes
def test_many_uneven_separated_levels_converge(seed):
    rng = np.random.default_rng(seed)
    X, weights = rng.normal(size=(300, 4)), rng.lognormal(0, 2, 300)
    levels = np.digitize(X[:, 0], np.sort(rng.normal(size=24)))
    values = ordinal().fit(X, levels, weights).shapley_.to_numpy()
    assert values == pytest.approx(converged(X, levels, weights / weights.mean()), abs=2e-4)


@pytest.mark.parametrize("cuts", [[0], [-1, 1]])
def test_a_far_outlier_of_little_weight_has_its_whole_loss(cuts):
    X, y, weights = study(400)
    X, levels = X.to_numpy(copy=True), np.digitize(y, cuts)
    X[0, 0], levels[0], weights[0] = 5000, len(cuts) - 1, 0.002
    values = ordinal().fit(X, levels, weights).shapley_.to_numpy()
    assert values == pytest.approx(converged(X, levels, weights), abs=1e-5)


def test_segments_and_folds_may_lack_levels():
    X, y, _ = scale(rows=300)
    y[0], segment = 3, np.where(np.arange(300) % 2, "odd", "even")
    segment[(y == 2) | (y == 9)] = "even"
    segment[np.flatnonzero(y == 4)[:25]] = "same"
    model = ordinal().fit(X, y)
    comparison, odd = model.compare(segment, 20), segment == "odd"
    alone = ordinal().fit(X[odd], y[odd]).analysis_.shares
    assert comparison.table()["odd"].to_numpy() == pytest.approx(alone)
    assert "same value in every row" in comparison.left_out["same"]
    assert hold_out(model.analysis_).splits["ordinary"].between(0.55, 1).all()


def test_concordance_is_somers_d_on_repeated_rows():
    levels, scores, counts = np.random.default_rng(0).integers([0, 0, 1], 5, (60, 3)).T
    theirs = somersd(levels.repeat(counts), scores.repeat(counts)).statistic
    assert concordance(levels, scores, counts) == pytest.approx((1 + theirs) / 2)
