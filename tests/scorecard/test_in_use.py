"""Statuses, time, decisions and monitoring, on simulated loans, checked on the raw rows."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import fisher_exact
from sklearn.metrics import roc_auc_score

from drivers_lib import DataSpec, DriversError, Scorecard, load_study, scorecard, show
from drivers_lib.core.records import LIGHTS
from drivers_lib.export.slides.story import story
from drivers_lib.scorecard.metrics import Scores
from drivers_lib.scorecard.sections.card import deciders

PREDICTORS = ["debt", "age", "home"]
MONTHS = [f"{month:%b %Y}" for month in pd.date_range("2023-01-01", periods=12, freq="MS")]


def book(rows=12_000, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"debt": rng.normal(size=rows).round(2), "age": rng.integers(18, 70, rows)}
    )
    table["home"], table["month"] = rng.choice(["own", "rent"], rows), np.arange(rows) % 12 + 1
    table["opened"] = [f"2023/{month}/15" for month in table["month"]]
    table["chance"] = expit(table["debt"] + 0.7 * (table["home"] == "rent") - table["age"] / 25)
    table["draw"] = rng.random(rows)
    return table.assign(risk=np.where(table["draw"] < table["chance"], "bad", "good"))


def with_odds(table, factor):
    return table.assign(risk=np.where(table["draw"] < table["chance"] * factor, "bad", "good"))


@pytest.fixture
def run(run_notebook, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(table, **values):
        table.to_csv("loans.csv", index=False)
        usual = {"target": "risk", "target_category": "bad", "predictors": PREDICTORS}
        report = run_notebook("scorecard", data="loans.csv", challengers=False, **usual | values)
        (tmp_path / "model.json").write_text(report.files["model.json"], encoding="utf-8")
        return report

    return run


@pytest.fixture
def judge(tmp_path):
    def judge(table, keep=(), study=None, cutoffs=(), **settings):
        table.to_csv(tmp_path / "loans.csv", index=False)
        options = {"keep": keep, "ratings": False} | (study or {})
        loaded = load_study(tmp_path / "loans.csv", "risk", PREDICTORS, **options)
        samples = scorecard.split(loaded, **{"target_category": "bad"} | settings)
        return scorecard.validate(scorecard.fit(Scorecard(), samples), samples, cutoffs=cutoffs)

    return judge


def monitored(card, table, tmp_path, **settings):
    table.to_csv(tmp_path / "new.csv", index=False)
    return scorecard.monitor(card, DataSpec(tmp_path / "new.csv", date="opened", **settings))


def test_statuses_and_the_waterfall(run, run_notebook):
    table = book(3000).assign(wt=1.5)
    table.loc[::3, "risk"] = table["risk"].map({"bad": "Default", "good": "Paid early"})
    table.loc[:99, "risk"], table.loc[100:119, "risk"] = "Current", None
    table.loc[120:124, "wt"], table.loc[125:131, "opened"] = 0, None
    table["region"] = ["north"] * 2900 + ["south"] * 100
    settings = {"weight": "wt", "filter": {"region": "north"}, "date": "opened"}
    report = run(table, target_category=["BAD", "default"], indeterminate="Current", **settings)
    steps = report.tables["waterfall"]
    assert steps["rows"][:6].tolist() == [3000, 100, 20, 5, 100, 7]
    assert steps["rows"][6:].sum() == 2768 and len(steps) == 9
    known = table[132:2900]
    rates = known["risk"].isin(["bad", "Default"]).groupby(known["month"]).mean()
    assert report.tables["periods"]["target_rate"].tolist() == pytest.approx(rates.tolist())
    again = run_notebook("monitoring", data="loans.csv", model="model.json").tables["samples"]
    assert again["targets"][1] == table["risk"].isin(["bad", "Default"]).sum()
    assert again["no_outcome"][1] == 120


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, r"List the bad ones, as in target_category: \[bad\]"),
        ({"target_category": ["bad", "Defualt"]}, "lists 'Defualt'"),
        ({"indeterminate": ["bad"]}, "Both target_category and indeterminate"),
        ({"indeterminate": "late", "out_of_time": "2023-05"}, "out_of_time needs date"),
    ],
)
def test_mistakes_name_the_setting(judge, settings, message):
    with pytest.raises(DriversError, match=message):
        judge(book(600).assign(risk=["bad", "good", "late"] * 200), **settings)


@pytest.mark.parametrize(("start", "first"), [(None, 11), ("2023-07", 7), ("2023-06-16", 7)])
def test_the_latest_periods_are_out_of_time(judge, start, first):
    table = book()
    result = judge(table, study={"date": "opened"}, out_of_time=start)
    training, hold_out, latest = (table.loc[s.X.index - 2] for s in result.samples.apart)
    assert max(training["month"].max(), hold_out["month"].max()) == first - 1
    assert len(latest) == (13 - first) * 1000 and result.main.name == "Out of time"
    table["score"] = result.card.points(table)
    areas = [roc_auc_score(t["risk"] == "good", t["score"]) for _, t in table.groupby("month")]
    assert result.periods["period"].tolist() == MONTHS
    assert result.periods["gini"].tolist() == pytest.approx(2 * np.array(areas) - 1)
    assert set(result.periods["light"]) == {"", "green"} and result.timeline.reversals.empty
    assert judge(table, study={"date": "opened"}, holdout=0.3).main.random


def test_young_loans_are_no_bad_calibration(run):
    table = book(24_000)
    report = run(with_odds(table, table["month"].map({11: 0.7, 12: 0.4}).fillna(1)), date="opened")
    assert report.names["result"].young == MONTHS[-2:]
    assert "falls away" in report.summary and "too high" not in report.summary
    assert "Before Nov 2023, the predicted bad rate comes true" in report.html


def test_young_loans_do_not_flatter_the_cut_offs(judge):
    table = book(24_000)
    table = with_odds(table, table["month"].map({11: 0.5, 12: 0.3}).fillna(1))
    result = judge(table, study={"date": "opened"}, cutoffs=[530])
    rows = table.loc[result.samples.held_out[0].X.index - 2]
    accepted = rows[result.card.points(rows) >= 530]
    assert result.cutoffs["accepted_rate"][0] == pytest.approx((accepted["risk"] == "bad").mean())
    assert (
        scorecard.summary(result).exhibits[1].level.value == f"{(rows['risk'] == 'bad').mean():.1%}"
    )


def test_periods_whose_goods_are_still_current_raise_no_alarm(judge, tmp_path):
    table = book(24_000)
    is_open = (table["risk"] == "good") & (table["month"] > 10) & (table.index % 5 > 1)
    table.loc[is_open, "risk"] = "Current"
    result = judge(table, study={"date": "opened"}, indeterminate="Current")
    for each in (result, monitored(result.card, table, tmp_path)):
        assert each.young == MONTHS[-2:] and set(each.periods["light"]) <= {"", "green"}
        assert each.forecast == "in line"
        assert "of the cases are still undecided" in scorecard.summary(each)._repr_html_()


def test_twelve_held_out_months_are_all_judged_and_the_last_is_pointed_out(run):
    table = book(24_000).assign(part=lambda rows: rows["month"].where(rows.index >= 6000, 0))
    table = with_odds(table, np.where(table["part"] == 12, 0.5, 1))
    report = run(table, sample="part", training_values=0)
    assert len(report.tables["periods"]) == 12 and len(report.names["result"].main.X) == 18_000
    assert "in part 12" in report.summary


def test_bins_that_swap_places_are_found(judge):
    table = book()
    table.loc[table["month"] == 12, "debt"] *= -1
    result = judge(table, study={"date": "opened"})
    assert result.timeline.reversals[["variable", "period"]].to_numpy().tolist() == [
        ["debt", "Dec 2023"]
    ]
    assert "Dec 2023 is red: it ranks less well" in scorecard.summary(result)._repr_html_()


def test_a_customer_stays_in_one_sample_and_noise_gets_no_gini(run):
    table = book(500).assign(risk=lambda rows: rows["risk"].to_numpy()[::-1], customer=range(500))
    report = run(
        table.loc[table.index.repeat(12), [*PREDICTORS, "risk", "customer"]], predictors=["*"]
    )
    samples, result = report.names["samples"], report.names["result"]
    assert "customer" not in samples.study.X and not set(samples.training.ids) & set(
        samples.main.ids
    )
    assert not result.is_usable and result.main.known.size == pytest.approx(150, rel=0.01)
    assert "6,000 rows are 500 cases" in report.html


def test_weights_count_cases_only_in_a_table_of_counts(judge):
    table = book(6000).assign(debt=lambda t: t["debt"].round(), age=lambda t: t["age"] // 20)
    drawn = table.assign(wt=np.where(table["risk"] == "bad", 1, 30))
    cells = table.value_counts([*PREDICTORS, "risk"]).reset_index(name="wt")
    kinds = [judge(each, study={"weight": "wt"}).samples.weight_kind for each in (drawn, cells)]
    assert kinds == ["sampling", "frequency"]


def test_bands_in_words_keep_their_order(judge):
    table = book(6000)
    years = ["< 1 year", "1 year", "2 years", "9 years", "10+ years", "other"]
    table["age"] = np.array(years)[((table["age"] - 18) // 9)]
    bins = judge(table).binner.evidence_["age"].bins
    assert [band for group in bins.groups for band in group] == years[:-1]
    assert [special.code for special in bins.special] == ["other"]


def test_swap_sets_are_those_of_the_rows(judge):
    table = book().assign(old=lambda rows: rows["debt"] + rows.index * 1e-9)
    result = judge(table, keep=["old"], benchmark_score="old", cutoffs=[530])
    rows = table.loc[result.main.X.index - 2]
    bad, new = rows["risk"] == "bad", result.card.points(rows) >= 530
    old = rows["old"].rank() <= new.sum()
    swaps, found = result.incumbent.swaps.iloc[0], result.incumbent
    assert swaps["swapped"] == pytest.approx((new & ~old).sum())
    assert swaps["rate_out"] == pytest.approx(bad[old & ~new].mean())
    assert swaps["targets_saved"] == pytest.approx(bad[old].sum() - bad[new].sum())
    gain = result.main.gini.value - (2 * roc_auc_score(bad, rows["old"]) - 1)
    assert found.is_turned and found.gain.value == pytest.approx(gain) and found.gain.low > 0


def test_protected_columns_are_screened_and_never_predict(run):
    table = book().assign(
        wt=np.linspace(1, 2, 12_000), grade=lambda t: t["debt"].round().map("G{:+}".format)
    )
    table["sex"] = np.where((table["home"] == "rent") ^ (table.index % 10 == 0), "F", "M")
    table.loc[:3, "sex"] = "Rare"
    settings = {"protected": ["sex", "older"], "derive": {"older": {"from": "age", "bands": [40]}}}
    report = run(table, predictors=[*PREDICTORS, "sex"], weight="wt", cutoffs=[530], **settings)
    card, rows = report.names["card"], table.loc[report.names["samples"].main.X.index - 2]
    assert card.model_.columns == ("debt", "home") and "Rare" not in report.html
    accepted = ((card.points(rows) >= 530) * rows["wt"]).groupby(rows["sex"]).sum()
    accepted /= rows["wt"].groupby(rows["sex"]).sum()
    found = report.tables["fairness_acceptance"].set_index("group").loc["F"]
    assert found["ratio"] == pytest.approx(accepted["F"] / accepted["M"]) and found["flagged"]
    assert report.tables["proxies"].iloc[0]["auc"] == pytest.approx(0.9, abs=0.02)
    assert f"“sex: F” ({(rows['sex'] == 'F').sum():,} cases) is accepted" in report.summary


def test_reject_inference_nears_the_truth_of_all_applicants(run):
    """The old policy knew something that the predictors don't."""
    rng, table = np.random.default_rng(5), book(20_000)
    hidden = rng.normal(size=20_000)
    chance = expit(np.log(table["chance"] / (1 - table["chance"])) + 0.6 * hidden)
    table["risk"] = np.where(table["draw"] < chance, "bad", "good")
    declined = table["debt"] + hidden > 0.8
    table.loc[declined, PREDICTORS].to_csv("declined.csv", index=False)
    plain = run(table[~declined])
    report = run(table[~declined], rejects="declined.csv")
    truth = (table["risk"] == "bad").mean()
    before, after = (r.names["card"].predict_proba(table)[:, 0].mean() for r in (plain, report))
    assert abs(after - truth) < abs(before - truth) / 2
    assert report.tables["rejects"]["declined_score"][1:].is_monotonic_decreasing
    assert report.tables["samples"]["count"].equals(plain.tables["samples"]["count"])
    logs = (each.tables["selection"].set_index("variable")["reason"] for each in (plain, report))
    assert next(logs).to_dict() == next(logs).to_dict()


