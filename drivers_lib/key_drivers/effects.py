"""What a move in the drivers is worth, in the outcome's metric, and how sure that is.

The adjusted linear model says how far the prediction moves. For a mean, that is the answer. For any
other metric, an ordered logit of the outcome on that prediction says how each answer's share moves.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from drivers_lib.core.ordinal import OrdinalFit, fit_ordinal
from drivers_lib.core.outcome import MOST_STEPS_OF_SCALE
from drivers_lib.core.threads import thread_map
from drivers_lib.key_drivers.analysis import Analysis
from drivers_lib.key_drivers.families.linear import LinearAnalysis
from drivers_lib.key_drivers.least_squares import Equation
from drivers_lib.key_drivers.metric import Measure, Metric
from drivers_lib.key_drivers.uncertainty import batches

BINS = 40
MOST_RESAMPLES = 200  # enough for a standard error


@dataclass(frozen=True)
class Curve:
    """The metric against the prediction, which is binned, so that it holds nobody's row."""

    fit: OrdinalFit
    points: np.ndarray  # what each of the outcome's levels counts for
    centres: np.ndarray  # the mean prediction in each bin

    def change(self, shifts: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """For each shift of the predictions, of people who lie in the bins by its row of shares."""
        predictions = self.centres + np.append(shifts, 0)[:, None]
        scores = self.fit.chances(self.fit.coef[0] * predictions.ravel()) @ self.points
        scores = scores.reshape(predictions.shape)
        return ((scores[:-1] - scores[-1]) * shares).sum(axis=1)


@dataclass(frozen=True)
class Resample:
    """The study, or one resample of it, with the model that it gives."""

    weights: np.ndarray
    coef: np.ndarray  # by column of the design
    bins: np.ndarray  # each row's
    curve: Curve | None  # None for a mean
    sign: int  # -1 for a mean on a scale that is turned

    def change(self, shifts: np.ndarray, shares: np.ndarray) -> np.ndarray:
        return self.sign * shifts if self.curve is None else self.curve.change(shifts, shares)

    def shares(self, rows: np.ndarray) -> np.ndarray:
        """How these rows' weight is spread over the bins."""
        totals = np.bincount(self.bins[rows], self.weights[rows], BINS)
        return totals / (totals.sum() or np.nan)


class Effects:
    def __init__(self, analysis: Analysis, metric: Metric, resamples: int | None) -> None:
        self.design = design = analysis.design
        self.metric = metric
        if isinstance(analysis, LinearAnalysis):
            self.linear = analysis
        else:
            self.linear = LinearAnalysis(design, analysis.settings)
        self.count = min(resamples or MOST_RESAMPLES, MOST_RESAMPLES)
        self.is_straight = self.linear is analysis and metric.measure is Measure.MEAN
        # A share that noise could give is no ground for naming a driver, however sure its move.
        noise = [analysis.noise_share(len(block)) for block in design.layout.blocks]
        self.matters = dict(zip(design.layout.drivers, analysis.shares > noise, strict=True))
        steps, self.levels = np.unique(design.outcome, return_inverse=True)
        self.points = metric.points(steps)
        if len(steps) > MOST_STEPS_OF_SCALE and not self.is_straight:  # such as a theme's mean
            firsts = np.append(True, np.diff(self.points) != 0)
            self.points, self.levels = self.points[firsts], (np.cumsum(firsts) - 1)[self.levels]
        self.whole = self._sample(self.linear.model, design.weights, None)

    @cached_property
    def equations(self) -> list[Equation]:
        """The adjusted model of each resample."""
        refit = self.linear.resampled_models
        found = thread_map(refit, batches(self.count), light=self.design.is_small)
        return [equation for batch in found for equation in batch]

    def resamples(self) -> Iterator[Resample]:
        design, start = self.design, self.whole.curve.fit if self.whole.curve else None
        for number, equation in enumerate(self.equations):
            weights = design.weights * design.draw_counts(self.linear.settings.seed, number)
            yield self._sample(equation, weights, start)

    def estimate(
        self, statistic: Callable[[Resample], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Its values, and their standard errors over the resamples in which it is a number."""
        with np.errstate(invalid="ignore", divide="ignore"):
            draws = list(map(statistic, self.resamples()))
            errors = np.ma.masked_invalid(draws).std(axis=0, ddof=1)
            return statistic(self.whole), np.ma.filled(errors, np.nan)

    def _sample(
        self, equation: Equation, weights: np.ndarray, start: OrdinalFit | None
    ) -> Resample:
        sign, levels = -1 if self.metric.backward else 1, len(self.points)
        if self.is_straight:
            return Resample(weights, equation.coef, np.zeros(len(weights), int), None, sign)
        predictions = equation(self.linear.filled)
        predictions -= predictions.mean()
        # Of equal width, with the far tails in the outer two.
        places = BINS * (0.5 + predictions / (7 * predictions.std() or 1))
        bins = places.clip(0, BINS - 1).astype(int)
        table = np.bincount(bins * levels + self.levels, weights, BINS * levels)
        totals = np.bincount(bins, weights, BINS)
        centres = np.bincount(bins, weights * predictions, BINS) / np.where(totals, totals, 1)
        cells = np.flatnonzero(table)
        counts = table[cells] * len(weights) / weights.sum()
        fit = fit_ordinal(centres[cells // levels, None], cells % levels, counts, start=start)
        points = self.points[: len(fit.thresholds) + 1]  # a resample may lack the top answer
        return Resample(weights, equation.coef, bins, Curve(fit, points, centres), sign)
