"""Preprocessing, replicates and many folds, against literal definitions and refits."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline

from drivers_lib import (
    CCR,
    PLS,
    CCRLogistic,
    DriversError,
    components,
    cross_validate_components,
    load_study,
    select_components,
)
from drivers_lib.components import Preprocess


@pytest.fixture(scope="module")
def meats(root):
    return pd.read_csv(root / "data" / "meats.csv.gz")


def test_the_steps_follow_their_definitions(meats):
    X = meats.filter(like="x_").to_numpy()
    train, new, weights = X[:20], X[20], np.arange(1, 21)
    snv, msc, second = (
        Preprocess([step]).fit(train, sample_weight=weights).transform([new])[0]
        for step in ("snv", "msc", {"derivative": 2, "window": 7})
    )
    assert_allclose(snv, (new - new.mean()) / new.std(ddof=1))
    slope, offset = np.polyfit(np.average(train, 0, weights), new, 1)
    assert_allclose(msc, (new - offset) / slope)
    assert second[50] == pytest.approx(2 * np.polyfit(range(7), new[47:54], 2)[0])


def test_missing_channels_and_flat_or_blank_spectra():
    X = [[1, 2, 3, 7], [1, np.nan, 3, 7], [0.1] * 4, [np.nan] * 4]
    for step in ("snv", "msc"):
        whole, mended, flat, blank = Preprocess([step]).fit_transform(X)
        assert_allclose(whole, mended)
        assert np.ptp(flat) == 0 and np.isnan(blank).all()


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("svn", "a step is snv"),
        ({"windw": 5}, "a step is snv"),
        ({"window": 4}, "must be odd"),
        ({"derivative": 3}, "at least derivative"),
        ({"window": 11}, "11 or more predictors"),
    ],
)
def test_a_mistaken_step_is_named(step, message):
    with pytest.raises(DriversError, match=message):
        Preprocess([step]).fit_transform(np.eye(5))


def test_preprocessing_is_learnt_inside_each_fold(meats, tmp_path):
    table = meats[:60].copy().assign(batch=np.arange(60) % 3)
    table.to_csv(path := tmp_path / "meats.csv", index=False)
    study, steps = load_study(path, "fat", ["x_*"], keep=["batch"]), ["msc", {"derivative": 1}]
    result = components.analyse(
        study, preprocess=steps, fold="batch", max_components=3, step_down=False
    )
    pipeline = make_pipeline(Preprocess(steps), PLSRegression(3))
    predicted = cross_val_predict(pipeline, study.X, study.y, cv=PredefinedSplit(table.batch))
    expected = r2_score(study.y, predicted)
    assert result.curves["scaled_pls"][100, 3] == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("named", [False, True])
def test_replicates_stay_together_by_default(run_notebook, tmp_path, named):
    """The outcome is noise, which only a sample's other replicates can give away."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(25, 41)).repeat(3, axis=0)).add_prefix("x")
    table.iloc[:, 1:] += rng.normal(0, 0.05, (75, 40))
    if named:
        table = table.assign(sample=np.arange(75) // 3).sample(frac=1, random_state=0)
    table.to_csv(path := tmp_path / "thrice.csv", index=False)
    params = {"data": path, "target": "x0", "predictors": ["x*"], "step_down": False, "rounds": 1}
    report = run_notebook("ccr_vs_pls", **params)
    assert report.tables["models"].held_out.max() < 0.2 and "model.json" not in report.files
    assert "75 rows are 25 cases" in report.html and ("the same sample" in report.html) == named
    if not named:
        apart = run_notebook("ccr_vs_pls", **params, id_column=None)
        assert apart.tables["models"].held_out.max() > 0.7 and "a case of its own" in apart.html


def test_given_folds_that_part_a_case_are_warned_of(simulate, tmp_path):
    X, y, _ = simulate(60, 3)
    table = pd.DataFrame(X).add_prefix("x").assign(y=y, sample=np.arange(60) // 2)
    table.assign(batch=np.arange(60) % 3).to_csv(path := tmp_path / "parted.csv", index=False)
    study = load_study(path, "y", ["x*"], keep=["batch"], id_column="sample")
    shown = components.summary(components.analyse(study, fold="batch"))
    assert "parts the rows of 30 cases" in shown.exhibits[2].words


def test_leave_one_out_is_nested_by_panels(simulate):
    X, y, _ = simulate(30, 4)
    panel, predicted = np.arange(30) % 10, np.empty(30)
    for k in range(10):
        inner, split = panel != k, PredefinedSplit(panel[panel != k])
        fits = [cross_val_predict(CCR(n), X[inner], y[inner], cv=split) for n in (1, 2)]
        best = CCR(1 + int(np.argmax([r2_score(y[inner], each) for each in fits])))
        for row in np.flatnonzero(~inner):
            predicted[row] = best.fit(np.delete(X, row, 0), np.delete(y, row)).predict(X)[row]
    nested = select_components(CCR(2), X, y, folds=30).unpruned.nested
    assert_allclose(nested.predicted[0], predicted)
    assert nested.score == pytest.approx(r2_score(y, predicted))


def test_more_folds_than_a_byte_counts(simulate):
    X, y, _ = simulate(600, 3)
    found = select_components(CCR(1, n_predictors=3), X, y, np.arange(600) // 2)
    assert list(found.counts[1][1]) == [300] * 3
    by_group = cross_validate_components(CCR(1), X, y, 999, groups=np.arange(600) // 2)
    assert by_group["score"][1] == pytest.approx(found.chosen.nested.score)


def test_leave_one_out_with_two_classes(simulate):
    X, y, _ = simulate(40, 3)
    y, model = y > np.median(y), CCRLogistic(1, n_predictors=3)
    predicted = cross_val_predict(model, X, y, cv=LeaveOneOut(), method="decision_function")
    nested = select_components(model, X, y, folds=40).chosen.nested
    assert_allclose(nested.predicted[0], predicted, atol=1e-6)
    assert nested.score == pytest.approx(roc_auc_score(y, predicted), abs=nested.estimate.error)


@pytest.mark.parametrize("shape", [(3000, 40), (90, 60), (300, 400)])
def test_every_route_to_a_folds_moments_agrees_with_scikit_learn(simulate, shape):
    X, y, _ = simulate(*shape)
    fold = np.arange(len(y)) % 5
    predicted = cross_val_predict(PLSRegression(3), X, y, cv=PredefinedSplit(fold))
    scores = cross_validate_components(PLS(3), np.c_[X, np.full(len(y), 0.1)], y, fold)
    assert scores["score"][3] == pytest.approx(r2_score(y, predicted), abs=1e-10)
    assert scores["squared_correlation"][3] == pytest.approx(np.corrcoef(y, predicted)[0, 1] ** 2)
    if shape[0] > shape[1]:  # a weight of 2 is a row twice
        twice = np.r_[0 : len(y), 0:50]
        weighted = cross_validate_components(PLS(3), X, y, fold, sample_weight=np.bincount(twice))
        repeated = cross_validate_components(PLS(3), X[twice], y[twice], fold[twice])
        assert_allclose(weighted, repeated)
