"""Grades: bands of the score, numbered from 1 for the best."""

from collections.abc import Sequence

import numpy as np

GRADES = 8


def equal_bands(scores: np.ndarray, weights: np.ndarray, bands: int) -> list[float]:
    """Whole scores that divide the rows into bands of about equal weight, none empty."""
    levels, places = np.unique(np.floor(scores), return_inverse=True)
    if len(levels) < 2:
        return []
    below = np.cumsum(np.bincount(places, weights))[:-1] / weights.sum()
    nearest = np.abs(below[:, None] - np.arange(1, bands) / bands).argmin(axis=0)
    return levels[1:][np.unique(nearest)].tolist()


def grade_of(scores: np.ndarray, starts: Sequence[float]) -> np.ndarray:
    return len(starts) + 1 - np.searchsorted(starts, scores, "right")
