from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

from drivers_lib import DriversError, ShapleyRegression
from drivers_lib.core import em
from drivers_lib.core.crowds import Crowds
from drivers_lib.core.moments import estimate_moments, fill_gaps


def survey(seed, rows=120, columns=5, gaps=0.2):
    rng = np.random.default_rng(seed)
    values = 3 + (rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1))) * range(
        1, columns + 1
    )
    values[:, :-1][rng.random((rows, columns - 1)) < gaps] = np.nan
    return values, rng.uniform(0.3, 3, rows)


def literal_em(values, weights):
    """The textbook steps, a row at a time, with the pseudo-rows added to the sums."""
    rows, columns = values.shape
    weights, known = weights / weights.mean(), np.ma.masked_invalid(values)
    mean = np.ma.average(known, 0, weights).data
    observed = np.diag(np.ma.average((known - mean) ** 2, 0, weights).data)
    pseudo, cov = columns * np.isnan(values).mean(), observed
    for _ in range(90):
        filled, scatter = values.copy(), pseudo * observed
        for row, weight in zip(filled, weights, strict=True):
            m, o = np.isnan(row), ~np.isnan(row)
            slopes = np.linalg.solve(cov[o][:, o], cov[o][:, m])
            row[m] = mean[m] + (row[o] - mean[o]) @ slopes
            scatter[np.ix_(m, m)] += weight * (cov[m][:, m] - cov[m][:, o] @ slopes)
        mean = weights @ filled / rows
        cov = (scatter + (filled - mean).T * weights @ (filled - mean)) / (rows + pseudo)
    return mean, cov


@pytest.mark.parametrize("pairwise", [False, True])
def test_complete_data_have_the_usual_moments(pairwise):
    values, weights = survey(0, gaps=0)
    moments = estimate_moments(values, weights, pairwise=pairwise)
    assert moments.mean == pytest.approx(np.average(values, 0, weights))
    assert moments.cov == pytest.approx(np.cov(values.T, aweights=weights, ddof=0))


@pytest.mark.parametrize("seed", range(2))
def test_em_agrees_with_the_textbook_steps(seed):
    values, weights = survey(seed, rows=60)
    moments, (mean, cov) = estimate_moments(values, weights / 100), literal_em(values, weights)
    assert moments.mean == pytest.approx(mean, abs=1e-6)
    assert moments.cov == pytest.approx(cov, abs=1e-6)


def test_a_warm_start_ends_where_a_cold_one_does():
    values, weights = survey(1)
    rows = np.random.default_rng(0).integers(120, size=120)
    warm = estimate_moments(
        values[rows], weights[rows], resample_of=estimate_moments(values, weights)
    )
    cold = estimate_moments(values[rows], weights[rows])
    assert warm.correlation == pytest.approx(cold.correlation, abs=1e-3)


@pytest.mark.parametrize("in_blocks", [False, True])
def test_strides_give_the_bootstrap_of_settled_em_in_fewer_steps(monkeypatch, in_blocks):
    values, weights = survey(7, rows=1000, columns=31, gaps=0.02 if in_blocks else 0.3)
    if in_blocks:
        skipped = np.random.default_rng(0).random((1000, 3)) < 0.5
        values[:, :-1][np.repeat(skipped, 10, axis=1)] = np.nan
    model = ShapleyRegression().fit(values[:, :-1], values[:, -1], weights)
    monkeypatch.setattr(em, "fill_rows", steps := Mock(wraps=em.fill_rows))
    quick, taken = model.bootstrap(50).drivers.draws, steps.call_count
    assert taken < 50 * (15 if in_blocks else 4)
    monkeypatch.setattr(em, "MANY_GAPS", np.inf)
    monkeypatch.setattr(em, "RESAMPLE_TOLERANCE", 1e-7)
    settled = model.bootstrap(50).drivers.draws
    # The errors themselves are only known to 5%, from 200 resamples.
    assert np.mean(quick.std(axis=0) / settled.std(axis=0)) == pytest.approx(1, abs=0.015)
    assert ((quick - settled).std(axis=0) < 0.1 * settled.std(axis=0)).all()


def test_strides_that_overshoot_end_where_plain_steps_do():
    values, weights = survey(8, rows=400, columns=21, gaps=0)
    values[60:, :10] = np.nan
    rows = np.random.default_rng(0).integers(400, size=400)
    whole = estimate_moments(values, weights)
    warm = estimate_moments(values[rows], weights[rows], resample_of=whole).correlation
    cold = estimate_moments(values[rows], weights[rows]).correlation
    assert np.linalg.norm(warm - cold) < 0.05 * np.linalg.norm(whole.correlation - cold)


