"""How well the ordinary and the adjusted model predict respondents that they have not seen."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from drivers_lib.core.metrics import auc, rmse
from drivers_lib.core.moments import fill_gaps
from drivers_lib.core.resampling import deal_folds
from drivers_lib.core.threads import thread_map
from drivers_lib.shapley.adjusted import adjust
from drivers_lib.shapley.analysis import Analysis, logit_model
from drivers_lib.shapley.design import Design
from drivers_lib.shapley.uncertainty import default_resamples, refit_linear, resample

FOLDS, ROUNDS = 5, 4


@dataclass(frozen=True)
class HeldOut:
    """The RMSE of `ordinary` and `adjusted`, or the AUC of a logit's `ordinary`."""

    splits: pd.DataFrame  # a row for each split of the respondents
    resamples: pd.DataFrame  # for each resample of one split's training rows; none for a logit

    @property
    def difference(self) -> pd.Series:
        return self.splits["adjusted"] - self.splits["ordinary"]

    @property
    def winner(self) -> str | None:
        """None for a tie: a difference within two standard errors."""
        if abs(self.difference.mean()) <= 2 * split_error(self.difference) + 1e-12:
            return None
        return "adjusted" if self.difference.mean() < 0 else "ordinary"


def split_error(scores: pd.Series) -> float:
    """The standard error of a mean over splits that share their rows (Nadeau and Bengio)."""
    return float(scores.std() * np.sqrt(1 / len(scores) + 1 / (FOLDS - 1)))


def hold_out(analysis: Analysis) -> HeldOut | None:
    """None where there are too few respondents to spare any."""
    design, seed = analysis.design, analysis.settings.seed
    if not _can_spare(analysis):
        return None
    rng = np.random.default_rng([seed, 0, 2])
    strata = np.bincount(design.respondents, design.outcome, design.population)
    dealt = [deal_folds(design.population, FOLDS, rng, strata=strata) for _ in range(ROUNDS)]
    tests = [folds[design.respondents] == fold for folds in dealt for fold in range(FOLDS)]
    score = _logistic_scores if analysis.settings.logistic else _linear_scores
    splits = thread_map(lambda test: score(analysis, design.part(~test), design.part(test)), tests)
    # The resamples illustrate one split, so it is the most typical, in its error and in its gap.
    traits = np.array([[s["ordinary"], s.get("adjusted", 0) - s["ordinary"]] for s in splits])
    oddness = np.abs(traits - traits.mean(axis=0)) / (traits.std(axis=0) + 1e-12)
    typical = tests[oddness.sum(axis=1).argmin()]
    train, test = design.part(~typical), design.part(typical)
    count = 0 if analysis.settings.logistic else min(200, default_resamples(design) // 2)
    resamples = thread_map(lambda n: score(analysis, resample(train, seed, n), test), range(count))
    return HeldOut(pd.DataFrame(splits), pd.DataFrame(resamples))


def _can_spare(analysis: Analysis) -> bool:
    design = analysis.design
    rows, columns = design.values.shape
    if analysis.settings.logistic:
        rarest = min(design.part(design.outcome == value).people for value in (0, 1))
        if rarest < 2 * FOLDS:
            return False
    return design.people >= 4 * FOLDS and rows * (1 - 1 / FOLDS) > columns + 1


def _linear_scores(analysis: Analysis, train: Design, test: Design) -> dict[str, float]:
    (fit,), (shapley,) = refit_linear(analysis, [train])
    X = fill_gaps(test.values[:, :-1], fit.moments)
    betas = {"ordinary": fit.beta, "adjusted": adjust(fit, shapley, analysis.settings.signs)}
    return {name: rmse(test.outcome, fit.model(b)(X), test.weights) for name, b in betas.items()}


def _logistic_scores(analysis: Analysis, train: Design, test: Design) -> dict[str, float]:
    moments = analysis.moments_of(train)
    model = logit_model(fill_gaps(train.values[:, :-1], moments), train)
    scores = model(fill_gaps(test.values[:, :-1], moments))
    return {"ordinary": auc(test.outcome, scores, test.weights)}
