"""One sample under a scorecard: its scores, and its counts in every bin."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from drivers_lib.core.disclosure import people_per_row
from drivers_lib.core.errors import check_choice
from drivers_lib.core.estimate import Estimate
from drivers_lib.scorecard import metrics
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.counts import add_up
from drivers_lib.scorecard.estimator import Scorecard
from drivers_lib.scorecard.metrics import Scores
from drivers_lib.scorecard.model import Model
from drivers_lib.scorecard.rows import Sample
from drivers_lib.scorecard.weights import WEIGHT_KINDS, as_frequencies, design_effect


@dataclass(frozen=True)
class Judged:
    name: str
    sampled: Scores  # every row, weighted as in the data
    # By variable, (bins, 3): non-targets, targets and unknown. Missing values are always apart.
    counts: dict[str, np.ndarray]
    factors: np.ndarray  # take the two classes to the population's mix, if that was given
    X: pd.DataFrame = field(default_factory=pd.DataFrame)  # empty for a saved model's training
    people: np.ndarray | None = None  # in each row, if not one
    random: bool = False  # held out at random
    kept: pd.DataFrame = field(default_factory=pd.DataFrame)
    is_sampled: bool = False  # its weights correct a sample, and do not count cases

    @classmethod
    def of(cls, card: Scorecard, sample: Sample, weight_kind: str | None) -> Self:
        if not weight_kind:
            weight_kind = card.binner_.weight_kind if hasattr(card, "binner_") else "frequency"
        check_choice("weight_kind", weight_kind, WEIGHT_KINDS)
        weights = 1 if sample.weights is None else as_frequencies(sample.weights, weight_kind)
        model, X, sampling = card.model_, sample.X, weight_kind == "sampling"
        scores = Scores.of(model.total(X), sample.events, weights, sampling=sampling)
        repeats = design_effect(scores.events, scores.weights, sample.ids)
        scores = replace(scores, squares=scores.squares * repeats)
        outcome, counts = np.nan_to_num(sample.events, nan=2).astype(np.intp), {}
        for variable in model.variables:
            cells = 3 * variable.with_missing_apart().bins.assign(X[variable.name]) + outcome
            sums = np.bincount(cells, scores.weights, 3 * len(variable.rows))
            counts[variable.name] = sums.reshape(-1, 3)
        factors = np.ones(2) if sample.later else model.class_factors
        people = people_per_row(sample.weights, weight_kind)
        return cls(
            sample.name, scores, counts, factors, X, people, sample.random, sample.kept, sampling
        )

    @classmethod
    def of_training(cls, model: Model) -> Self:
        """From the counts that the model holds."""
        values, *classes = np.array(model.training_scores).T
        scores = Scores.of(np.tile(values, 2), np.repeat([0, 1], len(values)), np.ravel(classes))
        apart = (variable.with_missing_apart() for variable in model.variables)
        counts = {variable.name: np.pad(variable.counts, ((0, 0), (0, 1))) for variable in apart}
        return cls("Training", scores.part(scores.weights > 0), counts, model.class_factors)

    @cached_property
    def everyone(self) -> Scores:
        factor = np.where(self.sampled.events == 1, self.factors[1], self.factors[0])
        weights, squares = self.sampled.weights * factor, self.sampled.squares * factor**2
        return replace(self.sampled, weights=weights, squares=squares)

    @cached_property
    def known(self) -> Scores:
        """The rows with an outcome."""
        return self.everyone.part(~np.isnan(self.sampled.events))

    @cached_property
    def gini(self) -> Estimate:
        return metrics.gini(self.known)

    def totals(self) -> dict[str, object]:
        scores = self.sampled
        others, targets = (scores.weights[scores.events == value].sum() for value in (0, 1))
        return {
            "sample": self.name,
            "count": scores.weights.sum(),
            "no_outcome": scores.weights[np.isnan(scores.events)].sum(),
            "targets": targets if others + targets else np.nan,
            "rate": targets / (others + targets) if others + targets else np.nan,
            "mean_score": scores.mean,
        }

    def bin_sizes(self, variable: str) -> np.ndarray:
        return self.counts[variable] @ np.r_[self.factors, 1]

    def rates(self, bins: Bins) -> pd.Series:
        """The target's rate in the bins as they are scored, with missing values merged."""
        places = np.r_[: bins.missing, bins.missing_goes_to, bins.unseen]
        counts = add_up(self.counts[bins.name][:, :2], places, len(places))
        return pd.Series(counts[:, 1]) / counts.sum(axis=1)

    def thin(self, bins: Bins) -> np.ndarray:
        """Flags the bins of categories whose counts would be those of a few people."""
        return bins.thin(self.X[bins.name], self.people)
