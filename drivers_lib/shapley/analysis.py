"""One key-driver analysis. The shares are computed at once, and the rest when it is asked for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from drivers_lib.core.errors import DriversError
from drivers_lib.core.logistic import fit_logistic
from drivers_lib.core.moments import Moments, estimate_moments, fill_gaps
from drivers_lib.core.threads import serial_blas
from drivers_lib.shapley.adjusted import adjust
from drivers_lib.shapley.design import Design, Layout
from drivers_lib.shapley.lattices import Game
from drivers_lib.shapley.least_squares import LeastSquares, Model, least_squares, linear_game
from drivers_lib.shapley.logistic_game import LogisticGame
from drivers_lib.shapley.split import Split, gains_by_size, split_total

ROUNDING = 1e-13


@dataclass(frozen=True)
class Settings:
    logistic: bool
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
        """Of the ordinary fit, controls included; McFadden's for a logistic one."""
        return self.game.r2 if isinstance(self.game, LogisticGame) else self.linear.r2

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
    def ordinary(self) -> Model:
        if self.settings.logistic:
            return logit_model(self.filled, self.design)
        return self.linear.model(self.linear.beta)

    @cached_property
    def adjusted_beta(self) -> np.ndarray:
        return adjust(self.linear, self.shapley, self.settings.signs)

    @cached_property
    def model(self) -> Model:
        """The adjusted model; a logistic analysis has only the ordinary one."""
        return self.ordinary if self.settings.logistic else self.linear.model(self.adjusted_beta)

    @cached_property
    def dominance(self) -> np.ndarray:
        """(drivers, drivers): each driver's mean gain on joining 0, 1, ... others."""
        gains = gains_by_size(self.game, len(self.shapley), self.settings.seed)
        return np.where(self.varies[:, None] & (gains > ROUNDING), gains, 0)

    def respond(self, scores: np.ndarray) -> np.ndarray:
        """The outcome that a model's scores predict."""
        return expit(scores) if self.settings.logistic else scores

    def moments_of(self, resample: Design) -> Moments:
        return estimate_moments(
            resample.values,
            resample.weights,
            missing=self.settings.missing,
            resample_of=self.moments,
        )


@serial_blas()
def analyse(design: Design, settings: Settings) -> Analysis:
    layout = design.layout
    names = [name for name, _ in layout.columns]
    moments = estimate_moments(design.values, design.weights, missing=settings.missing, names=names)
    _check_enough(design, moments, settings)
    linear = least_squares(moments, layout)
    game: Game
    if settings.logistic:
        filled = fill_gaps(design.values[:, :-1], moments)
        standard = (filled - moments.mean[:-1]) / moments.spread[:-1]
        game = LogisticGame(standard, design.outcome, design.weights, layout.blocks)
    else:
        game = linear_game([linear], layout)
    split = split_total(
        game,
        list(layout.groups.values()),
        method=settings.method,
        tolerance=settings.tolerance,
        seed=settings.seed,
    )
    return Analysis(design, settings, linear, game, split)


def logit_model(filled: np.ndarray, design: Design) -> Model:
    fit = fit_logistic(filled, design.outcome, design.weights / design.weights.mean())
    return Model(fit.intercept, fit.coef)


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
