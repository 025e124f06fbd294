"""What each family of outcomes brings to a comparison. Its words are in sections/wording.py."""

from dataclasses import dataclass
from math import comb

import numpy as np

from drivers_lib.components.estimators import CCR, CCRLogistic, ComponentModel
from drivers_lib.components.scoring import AUC, R2, Measure
from drivers_lib.components.solvers import Solver
from drivers_lib.components.training import Training, filled
from drivers_lib.core.logistic import fit_logistic
from drivers_lib.core.outcome import Family

ROWS_OVER_ROUNDS = 1000  # by default, rounds are added until this many rows have been predicted
# CCR-logistic fits a model for each predictor, component, step and training set. The defaults keep
# the rows in all those fits under this, with fewer rounds, and then by keeping every predictor.
MOST_WORK = 500_000_000


class _OLS(CCR):
    def solver(self, training: Training) -> Solver:
        """Copies of a predictor share its slope."""
        scale = np.where(training.spread[:-1] > 0, training.spread[:-1], np.inf)
        root = training.matrix[:, :-1]
        cov = root.T @ root if training.moments is None else root[:-1]
        beta = np.linalg.lstsq(cov / np.outer(scale, scale), training.cross / scale, rcond=None)[0]
        return _one_component(beta / scale, training.mean[-1] - training.mean[:-1] @ (beta / scale))


class _Logit(CCRLogistic):
    def solver(self, training: Training) -> Solver:
        rows = training.rows()
        fit = fit_logistic(filled(rows.X, training.mean, training.moments), rows.y, rows.weights)
        return _one_component(fit.coef, fit.intercept)


def _one_component(slopes: np.ndarray, intercept: float) -> Solver:
    return lambda columns, depths: (slopes[None, None], np.r_[slopes, intercept][None, None])


@dataclass(frozen=True)
class Lineup:
    """PLS runs beside these for every family, on the outcome's numbers."""

    ccr: type[ComponentModel]
    ordinary: type[ComponentModel]
    measure: Measure
    max_components: int  # by default
    reads_rows: bool  # in every fit, where a linear one needs only moments

    def affordable_rounds(self, rows: int, sizes: list[int], components: int, folds: int) -> int:
        """The default rounds for a descent through `sizes`; 0 if even one is too much work."""
        usual = int(np.clip(np.ceil(ROWS_OVER_ROUNDS / rows), 2, 10))
        if not self.reads_rows:
            return usual
        depth = min(components, sizes[0])
        fits = depth * sizes[0] + comb(depth + 1, 2) * sum(sizes[1:])
        # A row trains every fit that holds out one or two other folds.
        return min(usual, MOST_WORK // max(rows * comb(folds, 2) * fits, 1))


LINEUPS = {
    Family.LINEAR: Lineup(CCR, _OLS, R2, max_components=10, reads_rows=False),
    Family.LOGISTIC: Lineup(CCRLogistic, _Logit, AUC, max_components=4, reads_rows=True),
}
