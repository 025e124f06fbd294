"""Held-out scores as sums over folds, so that folds can be combined in any way afterwards.

A score is the sum of the folds' gains over the sum of what was possible in them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Criterion:
    name: str
    chance: float  # the score of a model that knows nothing
    # Of (predictions (models, n), y, weights, the mean of all y): the gains, then any other sums.
    tally: Callable[[np.ndarray, np.ndarray, np.ndarray, float], np.ndarray]
    possible: Callable[[np.ndarray, np.ndarray, float], float]


def squared_correlation(tallies: np.ndarray, total: float, weight: float) -> np.ndarray:
    """Of predictions with the outcome, from R²'s tallies over all rows; `total` is SST."""
    gain, first, cross = tallies.swapaxes(0, 1)
    scatter = 2 * cross - gain - first**2 / weight
    return np.divide(cross**2, scatter * total, out=np.zeros_like(gain), where=scatter > 0)


def _explained(predicted: np.ndarray, y: np.ndarray, w: np.ndarray, centre: float) -> np.ndarray:
    """SST less PRESS, and the two sums that the squared correlation also needs."""
    predicted = predicted - centre
    cross = predicted @ (w * (y - centre))
    return np.array([2 * cross - (predicted * predicted) @ w, predicted @ w, cross])


def _concordant(predicted: np.ndarray, y: np.ndarray, w: np.ndarray, centre: float) -> np.ndarray:
    """The weight of the pairs in which the event outscores the non-event; a tie counts half."""
    # Single precision, so that equal rows tie whatever the rounding in the matrix product.
    scores = (predicted - predicted.mean(axis=1, keepdims=True)).astype(np.float32)
    pairs = np.zeros(len(scores))
    for ties in (np.argsort(y, kind="stable"), np.argsort(-y, kind="stable")):  # won, then lost
        order = ties[np.argsort(scores[:, ties], axis=1, kind="stable")]
        pairs += np.einsum("ij,ij->i", (w * y)[order], (w * (1 - y))[order].cumsum(axis=1))
    return pairs[None] / 2


R2 = Criterion("R²", 0, _explained, lambda y, w, centre: float(w @ (y - centre) ** 2))
AUC = Criterion("AUC", 0.5, _concordant, lambda y, w, centre: float((w @ y) * (w @ (1 - y))))
