"""Against optbinning 1.0.0's stored results, and an independent optimum on its pre-bins."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from drivers_lib import Scorecard, WoEBinner, read_table
from drivers_lib.scorecard.optimal import optimal_starts
from drivers_lib.scorecard.settings import BinSettings

SETS = ("adult", "german", "lending_club", "hmeq")


@pytest.fixture(scope="module")
def tables(reference):
    return {name: pd.read_csv(reference / "binning" / f"{name}.csv.gz") for name in SETS}


@pytest.fixture(scope="module")
def runs(reference):
    pairs = json.loads((reference / "binning" / "optbinning.json").read_text())["pairs"]
    return [pair | run for pair in pairs for run in pair["runs"]]


def test_the_optimum_on_the_same_pre_bins(runs):
    for run in runs:
        fine = np.c_[run["prebin_nonevent"], run["prebin_event"]].astype(float)
        totals = np.array([run["n"] - run["n_event"], run["n_event"]], dtype=float)
        settings = BinSettings(trend=run["trend_resolved"] or "none")
        starts = optimal_starts(fine, totals, settings, run["min_bin_rows"])
        extra = [counts for counts in run["extra_bins"].values() if all(counts)]
        good, bad = (np.vstack([np.add.reduceat(fine, [0, *starts]), *extra]) / totals).T
        assert (good - bad) @ np.log(good / bad) == pytest.approx(run["dp_iv"], abs=1e-10)


def test_iv_is_at_least_optbinnings(runs, tables):
    ours, theirs = [], []
    for run in runs:
        if run["dtype"] == "numerical":
            table = tables[run["dataset"]]
            binner = WoEBinner(trend=run["trend_resolved"] or "none")
            ours.append(binner.fit(table[[run["variable"]]], table["y"]).iv_.iloc[0])
            theirs.append(run["iv"])
            assert not binner.breaches_
            assert ours[-1] >= 0.98 * theirs[-1] - 1e-12, (run["variable"], run["trend"])
    assert sum(ours) >= sum(theirs)


@pytest.mark.parametrize(("method", "least"), [("joint", 0.841), ("woe", 0.834)])
def test_held_out_auc(tables, method, least):
    """optbinning's scorecard has a mean of 0.831 on these folds."""
    aucs = []
    for table in tables.values():
        X, y = table.drop(columns="y"), table["y"]
        folds, log_odds = np.random.default_rng(1).permutation(len(y)) % 5, np.zeros(len(y))
        for held in (folds == fold for fold in range(5)):
            card = Scorecard(fit_method=method).fit(X[~held], y[~held])
            log_odds[held] = logit(card.predict_proba(X[held])[:, 1])
            aucs.append(roc_auc_score(y[held], log_odds[held]))
        slope = LogisticRegression(C=1e9).fit(log_odds[:, None], y).coef_.item()
        assert method == "woe" or 0.85 < slope < 1.15
    assert np.mean(aucs) >= least


def test_zip_codes_do_no_harm(reference):
    table = read_table(reference / "real/loans/lending_club_raw.csv.gz")
    bad, held, aucs = table.pop("loan_status") == "Charged Off", np.arange(len(table)) % 3 == 0, []
    for X in (table, table.drop(columns="zip_code")):
        aucs.append(
            roc_auc_score(bad[held], -Scorecard().fit(X[~held], bad[~held]).points(X[held]))
        )
    assert aucs[0] > aucs[1] - 0.002


def test_adults_missing_occupation_and_capital_loss(tables):
    adult = tables["adult"]
    binner = WoEBinner().fit(adult[["occupation", "capital_loss"]], adult["y"])
    occupation = binner.table("occupation").set_index("bin")
    assert occupation.loc["Missing", "woe"] == pytest.approx(1.009, abs=5e-4)
    assert binner.table("capital_loss")["flag"].tolist() == ["", "small"]