def test_rows_with_any_number_of_gaps_are_filled_as_the_textbook_says():
    rng = np.random.default_rng(0)
    precision, values = np.cov(rng.normal(size=(9, 40))), rng.normal(size=(60, 9))
    gaps = np.repeat(rng.random((30, 9)) < np.linspace(0, 1, 30)[:, None], 2, axis=0)
    filled, shares, expected = np.where(gaps, np.nan, values), rng.random(60), np.zeros((9, 9))
    doubt = em.fill_rows(filled, shares, precision)
    for row, given, m, share in zip(filled, values, gaps, shares, strict=True):
        inverse = np.linalg.inv(precision[m][:, m])
        assert row[m] == pytest.approx(-inverse @ precision[m][:, ~m] @ given[~m])
        expected[np.ix_(m, m)] += share * inverse
    assert doubt == pytest.approx(expected)


def test_listwise_and_pairwise_agree_with_pandas():
    values, frame = (values := survey(2)[0]), pd.DataFrame(values)
    model = ShapleyRegression(missing="listwise").fit(values[:, :-1], values[:, -1])
    listwise = model.analysis_.moments
    pairwise = estimate_moments(values, np.ones(120), pairwise=True)
    assert listwise.cov == pytest.approx(frame.dropna().cov(ddof=0).to_numpy())
    assert pairwise.correlation == pytest.approx(frame.corr().to_numpy())


def test_contradictory_pairwise_correlations_are_refused():
    rng, values = np.random.default_rng(0), np.full((300, 3), np.nan)
    for part, (pair, r) in enumerate({(0, 1): 0.9, (0, 2): 0.9, (1, 2): -0.9}.items()):
        values[100 * part : 100 * part + 100, pair] = rng.multivariate_normal(
            [0, 0], [[1, r], [r, 1]], 100
        )
    with pytest.raises(DriversError, match="no valid matrix"):
        estimate_moments(values, np.ones(300), pairwise=True)


def test_a_pair_that_few_answered_together_is_named():
    values, weights = survey(3, gaps=0)
    values[:55, 1] = values[64:, 2] = np.nan
    with pytest.raises(DriversError, match="Only 9 rows answer both 'b' and 'c'"):
        estimate_moments(values, weights, names="abcd")


def test_constants_and_copies_pass_through_gaps():
    values, weights = survey(4)
    values = np.c_[values[:, 0] * 0 + 0.1, values[:, 0], values]
    moments = estimate_moments(values, weights)
    assert not moments.cov[0].any()
    assert moments.correlation[1, 2] > 0.98
    assert fill_gaps(values[:, :-1], moments)[:, 0] == pytest.approx(0.1)


def test_em_settles_on_tiny_samples_with_a_rare_answer():
    for seed in range(150):
        values, weights = survey(seed, rows=40, gaps=0.3)
        values[:, 0] = np.where(np.isnan(values[:, 0]), np.nan, np.arange(40) < 3)
        start = estimate_moments(np.nan_to_num(values), weights)
        moments = estimate_moments(values, weights**3, resample_of=start)
        assert np.linalg.eigvalsh(moments.cov).min() > -1e-12


def test_em_that_does_not_settle_is_an_error(monkeypatch):
    monkeypatch.setattr(em, "LEAPS", 2)
    monkeypatch.setattr(em, "CRAWLS", [0])
    with pytest.raises(DriversError, match="does not settle"):
        estimate_moments(*survey(5))


def test_a_gap_gets_its_mean_given_the_other_predictors():
    moments = estimate_moments(*survey(6))
    mean, cov = moments.mean, moments.cov
    filled = fill_gaps(np.array([[1, 2, np.nan, np.nan], [np.nan] * 4]), moments)
    expected = mean[2:4] + cov[2:4, :2] @ np.linalg.solve(cov[:2, :2], [1, 2] - mean[:2])
    assert filled == pytest.approx(np.array([[1, 2, *expected], mean[:4]]))


@pytest.mark.parametrize("pairwise", [False, True])
def test_condensed_rows_give_the_moments_of_the_rows_themselves(pairwise):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(900, 5)) @ rng.normal(size=(5, 5)) * [1, 1e6, 1, 1e-4, 1] + 100
    values[:, 2] = 0.1
    values[:300, :2], values[290:320, 3] = np.nan, np.nan
    weights, counts = rng.uniform(0.5, 2, 900), rng.poisson(1, 900)
    few, rows = Crowds(values).condensed(weights, counts), np.repeat(np.arange(900), counts)
    found = estimate_moments(few.values, few.weights, counts=few.counts, pairwise=pairwise)
    expected = estimate_moments(values[rows], weights[rows], pairwise=pairwise)
    assert len(few.values) < 60 and found.cov[2, 2] == 0
    assert found.mean == pytest.approx(expected.mean) and found.spread == pytest.approx(
        expected.spread
    )
    assert found.correlation == pytest.approx(expected.correlation, abs=1e-7)