def test_monitoring_names_the_variables_behind_each_alarm(judge, tmp_path):
    card, table = judge(book()).card, book(24_000, 1)
    table.loc[table["month"] == 4, "home"] = table["home"].map({"own": "rent", "rent": "own"})
    table.loc[table["month"] == 7, ["debt", "risk"]] = table.assign(
        debt=table["debt"] + 1, risk=None
    )
    table = pd.concat([table[table["month"] != 9], with_odds(table[table["month"] == 9], 1.6)])
    result = monitored(card, table, tmp_path)
    assert "3 of 12 periods raised an alarm" in scorecard.summary(result).exhibits[1].headline
    periods = result.periods.set_index("period")
    alarms = periods[periods["light"] != "green"]
    assert alarms.index.tolist() == ["Apr 2023", "Jul 2023", "Sep 2023"]
    assert alarms["behind"][:2].tolist() == ["home", "debt"]
    assert (alarms["stability"]["Jul 2023"], alarms["forecast"]["Sep 2023"]) == ("red", "red")


@pytest.mark.parametrize("has_test", [True, False])
def test_a_stable_population_seldom_raises_an_alarm(judge, tmp_path, has_test):
    alarms = 0
    for seed in range(20):
        card = judge(book(900, seed), holdout=0.3 * has_test).card
        result = monitored(card, book(2400, 100 + seed), tmp_path, period="quarter")
        alarms += {result.check.light, *result.periods["light"]} != {"green"}
    assert alarms <= 1


