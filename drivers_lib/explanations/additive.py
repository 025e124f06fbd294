"""Models that are a sum of one term for each predictor, which have a closed form."""

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from drivers_lib.explanations.inputs import Model, Predict, batches, is_columnwise, mix, value_codes

TRIALS = 256  # made-up rows on which the terms must give the model's own prediction


def additive_terms(
    predict: Predict, model: Model, pool: pd.DataFrame, predictions: np.ndarray
) -> np.ndarray | None:
    """Each predictor's term (n, p), less the last row's; None unless `predict` is additive.

    It must be built that way, since no trial rules out a rare interaction: a scorecard's `points`,
    or a method of a model with `coef_`. The trial then rules out probabilities and other links.
    """
    owner = getattr(predict, "__self__", None)
    numeric = all(map(pd.api.types.is_numeric_dtype, pool.dtypes))
    slopes = np.ravel(getattr(owner, "coef_", ()))
    if numeric and len(slopes) == pool.shape[1]:
        values = pool.to_numpy(float, na_value=np.nan)
        terms = (values - values[-1]) * slopes
    elif _is_linear(owner) or (owner is not None and predict == getattr(owner, "points", None)):
        terms = _measured_terms(model, pool) - predictions[-1]
    else:
        return None
    sources = np.random.default_rng(0).integers(len(pool), size=(pool.shape[1], TRIALS))
    actual = np.r_[predictions, model(mix(pool, sources))]
    summed = np.r_[terms.sum(axis=1), np.take_along_axis(terms.T, sources, axis=1).sum(axis=0)]
    tolerance = 1e-10 * np.ptp(actual) + 1e-13 * np.abs(actual).max()
    return terms if (np.abs(actual - predictions[-1] - summed) <= tolerance).all() else None


def _measured_terms(model: Model, pool: pd.DataFrame) -> np.ndarray:
    """The prediction for the last row with one of its values replaced, for each distinct value."""
    codes = value_codes(pool)
    rows, width = pool.shape
    columns, donors = np.nonzero(codes == np.arange(rows))
    measured = np.empty(codes.shape)
    for part in batches(len(donors), width):
        sources = np.where(np.arange(width)[:, None] == columns[part], donors[part], rows - 1)
        measured[columns[part], donors[part]] = model(mix(pool, sources))
    return np.take_along_axis(measured, codes, axis=1).T


def _is_linear(model: object) -> bool:
    if isinstance(model, Pipeline):
        return _is_linear(model[-1]) and all(is_columnwise(step) for _, step in model.steps[:-1])
    return hasattr(model, "coef_") or getattr(model, "is_linear", False)
