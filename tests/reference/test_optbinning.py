"""Against optbinning 1.0.0's stored results, and an independent optimum on its pre-bins."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from drivers_lib import Scorecard, WoEBinner
from drivers_lib.scorecard.optimal import optimal_starts
from drivers_lib.scorecard.settings import BinSettings

OPTBINNING_AUC = {"adult": 0.9047, "german": 0.7868, "lending_club": 0.7106, "hmeq": 0.9148}


@pytest.fixture(scope="module")
def tables(reference):
    return {name: pd.read_csv(reference / "binning" / f"{name}.csv.gz") for name in OPTBINNING_AUC}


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


def test_held_out_auc_is_level_with_optbinnings(tables):
    aucs = []
    for table in tables.values():
        X, y, training = table.drop(columns="y"), table["y"], table.index % 10 < 7
        card = Scorecard().fit(X[training], y[training])
        aucs.append(roc_auc_score(y[~training], -card.points(X[~training])))
    assert np.mean(aucs) >= np.mean(list(OPTBINNING_AUC.values()))


def test_adults_missing_occupation_and_capital_loss(tables):
    adult = tables["adult"]
    binner = WoEBinner().fit(adult[["occupation", "capital_loss"]], adult["y"])
    occupation = binner.table("occupation").set_index("bin")
    assert occupation.loc["Missing", "woe"] == pytest.approx(1.009, abs=5e-4)
    assert binner.table("capital_loss")["flag"].tolist() == ["", "small"]