CODED = {"labels": {"risk": {0: "Paid", 1: "Charged off", 2: "Default", 3: "Current"}}}


def with_coded_statuses(table):
    bad = np.where(table["month"] == 1, 2, 1)
    return table.assign(risk=np.where(table["age"] == 30, 3, bad * (table["risk"] == "bad")))


def test_statuses_may_be_labelled_codes(judge):
    table = with_coded_statuses(book(2000))
    result = judge(table, study=CODED, target_category=[1, "Default"], indeterminate=3)
    assert result.sizes["targets"].sum() == table["risk"].isin([1, 2]).sum()
    assert "“risk: Charged off or Default”" in scorecard.summary(result)._repr_html_()


def test_a_filter_excuses_an_absent_status_but_no_slip(judge, tmp_path):
    table, study = with_coded_statuses(book(2000)), CODED | {"filter": {"month": {"min": 2}}}
    with pytest.raises(DriversError, match="indeterminate lists 'Curent'"):
        judge(table, study=study, target_category=[1, 2], indeterminate="Curent")
    card = judge(table, study=study, target_category=[1, "Default"], indeterminate=3).card
    assert monitored(card, table, tmp_path).sizes["targets"][1] == table["risk"].isin([1, 2]).sum()


def test_a_period_that_is_partly_out_of_time_is_judged_in_that_part(judge):
    result = judge(book(3000), study={"date": "opened", "period": "quarter"}, out_of_time="2023-09")
    assert result.periods[["period", "rows", "light"]][2:].to_numpy().tolist() == [
        ["2023 Q3", 500, ""],
        ["Rest of 2023 Q3", 250, "green"],
        ["2023 Q4", 750, "green"],
    ]


