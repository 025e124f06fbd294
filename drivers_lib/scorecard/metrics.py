"""How well scores rank outcomes, and how well their probabilities come true."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betainc, expit, logit

from drivers_lib.core.estimate import Estimate, Z
from drivers_lib.scorecard.grades import equal_bands
from drivers_lib.scorecard.model import Scaling


@dataclass(frozen=True)
class Scores:
    """Rows' scores and outcomes. A high score says that the target is unlikely."""

    values: np.ndarray
    events: np.ndarray  # 1 for a target, 0 for a non-target, NaN where unknown
    weights: np.ndarray
    squares: np.ndarray  # a row's part in a variance: its frequency, or its sampling weight squared

    @classmethod
    def of(
        cls, values: ArrayLike, events: ArrayLike, weights: ArrayLike = 1, *, sampling: bool = False
    ) -> Self:
        values, weights = np.asarray(values, float), np.full(np.shape(values), weights, float)
        return cls(values, np.asarray(events, float), weights, weights**2 if sampling else weights)

    def part(self, rows: np.ndarray) -> Self:
        arrays = self.values, self.events, self.weights, self.squares
        return type(self)(*(array[rows] for array in arrays))

    @property
    def size(self) -> float:
        """The sum of frequencies, or Kish's effective size for sampling weights."""
        return float(self.weights.sum() ** 2 / self.squares.sum())

    @property
    def rarer_size(self) -> float:
        return min(self.part(self.events == outcome).size for outcome in (0, 1))

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights))

    @property
    def rate(self) -> float:
        return float(np.average(self.events, weights=self.weights))

    @property
    def has_both_outcomes(self) -> bool:
        return bool((self.events == 0).any() and (self.events == 1).any())

    def in_bands(self, cuts: Sequence[float], amounts: np.ndarray) -> np.ndarray:
        """Sums over the bands between `cuts`, lowest first. A score on a cut is in the higher."""
        return np.bincount(np.searchsorted(cuts, self.values, "right"), amounts, len(cuts) + 1)

    def cuts(self, bands: int) -> list[float]:
        return equal_bands(self.values, self.weights, bands)

    @cached_property
    def _places(self) -> np.ndarray:
        return np.unique(self.values, return_inverse=True)[1]

    @cached_property
    def curves(self) -> np.ndarray:
        """(2, distinct scores + 1): the shares of non-targets and targets up to each score."""
        sums = [np.bincount(self._places, self.weights * (self.events == c)) for c in (0, 1)]
        running = np.cumsum(np.pad(sums, ((0, 0), (1, 0))), axis=1)
        return running / running[:, -1:]

    @property
    def placements(self) -> np.ndarray:
        """For each row, the share of the other class that it is ranked rightly against."""
        middle = (self.curves[:, :-1] + self.curves[:, 1:]) / 2
        return np.where(self.events == 1, 1 - middle[0, self._places], middle[1, self._places])

    def standard_error(self, influence: np.ndarray) -> float:
        """Of a statistic that moves as the sum of each class's mean `influence`."""
        variance = 0.0
        for rows in (self.events == 0, self.events == 1):
            weights, squares = self.weights[rows], self.squares[rows]
            spread = squares @ (influence[rows] - np.average(influence[rows], weights=weights)) ** 2
            room = weights.sum() ** 2 - squares.sum()
            variance += spread / room if room > 0 else np.inf
        return float(np.sqrt(variance))


def auc(scores: Scores) -> Estimate:
    """With the variance of DeLong, DeLong and Clarke-Pearson (1988), on the logit scale."""
    placements = scores.placements
    value = float(np.average(placements, weights=scores.weights * scores.events))
    if not 1e-12 < value < 1 - 1e-12:
        # That variance is now 0. But k separate pairs all rank rightly with a chance of AUC ** k.
        bound = 0.025 ** (1 / scores.rarer_size)
        return Estimate(1.0, 0, bound, 1.0) if value > 0.5 else Estimate(0.0, 0, 0.0, 1 - bound)
    error = scores.standard_error(placements)
    reach = Z * error / (value * (1 - value))
    return Estimate(value, error, *expit(logit(value) + np.array([-reach, reach])).tolist())


def gini(scores: Scores) -> Estimate:
    area = auc(scores)
    return Estimate(2 * area.value - 1, 2 * area.error, 2 * area.low - 1, 2 * area.high - 1)


