"""The scorecard notebook, run on simulated loans: its figures are checked on the raw rows."""

import re
import sqlite3
from importlib import import_module
from runpy import run_path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from drivers_lib import DriversError, Scorecard, WoEBinner
from drivers_lib.build.yaml_files import read_yaml
from drivers_lib.edit.sample import BINNING, MODELLING, prepare
from drivers_lib.scorecard import contest
from drivers_lib.scorecard.bins import BinFile, Bins, Note, Override
from drivers_lib.scorecard.settings import BinSettings

# Old versions of matplotlib warn as they are imported, which must come before warnings are errors.
import_module("drivers_lib.show")
pytestmark = pytest.mark.filterwarnings("error")
USUAL = {"target": "risk", "target_category": "bad", "predictors": ["age", "debt", "home", "noise"]}


def loans(rows=2000, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"age": rng.integers(18, 70, rows), "debt": rng.normal(size=rows).round(2)}
    )
    table["home"] = rng.choice(["own", "rent", "family"], rows)
    table["noise"] = rng.normal(size=rows).round(2)
    risk = table["debt"] + (table["home"] == "rent") - table["age"] / 25
    table["risk"] = np.where(risk + rng.logistic(size=rows) > 0, "bad", "good")
    table.loc[::20, "debt"] = np.nan
    return table


@pytest.fixture
def run(run_notebook, tmp_path, monkeypatch):
    """Run the scorecard notebook on a table, or with a model the monitoring one."""
    monkeypatch.chdir(tmp_path)

    def run(table, **values):
        table.to_csv("loans.csv", index=False)
        if "model" in values:
            return run_notebook("monitoring", data="loans.csv", **values)
        usual = USUAL | {"data": "loans.csv", "challengers": False}
        report = run_notebook("scorecard", **usual | values)
        for name, content in report.files.items():
            (tmp_path / name).write_text(content, encoding="utf-8")
        return report

    return run


@pytest.fixture
def saved(tmp_path):
    table = loans()
    card = Scorecard(target_category="bad").fit(table[USUAL["predictors"]], table["risk"])
    card.save(tmp_path / "approved.json")
    return card


def auc_of(rows, weights=None):
    points = Scorecard.load("model.json").points(rows)
    return roc_auc_score(rows["risk"] == "good", points, sample_weight=weights)


def test_a_full_report(run, monkeypatch):
    monkeypatch.setattr(contest, "MOST_ROWS", 500)
    table = loans()
    table.loc[7, "noise"] = np.inf
    report = run(table, challengers=True)
    assert report.summary.startswith("The scorecard tells bads from goods. The lowest-scoring")
    assert list(report.files) == [
        *["model.json", "model.sql", "model.sas", "model.py", "model_detail.sql"],
        *["model_detail.sas", "model.pmml", "model_test_rows.csv"],
    ]
    assert len(report.tables) == len(report.of("table"))
    assert 8 <= sum(record.get("slide", False) for record in report.records) <= 15
    held_out = table.loc[report.names["samples"].main.X.index - 2]
    assert len(held_out) == 600
    assert report.tables["performance"]["auc"][1] == pytest.approx(auc_of(held_out))
    assert report.tables["challengers"]["auc"].between(0.7, 0.9).tolist() == [True] * 4
    assert "a random 500 of the training rows" in report.html
    assert "rejected ones are not modelled" in report.html


def before_the_appendix(report):
    return report.records[: report.records.index(report.of("appendix")[0])]


def advice(report):
    return [action["words"] for action in report.of("findings")[0]["actions"]]


