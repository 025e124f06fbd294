"""One key-driver analysis. The shares are computed at once, and the rest when it is asked for."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from drivers_lib.core.errors import DriversError
from drivers_lib.core.moments import Moments, estimate_moments, fill_gaps
from drivers_lib.core.threads import serial_blas
from drivers_lib.key_drivers._kernels.linear import NOTHING_LEFT
from drivers_lib.key_drivers.adjusted import adjust
from drivers_lib.key_drivers.design import Design, Layout
from drivers_lib.key_drivers.lattices import Game
from drivers_lib.key_drivers.least_squares import Equation, LeastSquares, least_squares
from drivers_lib.key_drivers.split import Split, gains_by_size, split_total

ALPHA = 0.05
ROUNDING = 1e-13


class Fitting(ABC):
    """All that depends on the outcome's family: see `families`."""

    has_adjusted_model: bool

    @abstractmethod
    def game(self, design: Design, linear: LeastSquares) -> Game:
        """The fit of any set of drivers."""

    @abstractmethod
    def r2(self, analysis: "Analysis") -> float:
        """The ordinary model's fit, controls included."""

    @abstractmethod
    def ordinary(self, analysis: "Analysis") -> Equation:
        """The model of all the drivers and controls."""

    @abstractmethod
    def respond(self, scores: np.ndarray) -> np.ndarray:
        """The outcome that a model's scores predict."""

    @abstractmethod
    def beta_unit(self, analysis: "Analysis") -> float:
        """What standardized slopes are measured in."""

    @abstractmethod
    def variances(
        self, fitted: np.ndarray, residual_variance: float
    ) -> tuple[np.ndarray | float, float]:
        """For the slopes' classical errors: each row's curvature, and the scale of them all."""

    @abstractmethod
    def information(self, design: Design) -> float:
        """The effective size, less what a lopsided outcome wastes of it."""

    @abstractmethod
    def scarcest(self, design: Design) -> float:
        """The respondents on the outcome's thinner side, of whom every fold needs some."""

    @abstractmethod
    def noise_gain(self, analysis: "Analysis") -> float:
        """What a column of noise adds to the fit, on average."""

    @abstractmethod
    def chance_total(self, analysis: "Analysis", columns: int) -> float:
        """The fit that so many columns of noise would pass only one time in twenty."""

    @abstractmethod
    def resampled_values(self, analysis: "Analysis", numbers: range) -> np.ndarray:
        """(resamples, drivers): the Shapley values in these resamples."""

    @abstractmethod
    def held_out_scores(
        self, analysis: "Analysis", train: Design, test: Design
    ) -> dict[str, float]:
        """The score on `test` of the `ordinary` model, and of any `adjusted` one."""


@dataclass(frozen=True)
class Settings:
    fitting: Fitting
    method: str
    missing: str
    tolerance: float | None
    signs: np.ndarray  # each driver's stated sign, or 0
    seed: int


@dataclass(frozen=True)
class Analysis:
    design: Design
    settings: Settings
    linear: LeastSquares
    game: Game
    split: Split

    @property
    def layout(self) -> Layout:
        return self.design.layout

    @property
    def moments(self) -> Moments:
        return self.linear.moments

    @property
    def r2(self) -> float:
        return self.fitting.r2(self)

    @property
    def fitting(self) -> Fitting:
        return self.settings.fitting

    @cached_property
    def freedom(self) -> float:
        """The effective sample size, less the model's."""
        used = 1 + dimensions(self.moments.correlation[:-1, :-1])
        return max(3, self.design.effective_size - used)

    @cached_property
    def varies(self) -> np.ndarray:
        starts = [block[0] for block in self.layout.blocks]
        return np.add.reduceat(np.diag(self.moments.cov)[: self.layout.width], starts) > 0

    @cached_property
    def shapley(self) -> np.ndarray:
        values = self.split.values[:, 0]
        return np.where(self.varies & (values > ROUNDING), values, 0)

    @property
    def shares(self) -> np.ndarray:
        return shares_of(self.shapley)

    @cached_property
    def filled(self) -> np.ndarray:
        return fill_gaps(self.design.values[:, :-1], self.moments)

    @cached_property
    def ordinary(self) -> Equation:
        return self.fitting.ordinary(self)

    @cached_property
    def adjusted_beta(self) -> np.ndarray:
        return adjust(self.linear, self.shapley, self.settings.signs)

    @cached_property
    def model(self) -> Equation:
        """The adjusted model, or else the ordinary one."""
        if self.fitting.has_adjusted_model:
            return self.linear.model(self.adjusted_beta)
        return self.ordinary

    @cached_property
    def dominance(self) -> np.ndarray:
        """(drivers, drivers): each driver's mean gain on joining 0, 1, ... others."""
        gains = gains_by_size(self.game, len(self.shapley), self.settings.seed)
        return np.where(self.varies[:, None] & (gains > ROUNDING), gains, 0)

    def moments_of(self, resample: Design) -> Moments:
        return estimate_moments(
            resample.values,
            resample.weights,
            missing=self.settings.missing,
            resample_of=self.moments,
        )


@serial_blas()
def analyse_design(design: Design, settings: Settings) -> Analysis:
    layout = design.layout
    names = [name for name, _ in layout.columns]
    moments = estimate_moments(design.values, design.weights, missing=settings.missing, names=names)
    _check_enough(design, moments, settings)
    linear = least_squares(moments, layout)
    game = settings.fitting.game(design, linear)
    split = split_total(
        game,
        list(layout.groups.values()),
        method=settings.method,
        tolerance=settings.tolerance,
        seed=settings.seed,
    )
    return Analysis(design, settings, linear, game, split)


def dimensions(matrix: np.ndarray) -> int:
    return max(1, int(np.linalg.matrix_rank(matrix, NOTHING_LEFT, hermitian=True)))


def shares_of(values: np.ndarray) -> np.ndarray:
    """Parts of their total along the last axis; all zero where there is nothing to share."""
    totals = values.sum(axis=-1, keepdims=True)
    return values / np.where(totals > ROUNDING, totals, np.inf)


def _check_enough(design: Design, moments: Moments, settings: Settings) -> None:
    varies = np.diag(moments.cov) > 0
    rows, columns = len(design.values), int(varies[:-1].sum())
    if rows <= columns + 1:
        keep = "set missing to 'em', " if settings.missing == "listwise" else ""
        raise DriversError(
            f"{rows} samples (rows) are too few for {len(varies) - 1} predictors, which would fit "
            f"them perfectly: {keep}use fewer predictors, or use CCR (the ccr_vs_pls notebook)."
        )
    if not varies[-1]:
        raise DriversError("The target has the same value in every row, so nothing drives it.")
    if not varies[: design.layout.width].any():
        raise DriversError("Every driver has the same value in every row: list other predictors.")
