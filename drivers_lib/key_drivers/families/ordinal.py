"""Ordered answers, or yes and no: an ordered logit, whose McFadden's R² the drivers share."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import chdtri, expit

from drivers_lib.core.crowds import Condensed
from drivers_lib.core.metrics import auc
from drivers_lib.core.moments import fill_gaps
from drivers_lib.core.ordinal import Likelihood, OrdinalFit, fit_ordinal
from drivers_lib.key_drivers.analysis import ALPHA, Analysis, shares_of
from drivers_lib.key_drivers.design import Design
from drivers_lib.key_drivers.families.linear import refit
from drivers_lib.key_drivers.families.ordinal_game import OrdinalGame
from drivers_lib.key_drivers.least_squares import Equation


class OrdinalAnalysis(Analysis):
    """The levels are the values that the outcome takes in these rows."""

    has_adjusted_model = False
    game: OrdinalGame

    def make_game(self) -> OrdinalGame:
        design = self.design
        return OrdinalGame(self.standard, _levels(design), design.weights, design.layout.blocks)

    @cached_property
    def logit(self) -> OrdinalFit:
        return _logit(self.filled, self.design)

    @cached_property
    def ordinary(self) -> Equation:
        """A lone threshold becomes the intercept, as is usual in logistic regression."""
        first, *others = self.logit.thresholds
        return Equation(0.0 if others else -float(first), self.logit.coef)

    @property
    def thresholds(self) -> np.ndarray:
        return self.logit.thresholds + self.ordinary.intercept

    def respond(self, scores: np.ndarray) -> np.ndarray:
        codes = np.unique(self.design.outcome)
        return codes[0] + expit(scores[:, None] - self.thresholds) @ np.diff(codes)

    def beta_unit(self) -> float:
        return 1

    def derivatives(self, shares: np.ndarray, free: int) -> tuple[np.ndarray, np.ndarray, float]:
        fit, mean, spread = self.logit, self.moments.mean[:-1], self.moments.spread[:-1]
        beta = np.concatenate([fit.coef * spread, fit.thresholds - mean @ fit.coef])
        likelihood = Likelihood(self.standard, _levels(self.design), shares)
        _, chances = likelihood.at(beta)
        _, information = likelihood.derivatives(beta, chances)
        return likelihood.row_gradients(beta, chances), information, 1 / len(shares)

    def information(self) -> float:
        totals = np.bincount(_levels(self.design), self.design.weights)
        return self.design.effective_size * min(1, 2 * (1 - totals.max() / totals.sum()))

    def scarcest(self) -> float:
        design = self.design
        others = min(design.part(design.outcome != v).people for v in np.unique(design.outcome))
        return min(others, design.people / 2)

    def noise_gain(self) -> float:
        """Noise adds χ²₁ / 2 to a log-likelihood."""
        return len(self.design.values) / (2 * self.game.null_loss * self.design.effective_size)

    def chance_total(self, columns: int) -> float:
        return chdtri(columns, ALPHA) * self.noise_gain()

    def resampled_values(self, numbers: range) -> np.ndarray:
        """No refits: at an optimum, reweighting the rows' log-likelihoods is right to first order.

        A gain is the square of something near normal, which gives the second-order term.
        """
        design, values = self.design, self.shapley
        counts = np.array([design.draw_counts(self.settings.seed, n) for n in numbers])
        change = (counts - 1.0) @ self.split.values[:, 1:].T
        if design.has_gaps:
            change += values.sum() * _refilling_effect(self, numbers)
        bend = change**2 / (4 * np.maximum(values, self.noise_gain()))
        return np.maximum(values + change + bend, 0)

    def held_out_scores(self, train: Design, test: Design) -> dict[str, float]:
        """The concordance, which for two levels is the AUC."""
        moments = self.moments_of(train)
        scores = test.filled(moments) @ _logit(train.filled(moments), train).coef
        return {"ordinary": concordance(_levels(test), scores, test.weights)}


def concordance(levels: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> float:
    """The chance that of two rows on different levels, the higher has the higher score."""
    totals = np.bincount(levels, weights)
    if len(totals) < 2:
        return np.nan
    aucs = [auc(levels == k, scores, weights * (levels <= k)) for k in range(1, len(totals))]
    return float(np.average(aucs, weights=totals[1:] * np.cumsum(totals)[:-1]))


def _levels(design: Design) -> np.ndarray:
    return np.unique(design.outcome, return_inverse=True)[1]


def _logit(filled: np.ndarray, design: Design) -> OrdinalFit:
    return fit_ordinal(filled, _levels(design), design.weights / design.weights.mean())


def _refilling_effect(analysis: Analysis, numbers: range) -> np.ndarray:
    """How the shares move when a resample fills its gaps from its own moments.

    The linear game stands in for the logit's, which would take thousands of fits.
    """

    def both_fillings() -> Iterator[Condensed]:
        for number in numbers:
            part = analysis.design.resample(analysis.settings.seed, number)
            for moments in (analysis.moments, analysis.moments_of(part)):
                filled = fill_gaps(part.values[:, :-1], moments)
                yield replace(part, values=np.column_stack([filled, part.values[:, -1]]))

    shares = shares_of(refit(analysis, both_fillings())[1])
    return shares[1::2] - shares[::2]