@pytest.mark.parametrize("names", [["AAA", "AA", "A", "BBB", "BB"], ["Low", "Medium", "High"]])
def test_grades_in_use_rank_by_their_risk_whatever_their_names(judge, names):
    table = book(4000).assign(old=lambda rows: pd.qcut(rows["debt"], len(names), names))
    result = judge(table, keep=["old"], benchmark_score="old")
    rows = table.loc[result.main.X.index - 2]
    area = roc_auc_score(rows["risk"] == "bad", rows["old"].cat.codes)
    assert result.incumbent.ginis["gini"][0] == pytest.approx(2 * area - 1)


def test_one_bad_in_a_tiny_grade_does_not_reorder_the_grades(judge):
    table = with_odds(book(6000), 0.05)
    table["old"] = pd.qcut(table["debt"], 5, [*"ABCDE"]).astype(str)
    tiny = judge(table).samples.training.X.index - 2
    table.loc[tiny[table.loc[tiny, "risk"] == "bad"][0], "old"] = "B2"
    assert not judge(table, keep=["old"], benchmark_score="old").incumbent.is_reordered


def test_the_first_screen_warns_of_repayments_and_the_limits_of_protected_columns(judge):
    result = judge(book(3000), study={"labels": {"debt": "Paid principal", "home": "Married"}})
    cautions = [each for each in scorecard.summary(result).exhibits if type(each) is show.Caution]
    assert "Paid principal, which may be known only after lending" in cautions[0].words
    limits = scorecard.limits(result).tables["limits"].frame.set_index("limit")["meaning"]
    assert limits["Protected variables"].startswith("The scorecard uses Married,")
    assert "Hindsight" not in set(
        scorecard.limits(judge(book(3000))).tables["limits"].frame["limit"]
    )


