"""ShapleyRegression against R's relaimpo 2.2.7."""

import json

import pandas as pd
import pytest

from drivers_lib import ShapleyRegression

PLAIN = ["bank", "bank_weighted", "longley", "mobi17", "mtcars", "sfo16", "sfo_weighted", "swiss"]
CONTROLLED = ["sfo_always_weighted", "swiss_always"]
CATEGORICAL = ["mtcars_factor", "sfo_factor_weighted"]
GROUPED = ["sfo_groups_weighted", "swiss_groups"]
FIELDS = {
    "first": "first",
    "last": "last",
    "pratt": "net_effect",
    "genizi": "johnson",
    "car": "car",
}


def fitted(reference, name):
    case = json.loads((reference / "importance" / f"{name}.json").read_text())
    data = pd.read_csv(reference / "importance" / case["data"])
    model = ShapleyRegression(groups=case.get("groups"), controls=case.get("always"))
    weights = data.get(case.get("weights"))
    return case, model.fit(data[case["predictors"]], data[case["target"]], weights)


@pytest.mark.parametrize("name", PLAIN + CONTROLLED + CATEGORICAL + GROUPED)
def test_shapley_values_and_the_ordinary_fit(reference, name):
    case, model = fitted(reference, name)
    assert model.shapley_.to_dict() == pytest.approx(case["lmg"], abs=1e-9)
    assert model.r2_ == pytest.approx(case["r2"], abs=1e-9)
    ordinary, columns = model.analysis_.ordinary, model.analysis_.layout.columns
    names = ["(Intercept)", *(f"{name}{level or ''}" for name, level in columns)]
    ours = dict(zip(names, [ordinary.intercept, *ordinary.coef], strict=True))
    assert ours == pytest.approx(case["ols_coefficients"], rel=1e-8)


@pytest.mark.parametrize("name", PLAIN + CONTROLLED + CATEGORICAL)
def test_other_measures(reference, name):
    case, model = fitted(reference, name)
    table = model.importance_
    for theirs, ours in FIELDS.items():
        if theirs in case:
            assert table[ours].to_dict() == pytest.approx(case[theirs], abs=1e-9), theirs
    if name in PLAIN:  # with controls, relaimpo standardizes by what they leave unexplained
        assert (table["beta"] ** 2).to_dict() == pytest.approx(case["betasq"], abs=1e-9)
