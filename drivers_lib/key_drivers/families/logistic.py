"""A yes/no outcome: a logit, whose McFadden's R² the drivers share."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np
from scipy.special import chdtri, expit

from drivers_lib.core.logistic import fit_logistic
from drivers_lib.core.metrics import auc
from drivers_lib.core.moments import fill_gaps
from drivers_lib.key_drivers.analysis import ALPHA, Analysis, Fitting, shares_of
from drivers_lib.key_drivers.design import Design
from drivers_lib.key_drivers.families.linear import refit
from drivers_lib.key_drivers.families.logistic_game import LogisticGame
from drivers_lib.key_drivers.least_squares import Equation, LeastSquares


class Logistic(Fitting):
    has_adjusted_model = False

    def game(self, design: Design, linear: LeastSquares) -> LogisticGame:
        moments = linear.moments
        filled = fill_gaps(design.values[:, :-1], moments)
        standard = (filled - moments.mean[:-1]) / moments.spread[:-1]
        return LogisticGame(standard, design.outcome, design.weights, design.layout.blocks)

    def r2(self, analysis: Analysis) -> float:
        return cast(LogisticGame, analysis.game).r2

    def ordinary(self, analysis: Analysis) -> Equation:
        return _logit(analysis.filled, analysis.design)

    def respond(self, scores: np.ndarray) -> np.ndarray:
        return expit(scores)

    def beta_unit(self, analysis: Analysis) -> float:
        return 1

    def variances(self, fitted: np.ndarray, residual_variance: float) -> tuple[np.ndarray, float]:
        return fitted * (1 - fitted), 1 / len(fitted)

    def information(self, design: Design) -> float:
        return design.effective_size * (2 * min(design.mean_outcome, 1 - design.mean_outcome))

    def scarcest(self, design: Design) -> float:
        rarer = min(design.part(design.outcome == value).people for value in (0, 1))
        return min(rarer, design.people / 2)

    def noise_gain(self, analysis: Analysis) -> float:
        """Noise adds χ²₁ / 2 to a log-likelihood."""
        design, null_loss = analysis.design, cast(LogisticGame, analysis.game).null_loss
        return len(design.values) / (2 * null_loss * design.effective_size)

    def chance_total(self, analysis: Analysis, columns: int) -> float:
        return chdtri(columns, ALPHA) * self.noise_gain(analysis)

    def resampled_values(self, analysis: Analysis, numbers: range) -> np.ndarray:
        """No refits: at an optimum, reweighting the rows' log-likelihoods is right to first order.

        A gain is the square of something near normal, which gives the second-order term.
        """
        design, values = analysis.design, analysis.shapley
        counts = np.array([design.draw_counts(analysis.settings.seed, n) for n in numbers])
        change = (counts - 1.0) @ analysis.split.values[:, 1:].T
        if design.has_gaps:
            change += values.sum() * _refilling_effect(analysis, numbers)
        bend = change**2 / (4 * np.maximum(values, self.noise_gain(analysis)))
        return np.maximum(values + change + bend, 0)

    def held_out_scores(self, analysis: Analysis, train: Design, test: Design) -> dict[str, float]:
        """The logit's AUC."""
        moments = analysis.moments_of(train)
        model = _logit(fill_gaps(train.values[:, :-1], moments), train)
        scores = model(fill_gaps(test.values[:, :-1], moments))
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
                filled = fill_gaps(part.values[:, :-1], moments)
                yield replace(part, values=np.column_stack([filled, part.outcome]))

    shares = shares_of(refit(analysis, both_fillings())[1])
    return shares[1::2] - shares[::2]