def test_a_failed_hold_out_is_on_the_first_screen_and_chance_is_never_green(judge, tmp_path):
    table, study = book(4000), {"date": "opened"}
    result = judge(table, study=study)
    rows = next(sample for sample in result.others if sample.random).X.index - 2
    assert "though" not in " ".join(scorecard.summary(result).exhibits[1].points)
    for column in PREDICTORS:  # the outcomes stay, and so does the split
        table.loc[rows, column] = table.loc[rows, column].sample(frac=1, random_state=0).to_numpy()
    result = judge(table, study=study)
    assert "On the random hold-out, though" in " ".join(
        scorecard.summary(result).exhibits[1].points
    )

    later = book(2000, 1).assign(opened="2024/1/15")
    later["risk"] = later["risk"].sample(frac=1, random_state=1).to_numpy()
    findings = scorecard.summary(monitored(result.card, later, tmp_path)).exhibits[1]
    assert "no better than chance" in findings.headline and "green" not in " ".join(findings.points)


@pytest.mark.parametrize("words", [("yes", "no"), ("Y", "N"), ("t", "f")])
def test_yes_and_no_score_alike_as_booleans(engines, words):
    table = book(3000)
    X = pd.DataFrame({"rents": np.where(table["home"] == "rent", *words), "debt": table["debt"]})
    card = Scorecard(target_category="bad").fit(X, table["risk"])
    expected = card.points(pd.DataFrame({"rents": words, "debt": 0.0})).tolist()
    rows = [{"id": n, "rents": rents, "debt": 0.0} for n, rents in enumerate([True, False])]
    assert expected[0] < expected[1] and card.points(pd.DataFrame(rows)).tolist() == expected
    found = engines["in_duckdb"](card, rows, {"rents": "BOOLEAN", "debt": "DOUBLE"})
    assert found["score"].tolist() == expected


