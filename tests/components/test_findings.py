"""The first screen and the findings, as a client reads them."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from drivers_lib import components, example_data, load_study
from drivers_lib.components import advice

JARGON = re.compile(r"R²|beta|\bCV\b|component|AUC|coefficient|held-out|\bfolds?\b", re.I)


@pytest.fixture
def shop(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 3)), columns=["size", "noise", "luck"])
    table["service"], table["area"] = rng.integers(1, 6, 200), rng.choice(list("abc"), 200)
    signal = 2 * table["size"] - table.service + 3 * (table.area == "b") + rng.normal(size=200)
    table["share"] = (40 + 4 * signal).map("{:.1f}%".format)
    table["bought"], table["batch"] = (signal > -2) * 1, np.arange(200) % 4
    table.to_csv(path := tmp_path / "shop.csv", index=False)
    return {"data": path, "predictors": ["size", "noise", "service", "area"], "rounds": 1}


@pytest.mark.parametrize(
    ("target", "claim"),
    [("share", r"typical error of 3\.\d\d percentage points"), ("bought", r"hit rate of 9\d%")],
)
def test_a_client_reads_no_statistics(run_notebook, shop, target, claim):
    labels = {"service": {1: "Very good", 2: "Good", 3: "Fair", 4: "Poor", 5: "Very poor"}}
    settings = {"filter": {"batch": [0, 1, 2]}, "labels": labels, "weight": "service2"}
    settings["derive"] = {"service2": {"from": "batch", "map": {0: 2}, "else": 1}}
    report = run_notebook("ccr_vs_pls", **shop, **settings, target=target)
    (title,), (first,) = report.of("title"), report.of("findings")
    assert re.search(claim, first["headline"]) and first["level"]["value"] in first["headline"]
    assert title["base"].startswith("Base: 150 cases, weighted. Only where batch is")
    assert "Only where batch" in title["subtitle"] and title["question"] == target
    assert not JARGON.findall(str(report.front).replace("'folded'", ""))
    slides = [each for each in report.records if each.get("slide")]
    assert len(slides) >= 3 and all(each in report.front for each in slides)
    assert all(0 < len(each["finding"]) <= 90 for each in slides)
    assert all(each["kind"] == "table" or each["chart"] for each in slides)  # no pictures
    ways = report.tables["weights"].set_index("predictor")["way"]
    assert ways["service"] == "is higher toward “Very good”"


def test_the_typical_error_is_that_of_held_out_predictions(shop):
    study = load_study(shop["data"], "share", ["size", "service"], keep=["batch"])
    scores, guess = advice.accuracy(components.analyse(study, fold="batch"))
    folds = PredefinedSplit(study.kept["batch"])
    errors = study.y - cross_val_predict(LinearRegression(), study.X, study.y, cv=folds)
    assert scores["ordinary"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert guess == pytest.approx(study.y.std(ddof=0))


def test_a_question_is_measured_once_however_many_categories_it_has(run_notebook, shop):
    report = run_notebook("ccr_vs_pls", **shop, target="share")
    assert set(report.tables["needed"].predictor) == {"size", "service", "area"}
    assert report.of("findings")[0]["actions"][1]["worth"] == "3 of 4 predictors"


def test_a_model_that_does_not_predict_gets_no_advice(run_notebook, shop):
    report = run_notebook("ccr_vs_pls", **shop, target="luck")
    assert [each["kind"] for each in report.front] == ["title", "findings"]
    assert report.summary.startswith("No model predicts") and not report.front[1]["actions"]
    assert {"models", "roles", "equations"} <= set(report.tables)


def test_words_tables_and_figures_agree_on_the_examples():
    study = load_study(example_data("meats.csv.gz"), "fat", ["x_*"])
    meats = components.analyse(study, max_components=20, rounds=2)
    assert components.recommended(meats).startswith("full_")  # a spectrum is measured whole
    for result in (components.example(), meats):
        words = " ".join(components.technical_summary(result).exhibits[0].points)
        roles = components.suppressors(result).tables["roles"].frame
        named = re.findall(r"x_\d+", "".join(re.findall("suppressors are [^:]*", words)))
        assert named == list(roles.label[roles.role == "suppressor"][:3])
        depth = int(result.scores.n_components["ccr"])
        legend = components.tuning(result).figures[1].drawing.figure.legends[0]
        assert f"in {depth} components" in words
        assert legend.texts[2].get_text().strip().startswith(f"CCR, K = {depth}")
    assert len(named) == 3
