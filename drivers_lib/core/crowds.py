"""Many rows that lack the same answers, as a few rows with the same mean and covariance.

EM and its filling are linear within a pattern of missing values, so they cannot tell the
difference, and a resample of a large routed survey takes one pass in place of dozens.
"""

from dataclasses import dataclass

import numpy as np

ROWS_PER_COLUMN = 8  # that make a crowd, which becomes two rows for each column


@dataclass(frozen=True)
class Condensed:
    values: np.ndarray  # NaN where missing
    weights: np.ndarray
    counts: np.ndarray  # how many real rows each stands for


class Crowds:
    def __init__(self, values: np.ndarray) -> None:
        missing = np.isnan(values)
        packed = np.packbits(missing, axis=1)
        keys = np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel()
        _, patterns, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        is_crowd = sizes > ROWS_PER_COLUMN * values.shape[1]
        self.values, self.loners = values, np.flatnonzero(~is_crowd[patterns])
        self.crowds = []
        for pattern in np.flatnonzero(is_crowd):
            rows = np.flatnonzero(patterns == pattern)
            # Less its first row, so that a constant is exactly zero.
            self.crowds.append((rows, np.nan_to_num(values[rows] - values[rows[0]])))

    def condensed(self, weights: np.ndarray, counts: np.ndarray) -> Condensed:
        """The rows, each taken `counts` times."""
        weights, drawn = weights * counts, self.loners[counts[self.loners] > 0]
        parts = [(self.values[drawn], weights[drawn], counts[drawn])]
        for rows, offsets in self.crowds:
            if (own := counts[rows] > 0).any():
                stand_ins = self.values[rows[0]] + _stand_ins(offsets[own], weights[rows][own])
                each = np.full(len(stand_ins), 1 / len(stand_ins))
                parts.append((stand_ins, each * weights[rows].sum(), each * counts[rows].sum()))
        return Condensed(*map(np.concatenate, zip(*parts, strict=True)))


def _stand_ins(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Points on either side of the mean, along each axis of the covariance. Spoils `values`."""
    shares, first = weights / weights.sum(), values[0].copy()
    values -= first
    mean = shares @ values
    values *= np.sqrt(shares)[:, None]
    cov = values.T @ values - np.outer(mean, mean)
    spread = np.sqrt(np.maximum(np.diag(cov), 0))
    unit = np.where(spread > 0, spread, 1)
    sizes, axes = np.linalg.eigh(cov / np.outer(unit, unit))
    steps = spread * (axes * np.sqrt(len(cov) * np.maximum(sizes, 0))).T
    return first + mean + np.vstack([steps, -steps])
