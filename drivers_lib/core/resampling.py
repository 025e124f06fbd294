"""Dealing rows into folds."""

import numpy as np


def deal_folds(
    rows: int, folds: int, rng: np.random.Generator, *, strata: np.ndarray | None = None
) -> np.ndarray:
    """Each row's fold, at random. Sorting by `strata` first gives every fold the same mix."""
    order = rng.permutation(rows)
    if strata is not None:
        order = order[np.argsort(strata[order], kind="stable")]
    fold = np.empty(rows, dtype=np.intp)
    fold[order] = np.arange(rows) % folds
    return fold