@pytest.mark.parametrize("codes", [{"missing_codes": [-999]}, {"special_codes": {"old": [-999]}}])
def test_a_code_is_no_score_in_use(judge, codes):
    table = book(2000).assign(old=lambda rows: rows["debt"].where(rows.index % 4 > 0, -999))
    result = judge(table, keep=["old"], study=codes, benchmark_score="old")
    assert len(result.incumbent.theirs.values) == ((result.main.X.index - 2) % 4 > 0).sum()


def test_declined_applicants_add_to_the_population_rate(judge, tmp_path):
    table, samples = book(3000, 1), judge(book(3000)).samples
    table.loc[table["debt"] > 0, PREDICTORS].to_csv(tmp_path / "declined.csv", index=False)
    card = scorecard.fit(Scorecard(population_rate=0.03), samples)
    found = scorecard.infer_rejects(card, samples, tmp_path / "declined.csv", 4)
    scores = found.table["declined_score"]
    assert scores[1] == pytest.approx(scores[0], abs=2) and scores[3] < scores[0] - 15
    assert scorecard.validate(found.card, samples).main.known.rate == pytest.approx(0.03, rel=0.01)


def test_a_rate_that_holds_while_scores_fall_is_not_called_young(judge, tmp_path):
    card, table = judge(book()).card, book(12_000, 1)
    table.loc[table["month"] > 10, "debt"] += 1
    result = monitored(card, table, tmp_path)
    assert not result.young and result.periods["forecast"].tolist()[-2:] == ["red", "red"]
    lights = scorecard.over_time(result).tables["periods"].render()[0]
    assert lights.count(LIGHTS["red"]) == 2 and lights.count(LIGHTS["green"]) == 10


def test_monitoring_asks_whether_a_falling_rate_is_final(judge, tmp_path):
    card, table = judge(book()).card, book(12_000, 1)
    result = monitored(card, with_odds(table, np.where(table["month"] > 6, 0.5, 1)), tmp_path)
    assert (
        "outcomes from Jul 2023 on are still coming in" in scorecard.summary(result)._repr_html_()
    )


def test_later_and_monitored_customers_count_once(judge, tmp_path):
    table = book(300, 1).assign(customer=range(300))
    table = table.loc[table.index.repeat(12)]
    table.to_csv(tmp_path / "later.csv", index=False)
    later = judge(table, study={"id_column": "auto"}, later_data=tmp_path / "later.csv")
    for result in (later, monitored(judge(book(2000)).card, table, tmp_path)):
        assert result.main.known.size == pytest.approx(300, rel=0.01)


def test_the_sum_lent_is_no_id(tmp_path):
    table = book(2000).assign(LOAN=lambda rows: 1000 + 100 * (rows.index % 300))
    table[["LOAN", "debt", "risk"]].to_csv(tmp_path / "loans.csv", index=False)
    study = load_study(tmp_path / "loans.csv", "risk", ["*"], ratings=False, id_column="auto")
    assert "LOAN" in study.X and not study.repeats


def test_the_first_screen_of_a_sound_card_has_only_its_gini(judge):
    [point] = filter(
        None, scorecard.summary(judge(book(), study={"date": "opened"})).exhibits[1].points
    )
    assert point.startswith("Its Gini is")


def test_no_report_names_a_status_that_only_other_clients_have(run, run_notebook):
    table = book(1500).assign(client=["Acme", "Zorg", "Zorg"] * 500)
    table["risk"] = table["risk"].where(table["risk"] == "good", table["client"] + " loss")
    bad, own = {"target_category": ["Acme loss", "Zorg loss"]}, {"filter": {"client": ["Acme"]}}
    built = run(table, **bad, **own)
    run(table, **bad)
    for report in (built, run_notebook("monitoring", data="loans.csv", model="model.json", **own)):
        assert "Acme loss" in report.html and "Zorg" not in report.html + str(report.files)


