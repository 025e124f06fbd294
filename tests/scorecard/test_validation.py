"""Validation statistics against their literal definitions, scikit-learn and scipy."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn.metrics import roc_auc_score

from drivers_lib.scorecard import metrics
from drivers_lib.scorecard.metrics import Scores
from drivers_lib.scorecard.model import Scaling
from drivers_lib.scorecard.stability import shift

SCALING = Scaling(pdo=20, base_score=600, base_odds=50)


def draw(seed, rows=300):
    """Whole scores with many ties, whose probabilities are true."""
    rng = np.random.default_rng(seed)
    values = rng.normal(520, 30, rows).round(-1)
    return values, (rng.random(rows) < SCALING.probability(values)).astype(float)


def wins(values, events):
    """(targets, non-targets): 1 where the non-target scores higher, and a half for a tie."""
    return (1 + np.sign(values[events == 0] - values[events == 1][:, None])) / 2


def delong_error(pairs):
    return np.sqrt(sum(pairs.mean(1 - a).var(ddof=1) / pairs.shape[a] for a in (0, 1)))


@pytest.mark.parametrize("seed", range(3))
def test_auc_gini_and_ks(seed):
    values, events = draw(seed)
    scores, area = Scores.of(values, events), roc_auc_score(events, -values)
    reach = 1.959964 * delong_error(wins(values, events)) / (area * (1 - area))
    expected = np.r_[area, special.expit(special.logit(area) + np.array([-reach, reach]))]
    auc, gini = metrics.auc(scores), metrics.gini(scores)
    assert [auc.value, auc.low, auc.high] == pytest.approx(expected)
    assert [gini.value, gini.low, gini.high] == pytest.approx(2 * expected - 1)
    assert auc.error == gini.error / 2 == pytest.approx(delong_error(wins(values, events)))
    gap = stats.ks_2samp(values[events == 1], values[events == 0]).statistic
    assert metrics.ks(scores).value == pytest.approx(gap)


def test_a_rivals_gain_is_paired():
    values, events = draw(0)
    rival = values + np.random.default_rng(1).normal(0, 20, len(values))
    pairs = wins(rival, events) - wins(values, events)
    gain = metrics.auc_gain(Scores.of(values, events), rival)
    assert gain.value == pytest.approx(pairs.mean())
    assert gain.high - gain.value == pytest.approx(1.959964 * delong_error(pairs))


def test_a_weight_of_three_is_three_rows():
    values, events = draw(0)
    weights = np.random.default_rng(0).integers(1, 4, len(values))
    weighted = Scores.of(values, events, weights)
    repeated = Scores.of(values.repeat(weights), events.repeat(weights))
    for measure in (metrics.auc, metrics.ks):
        assert vars(measure(weighted)) == pytest.approx(vars(measure(repeated)))
    assert weighted.cuts(5) == repeated.cuts(5)
    tables = (metrics.calibration(s, SCALING, [500, 540]) for s in (weighted, repeated))
    pd.testing.assert_frame_equal(*tables)


def test_intervals_and_the_jeffreys_test_hold_their_level_under_sampling_weights():
    """A fifth of the non-targets are kept, with a weight of 5."""
    everyone = Scores.of(*draw(0, 400_000))
    truths = {measure: measure(everyone).value for measure in (metrics.auc, metrics.ks)}
    results = []
    for seed in range(1, 301):
        values, events = draw(seed, 3000)
        kept = (events == 1) | (np.arange(3000) % 5 == 0)
        scores = Scores.of(values, events, 5 - 4 * events, sampling=True).part(kept)
        covered = [m(scores).low < truth < m(scores).high for m, truth in truths.items()]
        results.append([*covered, metrics.calibration(scores, SCALING, [])["p_value"][0] > 0.05])
    assert (np.mean(results, axis=0) > 0.92).all() and (np.mean(results, axis=0)[:2] < 0.99).all()


def test_calibration_by_grade():
    values, events = draw(0)
    table = metrics.calibration(Scores.of(values, events), SCALING, [0, 500, 580])
    assert table.index.tolist() == [1, 2, 3]
    for grade, (low, high) in enumerate([(0, 500), (500, 580), (580, 999)], 1):
        rows = (values >= low) & (values < high)
        predicted, bad = SCALING.probability(values[rows]).mean(), events[rows].sum()
        p_value = stats.beta.cdf(predicted, bad + 0.5, rows.sum() - bad + 0.5)
        found = table.loc[grade, ["predicted", "rate", "p_value"]].tolist()
        assert found == pytest.approx([predicted, events[rows].mean(), p_value])


def test_gains_and_cutoffs():
    values, events = draw(0)
    scores, cuts = Scores.of(values, events), [490, 520, 550]
    gains, cutoffs = metrics.gains(scores, cuts), metrics.cutoff_table(scores, cuts)
    for place, cut in enumerate(cuts):
        low = values < cut
        stopped = low[events == 1].mean()
        rates = [events[~low].mean(), events[low].mean()]
        expected = [cut, 1 - low.mean(), *rates, stopped, low[events == 0].mean()]
        assert cutoffs.loc[place].tolist() == pytest.approx(expected)
        so_far = gains.loc[place, ["cumulative_share", "cumulative_targets"]].tolist()
        assert so_far == pytest.approx([low.mean(), stopped])
    assert gains["lift"][0] == pytest.approx(events[values < 490].mean() / events.mean())


def test_bands_are_even_and_never_empty():
    assert Scores.of(range(100), [0] * 100).cuts(4) == [25, 50, 75]
    assert Scores.of([1] * 98 + [2, 3], [0] * 100).cuts(10) == [2]
    assert Scores.of([1, 1], [0, 1]).cuts(10) == []


def test_perfect_and_useless_scores():
    apart = metrics.auc(Scores.of([1, 2], [1, 0], [5, 80]))
    assert (apart.value, apart.high) == (1, 1)
    assert apart.low == pytest.approx(stats.binomtest(5, 5).proportion_ci().low)
    assert metrics.auc(Scores.of([2, 1], [1, 0], [5, 80])).high == pytest.approx(1 - apart.low)
    assert metrics.gini(Scores.of([1, 1, 1, 1], [1, 1, 0, 0])).value == 0


def test_psi_is_the_symmetric_divergence():
    before, after = [300, 500, 200, 0], [100, 150, 250, 0]
    expected = stats.entropy(before, after) + stats.entropy(after, before)
    assert shift(before, after).psi == pytest.approx(expected)
    assert shift(before, after).verdict == "large shift"


def test_psi_is_finite_when_a_bin_empties():
    assert shift([50, 50], [100, 0]).psi == pytest.approx(0.5 * np.log(2) + 0.5 * np.log(100))


def test_a_small_sample_is_not_blamed_for_lacking_a_rare_bin():
    assert shift([9990, 10], [20, 0]).psi < 1e-5


def test_chance_exceeds_its_limit_one_time_in_twenty():
    rng = np.random.default_rng(0)
    shifts = [shift(*rng.multinomial([700, 300], [0.1] * 10)) for _ in range(2000)]
    assert np.mean([each.psi > each.chance for each in shifts]) == pytest.approx(0.05, abs=0.02)