def ks(scores: Scores) -> Estimate:
    """The widest gap between the classes' distributions, with a normal interval at that score."""
    gaps = np.abs(scores.curves[1] - scores.curves[0])[1:]
    below = scores.values <= np.unique(scores.values)[gaps.argmax()]
    gap = Estimate.normal(gaps.max(), scores.standard_error(below.astype(float)))
    return replace(gap, low=max(0, gap.low), high=min(1, gap.high))


def auc_gain(scores: Scores, rival: np.ndarray) -> Estimate:
    """How much higher the AUC of rival scores for the same rows is, by DeLong's paired test."""
    gains = replace(scores, values=rival).placements - scores.placements
    value = float(np.average(gains, weights=scores.weights * scores.events))
    return Estimate.normal(value, scores.standard_error(gains))


def as_fields(name: str, estimate: Estimate) -> dict[str, float]:
    """For a row of a table."""
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}


def calibration(scores: Scores, scaling: Scaling, cuts: Sequence[float]) -> pd.DataFrame:
    """Predicted and observed rates in each band that has rows, indexed by the band's number.

    `p_value` is the Jeffreys test's: the chance, under a Beta(½, ½) prior, that the true rate
    is at most the predicted one. A small value says that the prediction is too low.
    """
    table = _counts(scores, cuts)
    predicted = scores.in_bands(cuts, scores.weights * scaling.probability(scores.values))
    table["predicted"] = predicted / table["count"]
    rate = table["rate"]
    others, targets = (scores.in_bands(cuts, scores.squares * (scores.events == c)) for c in (0, 1))
    # As many unweighted rows as would pin the rate down as well: the count, for frequencies.
    spread = (targets * (1 - rate) ** 2 + others * rate**2) / (rate * (1 - rate))
    size = table["count"] ** 2 / spread.where(rate.between(0, 1, "neither"), others + targets)
    table["p_value"] = betainc(size * rate + 0.5, size * (1 - rate) + 0.5, table["predicted"])
    return table[table["count"] > 0]


def rate_ratio(scores: Scores, scaling: Scaling) -> Estimate:
    """The observed rate over the predicted one, with the error that it has if the two agree."""
    chances = scaling.probability(scores.values)
    predicted = scores.weights @ chances
    # A sample may weigh its classes differently, so each has its own variance per unit of weight.
    every = scores.squares.sum() / scores.weights.sum()
    other, target = (
        scores.squares[rows].sum() / scores.weights[rows].sum() if rows.any() else every
        for rows in (scores.events == 0, scores.events == 1)
    )
    spread = chances * (1 - chances) * (target * (1 - chances) + other * chances)
    error = np.sqrt(scores.weights @ spread)
    return Estimate.normal(scores.weights @ scores.events / predicted, error / predicted)


def gains(scores: Scores, cuts: Sequence[float]) -> pd.DataFrame:
    """The bands that have rows, with running totals from the lowest score up."""
    table = _counts(scores, cuts)
    table["cumulative_share"] = table["count"].cumsum() / table["count"].sum()
    table["cumulative_targets"] = table["targets"].cumsum() / table["targets"].sum()
    table["lift"] = table["rate"] / scores.rate
    return table[table["count"] > 0]


def cutoff_table(scores: Scores, cutoffs: Sequence[float]) -> pd.DataFrame:
    """What accepting every score from each of the rising cut-offs upwards would do."""
    bands = _counts(scores, cutoffs)[["count", "targets"]]
    total, rejected = bands.sum(), bands.cumsum()[:-1]
    accepted = bands[::-1].cumsum()[::-1].shift(-1)[:-1]
    others = rejected["count"] - rejected["targets"]
    return pd.DataFrame(
        {
            "cutoff": cutoffs,
            "accepted": accepted["count"] / total["count"],
            "accepted_rate": accepted["targets"] / accepted["count"],
            "rejected_rate": rejected["targets"] / rejected["count"],
            "targets_rejected": rejected["targets"] / total["targets"],
            "non_targets_rejected": others / (total["count"] - total["targets"]),
        }
    )


def _counts(scores: Scores, cuts: Sequence[float]) -> pd.DataFrame:
    table = pd.DataFrame({"count": scores.in_bands(cuts, scores.weights)})
    table["targets"] = scores.in_bands(cuts, scores.weights * scores.events)
    table["rate"] = table["targets"] / table["count"]
    return table