def test_the_benchmark_has_the_rates_of_the_cut_off_table(judge):
    table = book(24_000).assign(old=lambda rows: rows["debt"])
    table = with_odds(table, table["month"].map({11: 0.5, 12: 0.3}).fillna(1))
    result = judge(table, keep=["old"], study={"date": "opened"}, benchmark_score="old")
    swaps, cutoffs = result.incumbent.swaps, result.cutoffs
    assert result.young and swaps["accepted"].tolist() == cutoffs["accepted"].tolist()
    assert swaps["rate_new"].tolist() == pytest.approx(cutoffs["accepted_rate"].tolist())
    assert result.incumbent.ginis["gini"][1] == result.main.gini.value
    assert "before Nov 2023" in scorecard.benchmark(result).tables["swap_sets"].base


def test_a_cut_off_that_accepts_everyone_leaves_the_benchmark_its_ginis(judge):
    table = book(3000).assign(old=lambda rows: rows["debt"])
    result = judge(table, keep=["old"], benchmark_score="old", cutoffs=[0])
    assert list(scorecard.benchmark(result).tables) == ["benchmark"]


def test_bins_are_named_as_their_column_is_written(run, run_notebook):
    table = book(6000)
    table["debt"] = (30 + 5 * table["debt"]).map("{:.1f}%".format)
    table["age"] //= 20
    cuts = {"debt": {"cuts": [25, 35]}, "age": {"cuts": [1, 2]}}
    built = run(table, variables=cuts)
    for report in (built, run_notebook("monitoring", data="loans.csv", model="model.json")):
        bins = report.tables["points"].groupby("variable")["bin"].agg(list)
        assert bins["debt"][:3] == ["< 25%", "[25%, 35%)", "≥ 35%"]
        assert bins["age"][:3] == ["< 1", "1", "≥ 2"]
    reasons = {v.name: v.reason.bins[:3] for v in built.names["card"].model_.variables}
    assert reasons["debt"] == ("under 25%", "25% to under 35%", "35% or more")
    assert reasons["age"] == ("under 1", "1", "2 or more")


def test_grades_are_compared_on_the_settled_rows_of_two_files(judge, tmp_path):
    table = book(24_000).assign(wt=np.linspace(1, 2, 24_000))
    table["old"] = pd.cut(table["debt"], [-9, -1, 0, 1, 9], labels=[*"ABCD"])
    table = with_odds(table, table["month"].map({11: 0.5, 12: 0.3}).fillna(1))
    table[table["month"] > 8].to_csv(later := tmp_path / "later.csv", index=False)
    study = {"date": "opened", "period": "month", "weight": "wt"}
    settings = {"benchmark_score": "old", "later_data": later, "holdout": 0.3}
    result = judge(table[table["month"] <= 8], keep=["old"], study=study, **settings)
    swaps = result.incumbent.swaps
    assert result.young and (swaps["rate_new"] < swaps["rate_old"]).all()
    assert swaps["rate_new"].tolist() == pytest.approx(result.cutoffs["accepted_rate"].tolist())


def test_fairness_leads_with_a_finding_that_its_base_supports(judge):
    result = judge(book(1500).assign(kin="a"), keep=["kin"], protected=["kin"], cutoffs=[530])
    counts = {"top": (174, 137), "few": (3, 8), "young": (50, 84), "lucky": (7, 4), "none": (0, 12)}
    kin = np.repeat(list(counts), [sum(pair) for pair in counts.values()])
    scores = np.concatenate([np.repeat([600, 400], pair) for pair in counts.values()])
    sample = replace(
        result.main,
        sampled=Scores.of(scores, np.arange(len(kin)) % 2),
        X=result.training.X[: len(kin)],
        kept=pd.DataFrame({"kin": kin}),
    )
    vars(result)["fairness"] = replace(result.fairness, sample=sample, settled=sample)
    table = result.fairness.acceptance.set_index("group")
    assert table["p_value"]["few"] == pytest.approx(fisher_exact([(3, 8), (174, 137)], "less")[1])
    assert set(table.index[table["flagged"]]) == {"young", "none"}
    assert (
        "“kin: young” (134 cases) is accepted 67% as often as “top”. "
        "Also clearly under four fifths: “kin: none”."
    ) in scorecard.summary(result)._repr_html_()
    chart = scorecard.fairness(result).exhibits[2].drawing
    assert list(chart.data.index[chart.muted]) == ["kin: few (11)", "kin: lucky (11)"]


