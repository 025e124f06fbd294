"""A numeric outcome: least squares, whose R² the drivers share."""

from collections.abc import Iterable

import numpy as np
from scipy.special import fdtri

from drivers_lib.core.metrics import rmse
from drivers_lib.core.moments import fill_gaps
from drivers_lib.key_drivers.adjusted import adjust
from drivers_lib.key_drivers.analysis import ALPHA, Analysis, Fitting
from drivers_lib.key_drivers.design import Design
from drivers_lib.key_drivers.families.linear_game import LinearGame
from drivers_lib.key_drivers.least_squares import Equation, LeastSquares, least_squares
from drivers_lib.key_drivers.split import quick_values


class Linear(Fitting):
    has_adjusted_model = True

    def game(self, design: Design, linear: LeastSquares) -> LinearGame:
        return _game([linear], design)

    def r2(self, analysis: Analysis) -> float:
        return analysis.linear.r2

    def ordinary(self, analysis: Analysis) -> Equation:
        return analysis.linear.model(analysis.linear.beta)

    def respond(self, scores: np.ndarray) -> np.ndarray:
        return scores

    def beta_unit(self, analysis: Analysis) -> float:
        return analysis.moments.spread[-1]

    def variances(self, fitted: np.ndarray, residual_variance: float) -> tuple[float, float]:
        return 1, residual_variance

    def information(self, design: Design) -> float:
        return design.effective_size

    def scarcest(self, design: Design) -> float:
        return design.people / 2

    def noise_gain(self, analysis: Analysis) -> float:
        """Noise adds χ²₁ / n of the variance that is still unexplained when it enters."""
        explained = np.cumsum([0, *analysis.dominance.mean(axis=0)])
        free = np.maximum(analysis.design.effective_size - 1 - np.arange(len(explained)), 1)
        return max(0.0, float(np.mean((analysis.linear.partial[-1, -1] - explained) / free)))

    def chance_total(self, analysis: Analysis, columns: int) -> float:
        free = analysis.freedom
        return columns * fdtri(columns, free, 1 - ALPHA) * (1 - analysis.r2) / free

    def resampled_values(self, analysis: Analysis, numbers: range) -> np.ndarray:
        seed = analysis.settings.seed
        return refit(analysis, (analysis.design.resample(seed, n) for n in numbers))[1]

    def held_out_scores(self, analysis: Analysis, train: Design, test: Design) -> dict[str, float]:
        """Each model's RMSE."""
        (fit,), (shapley,) = refit(analysis, [train])
        X = fill_gaps(test.values[:, :-1], fit.moments)
        betas = {"ordinary": fit.beta, "adjusted": adjust(fit, shapley, analysis.settings.signs)}
        return {k: rmse(test.outcome, fit.model(b)(X), test.weights) for k, b in betas.items()}


def refit(analysis: Analysis, parts: Iterable[Design]) -> tuple[list[LeastSquares], np.ndarray]:
    """Least squares and Shapley values (parts, drivers) for resamples or folds."""
    layout = analysis.layout
    fits = [least_squares(analysis.moments_of(part), layout) for part in parts]
    game = _game(fits, analysis.design)
    return fits, quick_values(game, list(layout.groups.values()), analysis.settings.seed).T


def _game(fits: list[LeastSquares], design: Design) -> LinearGame:
    matrices = np.array([fit.partial for fit in fits])
    return LinearGame(matrices, np.array([fit.explained for fit in fits]), design.layout.blocks)
