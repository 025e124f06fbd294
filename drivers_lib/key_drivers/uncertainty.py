"""How sure the shares are, from resamples of the respondents."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit
from scipy.stats import false_discovery_control

from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError
from drivers_lib.core.threads import thread_map
from drivers_lib.key_drivers.analysis import ALPHA, ROUNDING, Analysis, shares_of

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


@dataclass(frozen=True, repr=False)
class Bootstrap(Displayed):
    _overview = "key_drivers.sections.ranking:bootstrap_overview"

    drivers: Shares
    groups: Shares


def bootstrap(analysis: Analysis, resamples: int | None = None) -> Bootstrap:
    """Resample the respondents, each with their weight and all their rows.

    Noise lifts small shares, and a resample lifts them again; so the draws are moved back to
    centre on the estimate. That also removes what they share of any error from sampled orders.
    """
    count = analysis.design.default_resamples if resamples is None else resamples
    values = np.vstack(
        thread_map(analysis.resampled_values, batches(count), light=analysis.design.is_small)
    )
    draws, shares, layout = shares_of(values * analysis.varies), analysis.shares, analysis.layout
    draws += shares - draws.mean(axis=0)
    freedom = analysis.freedom
    return Bootstrap(
        Shares(layout.drivers, shares, draws, freedom),
        Shares(list(layout.groups), layout.by_group(shares), layout.by_group(draws), freedom),
    )


def batches(count: int) -> list[range]:
    if not FEWEST_RESAMPLES <= count <= MOST_RESAMPLES:
        raise DriversError(f"bootstrap must be from {FEWEST_RESAMPLES} to {MOST_RESAMPLES:,}.")
    return [range(start, min(start + BATCH, count)) for start in range(0, count, BATCH)]


def real_differences(
    differences: np.ndarray, errors: np.ndarray, freedom: float | np.ndarray
) -> np.ndarray:
    """Which of many differences are real, at a false discovery rate of 5% (Benjamini-Hochberg)."""
    chances = 2 * stdtr(freedom, -np.abs(differences) / np.maximum(errors, 1e-7))
    return false_discovery_control(chances.ravel()).reshape(chances.shape) <= ALPHA


def _ranks(shares: np.ndarray) -> np.ndarray:
    return 1 + np.argsort(np.argsort(-shares, axis=-1, kind="stable"), axis=-1)
