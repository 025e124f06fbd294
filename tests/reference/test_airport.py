"""Key drivers on San Francisco airport's 2018 survey, which has many gaps."""

import numpy as np
import pandas as pd
import pytest

from drivers_lib import ShapleyRegression


@pytest.fixture(scope="module")
def survey(reference):
    return pd.read_csv(reference / "surveys" / "sfo2018.csv")


def fit(survey, **options):
    return ShapleyRegression(**options).fit(survey.loc[:, "art":], survey["overall"])


@pytest.mark.parametrize(("missing", "rows", "r2"), [("em", 2625, 0.62), ("listwise", 231, 0.771)])
def test_rows_and_fit(survey, missing, rows, r2):
    model = fit(survey, missing=missing)
    assert len(model.analysis_.design.values) == rows
    assert model.r2_ == pytest.approx(r2, abs=0.003)
    assert np.isfinite(model.predict(survey)).all()


def test_a_small_boarding_area_does_not_collapse(survey):
    model = fit(survey[survey["boarding_area"] == "E"])
    assert model.r2_ == pytest.approx(0.68, abs=0.01)
    table = model.bootstrap(25).drivers.table()
    assert ((table["low"] < table["share"]) & (table["share"] < table["high"])).all()


def test_sampled_logistic_owen_values_approach_the_exact_ones(survey):
    X, promoter = (
        survey.loc[:, "art":],
        (survey["recommend"] >= 9).where(survey["recommend"].notna()),
    )
    groups = {f"g{start}": list(X.columns[start : start + 6]) for start in range(0, 23, 6)}
    exact = ShapleyRegression(groups).fit(X, promoter, survey["weight"])
    sampled = ShapleyRegression(groups, method="sampled", tolerance=0.003).fit(
        X, promoter, survey["weight"]
    )
    assert exact.family_ == "logistic" and not exact.shapley_error_.any()
    assert (sampled.importance_["share"] - exact.importance_["share"]).abs().max() < 0.01
