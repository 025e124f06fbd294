"""A numeric outcome: least squares, whose R² the drivers share."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from scipy.special import fdtri

from drivers_lib.core.crowds import Condensed
from drivers_lib.core.metrics import rmse
from drivers_lib.key_drivers.adjusted import adjust
from drivers_lib.key_drivers.analysis import ALPHA, Analysis
from drivers_lib.key_drivers.design import Design
from drivers_lib.key_drivers.families.linear_game import LinearGame
from drivers_lib.key_drivers.least_squares import Equation, LeastSquares, least_squares
from drivers_lib.key_drivers.split import quick_values


class LinearAnalysis(Analysis):
    has_adjusted_model = True

    def make_game(self) -> LinearGame:
        return LinearGame([self.linear], self.layout.blocks)

    @cached_property
    def ordinary(self) -> Equation:
        return self.linear.model(self.linear.beta)

    def respond(self, scores: np.ndarray) -> np.ndarray:
        return scores

    def beta_unit(self) -> float:
        return self.moments.spread[-1]

    def derivatives(self, shares: np.ndarray, free: int) -> tuple[np.ndarray, np.ndarray, float]:
        X = np.c_[self.standard, np.ones(len(shares))]
        residuals = self.design.outcome - self.ordinary(self.filled)
        return X * residuals[:, None], (X.T * shares) @ X, shares @ residuals**2 / free

    def information(self) -> float:
        return self.design.effective_size

    def scarcest(self) -> float:
        return self.design.people / 2

    def noise_gain(self) -> float:
        """Noise adds χ²₁ / n of the variance that is still unexplained when it enters."""
        explained = np.cumsum([0, *self.dominance.mean(axis=0)])
        free = np.maximum(self.design.effective_size - 1 - np.arange(len(explained)), 1)
        return max(0.0, float(np.mean((self.linear.partial[-1, -1] - explained) / free)))

    def chance_total(self, columns: int) -> float:
        free = self.freedom
        return columns * fdtri(columns, free, 1 - ALPHA) * (1 - self.r2) / free

    def resampled_values(self, numbers: range) -> np.ndarray:
        known = self._resampled.get(numbers)
        return self._refit(numbers)[1] if known is None else known

    def resampled_models(self, numbers: range) -> list[Equation]:
        fits, self._resampled[numbers] = self._refit(numbers)
        pairs = zip(fits, self._resampled[numbers], strict=True)
        return [fit.model(adjust(fit, shapley, self.settings.signs)) for fit, shapley in pairs]

    @cached_property
    def _resampled(self) -> dict[range, np.ndarray]:
        return {}

    def _refit(self, numbers: range) -> tuple[list[LeastSquares], np.ndarray]:
        return refit(self, (self.design.resample(self.settings.seed, n) for n in numbers))

    def held_out_scores(self, train: Design, test: Design) -> dict[str, float]:
        return self.scores_of_each([train], test)[0]

    def scores_of_each(
        self, trains: Iterable[Design | Condensed], test: Design
    ) -> list[dict[str, float]]:
        """The RMSE of each model, of the `controls` alone, and of the `mean`."""
        scores = []
        for fit, shapley in zip(*refit(self, trains), strict=True):
            X, adjusted = test.filled(fit.moments), adjust(fit, shapley, self.settings.signs)
            betas = {"ordinary": fit.beta, "adjusted": adjusted, "controls": 0 * fit.beta}
            guesses = {name: fit.model(beta)(X) for name, beta in betas.items()}
            guesses["mean"] = np.full(len(X), fit.moments.mean[-1])
            scores.append({k: rmse(test.outcome, g, test.weights) for k, g in guesses.items()})
        return scores


def refit(
    analysis: Analysis, parts: Iterable[Design | Condensed]
) -> tuple[list[LeastSquares], np.ndarray]:
    """Least squares and Shapley values (parts, drivers) for resamples or folds."""
    layout = analysis.layout
    fits = [least_squares(analysis.moments_of(part), layout) for part in parts]
    game = LinearGame(fits, layout.blocks)
    return fits, quick_values(game, list(layout.groups.values()), analysis.settings.seed).T
