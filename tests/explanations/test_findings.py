"""The first screen and the findings, as a client reads them; and cases, read as the study was."""

import re

import numpy as np
import pandas as pd
import pytest

from drivers_lib import DataSpec, example_data, explanations, load_study, shapley_values
from drivers_lib.data.codebook import Entry
from drivers_lib.explanations.patterns import average_steps, pattern

JARGON = re.compile(r"R²|beta|\bCV\b|AUC|RMSE|coalition|Shapley|base value|\bpp\b", re.I)
AGREE = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]
SMALL = {"background_size": 10, "sample_size": 100}


@pytest.fixture(scope="module")
def survey():
    rng = np.random.default_rng(0)
    steps, owns = rng.integers(5, size=200), rng.integers(2, size=200)
    signal = steps + owns + rng.normal(size=200)
    return pd.DataFrame(
        {
            "helpful": ["Don't know", *np.take(AGREE, steps[1:])],
            "quick": np.clip(steps + rng.integers(0, 3, 200), 1, 5),
            "leaving": 5 - steps,
            "owns": np.where(owns, "Yes", "No"),
            "via": rng.choice(["Email", "Web", "Email;Web", "Phone;Web", "Phone"], 200),
            "region": rng.integers(1, 4, 200),
            "age": rng.integers(18, 80, 200),
            "when": pd.date_range("2024-01-01", periods=200).astype(str),
            "share": [f"{20 + 5 * value:.1f}%" for value in signal],
            "bought": (signal > 2.5) * 1,
        }
    )


@pytest.fixture
def report(survey, tmp_path, run_notebook):
    survey.to_csv(path := tmp_path / "survey.csv", index=False)
    usual = {"data": path, "predictors": ["helpful", "owns", "via"], "rows": [3, 4]}
    return lambda **params: run_notebook("explain", **usual | SMALL | params)


@pytest.mark.parametrize(("target", "model"), [("share", "linear"), ("bought", "boosting")])
def test_a_client_reads_no_statistics_and_points_are_not_percent(report, target, model):
    shown = report(target=target, model=model, date="when", filter={"age": {"min": 20}})
    (title,), (first,) = shown.of("title"), shown.of("findings")
    assert "Only where age" in title["base"] and "2024" in title["subtitle"]
    assert f"against the usual {first['level']['value']}" in first["points"][0]
    assert "percentage points" in first["points"][0] and first["level"]["value"].endswith("%")
    assert not JARGON.findall(str(shown.front))
    slides = [each for each in shown.records if each.get("slide")]
    assert len(slides) == 6 and all(each in shown.front for each in slides)
    assert all(0 < len(each["finding"]) <= 90 and each["chart"] for each in slides)
    assert shown.tables["what_matters"].way[0] == "is higher toward “Strongly agree”"
    assert not re.findall(r"[+−][\d.]+%", shown.html)
    (sizes,) = (each for each in shown.of("table") if each["name"] == "importance")
    assert "%" not in sizes["columns"][1]["cells"][0]


def test_log_odds_reach_a_client_as_chances(report):
    shown = report(target="bought", model="logistic")
    chances = shown.names["subject"].estimator.predict_proba(shown.names["cases"])[:, 1]
    np.testing.assert_allclose(shown.tables["cases"].prediction, chances)


def test_a_model_that_does_not_predict_gets_no_findings(report):
    shown = report(target="age", model="linear")
    assert [each["kind"] for each in shown.front] == ["title", "findings"]
    assert "no better than guessing the average" in shown.summary
    assert {"contributions", "importance", "quality"} <= set(shown.tables)


@pytest.mark.parametrize(
    ("effect", "words"),
    [
        (lambda x: abs(x - 0.25), "lowers it, then raises it"),
        (lambda x: -abs(x - 0.25), "raises it, then lowers it"),
        (lambda x: x**3, "raises it"),
        (lambda x: np.sin(14 * x) + 6 * x, "no steady direction"),
    ],
)
def test_an_effect_that_turns_is_not_said_to_raise_it(effect, words):
    x, entry = pd.Series(np.linspace(0, 1, 200)), Entry("x")
    assert pattern(x, effect(x), average_steps(x, effect(x), np.ones(200), entry), entry) == words


