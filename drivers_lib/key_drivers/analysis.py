"""One key-driver analysis. The shares are computed at once, and the rest when it is asked for."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtri

from drivers_lib.core.crowds import Condensed
from drivers_lib.core.errors import DriversError
from drivers_lib.core.moments import Moments, estimate_moments
from drivers_lib.core.threads import serial_blas
from drivers_lib.key_drivers._kernels.linear import NOTHING_LEFT
from drivers_lib.key_drivers.adjusted import adjust
from drivers_lib.key_drivers.design import Design
from drivers_lib.key_drivers.lattices import Game
from drivers_lib.key_drivers.least_squares import Equation, least_squares
from drivers_lib.key_drivers.split import gains_by_size, split_total

ALPHA = 0.05
ROUNDING = 1e-13


@dataclass(frozen=True)
class Settings:
    method: str
    missing: str
    tolerance: float | None
    signs: np.ndarray  # each driver's stated sign, or 0
    seed: int


class Analysis(ABC):
    """Each of `families` is a subclass, which supplies all that depends on the kind of outcome."""

    has_adjusted_model: bool

    @serial_blas()
    def __init__(self, design: Design, settings: Settings) -> None:
        self.design, self.layout, self.settings = design, design.layout, settings
        self.pairwise = settings.missing == "pairwise"
        names = [name for name, _ in self.layout.columns]
        self.moments = estimate_moments(
            design.values, design.weights, pairwise=self.pairwise, names=names
        )
        _check_enough(design, self.moments, settings)
        self.linear = least_squares(self.moments, self.layout)
        self.game = self.make_game()
        self.r2 = self.game.r2
        groups = list(self.layout.groups.values())
        self.split = split_total(
            self.game, groups, settings.method, settings.tolerance, settings.seed
        )
        variances = np.diag(self.moments.cov)[: self.layout.width]
        self.varies = np.add.reduceat(variances, self.layout.starts) > 0
        values = self.split.values[:, 0]
        self.shapley = np.where(self.varies & (values > ROUNDING), values, 0)
        self.shares = shares_of(self.shapley)

    @cached_property
    def freedom(self) -> float:
        """The effective sample size, less the model's."""
        used = 1 + dimensions(self.moments.correlation[:-1, :-1])
        return max(3, self.design.effective_size - used)

    @cached_property
    def filled(self) -> np.ndarray:
        return self.design.filled(self.moments)

    @property
    def standard(self) -> np.ndarray:
        return (self.filled - self.moments.mean[:-1]) / self.moments.spread[:-1]

    @cached_property
    def adjusted_beta(self) -> np.ndarray:
        return adjust(self.linear, self.shapley, self.settings.signs)

    @cached_property
    def model(self) -> Equation:
        """The adjusted model, or else the ordinary one."""
        return self.linear.model(self.adjusted_beta) if self.has_adjusted_model else self.ordinary

    @cached_property
    def dominance(self) -> np.ndarray:
        """(drivers, drivers): each driver's mean gain on joining 0, 1, ... others."""
        gains = gains_by_size(self.game, len(self.shapley), self.settings.seed)
        return np.where(self.varies[:, None] & (gains > ROUNDING), gains, 0)

    def moments_of(self, part: Design | Condensed) -> Moments:
        counts = part.counts if isinstance(part, Condensed) else None
        return estimate_moments(
            part.values,
            part.weights,
            pairwise=self.pairwise,
            resample_of=self.moments,
            counts=counts,
        )

    def noise_share(self, columns: int = 1) -> float:
        """The share that pure noise in so many columns would pass only one time in twenty."""
        gain = chdtri(columns, ALPHA) * self.noise_gain()
        return float(gain / max(self.shapley.sum() + gain, ROUNDING))

    def beats_chance(self) -> bool:
        """Whether the drivers together explain more than as many columns of noise would."""
        columns = dimensions(self.linear.partial[:-1, :-1])
        return bool(self.shapley.sum() > self.chance_total(columns))

    @abstractmethod
    def make_game(self) -> Game:
        """The fit of any set of drivers."""

    @property
    @abstractmethod
    def ordinary(self) -> Equation:
        """The model of all the drivers and controls."""

    @abstractmethod
    def respond(self, scores: np.ndarray) -> np.ndarray:
        """The outcome that a model's scores predict."""

    @abstractmethod
    def beta_unit(self) -> float:
        """What standardized slopes are measured in."""

    @abstractmethod
    def derivatives(self, shares: np.ndarray, free: int) -> tuple[np.ndarray, np.ndarray, float]:
        """Of the ordinary fit on `standard`, slopes first, with weights that add up to 1.

        Each row's gradient; the information; and what scales its inverse to a classical
        covariance, given so many degrees of freedom.
        """

    @abstractmethod
    def information(self) -> float:
        """The effective size, less what a lopsided outcome wastes of it."""

    @abstractmethod
    def scarcest(self) -> float:
        """The respondents on the outcome's thinner side, of whom every fold needs some."""

    @abstractmethod
    def noise_gain(self) -> float:
        """What a column of noise adds to the fit, on average."""

    @abstractmethod
    def chance_total(self, columns: int) -> float:
        """The fit that so many columns of noise would pass only one time in twenty."""

    @abstractmethod
    def resampled_values(self, numbers: range) -> np.ndarray:
        """(resamples, drivers): the Shapley values in these resamples."""

    @abstractmethod
    def held_out_scores(self, train: Design, test: Design) -> dict[str, float]:
        """The score on `test` of the `ordinary` model, and of any `adjusted` one."""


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