@pytest.mark.parametrize("monitored", [False, True])
def test_the_first_two_parts_are_in_plain_words(run, saved, monitored):
    table = loans(seed=1).assign(age=lambda rows: rows["age"].clip(upper=45))
    settings = {"model": "approved.json"} if monitored else {}
    report = run(table, filter={"noise": {"min": -2}}, **settings)
    records = before_the_appendix(report)
    assert [each["kind"] for each in records[:4]] == ["title", "findings", "figure", "heading"]
    names = [each["name"] for each in records if each["kind"] == "heading"]
    assert names == (
        ["stability", "shifts", "predicted_rates", "cutoffs", "limits"]
        if monitored
        else ["variables", "points", "cutoffs", "predicted_rates", "limits"]
    )
    page = re.sub("<style>.*?</style>|<[^>]*>", " ", report.html, flags=re.S)
    jargon = r"\b(KS|IV|WoE|PSI|AUC|p-value|Jeffreys|[Tt]argets?)\b"
    assert not re.findall(jargon, page.partition("Technical appendix")[0])
    slides = [each for each in records if each.get("slide")]
    assert 6 <= len(slides) <= 9 and all(0 < len(each["finding"]) <= 90 for each in slides)
    assert {"cutoffs", "limits"} <= {each.get("name") for each in slides}
    for words in (records[0]["subtitle"], records[0]["base"], records[2]["base"]):
        assert "Only where noise is at least" in words
    assert {"samples", "points", "performance", "gains", "calibration"} <= set(report.tables)


