"""The report's blocks on data of several kinds, and the walkthrough's widget."""

import nbformat
import numpy as np
import pandas as pd
import pytest

from drivers_lib import DriversError, load_study
from drivers_lib.core.records import BUILDING, MIME
from drivers_lib.show import output, prose
from drivers_lib.show.components.analysis import analyse


@pytest.fixture
def records(monkeypatch):
    shown = []
    monkeypatch.setattr(output, "display", lambda bundle, raw: shown.append(bundle.get(MIME, {})))
    return shown


@pytest.fixture
def survey(tmp_path):
    rng = np.random.default_rng(0)
    quality, mood, noise, luck = rng.normal(size=(4, 120))
    table = pd.DataFrame({"rating": quality + mood, "mood": mood, "noise": noise, "luck": luck})
    table["score"] = quality + 0.3 * luck
    table["happy"] = np.where(table["score"] > 0, "yes", "no")
    table["area"] = rng.choice(["north", "south", "west"], 120)
    table["wt"] = rng.uniform(0.5, 2, 120)
    table.loc[::11, "mood"] = np.nan
    table.to_csv(tmp_path / "survey.csv", index=False)
    return tmp_path / "survey.csv"


def run(notebook, **values):
    """Run a notebook's cells here, with `values` in place of the example's."""
    names = {}
    for cell in nbformat.read(notebook, 4).cells:
        if "injected-parameters" in cell.metadata.get("tags", []):
            names.update(values)
        elif cell.cell_type == "code":
            exec(cell.source, names)
    return names


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        (
            {"weight": "wt", "stratify": "luck", "sweep": "MOOD"},
            ["CCR predicts score", "mood acts as a suppressor"],
        ),
        (
            {"target": "happy", "target_category": "no"},
            ["CCR-logistic predicts “happy: no”", "AUC"],
        ),
        ({"target": "luck"}, ["Neither CCR nor PLS predicts luck"]),
        ({"predictors": ["Rating"], "stratify": "Rating"}, ["rating alone predicts score"]),
    ],
)
def test_the_findings_fit_the_data(root, survey, records, params, expected):
    usual = {"data": survey, "target": "score", "predictors": ["rating", "mood", "noise", "area"]}
    run(root / "notebooks" / "ccr_vs_pls.ipynb", **usual | params, rounds=1)
    (findings,) = (record for record in records if record.get("kind") == "findings")
    words = " ".join([findings["headline"], *findings["points"]])
    assert all(phrase in words for phrase in expected), words


def test_a_target_of_three_categories_is_refused(survey):
    with pytest.raises(DriversError, match="number or have two values"):
        analyse(load_study(survey, "area", ["rating"]))


def test_the_walkthroughs_widget_moves_only_pls(root, records, monkeypatch):
    widgets = []
    monkeypatch.delenv(BUILDING, raising=False)
    monkeypatch.setattr(prose, "display", widgets.append)
    run(root / "notebooks" / "learn_ccr_pls.ipynb", cars=root / "data" / "cars.csv")
    predictor, power_of_ten, *_ = widgets[0].children
    predictor.value, power_of_ten.value = "WIDTH", 3
    assert records[-1]["caption"].startswith("WIDTH multiplied by 1000")
    pls, pls_after, ccr, ccr_after = (each["values"] for each in records[-1]["chart"]["series"])
    assert np.argmax(pls) == 0 and np.argmax(pls_after) == 5
    assert ccr_after == pytest.approx(ccr)
