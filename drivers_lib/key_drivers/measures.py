"""The table of drivers: Shapley values beside the ordinary fit and other measures of importance."""

import numpy as np
import pandas as pd

from drivers_lib.key_drivers.adjusted import NEGLIGIBLE, expected_signs
from drivers_lib.key_drivers.analysis import Analysis
from drivers_lib.key_drivers.least_squares import LeastSquares, matrix_power
from drivers_lib.key_drivers.split import standard_errors


def importance_table(analysis: Analysis) -> pd.DataFrame:
    """A row for each driver. All but the Shapley values disregard the groups."""
    layout, fit = analysis.layout, analysis.linear
    group = np.empty(len(layout.drivers), dtype=object)
    for name, members in layout.groups.items():
        group[members] = name
    expected = expected_signs(fit, analysis.settings.signs)
    beta, beta_error = _ordinary_betas(analysis)
    johnson, car = _orthogonal_measures(fit)
    table = {
        "group": group,
        "shapley": analysis.shapley,
        "shapley_error": standard_errors(analysis.split.squares),
        "share": analysis.shares,
        "correlation": _correlations(analysis),
        "vif": np.where(analysis.varies, _inflation(fit), np.nan),
        "beta": beta,
        "beta_error": beta_error,
        "wrong_sign": (beta * expected < -NEGLIGIBLE) & ~np.isnan(beta_error),
        "net_effect": fit.beta * fit.r,
        "first": analysis.dominance[:, 0],
        "last": analysis.dominance[:, -1],
        "johnson": johnson,
        "car": car,
        "suppressor": False,
    }
    if analysis.has_adjusted_model:
        table["adjusted_beta"] = analysis.adjusted_beta
        table["suppressor"] = analysis.adjusted_beta * expected < 0
    return pd.DataFrame(table, index=pd.Index(layout.drivers, name="predictor"))


def _correlations(analysis: Analysis) -> np.ndarray:
    """With the outcome, given the controls; for several levels, the multiple correlation."""
    partial, blocks = analysis.linear.partial, analysis.layout.blocks
    alone = np.empty(len(blocks))
    for driver, block in enumerate(blocks):
        inverse = matrix_power(partial[np.ix_(block, block)], -1)
        alone[driver] = partial[-1, block] @ inverse @ partial[block, -1]
    signs = np.where([len(block) == 1 for block in blocks], np.sign(analysis.linear.r), 1)
    return signs * np.sqrt(alone / max(partial[-1, -1], NEGLIGIBLE))


def _ordinary_betas(analysis: Analysis) -> tuple[np.ndarray, np.ndarray]:
    """Standardized slopes and their standard errors; a logit's are log odds per deviation.

    A driver of several columns has the size of its levels' joint effect, and no standard error.
    """
    moments, blocks = analysis.moments, analysis.layout.blocks
    unit = analysis.beta_unit()
    slopes = analysis.ordinary.coef * moments.spread[:-1] / unit
    correlation, errors = moments.correlation, _slope_errors(analysis) / unit
    betas = [
        slopes[block[0]]
        if len(block) == 1
        else np.sqrt(abs(slopes[block] @ correlation[np.ix_(block, block)] @ slopes[block]))
        for block in blocks
    ]
    single = analysis.varies & [len(block) == 1 for block in blocks]
    return np.array(betas), np.where(single, errors[analysis.layout.starts], np.nan)


def _slope_errors(analysis: Analysis) -> np.ndarray:
    """Classical for plain data; a sandwich by respondent under weights, gaps or stacking."""
    design, moments = analysis.design, analysis.moments
    rows, shares = len(design.values), design.weights / design.weights.sum()
    free = max(1, rows - int(np.count_nonzero(np.diag(moments.cov))))
    gradients, information, scale = analysis.derivatives(shares, free)
    bread = matrix_power(information, -1)
    people = design.people
    if people == rows and not design.has_gaps and np.ptp(shares) == 0:
        return np.sqrt(np.diag(bread) * scale)
    pulls = np.zeros((design.population, len(bread)))
    np.add.at(pulls, design.respondents, gradients * shares[:, None])
    correction = people / max(1, people - 1) * (rows - 1) / free
    return np.sqrt(((pulls @ bread) ** 2).sum(axis=0) * correction)


def _inflation(fit: LeastSquares) -> np.ndarray:
    """Variance inflation factors; infinite for a driver that the others determine."""
    sizes, axes = np.linalg.eigh(fit.C)
    factors = axes**2 @ (1 / np.maximum(sizes, 1e-15))
    return np.where(factors > 1 / NEGLIGIBLE, np.inf, factors)


def _orthogonal_measures(fit: LeastSquares) -> tuple[np.ndarray, np.ndarray]:
    """Johnson's weights and squared CAR scores, from the nearest uncorrelated drivers."""
    spreads = np.sqrt(np.where(np.diag(fit.C) > NEGLIGIBLE, np.diag(fit.C), np.inf))
    C, r = fit.C / np.outer(spreads, spreads), fit.r / spreads
    car = (matrix_power(C, -0.5) @ r) ** 2
    loadings = matrix_power(C, 0.5) ** 2
    return loadings @ car, car
