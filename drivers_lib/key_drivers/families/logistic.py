"""A yes/no outcome: a logit, whose McFadden's R² the drivers share."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import chdtri, expit

from drivers_lib.core.logistic import fit_logistic
from drivers_lib.core.metrics import auc
from drivers_lib.key_drivers.analysis import ALPHA, Analysis, shares_of
from drivers_lib.key_drivers.design import Design
from drivers_lib.key_drivers.families.linear import refit
from drivers_lib.key_drivers.families.logistic_game import LogisticGame
from drivers_lib.key_drivers.least_squares import Equation


class LogisticAnalysis(Analysis):
    has_adjusted_model = False
    game: LogisticGame

    def make_game(self) -> LogisticGame:
        design, moments = self.design, self.moments
        standard = (self.filled - moments.mean[:-1]) / moments.spread[:-1]
        return LogisticGame(standard, design.outcome, design.weights, design.layout.blocks)

    @cached_property
    def ordinary(self) -> Equation:
        return _logit(self.filled, self.design)

    def respond(self, scores: np.ndarray) -> np.ndarray:
        return expit(scores)

    def beta_unit(self) -> float:
        return 1

    def variances(self, fitted: np.ndarray, residual: float) -> tuple[np.ndarray, float]:
        return fitted * (1 - fitted), 1 / len(fitted)

    def information(self) -> float:
        rate = self.design.mean_outcome
        return self.design.effective_size * (2 * min(rate, 1 - rate))

    def scarcest(self) -> float:
        rarer = min(self.design.part(self.design.outcome == value).people for value in (0, 1))
        return min(rarer, self.design.people / 2)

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
        """The logit's AUC."""
        moments = self.moments_of(train)
        scores = _logit(train.filled(moments), train)(test.filled(moments))
        return {"ordinary": auc(test.outcome, scores, test.weights)}


def _logit(filled: np.ndarray, design: Design) -> Equation:
    fit = fit_logistic(filled, design.outcome, design.weights / design.weights.mean())
    return Equation(fit.intercept, fit.coef)


def _refilling_effect(analysis: Analysis, numbers: range) -> np.ndarray:
    """How the shares move when a resample fills its gaps from its own moments.

    The linear game stands in for the logistic one, which would take thousands of fits.
    """

    def both_fillings() -> Iterator[Design]:
        for number in numbers:
            part = analysis.design.resample(analysis.settings.seed, number)
            for moments in (analysis.moments, analysis.moments_of(part)):
                yield replace(part, values=np.column_stack([part.filled(moments), part.outcome]))

    shares = shares_of(refit(analysis, both_fillings())[1])
    return shares[1::2] - shares[::2]
