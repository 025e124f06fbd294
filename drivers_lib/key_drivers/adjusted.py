"""The adjusted coefficients, whose net effects β_j (Cβ)_j are the Shapley values.

Each pattern of signs has one solution. After GfK (2009), "Getting Better Results with Shapley
Value Regression".
"""

import numpy as np

from drivers_lib.core.errors import DriversError
from drivers_lib.key_drivers.least_squares import LeastSquares

NEGLIGIBLE = 1e-11
FLIP_GAIN = 0.1  # of the R² of least squares
FEW_DRIVERS, MOST_SUSPECTS = 20, 5  # each of a few drivers is tried, and of many the likeliest
MOST_STEPS = 80


def expected_signs(fit: LeastSquares, stated: np.ndarray) -> np.ndarray:
    """The stated sign, or else (where that is 0) the sign of the correlation with the outcome."""
    return np.where(stated != 0, stated, np.where(fit.r < -NEGLIGIBLE, -1, 1))


def adjust(fit: LeastSquares, shapley: np.ndarray, stated: np.ndarray) -> np.ndarray:
    """Standardized coefficients with the expected signs, except that a suppressor's is flipped."""
    live = (shapley > NEGLIGIBLE) & (np.diag(fit.C) > NEGLIGIBLE)
    C, r, values = fit.C[np.ix_(live, live)], fit.r[live], shapley[live]
    beta = solve_net_effects(C, values, expected_signs(fit, stated)[live])
    if beta is None:
        raise DriversError("Drivers that copy each other have opposite signs: change signs.")

    def r2(coefficients: np.ndarray) -> float:
        return float(2 * coefficients @ r - values.sum())

    worth = FLIP_GAIN * fit.explained
    tried = len(r) if len(r) <= FEW_DRIVERS else MOST_SUSPECTS
    while fit.explained - r2(beta) > worth:
        # The drivers that least squares pulls hardest the other way.
        suspects = np.argsort(beta * fit.beta[live], kind="stable")
        flips = [
            solve_net_effects(C, values, np.sign(beta) * np.where(np.arange(len(r)) == j, -1, 1))
            for j in suspects[stated[live][suspects] == 0][:tried]
        ]
        best = max((flip for flip in flips if flip is not None), key=r2, default=beta)
        if r2(best) - r2(beta) <= worth:
            break
        beta = best
    adjusted = np.zeros(len(shapley))
    adjusted[live] = beta
    return adjusted


def solve_net_effects(C: np.ndarray, values: np.ndarray, signs: np.ndarray) -> np.ndarray | None:
    """Minimise ½ xᵀSCSx − Σ values_j log x_j over x > 0, and return Sx; None if it runs away."""
    signed, barrier = C * np.outer(signs, signs), np.diag(values)

    def objective(x: np.ndarray) -> float:
        return x @ signed @ x / 2 - values @ np.log(x)

    x = np.sqrt(values / np.maximum(np.abs(signed.sum(axis=1)), np.diag(C)))
    reached = objective(x)
    for _ in range(MOST_STEPS):
        # Newton's step as a fraction of x, which keeps tiny values as accurate as large ones.
        curvature = signed * (x[:, None] * x) + barrier
        step = np.linalg.solve(curvature, values - x * (signed @ x))
        if (np.abs(step) < 1e-7).all():
            return signs * x * (1 + step)
        step /= max(1, -step.min() / 0.9)
        limit = reached + 1e-13
        while (reached := objective(x * (1 + step))) > limit:
            step /= 2
        x = x * (1 + step)
        if (x**2 * C.diagonal()).max() > values.max() / NEGLIGIBLE:
            break
    return None
