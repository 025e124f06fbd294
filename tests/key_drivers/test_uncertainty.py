"""Intervals, tests, segments, held-out scores and the what-if."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control, norm

from drivers_lib import ShapleyRegression
from drivers_lib.key_drivers.held_out import hold_out
from drivers_lib.key_drivers.segments import higher_than
from drivers_lib.key_drivers.uncertainty import real_differences


def survey(seed, rows=400, effects=(1, 0.5, 0.5, 0), *, yes_no=False, overlap=0.7):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, len(effects))) + overlap * rng.normal(size=(rows, 1))
    y = X @ effects + rng.logistic(size=rows)
    return X, y > 0 if yes_no else y


@pytest.mark.parametrize("yes_no", [False, True])
def test_draws_follow_literal_refits_of_the_resamples(yes_no):
    X, y = survey(0, 800, yes_no=yes_no)
    weights = np.random.default_rng(1).uniform(0.5, 2, 800)
    model = ShapleyRegression().fit(X, y, weights)
    counts = [
        model.analysis_.design.draw_counts(model.analysis_.settings.seed, n) for n in range(30)
    ]
    refits = np.array([ShapleyRegression().fit(X, y, weights * c).analysis_.shares for c in counts])
    draws = model.bootstrap(30).drivers.draws
    gap = draws - draws.mean(axis=0) - (refits - refits.mean(axis=0))
    assert (gap.std(axis=0) < (0.3 if yes_no else 1e-9) * refits.std(axis=0)).all()


def test_logistic_draws_allow_for_the_filling_of_gaps():
    X, y = survey(7, 500, (0.6, 0.6, 0.6), yes_no=True, overlap=1.5)
    X[100:, 0] = np.nan
    model = ShapleyRegression().fit(X, y)
    design, seed = model.analysis_.design, model.analysis_.settings.seed
    counts = [design.draw_counts(seed, number) for number in range(40)]
    refits = [ShapleyRegression().fit(X, y, each).analysis_.shares for each in counts]
    draws = model.bootstrap(40).drivers.draws
    assert np.corrcoef(draws[:, 0], np.array(refits)[:, 0])[0, 1] > 0.95


def test_repeating_each_respondents_row_adds_no_certainty():
    X, y = survey(1)
    once = ShapleyRegression().fit(X, y)
    people = np.tile(np.arange(400), 3)
    stacked = ShapleyRegression().fit(X[people], y[people], respondent=people)
    pd.testing.assert_frame_equal(*(m.bootstrap(50).drivers.table() for m in (once, stacked)))
    assert stacked.analysis_.design.effective_size == pytest.approx(400)


def test_only_real_leads_are_marked():
    shares = ShapleyRegression().fit(*survey(2, 2000)).bootstrap(100).drivers
    assert shares.ahead().sum(axis=1).tolist() == [3, 1, 1, 0]
    assert shares.table().loc[["x0", "x3"], ["best_rank", "worst_rank"]].to_numpy().tolist() == [
        [1, 1],
        [4, 4],
    ]


def test_the_correction_is_benjamini_and_hochbergs():
    z = np.random.default_rng(0).normal(size=60) * 2
    expected = false_discovery_control(2 * norm.sf(abs(z))) <= 0.05
    assert 0 < expected.sum() < (abs(z) > 1.96).sum()
    assert (real_differences(z, np.ones(60), 1e9) == expected).all()


@pytest.mark.parametrize("yes_no", [False, True])
def test_noise_passes_its_limits_about_one_time_in_twenty(yes_no):
    above, found = [], []
    for seed in range(120):
        X, y = survey(seed, 200, (1, 0.5, 0, 0), yes_no=yes_no, overlap=0)
        analysis = ShapleyRegression().fit(X, y).analysis_
        above += list(analysis.shares[2:] > analysis.noise_share())
        found.append(ShapleyRegression().fit(X[:, 2:], y).analysis_.beats_chance())
    assert 0.02 < np.mean(above) < 0.09
    assert 0.005 < np.mean(found) < 0.11


def test_segments_are_fitted_alone_and_real_differences_found():
    parts = [
        survey(0, 900),
        survey(1, 900),
        survey(2, 900, (0, 0.5, 0.5, 1)),
        survey(3, 60),
        survey(4, 9),
    ]
    X, y = (np.concatenate(each) for each in zip(*parts, strict=True))
    y[0] = parts[0][1][0] = np.nan
    segment = np.repeat(list("abcde"), [len(part[1]) for part in parts])
    comparison = ShapleyRegression().fit(X, y).compare(segment, 60)
    assert list(comparison.left_out) == ["e"]
    assert [each.small_base for each in comparison.segments] == [False, False, False, True]
    for each, part in zip(comparison.segments, parts, strict=False):
        assert each.analysis.shapley == pytest.approx(
            ShapleyRegression().fit(*part).shapley_.to_numpy()
        )
    higher = comparison.higher()
    assert higher[0, 2, 0] and higher[2, 0, 3]
    assert not higher[:2, :2].any()


def test_a_tiny_base_is_not_tested_since_it_would_seem_to_differ():
    alarms = []
    for seed in range(20):
        X, y = survey(seed, 330, (1, 0.5, 0.3, 0, 0, 0, 0), yes_no=True)
        comparison = ShapleyRegression().fit(X, y).compare(np.arange(330) < 30, 40)
        assert [each.testable for each in comparison.segments] == [True, False]
        alarms.append([comparison.higher().any(), higher_than(comparison.shares()).any()])
    guarded, regardless = np.sum(alarms, axis=0)
    assert guarded == 0 < regardless


@pytest.mark.parametrize(
    ("rows", "effects", "winner"),
    [(3000, (2, 0, 0, 0), "ordinary"), (70, [0.3] * 40, "adjusted"), (200, (1,), None)],
)
def test_the_better_predictor_is_named(rows, effects, winner):
    held = hold_out(ShapleyRegression().fit(*survey(5, rows, effects, overlap=1)).analysis_)
    assert held.winner == winner
    assert held.splits["ordinary"].mean() > 0.85 * np.pi / np.sqrt(3)  # the noise's deviation
