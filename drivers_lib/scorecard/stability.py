"""The population stability index: how far a distribution over bins has moved."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtri

from drivers_lib.scorecard.judged import Judged
from drivers_lib.scorecard.metrics import Scores
from drivers_lib.scorecard.model import Characteristic, Model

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
    chance: float  # what two samples of one population would seldom pass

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


def shift(
    before: ArrayLike,
    after: ArrayLike,
    sizes: tuple[float, float] | None = None,
    level: float = 0.05,
) -> Shift:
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
    chance = (1 / rows).sum() * chdtri(max(used.sum() - 1, 1), level)
    return Shift(shares[0], shares[1], parts, float(chance))


@dataclass(frozen=True)
class Shifts:
    """How far a sample's scores and variables have moved from the training sample's."""

    model: Model
    before: Judged
    after: Judged
    narrowed: tuple[str, ...]  # set aside, since a filter made them differ
    level: float  # how often chance may pass for a shift: of the score, and of any variable

    @cached_property
    def compared(self) -> dict[str, Characteristic]:
        """With missing values apart, so that a rise in them can't hide inside a regular bin."""
        variables = (v for v in self.model.variables if v.name not in self.narrowed)
        return {variable.name: variable.with_missing_apart() for variable in variables}

    @cached_property
    def scores(self) -> Scores:
        """The sample's, with the points of each narrowed variable spread as in training."""
        narrowed = [v.with_missing_apart() for v in self.model.variables if v.name in self.narrowed]
        scores, X = self.after.everyone, self.after.X
        values = scores.values - sum(v.points[v.bins.assign(X[v.name])] for v in narrowed)
        weights = scores.weights
        for variable in narrowed:
            values, places = np.unique(values.round(2), return_inverse=True)
            sizes = self.before.bin_sizes(variable.name)
            weights = np.outer(np.bincount(places, weights), sizes / sizes.sum()).ravel()
            values = np.add.outer(values, variable.points).ravel()
        return Scores.of(values, np.full(len(values), np.nan), weights)

    @cached_property
    def cuts(self) -> list[float]:
        """Ten bands of whole scores, which are what a saved model knows of its training rows."""
        return _whole(self.before.everyone).cuts(10)

    @cached_property
    def of_score(self) -> Shift:
        both = map(_whole, (self.before.everyone, self.scores))
        before, after = (scores.in_bands(self.cuts, scores.weights) for scores in both)
        return shift(before, after, self._sizes, self.level)

    @cached_property
    def variables(self) -> pd.DataFrame:
        """By falling PSI. `largest_move` is the number of a bin that is not thin."""
        rows = []
        for name, variable in self.compared.items():
            moved, thin = self._of_bins(variable)
            moves = moved.after - moved.before
            top = int(np.where(thin, -1, np.abs(moves).round(12)).argmax())
            row = {
                "variable": name,
                "label": variable.label,
                **moved.as_fields(),
                "shifted": moved.matters,
                "points": moves @ variable.points,
                "largest_move": top,
                "missing_in_training": moved.before[variable.bins.missing],
                "missing": moved.after[variable.bins.missing],
                "unseen": self.after.counts[name][~variable.seen].sum(),
            }
            rows.append(row)
        table = pd.DataFrame(rows)
        return table.sort_values("psi", ascending=False, kind="stable") if rows else table

    @cached_property
    def bins(self) -> pd.DataFrame:
        """Every bin that holds anyone and is not thin, indexed by its number in its variable."""
        tables = []
        for name, variable in self.compared.items():
            moved, thin = self._of_bins(variable)
            table = pd.DataFrame({"bin": variable.bins.labels()})
            table = table.assign(variable=name, label=variable.label, psi=moved.parts)
            for field, sample in (("training_rate", self.before), ("rate", self.after)):
                others, targets = (sample.counts[name][:, :2] * sample.factors).T
                table[field] = pd.Series(targets) / (others + targets)
            table = table.assign(training_share=moved.before, share=moved.after)
            tables.append(table[(moved.before + moved.after > 0) & ~thin])
        return pd.concat(tables) if tables else pd.DataFrame()

    def of_variable(self, name: str) -> Shift:
        before, after = self.before.bin_sizes(name), self.after.bin_sizes(name)
        return shift(before, after, self._sizes, self.level / len(self.compared))

    def _of_bins(self, variable: Characteristic) -> tuple[Shift, np.ndarray]:
        """And flags on the bins whose figures, in either sample, would be those of a few people."""
        return self.of_variable(variable.name), variable.thin | self.after.thin(variable.bins)

    @cached_property
    def _sizes(self) -> tuple[float, float]:
        return self.before.everyone.size, self.after.everyone.size


def _whole(scores: Scores) -> Scores:
    return replace(scores, values=scores.values.round())
