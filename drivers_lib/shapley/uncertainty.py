"""How sure the shares are, from resamples of the respondents."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import chdtri, fdtri, stdtr, stdtrit

from drivers_lib.core.errors import DriversError
from drivers_lib.core.moments import fill_gaps
from drivers_lib.core.threads import thread_map
from drivers_lib.shapley.analysis import ROUNDING, Analysis, shares_of
from drivers_lib.shapley.design import Design
from drivers_lib.shapley.least_squares import LeastSquares, least_squares, linear_game
from drivers_lib.shapley.linear_kernels import NOTHING_LEFT
from drivers_lib.shapley.logistic_game import LogisticGame
from drivers_lib.shapley.split import quick_values

ALPHA = 0.05
TAILS = (ALPHA / 2, 1 - ALPHA / 2)
FEWEST_RESAMPLES, MOST_RESAMPLES = 20, 100_000
BATCH = 25


@dataclass(frozen=True)
class Shares:
    """Shares of drivers or of groups, with their resamples."""

    names: list[str]
    estimate: np.ndarray  # (players,)
    draws: np.ndarray  # (resamples, players), centred on the estimate
    freedom: float  # the effective sample size, less the model's

    def table(self) -> pd.DataFrame:
        """95% intervals for the shares and the ranks.

        A share is the square of something near normal, so its interval reaches further upward.
        The draws' percentiles would cover less often, and never cover a true share of zero.
        """
        reach = stdtrit(self.freedom, TAILS[1]) * self.draws.std(axis=0, ddof=1)
        skew = reach**2 / (4 * np.maximum(self.estimate, reach + ROUNDING))
        low, high = np.clip([self.estimate - reach, self.estimate + reach + skew], 0, 1)
        rank = _ranks(self.estimate)
        best, worst = np.quantile(_ranks(self.draws), TAILS, axis=0, method="inverted_cdf")
        table = {"share": self.estimate, "low": low, "high": high, "rank": rank}
        table |= {"best_rank": np.minimum(best, rank), "worst_rank": np.maximum(worst, rank)}
        return pd.DataFrame(table, index=self.names)

    def ahead(self) -> pd.DataFrame:
        """Whether the row's share is clearly above the column's, allowing for the many pairs."""
        a, b = np.triu_indices(len(self.names), 1)
        cov = np.atleast_2d(np.cov(self.draws.T))
        errors = np.sqrt(np.abs(cov[a, a] + cov[b, b] - 2 * cov[a, b]))
        differs = np.zeros(cov.shape, dtype=bool)
        differs[a, b] = differs[b, a] = real_differences(
            self.estimate[a] - self.estimate[b], errors, self.freedom
        )
        above = self.estimate[:, None] > self.estimate
        return pd.DataFrame(differs & above, index=self.names, columns=self.names)


@dataclass(frozen=True)
class Bootstrap:
    drivers: Shares
    groups: Shares


def bootstrap(analysis: Analysis, resamples: int | None = None) -> Bootstrap:
    """Resample the respondents, each with their weight and all their rows.

    Noise lifts small shares, and a resample lifts them again; so the draws are moved back to
    centre on the estimate. That also removes what they share of any error from sampled orders.
    """
    count = default_resamples(analysis.design) if resamples is None else resamples
    if not FEWEST_RESAMPLES <= count <= MOST_RESAMPLES:
        raise DriversError(f"bootstrap must be from {FEWEST_RESAMPLES} to {MOST_RESAMPLES:,}.")
    redraw = _logistic_values if analysis.settings.logistic else _linear_values
    batches = [range(start, min(start + BATCH, count)) for start in range(0, count, BATCH)]
    values = np.vstack(thread_map(lambda numbers: redraw(analysis, numbers), batches))
    draws, shares, layout = shares_of(values * analysis.varies), analysis.shares, analysis.layout
    draws += shares - draws.mean(axis=0)
    freedom = _freedom(analysis)
    return Bootstrap(
        Shares(layout.drivers, shares, draws, freedom),
        Shares(list(layout.groups), layout.by_group(shares), layout.by_group(draws), freedom),
    )


def default_resamples(design: Design) -> int:
    heavy = design.has_gaps or design.values.shape[1] > 50 or design.values.size > 1e6
    return 200 if heavy else 1000


def noise_share(analysis: Analysis, columns: int = 1) -> float:
    """The share that pure noise in so many columns would pass only one time in twenty."""
    gain = chdtri(columns, ALPHA) * _noise_gain(analysis)
    return float(gain / max(analysis.shapley.sum() + gain, ROUNDING))


def beats_chance(analysis: Analysis) -> bool:
    """Whether the drivers together explain more than as many columns of noise would."""
    columns, total = _dimensions(analysis.linear.partial[:-1, :-1]), analysis.shapley.sum()
    if analysis.settings.logistic:
        return bool(total > chdtri(columns, ALPHA) * _noise_gain(analysis))
    free = _freedom(analysis)
    return bool(total / columns > fdtri(columns, free, 1 - ALPHA) * (1 - analysis.r2) / free)


def _freedom(analysis: Analysis) -> float:
    used = 1 + _dimensions(analysis.moments.correlation[:-1, :-1])
    return max(3, analysis.design.effective_size - used)


def _dimensions(matrix: np.ndarray) -> int:
    return max(1, int(np.linalg.matrix_rank(matrix, NOTHING_LEFT, hermitian=True)))


def _noise_gain(analysis: Analysis) -> float:
    """Noise adds χ²₁ / n of the unexplained variance to a fit, or χ²₁ / 2 to a log-likelihood."""
    size = analysis.design.effective_size
    if isinstance(analysis.game, LogisticGame):
        return len(analysis.design.values) / (2 * analysis.game.null_loss * size)
    explained = np.cumsum([0, *analysis.dominance.mean(axis=0)])
    free = np.maximum(size - 1 - np.arange(len(explained)), 1)
    return max(0.0, float(np.mean((analysis.linear.partial[-1, -1] - explained) / free)))


def real_differences(
    differences: np.ndarray, errors: np.ndarray, freedom: float | np.ndarray
) -> np.ndarray:
    """Which of many differences are real, at a false discovery rate of 5% (Benjamini-Hochberg)."""
    chances = 2 * stdtr(freedom, -np.abs(differences) / np.maximum(errors, 1e-7))
    ranked = np.sort(chances, axis=None)
    passing = ranked[ranked * ranked.size <= ALPHA * np.arange(1, ranked.size + 1)]
    return chances <= passing.max(initial=-1)


def draw_counts(design: Design, seed: int, number: int) -> np.ndarray:
    """How often each row is in a resample. Parts of one study get the same respondents."""
    rng, people = np.random.default_rng([seed, number, 1]), design.population
    return np.bincount(rng.integers(people, size=people), minlength=people)[design.respondents]


def resample(design: Design, seed: int, number: int) -> Design:
    return design.part(np.repeat(np.arange(len(design.values)), draw_counts(design, seed, number)))


def refit_linear(
    analysis: Analysis, parts: Iterable[Design]
) -> tuple[list[LeastSquares], np.ndarray]:
    """Least squares and Shapley values (parts, drivers) for resamples or folds."""
    layout = analysis.layout
    fits = [least_squares(analysis.moments_of(part), layout) for part in parts]
    game = linear_game(fits, layout)
    return fits, quick_values(game, list(layout.groups.values()), analysis.settings.seed).T


def _linear_values(analysis: Analysis, numbers: range) -> np.ndarray:
    parts = (resample(analysis.design, analysis.settings.seed, number) for number in numbers)
    return refit_linear(analysis, parts)[1]


def _logistic_values(analysis: Analysis, numbers: range) -> np.ndarray:
    """No refits: at an optimum, reweighting the rows' log-likelihoods is right to first order.

    A gain is the square of something near normal, which gives the second-order term.
    """
    counts = np.array([draw_counts(analysis.design, analysis.settings.seed, n) for n in numbers])
    values, change = analysis.shapley, (counts - 1.0) @ analysis.split.values[:, 1:].T
    if analysis.design.has_gaps:
        change += values.sum() * _refilling_effect(analysis, numbers)
    bend = change**2 / (4 * np.maximum(values, _noise_gain(analysis)))
    return np.maximum(values + change + bend, 0)


def _refilling_effect(analysis: Analysis, numbers: range) -> np.ndarray:
    """How the shares move when a resample fills its gaps from its own moments.

    The linear game stands in for the logistic one, which would take thousands of fits.
    """

    def both_fillings() -> Iterator[Design]:
        for number in numbers:
            part = resample(analysis.design, analysis.settings.seed, number)
            for moments in (analysis.moments, analysis.moments_of(part)):
                filled = fill_gaps(part.values[:, :-1], moments)
                yield replace(part, values=np.column_stack([filled, part.outcome]))

    shares = shares_of(refit_linear(analysis, both_fillings())[1])
    return shares[1::2] - shares[::2]


def _ranks(shares: np.ndarray) -> np.ndarray:
    return 1 + np.argsort(np.argsort(-shares, axis=-1, kind="stable"), axis=-1)
