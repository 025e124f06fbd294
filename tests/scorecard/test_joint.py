"""The joint fit, on simulated applicants whose true log-odds are known."""

from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

from drivers_lib import DriversError, Scorecard, WoEBinner, scorecard
from drivers_lib.scorecard.against_woe import against_woe
from drivers_lib.scorecard.binner import LeakageWarning
from drivers_lib.scorecard.counts import Outcomes
from drivers_lib.scorecard.evidence import shape_of
from drivers_lib.scorecard.joint import shaping
from drivers_lib.scorecard.joint.smoother import Smoother
from drivers_lib.scorecard.joint.terms import FineTerm
from drivers_lib.scorecard.settings import BinSettings


def applicants(rows, seed=0, base=-1.5):
    """`echo` follows `line` and has no effect of its own; `valley` falls and then rises."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 4)), columns=["line", "valley", "weak", "echo"])
    X["echo"] = 0.7 * X["echo"] + np.tanh(2 * X["line"])
    X["job"] = rng.choice(list("abcdef"), rows)
    truth = base + X["line"] + 0.5 * (X["valley"] ** 2).clip(0, 4) + 0.25 * X["weak"]
    truth += 0.7 * X["job"].isin(["a", "b"])
    return X, (rng.random(rows) < expit(truth)).astype(int), truth


def held_out_auc(card, base=-1.5):
    X, y, _ = applicants(30_000, 99, base)
    return roc_auc_score(y, -card.points(X))


@pytest.fixture(scope="module")
def card():
    return Scorecard().fit(*applicants(6000)[:2])


def regular_points(card, name):
    [variable] = [each for each in card.model_.variables if each.name == name]
    return variable.points[: variable.bins.regular]


@pytest.mark.parametrize("coupled", [400, 4])
def test_the_smoother_finds_the_penalised_optimum(monkeypatch, coupled):
    monkeypatch.setattr("drivers_lib.scorecard.joint.smoother.MOST_COUPLED", coupled)
    X, y, _ = applicants(500)
    binner, weights = WoEBinner(), np.random.default_rng(0).uniform(1, 2, 500)
    outcomes = Outcomes(y.to_numpy() == 1, weights)
    smoother = Smoother(outcomes)
    for name, evidence in binner.fit(X[["line", "valley", "job"]], y).evidence_.items():
        term = FineTerm.of_counts(binner.count(X[name], outcomes), evidence.bins, X[name])
        smoother.add(term, forced=False)
    smoother.run(60)
    effects = smoother.effects.values()
    design = np.hstack([np.ones((500, 1)), *(e.term.basis[e.term.codes] for e in effects)])
    ridges = np.hstack([0, *(e.ridges[e.term.blocks] for e in effects)])

    def loss(coef):
        eta = design @ coef
        value = weights @ (np.logaddexp(0, eta) - y * eta) + ridges @ coef**2 / 2
        return value, (weights * (expit(eta) - y)) @ design + ridges * coef

    best = minimize(loss, np.zeros(len(ridges)), jac=True, method="BFGS").x
    ours = np.hstack([smoother.intercept, *(e.coef for e in effects)])
    assert design @ ours == pytest.approx(design @ best, abs=2e-3)


@pytest.mark.parametrize("seed", range(20))
def test_compression_is_the_best_of_all_partitions(seed):
    rng = np.random.default_rng(seed)
    values, weights, sizes = rng.uniform(0.1, 0.5, 9).cumsum(), *rng.uniform(1, 30, (2, 9))

    def cost(starts):
        parts = [slice(*ends) for ends in pairwise([*starts, 9])]
        means = (np.average(values[part], weights=weights[part]) for part in parts)
        errors = sum(weights[p] @ (values[p] - m) ** 2 for p, m in zip(parts, means, strict=True))
        return errors + 0.2 * len(parts) if min(sizes[p].sum() for p in parts) >= 25 else np.inf

    every = [[0, *cuts] for count in range(4) for cuts in combinations(range(1, 9), count)]
    found = shaping._compress(values, weights, sizes, BinSettings(max_bins=4), 25, forced=False)
    assert found == min(every, key=cost)


def test_it_is_near_the_truth_calibrated_and_ahead_of_the_classic_card(card):
    X, y, truth = applicants(30_000, 99)
    classic = Scorecard(fit_method="woe").fit(*applicants(6000)[:2])
    assert held_out_auc(classic) < held_out_auc(card) > roc_auc_score(y, truth) - 0.008
    slope = LogisticRegression(C=1e9).fit(logit(card.predict_proba(X)[:, 1:]), y).coef_.item()
    assert 0.9 < slope < 1.1


def test_it_is_readable_and_says_why(card):
    assert shape_of(regular_points(card, "line")) == "descending"
    assert shape_of(regular_points(card, "valley")) == "peak"
    for variable in card.model_.variables:
        assert variable.bins.regular <= 10
        assert variable.counts[: variable.bins.regular].sum(axis=1).min() >= 60
        assert all(cut == round(cut, 2) for cut in variable.bins.cuts)
        assert card.binner_.evidence_[variable.name].bins == variable.bins
    echo = card.model_.selection_log().set_index("variable").loc["echo"]
    assert not echo["selected"] and echo["reason"].endswith("It overlaps most with line.")


@pytest.mark.parametrize("seed", range(6))
def test_the_users_constraints_hold(seed):
    X, y, _ = applicants(1500, seed)
    rng = np.random.default_rng(seed)
    X.loc[rng.random(1500) < 0.05 + 0.1 * y, "line"] = -9
    X.loc[rng.random(1500) < 0.1, "valley"] = np.nan
    own = {
        "line": {"special_codes": [-9], "max_bins": 3},
        "valley": {"trend": "ascending", "missing": "nearest"},
        "weak": {"cuts": [-1, 0.5]},
        "job": {"groups": [["a", "b"], ["c"], ["d", "e", "f"]]},
    }
    binner = WoEBinner(min_bin_share=0.12, variables=own)
    card = Scorecard(binner, include=["echo", "weak", "valley"]).fit(X, y)
    found = {variable.name: variable for variable in card.model_.variables}
    assert found["line"].bins.regular <= 3
    assert found["line"].counts[found["line"].bins.regular].sum() == (X["line"] == -9).sum()
    assert shape_of(regular_points(card, "valley")) == "descending"
    assert found["valley"].bins.missing_bin is not None and found["echo"].bins.regular > 1
    assert found["weak"].bins.cuts == (-1, 0.5) and found["job"].bins.regular == 3
    assert np.corrcoef(found["job"].points, found["job"].woe)[0, 1] > 0.99
    for name in ("line", "valley", "echo"):
        counts = pd.crosstab(found[name].bins.assign(X[name]), y)
        assert (found[name].counts[counts.index] == counts).all(axis=None)
        assert counts[: found[name].bins.regular].sum(axis=1).min() >= 180


def test_cuts_stay_round_beside_popular_amounts():
    rng = np.random.default_rng(0)
    income = rng.lognormal(11, 0.5, 30_000).round()
    income = np.where(rng.random(30_000) < 0.6, income.round(-3), income)
    y = rng.logistic(size=30_000) < 10 - np.log(income)
    [variable] = Scorecard().fit(pd.DataFrame({"income": income}), y).model_.variables
    assert variable.bins.regular > 5 and all(cut % 100 == 0 for cut in variable.bins.cuts)


def test_under_a_tenth_of_noise_variables_stay():
    kept = []
    for seed in range(15):
        X, y, _ = applicants(1500, seed)
        rng = np.random.default_rng(100 + seed)
        noise = {f"n{i}": rng.normal(size=1500) for i in range(8)}
        noise |= {f"n{size}": rng.integers(size, size=1500).astype(str) for size in (9, 40, 600)}
        names = Scorecard().fit(X.assign(**noise), y).model_.names
        kept += [name in names for name in noise]
    assert np.mean(kept) <= 0.1


def test_copies_of_a_many_valued_category_do_not_upset_the_fit():
    rng = np.random.default_rng(0)
    place = rng.integers(180, size=16_000)
    X = pd.DataFrame({f"by_{size}": (place // size).astype(str) for size in (1, 2, 3)})
    X = X.assign(again=X["by_1"] + "x", more=X["by_1"] + "y")
    truth = rng.normal(size=180)[place] - 1
    y = rng.random(16_000) < expit(truth)
    card = Scorecard().fit(X[:10_000], y[:10_000])
    best = log_loss(y[10_000:], expit(truth[10_000:]))
    assert log_loss(y[10_000:], card.predict_proba(X[10_000:])) < best + 0.015
    assert len({"by_1", "again", "more"} & set(card.model_.names)) == 1


def test_many_candidates_are_admitted_while_they_help():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(2, size=(4000, 130))).add_prefix("v")
    y = rng.random(4000) < expit(0.5 * (X.iloc[:, -55:] - 0.5).sum(axis=1))
    names = set(Scorecard().fit(X, y).model_.names)
    assert len(names & set(X.columns[-55:])) >= 54 and len(names) <= 62


@pytest.mark.parametrize("method", ["joint", "woe"])
@pytest.mark.parametrize("size", [1, 2, 3])
def test_max_variables_gives_the_best_card_of_that_size(method, size):
    X, y, _ = applicants(3000)

    def loss(names):
        card = Scorecard(fit_method=method, whole_points=False).fit(X[list(names)], y)
        return log_loss(y, card.predict_proba(X))

    card = Scorecard(fit_method=method, max_variables=size).fit(X, y)
    assert set(card.model_.names) == set(min(combinations(X, size), key=loss))
    assert "size" in card.model_.selection_log()["step"].tolist()


def test_the_ladder_ends_at_the_cards_gini():
    result = scorecard.example()
    assert set(result.ladder["variable"]) == set(result.model.names)
    assert result.ladder["gini"].iloc[-1] == pytest.approx(result.main.gini.value, abs=0.005)


def test_the_classic_fits_settings_choose_it(loans):
    for design in (Scorecard(min_iv=0.02), Scorecard(WoEBinner(measure="iv"))):
        assert design.fit(*loans).model_ == Scorecard(fit_method="woe").fit(*loans).model_
        with pytest.raises(DriversError, match=r"The joint fit has no (min_iv|measure)"):
            design.set_params(fit_method="joint").fit(*loans)


def test_aggregated_rows_give_the_same_card(loans):
    X, y = loans
    rows = X[["home"]].assign(decade=X["age"] // 10, y=y)
    cells = rows.value_counts().reset_index()
    whole = Scorecard().fit(rows[["home", "decade"]], y).model_
    short = Scorecard().fit(cells[["home", "decade"]], cells["y"], cells["count"]).model_
    pd.testing.assert_frame_equal(whole.points_table(), short.points_table())


@pytest.mark.parametrize("method", ["joint", "woe"])
def test_a_sample_of_the_goods_gives_about_the_card_of_all(method):
    X, y, _ = applicants(40_000, base=-5)
    drawn = (y == 1) | (X.index % 30 == 0)
    whole = Scorecard(fit_method=method).fit(X, y)
    design = Scorecard(fit_method=method, weight_kind="sampling")
    card = design.fit(X[drawn], y[drawn], np.where(y[drawn], 1, 30))
    assert set(card.model_.names) >= {"line", "valley", "job"}
    assert held_out_auc(card, -5) > held_out_auc(whole, -5) - 0.01
    assert card.predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), rel=0.1)


@pytest.mark.parametrize("method", ["joint", "woe"])
def test_repeated_customers_add_no_evidence(method):
    rng, ids = np.random.default_rng(0), np.arange(400).repeat(12)
    X, y = pd.DataFrame(rng.normal(size=(400, 20))[ids]), (rng.random(400) < 0.3)[ids]
    assert len(Scorecard(fit_method=method).fit(X, y, groups=ids).model_.variables) <= 2


def test_the_variable_that_takes_the_credit_is_named():
    rng = np.random.default_rng(0)
    a, job = rng.normal(size=8000), rng.choice(list("pqr"), 8000)
    X = pd.DataFrame({"a": a + 1.5 * (job == "p"), "job": job, "b": rng.normal(size=8000)})
    y = rng.logistic(size=8000) < X["a"] + X["b"] - 0.7 * (job == "p") + 1.0 * (job == "q") - 1
    table = against_woe(Scorecard(include=["job"]).fit(X, y).model_, X, np.ones(8000))
    assert table[["variable", "rival"]].drop_duplicates().to_numpy().tolist() == [["job", "a"]]


def test_a_variable_that_marks_nearly_all_of_a_rare_outcome_is_a_leak():
    rng = np.random.default_rng(0)
    y = rng.random(20_000) < 0.03
    X = pd.DataFrame({"calls": rng.random(20_000) < np.where(y, 0.88, 0.05)}).astype(int)
    with pytest.warns(LeakageWarning):
        [decision] = Scorecard().fit(X, y).model_.selection
    assert decision.leak and 3.5 < decision.iv < 5.5


def test_each_column_is_counted_once(monkeypatch):
    counted, count = [], WoEBinner.count
    monkeypatch.setattr(WoEBinner, "count", lambda *a: counted.append(a[1].name) or count(*a))
    X = pd.DataFrame({"a": np.arange(200), "b": np.arange(200) % 7})
    Scorecard().fit(X, X["a"] % 3 == 0)
    assert sorted(counted) == ["a", "b"]


@pytest.mark.parametrize("fit", ["joint", "woe"])
def test_a_box_that_was_only_ticked_or_blank_does_not_take_a_zero_for_a_tick(fit):
    X, y, _ = applicants(4000)
    X["owner"] = np.where(X.pop("line") < 0, 1.0, np.nan)
    card = Scorecard(fit_method=fit).fit(X, y)
    new = X.iloc[[0, 0, 0]].assign(owner=[1, 0, np.nan])
    scored = card.score_rows(new)
    ticked, zero, blank = card.points(new)
    assert ticked > zero > blank
    assert scored.unseen[scored.unseen > 0].to_dict() == {"owner": 1}
