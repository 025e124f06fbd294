"""How well the ordinary and the adjusted model predict respondents that they have not seen."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from drivers_lib.core.estimate import Estimate
from drivers_lib.core.resampling import deal_folds
from drivers_lib.core.threads import thread_map
from drivers_lib.key_drivers.analysis import Analysis
from drivers_lib.key_drivers.families.linear import LinearAnalysis
from drivers_lib.key_drivers.uncertainty import batches

FOLDS, ROUNDS = 5, 4


@dataclass(frozen=True)
class HeldOut:
    """The RMSE of `ordinary` and `adjusted`, or a logit's concordance (AUC) as `ordinary`."""

    splits: pd.DataFrame  # a row for each split of the respondents
    resamples: pd.DataFrame  # for each resample of one split's training rows; none for a logit

    @property
    def difference(self) -> pd.Series:
        return self.splits["adjusted"] - self.splits["ordinary"]

    @property
    def explained(self) -> float:
        """The adjusted model's R², less that of any controls."""
        squares = (self.splits**2).mean()
        return float((squares["controls"] - squares["adjusted"]) / squares["mean"])

    @property
    def winner(self) -> str | None:
        """None for a tie: a difference within two standard errors."""
        difference = over_splits(self.difference)
        if abs(difference.value) <= 2 * difference.error + 1e-12:
            return None
        return "adjusted" if difference.value < 0 else "ordinary"


def over_splits(scores: pd.Series) -> Estimate:
    """A mean, with its error over splits that share their rows (Nadeau and Bengio)."""
    return Estimate.normal(scores.mean(), scores.std() * np.sqrt(1 / len(scores) + 1 / (FOLDS - 1)))


def hold_out(analysis: Analysis, way: int = 1, *, resample: bool = True) -> HeldOut | None:
    """None where there are too few respondents to spare any."""
    design, seed = analysis.design, analysis.settings.seed
    rows, columns = design.values.shape
    if analysis.scarcest() < 2 * FOLDS or rows * (1 - 1 / FOLDS) <= columns + 1:
        return None
    rng = np.random.default_rng([seed, 0, 2])
    strata = np.bincount(design.respondents, way * design.outcome, design.population)
    dealt = [deal_folds(design.population, FOLDS, rng, strata=strata) for _ in range(ROUNDS)]
    tests = [folds[design.respondents] == fold for folds in dealt for fold in range(FOLDS)]
    score = analysis.held_out_scores
    splits = thread_map(
        lambda test: score(design.part(~test), design.part(test)), tests, light=design.is_small
    )
    if not (resample and isinstance(analysis, LinearAnalysis)):
        return HeldOut(pd.DataFrame(splits), pd.DataFrame())
    # The resamples illustrate one split, so it is the most typical, in its error and in its gap.
    traits = np.array([[s["ordinary"], s["adjusted"] - s["ordinary"]] for s in splits])
    oddness = np.abs(traits - traits.mean(axis=0)) / (traits.std(axis=0) + 1e-12)
    typical = tests[oddness.sum(axis=1).argmin()]
    train, test = design.part(~typical), design.part(typical)
    rescore, count = analysis.scores_of_each, min(200, design.default_resamples // 2)
    found = thread_map(
        lambda numbers: rescore((train.resample(seed, n) for n in numbers), test),
        batches(count),
        light=design.is_small,
    )
    return HeldOut(pd.DataFrame(splits), pd.DataFrame(chain(*found)))
