"""Reasons, grades and flags, as the library gives them."""

import numpy as np
import pandas as pd
import pytest

from drivers_lib import DataSpec, DriversError, Scorecard, WoEBinner, load_study, scorecard


def baselines(card):
    return pd.Series({v.name: v.reason.baseline for v in card.model_.variables})


@pytest.mark.parametrize("rule", ["mean", "best", 500])
def test_reasons_rank_the_shortfalls_from_the_baselines(loans, rule):
    X, y = loans
    card = Scorecard(reasons=rule).fit(X, y)
    points, table = card.model_.points_by_variable(X), card.score_rows(X).table
    scores = table["score"]
    near = scores.between(500, scores[scores >= 500].nsmallest(len(X) // 20).max())
    expected = {"mean": points.mean(), "best": points.max(), 500: points[near].mean()}[rule]
    assert baselines(card).to_dict() == pytest.approx(expected.to_dict(), abs=1e-4)
    for row, short in (baselines(card) - points[:200]).iterrows():
        ranked = short[short > 0].sort_values(ascending=False, kind="stable").index.tolist()
        assert table.loc[row, "reason_1":"reason_4"].dropna().tolist() == ranked
    assert table["reason_1"][scores < 500].notna().all()


def test_the_mean_is_of_all_applicants_as_weighted(loans):
    X, y = loans
    for options, weights in [
        ({}, 1.0 + 3 * (X["home"] == "rent")),
        ({"population_rate": 0.02}, None),
    ]:
        card = Scorecard(**options).fit(X, y, weights)
        if weights is None:
            weights = np.where(y, 0.02 / y.mean(), 0.98 / (1 - y.mean()))
        means = np.average(card.model_.points_by_variable(X), axis=0, weights=weights)
        assert baselines(card).to_numpy() == pytest.approx(means, abs=1e-4)


def test_a_rare_best_bin_is_not_everyones_reason():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"saver": rng.random(6000) < 0.1, "a": rng.random(6000), "b": rng.random(6000)}
    )
    y = rng.logistic(size=6000) < 2 * X["a"] + 2 * X["b"] - 3 * X["saver"] - 3

    def commonest(card):
        table = card.fit(X, y).score_rows(X).table.nsmallest(1200, "score")
        return table["reason_1"].value_counts(normalize=True).max()

    assert commonest(Scorecard()) < 0.7 < 0.95 < commonest(Scorecard(reasons="best"))


def test_a_reason_has_its_wording_code_and_the_applicants_own_bin(loans, tmp_path):
    X, y = loans
    codes = X["home"].map({"own": 1, "family": 2, "other": 3, "rent": 4})
    X.assign(home=codes, default=y).to_csv(tmp_path / "loans.csv", index=False)
    labels = {"home": {4: "Tenant"}}
    source = DataSpec(tmp_path / "loans.csv", labels=labels, text=["home"])
    samples = scorecard.split(load_study(source, "default", ["age", "home"], ratings=False), 1)
    design = Scorecard(
        WoEBinner(variables={"age": {"cuts": [30, 50]}}),
        reason_wording={"age": "Short credit history"},
        reason_codes={"age": "R14", "home": 7},
    )
    scorecard.fit(design, samples).save(tmp_path / "model.json")
    rows = pd.DataFrame({"age": [25, 70], "home": [1, 4]})
    table = Scorecard.load(tmp_path / "model.json").score_rows(rows).table
    assert table[["reason_1", "reason_1_code", "reason_1_bin"]].to_numpy().tolist() == [
        ["Short credit history", "R14", "under 30"],
        ["home", "7", "Tenant"],
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reasons": "worst"}, "reasons must be 'mean', 'best' or a score"),
        ({"reasons": 900}, "fewer than 5 training cases score 900"),
        ({"reason_wording": {"aeg": "x"}}, "Did you mean 'age'"),
        ({"reason_codes": {"age": 1, "home": "1"}}, "its own reason code"),
    ],
)
def test_bad_settings_get_one_line(loans, options, message):
    with pytest.raises(DriversError, match=message):
        Scorecard(**options).fit(*loans)


@pytest.mark.parametrize(
    "options",
    [{}, {"grades": [510, 490]}, {"grades": 5, "whole_points": False, "population_rate": 0.1}],
)
def test_the_deployed_grade_is_the_reports(loans, options):
    card = Scorecard(**options).fit(*loans)
    report = scorecard.validate(card, *loans).calibration[:-1]
    weights = pd.Series(card.model_.class_factors[loans[1]])
    counts = weights.groupby(card.score_rows(loans[0]).table["score_grade"]).sum()
    assert report["grade"].astype(int).tolist() == counts.index.tolist()
    assert report["count"].tolist() == pytest.approx(counts.tolist())


def test_the_section_counts_the_first_reasons_of_low_scores(loans):
    card = Scorecard(reasons=500).fit(*loans)
    shown = scorecard.reason_table(scorecard.validate(card, *loans)).tables["reasons"].frame
    low = card.score_rows(loans[0]).table.query("score < 500")
    expected = low["reason_1"].value_counts(normalize=True).to_dict()
    assert shown.set_index("wording")["first"].to_dict() == pytest.approx(expected)
