import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score, roc_auc_score

from drivers_lib import (
    CCR,
    PLS,
    CCRLogistic,
    DriversError,
    cross_validate_components,
    select_components,
)
from drivers_lib.components.folds import deal_rounds, each_round
from drivers_lib.components.training import WeightedRows


def refitted(model, X, y, weights, fold, **settings):
    """Each row's prediction from a model fitted without its fold."""
    predicted = np.empty(len(y))
    for out in (fold == label for label in np.unique(fold)):
        fit = clone(model).set_params(**settings).fit(X[~out], y[~out], weights[~out])
        predicted[out] = fit.linear_predictor(X[out])
    return predicted


@pytest.mark.parametrize("model", [CCR(3), PLS(3), PLS(3, False, n_predictors=4)], ids=str)
@pytest.mark.parametrize("shape", [(80, 6), (16, 30), (14, 11)])
@pytest.mark.parametrize("gaps", [0, 0.03])
def test_scores_are_those_of_refitting(simulate, model, shape, gaps):
    X, y, weights = simulate(*shape)
    X[np.random.default_rng(0).random(X.shape) < gaps] = np.nan
    fold = np.arange(len(y)) % 4
    scores = cross_validate_components(model, X, y, fold, sample_weight=weights)
    for k, row in scores.iterrows():
        predicted = refitted(model, X, y, weights, fold, n_components=k)
        cov = np.cov(predicted, y, aweights=weights)
        r2, squared = (
            r2_score(y, predicted, sample_weight=weights),
            cov[0, 1] ** 2 / cov.diagonal().prod(),
        )
        # Inside a fold, EM stops at a resample's tolerance.
        expected = pytest.approx([r2, squared], abs=2e-3 if gaps else 1e-10)
        assert [row["score"], row["squared_correlation"]] == expected


def test_auc_pools_the_pairs_within_folds_and_halves_ties(simulate):
    X, y, weights = simulate(120, 3)
    X, y, fold = np.sign(X - X.mean(axis=0)), (y > 5).astype(int), np.arange(120) % 3
    predicted = refitted(CCRLogistic(2), X, y, weights, fold).round(10)
    parts = [fold == label for label in range(3)]
    each = [roc_auc_score(y[out], predicted[out], sample_weight=weights[out]) for out in parts]
    pairs = [(weights[out] @ y[out]) * (weights[out] @ (1 - y[out])) for out in parts]
    scores = cross_validate_components(CCRLogistic(2), X, y, fold, sample_weight=weights)
    assert scores.loc[2, "score"] == pytest.approx(np.average(each, weights=pairs))


@pytest.mark.parametrize("shape", [(40, 5), (12, 30)])
@pytest.mark.parametrize("change", [3, 1e12, np.nan])
def test_a_held_out_row_cannot_change_its_folds_model(simulate, shape, change):
    X, y, weights = simulate(*shape)
    dealt, fits = np.arange(len(y))[None] % 4, []
    changed, names = np.c_[X, y], list(map(str, range(shape[1] + 1)))
    changed[0, [0, -1]] += change, np.nan_to_num(change)
    for values in (np.c_[X, y], changed):
        training = next(each_round(WeightedRows(values, weights, names), dealt)).without(0)
        fits.append(CCR().solver(training)(np.arange(shape[1])[None], np.array([3]))[1])
    assert_allclose(*fits, rtol=1e-9)


def test_a_fold_is_not_refused_for_a_question_that_few_answered(simulate):
    X, y, _ = simulate(100, 4)
    X[10:, 3] = np.nan
    assert cross_validate_components(CCR(2), X, y, 5, 1).loc[2, "score"] > 0.3
    X[9, 3] = np.nan
    with pytest.raises(DriversError, match="Only 9 rows"):
        cross_validate_components(CCR(2), X, y)


def test_a_column_that_varies_in_one_fold_only(simulate):
    X, y, weights = simulate(40, 3)
    X, fold = np.c_[X, np.arange(40) == 0], np.arange(40) % 4
    scores = cross_validate_components(CCR(4), X, y, fold, sample_weight=weights)
    expected = r2_score(y, refitted(CCR(4), X, y, weights, fold), sample_weight=weights)
    assert scores.loc[4, "score"] == pytest.approx(expected)


def test_rounds_are_seeded_and_their_spread_reported(cars):
    dealt = deal_rounds(np.ones(24, bool), 6, 4, 7, strata=None, classes=None)
    each = [cross_validate_components(CCR(2), *cars, fold)["score"] for fold in dealt]
    scores = cross_validate_components(CCR(2), *cars, 6, 4, 7)
    assert_allclose(scores["score"], np.mean(each, axis=0))
    assert_allclose(scores["sd"], np.std(each, axis=0, ddof=1))
    assert (scores["sd"] > 0).all()