def test_the_first_screens_figures_are_those_of_the_held_out_rows(run):
    table = loans().assign(wt=[1, 2, 5, 1] * 500)
    report = run(table, weight="wt", weight_kind="frequency", cutoffs=[0, 510, 530, 9000])
    rows = table.loc[report.names["samples"].main.X.index - 2]
    rows = rows.loc[rows.index.repeat(rows["wt"])]
    bad, scores = (rows["risk"] == "bad").to_numpy(), np.asarray(report.names["card"].points(rows))
    (found,), chart = report.of("findings"), report.of("figure")[0]
    assert found["level"]["value"] == f"{bad.mean():.1%}"
    assert chart["base"] == f"Base: {len(rows):,} held-out cases, weighted."
    for action, cutoff in zip(found["actions"], [510, 530], strict=True):
        assert f"the {(scores >= cutoff).mean():.0%} who score {cutoff} or more" in action["words"]
        assert action["worth"].endswith(f"{bad.mean():.1%} to {bad[scores >= cutoff].mean():.1%}")
    lowest = bad[scores.argsort()[: len(rows) // 5]].sum() / bad.sum()
    assert chart["chart"]["series"][0]["values"][0] == pytest.approx(lowest, abs=0.015)
    assert chart["finding"] in found["headline"]


@pytest.mark.parametrize(
    ("values", "caution"),
    [
        ({"holdout": 0}, "not validated"),
        ({"predictors": ["noise"], "include": ["noise"]}, "Do not use"),
    ],
)
def test_an_unsafe_scorecard_gets_a_warning_and_no_advice(run, values, caution):
    report = run(loans(400), **values)
    assert caution in report.records[2]["words"] and not advice(report)
    early = {each.get("name") for each in before_the_appendix(report)}
    assert not {"cutoffs", "predicted_rates"} & early and "cutoffs" in report.tables


@pytest.mark.parametrize(
    ("labels", "unit"),
    [({}, "“risk: 1” rate"), ({1: "Left"}, "“Left” rate"), ({1: "Default"}, "bad rate")],
)
def test_the_outcome_goes_by_its_own_name(run, labels, unit):
    table = loans(600).assign(risk=lambda rows: (rows["risk"] == "bad").astype(int))
    report = run(table, target_category=1, labels={"risk": labels} if labels else {})
    assert report.of("findings")[0]["level"]["unit"] == unit
    assert ("as the outcome to avoid" in report.summary) == (unit != "bad rate")


def test_monitoring_advises_only_on_what_it_found(run, saved):
    assert not advice(run(loans(), model="approved.json"))
    assert advice(run(loans(), model="approved.json", cutoffs=[520]))[0].startswith("Accept the")
    table = loans().assign(age=lambda rows: rows["age"].clip(upper=30))
    report = run(table.drop(columns="risk"), model="approved.json")
    assert advice(report) == ["Find out why age has shifted"]
    assert "cannot show whether the scorecard still works" in report.summary
    table = loans()
    table.loc[::3, "risk"] = "bad"
    weaker, rates = advice(run(table, model="approved.json"))
    assert "rebuild" in weaker and rates.startswith("Correct the predicted rates")


def test_the_notebooks_defaults_are_the_librarys(run):
    names = run(loans(300)).names
    defaults = WoEBinner().get_params() | Scorecard().get_params() | {"weight_kind": "frequency"}
    for key in [*BINNING, *MODELLING]:
        assert names[key] == ([] if defaults[key] == () else defaults[key]), key
    alone, _ = prepare(USUAL | {"data": "loans.csv"})
    assert alone.training.X.equals(names["samples"].training.X)


def test_held_out_rows_do_not_reach_the_model(run):
    table = loans().assign(part=["train", "Train", "test", "2024", "train"] * 400)
    first = run(table, sample="part")
    assert first.tables["samples"]["count"].tolist() == [1200, 400, 400, 800]
    assert first.tables["performance"]["auc"][1] == pytest.approx(auc_of(table[3::5]))
    table.loc[2::5, ["debt", "home"]] = [9.0, "boat"]
    before = Scorecard.load("model.json").model_
    assert run(table, sample="part").files["model.py"].count("boat") == 0
    assert Scorecard.load("model.json").model_.changed(held_out=before.held_out) == before


def test_a_later_file(run):
    later = loans(900, seed=1).query("age < 40").assign(home=lambda rows: rows["home"].str.upper())
    later.loc[later.index[:10], "risk"] = None
    later.to_csv("later.csv", index=False)
    report = run(loans(), later_data="later.csv", challengers=True)
    assert report.tables["samples"]["count"].tolist() == [2000, len(later) - 10]
    assert report.tables["performance"]["auc"][1] == pytest.approx(auc_of(later[10:]))
    assert "age has shifted" in report.summary and "never saw" not in report.summary


def test_raw_rows_score_the_same_everywhere(run, root):
    table = loans().astype(str)
    table.loc[::20, "debt"] = "NA"
    table.loc[table.query("risk == 'bad'").index[:90], ["age", "home"]] = ["999", "#N/A"]
    table.loc[5::50, "home"] = " Refused"
    report = run(table, missing_codes=[999, "refused"], holdout=0, sql_dialect="sqlite")
    assert "not yet tested" in report.summary
    expected = report.names["result"].training.sampled.values.tolist()
    rows, database = table.to_dict("records"), sqlite3.connect(":memory:")
    table.to_sql("applicants", database)
    assert pd.read_sql(report.files["model.sql"], database)["score"].tolist() == expected
    database.close()
    assert list(map(run_path("model.py")["score"], rows)) == expected
    sas = run_path(str(root / "tests" / "scorecard" / "sas_interpreter.py"))["run"]
    in_sas = sas(report.files["model.sas"], rows[:200], list(table))
    assert [row["score"] for row in in_sas] == expected[:200]


def test_a_bin_file_is_used_exactly_and_its_edits_are_listed(run):
    bins = Bins(
        name="age",
        cuts=[19, 35, 45],
        notes=[Note(action="Moved a cut to 35", reason="<b>Policy</b> band")],
        overrides=[Override(bin=0, woe=-0.25, reason="Too few to trust")],
        settings=BinSettings(method="manual", trend="ascending"),
    )
    BinFile(variables=[bins]).save("bins.json")
    report = run(loans(), bins="bins.json", variables={"DEBT": {"cuts": [0]}})
    assert report.tables["woe_age"]["bin"].tolist() == ["< 19", "[19, 35)", "[35, 45)", "≥ 45"]
    assert report.tables["woe_age"]["woe"][0] == -0.25
    reasons = report.tables["manual_edits"]["reason"].tolist()
    assert reasons == ["<b>Policy</b> band", "Too few to trust", "None given"]
    breaches = " ".join(report.tables["broken_constraints"]["breach"])
    assert "Fewer than 70 rows" in breaches and "breaks the trend" in breaches
    assert "age break a constraint" in report.summary and "<b>Policy" not in report.html


def test_weights_count_and_a_row_stays_in_one_sample(run):
    table = loans().assign(wt=[1, 2, 5, 1] * 500)
    report = run(table, weight="wt", weight_kind="frequency")
    samples = report.names["samples"]
    assert samples.training.X.index.intersection(samples.main.X.index).empty
    held_out = table.loc[samples.main.X.index - 2]
    assert report.tables["performance"]["auc"][1] == pytest.approx(auc_of(held_out, held_out["wt"]))
    assert report.tables["samples"]["count"].sum() == 4500


def test_a_table_of_counts_is_split_by_people(run):
    tally = loans().assign(age=lambda rows: rows["age"] // 20).value_counts(["age", "home", "risk"])
    report = run(tally.reset_index(), weight="count", predictors=["*"])
    assert report.tables["samples"]["count"].tolist() == [1400, 600]
    assert report.tables["performance"]["auc"].min() > 0.62


def test_oversampled_targets_are_judged_at_the_populations_rate(run):
    overall = run(loans(), population_rate=0.03).tables["calibration"].iloc[-1]
    assert overall["rate"] == pytest.approx(0.03, abs=0.001)
    assert overall["verdict"] == "in line"


def test_no_variable_worth_selecting(run):
    table = loans(400).assign(branch=[f"B{row // 4}" for row in range(400)])
    # In training, every noise value and every branch is as often good as bad.
    table = table.assign(risk=["good", "bad"] * 200, noise=table.index // 2)
    table["part"] = np.where(table.index < 300, "train", "test")
    report = run(table, predictors=["noise", "branch"], sample="part", challengers=True)
    assert report.summary.startswith("No variable earns a place")
    assert "woe_branch" not in report.tables and "B17" not in report.html
    assert "performance" not in report.tables and "model.json" in report.files


def test_a_scorecard_that_does_not_rank_says_so(run, saved):
    summary = run(loans(400), predictors=["noise"], include=["noise"]).summary
    assert "ranks no better than chance" in summary and "tells" not in summary
    turned = loans().replace({"risk": {"good": "bad", "bad": "good"}})
    assert "ranks worse than chance" in run(turned, model="approved.json").summary


def test_empty_missing_and_unseen_bins_share_a_row_if_they_score_alike(run):
    points = run(loans()).tables["points"].query("variable == 'home'")
    assert points["bin"].tolist()[-1] == "Missing or unseen" and "Missing" not in set(points["bin"])
    home = Bins(name="home", holds="text", groups=[["own", "family"], ["rent"]])
    BinFile(variables=[home.changed(overrides=[Override(bin=2, woe=-1)])]).save("bins.json")
    points = run(loans(), bins="bins.json").tables["points"].query("variable == 'home'")
    assert points["bin"].tolist()[-2:] == ["Missing", "Unseen"]


def test_codes_can_be_declared_categories(run):
    table = loans().assign(home=lambda rows: rows["home"].map({"own": 1, "rent": 2, "family": 3}))
    assert "2" in run(table, categorical=["home"]).tables["woe_home"]["bin"].tolist()
    assert "No variable has shifted" in run(table, model="model.json").summary


def test_missing_values_merged_into_a_bin_are_still_monitored(run):
    report = run(loans(), missing="nearest")
    held_out = loans().loc[report.names["samples"].main.X.index - 2]
    bins = report.names["card"].binner_.evidence_["debt"].bins
    rates = (held_out["risk"] == "bad").groupby(bins.assign(held_out["debt"])).mean()
    assert report.tables["woe_debt"]["held_out_rate"].tolist() == pytest.approx(rates.tolist())
    run(loans(), missing="nearest", holdout=0)
    table, card = loans(), Scorecard.load("model.json")
    table.loc[::10, "debt"] = np.nan
    report = run(table, model="model.json")
    assert "Missing values have risen in debt (from 5.0% to 10.0%)" in report.summary
    moved = card.points(table).mean() - card.points(loans()).mean()
    assert report.tables["variable_stability"]["points"].sum() == pytest.approx(moved)


def test_a_leak_is_named(run):
    table = loans(600).assign(written_off=lambda rows: rows["risk"] == "bad")
    report = run(table, predictors=["*"])
    assert report.summary.startswith("Do not use") and not report.of("findings")[0]["actions"]
    assert "given away by written_off (in the scorecard)" in report.of("caution")[0]["words"]
    report = run(table, predictors=["*"], exclude=["written_off"])
    assert "written_off (not in the scorecard)" in report.summary and not report.of("caution")


@pytest.mark.parametrize(
    ("name", "rows", "targets"),
    [("german_credit", 1000, 300), ("adult", 32561, 7841), ("lending_club", 9857, 517)],
)
def test_the_examples_have_their_published_sizes_and_no_protected_column(root, name, rows, targets):
    params = read_yaml(root / "params" / f"{name}.yml")
    samples, _ = prepare(params | {"data": root / "params" / params["data"]})
    events = np.r_[samples.training.events, samples.main.events]
    assert (len(events), events.sum()) == (rows, targets)
    assert not any(samples.study.X.columns.str.contains("sex|race|foreign|country|relationship"))


def test_monitoring_shows_more_missing_values_without_outcomes(run, saved):
    table = loans().drop(columns="risk")
    table.loc[::10, "debt"] = np.nan
    table.loc[:6, "home"] = "Astronaut"
    report = run(table, model="approved.json")
    assert "Missing values have risen in debt (from 5.0% to 10.0%)" in report.summary
    assert (
        "home (7 cases, such as “Astronaut”)" in report.summary and "no outcomes" in report.summary
    )
    stability = report.tables["variable_stability"].set_index("variable")
    expected = 0.05 * np.log(2) + 0.05 * np.log(0.95 / 0.9)
    assert stability["psi"]["debt"] == pytest.approx(expected, abs=0.003)
    assert stability["psi"]["age"] == 0
    moved = saved.points(table).mean() - saved.points(loans()).mean()
    assert stability["points"].sum() == pytest.approx(moved)
    assert not report.files and "calibration" not in report.tables


def test_monitoring_judges_the_rows_that_have_outcomes(run, saved):
    table = loans(seed=1)
    table.loc[1500:, "risk"] = "pending"
    table.loc[:300, "risk"] = "BAD"
    report = run(table, model="approved.json", missing_codes={"risk": ["pending"]})
    area = roc_auc_score(table["risk"][:1500] == "good", saved.points(table[:1500]))
    assert report.tables["performance"]["auc"][1] == pytest.approx(area)
    assert report.tables["samples"]["no_outcome"][1] == 500
    assert "The predicted bad rate is too low" in report.summary


def test_monitoring_survives_an_empty_column_and_one_outcome(run, saved):
    report = run(loans(200).assign(debt=np.nan, risk="good"), model="approved.json")
    assert "to 100.0%" in report.summary and "ranking cannot be judged" in report.summary


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"target": None}, "target is required"),
        ({"target_category": None}, "set target_category"),
        ({"holdout": 30}, "holdout must be a share"),
        ({"holdout": 0.001}, "lacks one of the target's two values"),
        ({"sample": "home"}, "set training_values"),
        ({"sample": "age", "training_values": [30]}, "1 to 36 values"),
        ({"sample": "home", "holdout": 0.2}, "not both"),
        ({"variables": {"age": {"max_bin": 3}}}, "Did you mean 'max_bins'"),
        ({"grades": 1}, "grades must make"),
        ({"model": "approved.json", "target": "home"}, "the model knows only 'good' and 'bad'"),
    ],
)
def test_mistakes_name_the_setting(run, saved, values, message):
    with pytest.raises(DriversError, match=message):
        run(loans(300), **values)