@pytest.mark.parametrize("sent", [{"own": "Propia", "rent": "Alquiler"}, {}])
def test_a_broken_feed_is_red_and_gets_its_gross_effect(judge, tmp_path, sent):
    card, table = judge(book().assign(home=lambda t: t["home"][9:])).card, book(2400, 1)
    right, last = card.points(table), table["month"] > 9
    table.loc[last, "home"] = table["home"].map(sent).astype(object)
    table.loc[table.index[last][:4], "home"] = "Palace"
    result = monitored(card, table.assign(wt=1.5), tmp_path, period="quarter", weight="wt")
    assert result.periods["light"].tolist() == ["green", "green", "green", "red"]
    found, html = scorecard.summary(result).exhibits[1], scorecard.summary(result)._repr_html_()
    assert found.headline.startswith("The feed of home looks broken in 2023 Q4")
    error = np.abs(card.points(table) - right)[last].mean()
    said = re.search(r"puts 25% of scores off by about (\d+) points", html)
    assert int(said[1]) == pytest.approx(error, abs=0.6) and error > 5
    assert "average score" not in html and "Palace" not in html
    assert all(f"“{value}”" in html for value in sent.values())


def test_monitoring_names_the_sample_that_it_is_held_to(judge, tmp_path):
    built = judge(book(3000), study={"date": "opened"})
    random = built.others[0].gini.value
    assert built.expected_gini.value == random != built.main.gini.value
    html = scorecard.summary(monitored(built.card, book(2400, 1), tmp_path))._repr_html_()
    assert f"It was {random:.2f} in its first test, on a random hold-out." in html


def test_a_bin_that_outscores_a_safer_one_is_explained_under_the_points(judge):
    """Those at home are of average risk, and so have no WoE to run against."""
    table = book(20_000)
    table["home"] = np.resize(["own", "parents", "rent"], len(table))
    table["debt"] += table["home"].map({"own": -1, "parents": 0.4, "rent": 0})
    odds = table["debt"] + table["home"].map({"own": 0, "parents": -0.6, "rent": 0.6}) - 1
    result = judge(table.assign(risk=np.where(table["draw"] < expit(odds), "bad", "good")))
    note = "“parents” gets more points than “own” despite a higher bad rate, since debt"
    assert note in scorecard.points(result).tables["points"].note
    assert note in scorecard.candidates(result).tables["woe_home"].note
    assert len(result.against_woe) == 1


def test_a_long_points_table_ends_the_deck(judge, monkeypatch):
    monkeypatch.setattr("drivers_lib.scorecard.sections.card.MOST_ROWS_ON_SLIDES", 5)
    result = judge(book(3000))
    shown = [*scorecard.points(result).exhibits, show.Appendix()]
    topics = [topic.record for topic in story([each.render()[1] for each in shown])]
    names = [record.get("name", record["kind"]) for record in topics]
    assert names[-3:] == ["best_and_worst", "appendix", "points"]


@pytest.mark.parametrize(
    ("ranges", "heading"),
    [
        ((30, 20, 10), "a moves the score most, then b"),
        ((30, 30, 10), "a and b move the score most"),
        ((20, 30, 20), "b moves the score most, then a and c"),
    ],
)
def test_variables_with_equal_bars_share_a_place(ranges, heading):
    model = scorecard.example().model
    first = model.variables[0]
    variables = []
    for label, size in zip("abc", ranges, strict=True):
        rows = [
            row.model_copy(update={"points": size * (i == 0)}) for i, row in enumerate(first.rows)
        ]
        variables.append(first.model_copy(update={"label": label, "rows": tuple(rows)}))
    assert deciders(model.model_copy(update={"variables": tuple(variables)})) == heading
