"""The population stability index: how far a distribution over bins has moved."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri

MODERATE, LARGE = 0.1, 0.25  # the trade's rules of thumb


class Movement(StrEnum):
    STABLE = "stable"
    WITHIN_CHANCE = "within chance"
    MODERATE = "moderate shift"
    LARGE = "large shift"


@dataclass(frozen=True)
class Shift:
    before: np.ndarray  # shares
    after: np.ndarray
    parts: np.ndarray  # each bin's part of the index
    chance: float  # what two samples of one population would stay under 95 times in 100

    @property
    def psi(self) -> float:
        return float(self.parts.sum())

    @property
    def matters(self) -> bool:
        return self.psi >= max(MODERATE, self.chance)

    @property
    def verdict(self) -> Movement:
        if self.matters:
            return Movement.LARGE if self.psi >= LARGE else Movement.MODERATE
        return Movement.STABLE if self.psi < MODERATE else Movement.WITHIN_CHANCE

    def as_fields(self) -> dict[str, object]:
        """For a row of a table."""
        return {"psi": self.psi, "chance": self.chance, "verdict": self.verdict.value}


def shift(before: ArrayLike, after: ArrayLike, sizes: tuple[float, float] | None = None) -> Shift:
    """PSI = Σ (after − before) × ln(after / before) over the bins' shares, from their counts.

    `sizes` are the samples' effective sizes, if not their totals. In the logarithm, an empty bin
    holds half a row, though never more than the other sample's share.
    """
    counts = np.array([before, after], dtype=float)
    totals = counts.sum(axis=1, keepdims=True)
    rows = totals if sizes is None else np.array(sizes)[:, None]
    shares, used = counts / totals, counts.any(axis=0)
    filled = np.where(shares > 0, shares, np.minimum(0.5 / rows, shares[::-1]))
    ratio = np.divide(filled[1], filled[0], out=np.ones_like(shares[0]), where=used)
    parts = (shares[1] - shares[0]) * np.log(ratio) + 0.0
    chance = (1 / rows).sum() * chdtri(max(used.sum() - 1, 1), 0.05)
    return Shift(shares[0], shares[1], parts, float(chance))
