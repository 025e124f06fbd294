"""What every estimator does with X, y and sample_weight before it fits or predicts."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from drivers_lib.core.errors import DriversError, listing

Rows = pd.DataFrame | ArrayLike  # an estimator's X


def as_frame(estimator: BaseEstimator, X: Rows, *, fitting: bool) -> pd.DataFrame:
    """X as a DataFrame; an array's columns are called x0, x1 and so on.

    After fitting, a DataFrame's columns are found by name, and any others are ignored.
    """
    if not fitting:
        check_is_fitted(estimator)
    names = None if fitting else getattr(estimator, "feature_names_in_", None)
    if isinstance(X, pd.DataFrame):
        if names is not None:
            if absent := [name for name in names if name not in X.columns]:
                raise DriversError(f"The data lack the model's {listing(map(repr, absent))}.")
            X = X[list(names)]
        if X.columns.has_duplicates:
            repeated = X.columns[X.columns.duplicated()].unique()
            raise DriversError(f"More than one column is called {listing(map(repr, repeated))}.")
        if fitting and X.empty:
            raise DriversError("There are no rows or no predictors to fit.")
        validate_data(estimator, X, reset=fitting, skip_check_array=True)
    else:
        values = validate_data(estimator, X, reset=fitting, ensure_all_finite="allow-nan")
        X = pd.DataFrame(values, copy=False)
    names = getattr(estimator, "feature_names_in_", None)
    names = [f"x{position}" for position in range(X.shape[1])] if names is None else list(names)
    # A shallow copy, since pandas 2 would copy the data in set_axis.
    frame = X.copy(deep=False)
    frame.columns = names
    return frame


def as_outcome(y: ArrayLike | None, rows: int) -> pd.Series:
    """y as a Series, of whatever type it holds, indexed by position."""
    if y is None:
        raise DriversError("This estimator requires y to be passed, but the target y is None.")
    outcome = pd.Series(
        y if isinstance(y, pd.Series | pd.Categorical) else column_or_1d(y, warn=True)
    )
    if len(outcome) != rows:
        raise DriversError(f"X has {rows} rows, but y has {len(outcome)}.")
    return outcome.reset_index(drop=True).infer_objects()


def as_weights(sample_weight: ArrayLike | None, rows: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(rows)
    weights = np.asarray(sample_weight, dtype=float)
    if weights.shape != (rows,):
        raise DriversError(f"X has {rows} rows, but sample_weight has the shape {weights.shape}.")
    if not np.isfinite(weights).all() or (weights < 0).any():
        raise DriversError("Weights must be finite numbers of zero or more.")
    if not weights.any():
        raise DriversError("Every sample weight is zero.")
    return weights


def effective_size(weights: np.ndarray) -> float:
    """Kish's effective sample size: as many equally weighted rows would be as precise."""
    return float(weights.sum() ** 2 / (weights @ weights))
