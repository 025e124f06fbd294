"""Weighted measures of how well predictions fit.

scikit-learn has both, but takes 5 to 50 times as long: too long for each resample and edit.
"""

import numpy as np


def auc(events: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The chance that an event outscores a non-event; a tie counts half."""
    weights = np.ones(len(scores)) if weights is None else weights
    _, level = np.unique(scores, return_inverse=True)
    hits = np.bincount(level, weights * events)
    others = np.bincount(level, weights * (1 - events))
    return float(hits @ (np.cumsum(others) - others / 2) / (hits.sum() * others.sum()))


def chance_error(yes: float, no: float) -> float:
    """The standard error of the AUC of guessing, for so many rows of each value."""
    return np.sqrt((yes + no + 1) / (12 * yes * no))


def rmse(actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> float:
    return float(np.sqrt(np.average((actual - predicted) ** 2, weights=weights)))
