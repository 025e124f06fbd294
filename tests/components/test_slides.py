"""The nine models of the slides "Comparison of two methods: CCR and PLS-Regression"."""

import pytest

from drivers_lib import CCR, PLS

# Training R², then CYLINDER, POWER, SPEED, WEIGHT, LENGTH and WIDTH.
PRINTED = [
    (PLS(1, scale=False), 0.74, [0.73, 0, 0, 0.13, 0, 0]),
    (PLS(1), 0.79, [0.18, 0.19, 0.16, 0.18, 0.16, 0.13]),
    (CCR(1), 0.79, [0.18, 0.19, 0.16, 0.18, 0.16, 0.13]),
    (PLS(3, scale=False), 0.83, [-0.02, 0.43, 0.17, 0.48, -0.05, 0]),
    (PLS(2), 0.81, [0.19, 0.31, 0.22, 0.18, 0.08, 0.01]),
    (CCR(2), 0.82, [0.19, 0.37, 0.20, 0.17, 0.02, 0.05]),
    (PLS(2, scale=False, n_predictors=2), 0.74, [0.64, 0, 0, 0.23, 0, 0]),
    (PLS(2, n_predictors=3), 0.84, [0.20, 0.58, 0, 0.19, 0, 0]),
    (CCR(2, n_predictors=3), 0.84, [0, 0.45, 0.10, 0.44, 0, 0]),
]


@pytest.mark.parametrize(("model", "r2", "coefficients"), PRINTED, ids=str)
def test_a_model_comes_out_as_printed(cars, model, r2, coefficients):
    model.fit(*cars)
    assert round(model.score(*cars), 2) == r2
    assert list(model.standardized_coef_.round(2)) == coefficients


def test_the_standard_deviations_are_as_printed(cars):
    assert list(cars[0].std().round(1)) == [527.9, 38.8, 25.2, 230.3, 41.3, 7.7]