def test_the_direction_chart_names_no_extreme(report, survey, tmp_path):
    table = survey.assign(wealth=np.arange(200) * 7.0 + 1001, spend=np.arange(200) ** 1.1)
    table.to_csv(path := tmp_path / "rich.csv", index=False)
    settings = {"predictors": ["wealth"], "model": "linear", "sample_size": 200, "rows": []}
    bands = report(data=path, target="spend", **settings).tables["direction"].value
    assert (bands.iloc[0], bands.iloc[-1]) == ("Up to 1,113", "2,310 or more")


@pytest.mark.parametrize("row", [0, 1, 150])
def test_a_lone_new_case_is_read_as_the_study_read_it(survey, tmp_path, row):
    waves = {"W1": tmp_path / "1.csv", "W2": tmp_path / "2.csv"}
    survey[:100].to_csv(waves["W1"], index=False)
    survey[100:].to_csv(waves["W2"], index=False)
    survey.iloc[[row], :-2].to_csv(new := tmp_path / "new.csv", index=False)
    derive = {
        "worded": {"mean": ["helpful", "quick"]},
        "reversed": {"mean": ["helpful", "quick", "leaving"]},
        "top": {"from": "helpful", "map": {"Top": AGREE[3:]}, "else": "Rest"},
        "north": {"from": "region", "map": {"North": "Here"}, "else": "There"},
        "band": {"from": "age", "bands": [30, 50]},
    }
    labels = {"region": {1: "North", 2: "South", 3: "West"}}
    spec = DataSpec(waves, derive=derive, labels=labels, date="when")
    study = load_study(spec, "share", [*derive, "helpful", "owns", "via", "region"])
    subject = explanations.fit_model(study, "linear")
    for case in (
        explanations.choose_cases(subject, new_data=new),
        explanations.choose_cases(subject, [int(study.X.index[row])]),
    ):
        assert list(map(str, case.iloc[0])) == list(map(str, study.X.iloc[row]))
        assert subject.estimator.predict(case) == subject.estimator.predict(study.X.iloc[[row]])


@pytest.mark.parametrize(("slope", "ahead"), [(1.02, False), (2, True)])
def test_a_top_driver_is_named_only_if_it_is_clearly_ahead(report, tmp_path, slope, ahead):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(900, 3)), columns=["a", "b", "c"])
    table.assign(y=table @ [slope, 1, 0.1]).to_csv(path := tmp_path / "close.csv", index=False)
    shown = report(data=path, target="y", predictors=["*"], model="linear", rows=[])
    headline = shown.of("findings")[0]["headline"]
    assert (headline == "Overall, “a” moves the predictions most.") == ahead
    assert ("none clearly ahead" in headline) != ahead and "“c”" not in headline


def test_two_seeds_for_the_background_differ_by_the_stated_errors():
    study = load_study(example_data("german_credit.csv.gz"), "risk", ["duration", "amount", "age"])
    subject = explanations.fit_model(study, "svm", target_category="bad")
    runs = [explain_cases(subject, seed) for seed in range(8)]
    spread = np.var([run.values for run in runs], axis=0, ddof=1).mean()
    assert 0.4 < spread / np.mean([run.errors**2 for run in runs]) < 2


def explain_cases(subject, seed):
    sizes = {"sample_size": 10, "background_size": 40}
    return explanations.analyse(subject, subject.study.X[:4], seed=seed, **sizes).local


@pytest.mark.parametrize(("target", "output"), [("share", None), ("bought", "log_odds")])
def test_the_reports_own_boosting_is_exact_against_every_row(report, target, output):
    groups = {"Contact": ["via=*"]}
    result = report(target=target, output=output, groups=groups).names["result"]
    assert (result.local.method, result.background_rows) == ("trees", 200)
    assert list(result.local.X.Contact) == ["taken together"] * 2
    np.testing.assert_allclose(
        list(map(shapley_values, result.games)), result.local.values, atol=1e-9
    )