def test_the_scorecard_notebook_does_not_ignore_a_model(run_notebook):
    with pytest.raises(DriversError, match="model is for the monitoring notebook"):
        run_notebook("scorecard", data="loans.csv", model="approved.json", **USUAL)


def regional(rows, seed):
    """Branches lie in one region each, and both regions and branches differ in risk."""
    table, rng = loans(rows, seed), np.random.default_rng(seed + 100)
    table["region"] = rng.choice(["Northia", "Southia", "Westia"], rows)
    table["branch"] = table["region"] + rng.choice(["-town", "-port"], rows)
    worse = (table["region"] == "Southia") * 0.4 + table["branch"].str.endswith("-port") * 0.2
    return table.assign(risk=table["risk"].mask(rng.random(rows) < worse, "bad"))


@pytest.mark.parametrize(
    ("place", "rule"),
    [
        ("region", {"region": ["Northia"]}),
        ("branch", {"region": ["Northia"]}),
        ("region", {"branch": ["Northia-town"]}),
    ],
)
def test_monitoring_one_region_shows_no_other_and_no_alarm_of_its_own_making(run, place, rule):
    old, new = regional(6000, 0), regional(6000, 1)
    card = Scorecard(target_category="bad").fit(old[["age", "debt", place]], old["risk"])
    card.save("approved.json")
    assert place in card.model_.names
    new.loc[new.index[new["region"] == "Westia"][:9], "branch"] = "Northia-port"  # typed wrongly
    report = run(new, model="approved.json", filter=rule)
    assert "new cases' scores are stable" in report.summary
    assert "No variable has shifted" in report.summary and "in training" not in report.summary
    shown = f"{report.records} {report.html}"
    assert "Southia" not in shown and "Westia" not in shown
    points = report.tables["points"].query("variable == @place")
    assert points["bin"].str.contains("Northia").all() and points["rate"].isna().all()

    new.loc[new["region"] == "Northia", "debt"] += 1.5
    drifted = run(new, model="approved.json", filter=rule)
    assert "show a large shift" in drifted.summary and "debt has shifted" in drifted.summary