def test_folds_share_out_strata_and_classes():
    strata, classes = np.repeat(["north", "south"], 20), np.arange(40) % 4 == 0
    for fold in deal_rounds(np.ones(40, bool), 5, 3, 0, strata=strata, classes=classes):
        assert (pd.crosstab([strata, classes], fold).nunique(axis=1) == 1).all()


def test_rows_of_zero_weight_are_left_out(simulate):
    X, y, weights = simulate(30, 3)
    weights[:5] = 0
    pd.testing.assert_frame_equal(
        cross_validate_components(PLS(2), X, y, sample_weight=weights),
        cross_validate_components(PLS(2), X[5:], y[5:], sample_weight=weights[5:]),
    )


@pytest.mark.parametrize("model", [CCR(2), PLS(2, scale=False)], ids=str)
def test_selection_is_literal_nested_cross_validation(simulate, model):
    X, y, weights = simulate(24, 4, seed=3)
    fold = np.arange(24) % 4
    grid = [{"n_predictors": p, "n_components": k} for p in range(1, 5) for k in (1, 2)]

    def best(rows):
        data = X[rows], y[rows], weights[rows], fold[rows]
        press = [weights[rows] @ (y[rows] - refitted(model, *data, **each)) ** 2 for each in grid]
        return grid[np.argmin(np.round(press, 9))]

    predicted = np.empty(24)
    for out in (fold == label for label in range(4)):
        predicted[out] = refitted(model, X, y, weights, fold, **best(~out))[out]
    selection = select_components(model, X, y, fold, sample_weight=weights)
    chosen, settings = selection.chosen, best(fold >= 0)
    assert chosen.nested.score == pytest.approx(r2_score(y, predicted, sample_weight=weights))
    assert settings.items() <= chosen.model.get_params().items()
    kept = [
        clone(chosen.model).fit(X[fold != f], y[fold != f], weights[fold != f]) for f in range(4)
    ]
    counts = selection.counts[settings["n_components"]]
    assert list(counts[1]) == list(sum(each.support_.astype(int) for each in kept))


def test_the_quoted_score_is_not_flattered_on_noise():
    rng = np.random.default_rng(0)
    choices = [
        select_components(CCRLogistic(2), rng.normal(size=(40, 12)), np.arange(40) % 2, 5, 1).chosen
        for _ in range(40)
    ]
    assert np.mean([choice.best_score for choice in choices]) > 0.57
    assert np.mean([choice.nested.score for choice in choices]) == pytest.approx(0.5, abs=0.035)


def test_the_error_of_a_difference_is_the_paired_one(simulate):
    X, y, _ = simulate(60, 4)
    y = np.repeat(y[:10], 6)  # every fold holds the same outcomes, so their R² can be averaged
    fold, weights = np.arange(60) % 6, np.ones(60)
    models = [CCR(1, n_predictors=4), PLS(1, False, n_predictors=4)]
    first, second = (select_components(model, X, y, fold).chosen.nested for model in models)
    a, b = (refitted(model, X, y, weights, fold) for model in models)
    leads = [r2_score(y[f::6], a[f::6]) - r2_score(y[f::6], b[f::6]) for f in range(6)]
    lead = first.lead_over(second)
    assert [lead.value, lead.error] == pytest.approx(
        [np.mean(leads), np.std(leads, ddof=1) / np.sqrt(6)]
    )


@pytest.mark.parametrize(
    ("model", "y", "options", "message"),
    [
        (CCR(), range(12), {"folds": 1}, "folds must"),
        (CCR(), range(12), {"folds": 2}, "3 or more folds"),
        (CCR(), range(12), {"rounds": 0}, "rounds must"),
        (CCR(), range(12), {"folds": [1, 2, 3]}, "each of the 12 rows"),
        (CCR(), range(12), {"folds": [1, 2, 3, None] * 3}, "3 have none"),
        (CCR(), [1] * 12, {}, "same in every row"),
        (CCRLogistic(), [1, 1] + [0] * 10, {"folds": 4}, "both values"),
        (LinearRegression(), range(12), {}, "must be CCR"),
    ],
)
def test_mistakes_are_named(simulate, model, y, options, message):
    with pytest.raises(DriversError, match=message):
        select_components(model, simulate(12, 2)[0], list(y), **options)