def test_monitoring_with_the_training_filter_still_watches_that_variable(run, saved):
    table = loans(seed=1)
    table["age"] = table["age"].where(table.index % 3 == 0, 20)
    report = run(table, model="approved.json", filter={"age": {"min": 18}, "home": ["own", "rent"]})
    assert "age has shifted" in report.summary and "With home set aside" in report.summary


@pytest.mark.parametrize("weight", [None, "weight"])
def test_a_rare_category_that_scoring_needs_is_named_but_never_counted(run, weight):
    table = loans().assign(weight=7.5)
    table.loc[5, "home"] = "lighthouse"
    variables = {"home": {"method": "manual"}}
    report = run(table, variables=variables, include=["home"], holdout=0, weight=weight)
    assert [name for name, rows in report.tables.items() if "lighthouse" in rows.to_csv()] == [
        "points"
    ]
    row = report.tables["points"].set_index("bin").loc["lighthouse"]
    assert row[["count", "targets", "non_targets", "rate"]].isna().all()
    assert len(report.tables["woe_home"]) == 3
    card = Scorecard.load("model.json")
    (home,) = (variable for variable in card.model_.variables if variable.name == "home")
    assert [(r.non_targets, r.targets) for r in home.rows if r.bin == "lighthouse"] == [(0, 0)]
    assert not card.score_rows(table).unseen.any()


def test_the_cells_of_a_table_of_counts_are_many_people(run):
    cells = loans().groupby(["home", "risk"], as_index=False).size()
    report = run(cells, predictors=["home"], weight="size", exclude=["home"])
    assert "rent" in report.tables["woe_home"]["bin"].tolist()


def test_a_bin_of_numbers_with_one_person_has_no_count(run):
    table = loans()
    table.loc[5, "age"] = 118
    report = run(table, variables={"age": {"cuts": [40, 100]}}, holdout=0)
    assert report.tables["woe_age"]["bin"].tolist() == ["< 40", "[40, 100)"]
    assert np.isnan(report.tables["points"].set_index("bin").at["≥ 100", "count"])


def test_a_filter_keeps_the_reasons_and_the_categories_yet_to_come(run):
    table = loans().assign(product=["car", "flat"] * 1000)
    table.loc[1::4, "home"] = "boat"
    groups = [["own", "family", "castle"], ["rent"]]
    home = Bins(
        name="home", holds="text", groups=groups, notes=[Note(action="Merged", reason="Why")]
    )
    BinFile(variables=[home]).save("bins.json")
    report = run(table, bins="bins.json", filter={"product": "car"})
    assert "castle" in report.files["model.json"]
    assert report.tables["manual_edits"]["reason"].tolist() == ["Why"]


@pytest.mark.parametrize("codes", [["own", "family", "rent", "castle"], [1, 2, 3, 77]])
def test_the_model_keeps_no_category_that_only_an_order_names(run, codes):
    table = loans()
    table["home"] = table["home"].map(dict(zip(["own", "family", "rent"], codes, strict=False)))
    run(table, variables={"home": {"order": codes}}, include=["home"])
    (home,) = (
        each for each in Scorecard.load("model.json").model_.variables if each.name == "home"
    )
    assert list(home.bins.settings.order) == codes[:3]
