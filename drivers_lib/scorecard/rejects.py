"""Reject inference by fuzzy augmentation: each declined applicant enters as good and as bad."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone

from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError
from drivers_lib.scorecard import metrics
from drivers_lib.scorecard.estimator import Scorecard
from drivers_lib.scorecard.judged import Judged
from drivers_lib.scorecard.later import read_like
from drivers_lib.scorecard.rows import Sample, joined
from drivers_lib.scorecard.samples import Samples
from drivers_lib.scorecard.setup import fit

FACTORS = (1.0, 2.0, 4.0)  # shown beside the one that was chosen


@dataclass(frozen=True, repr=False)
class Inference(Displayed):
    _overview = "scorecard.sections.rejects:rejected"

    card: Scorecard  # at `factor`
    factor: float
    table: pd.DataFrame  # a row for the accepted-only card, and one for each factor
    file: str
    rows: int
    share: float  # of all applicants, those who were declined


def infer_rejects(
    card: Scorecard, samples: Samples, rejects: str | Path, factor: float = 2
) -> Inference:
    """Fit the card's variables again, with the declined applicants in a file.

    Their odds of being bad are taken to be `factor` times what the card says.

    >>> from drivers_lib import example_data, scorecard
    >>> found, stand_in = scorecard.example(), example_data("german_credit.csv.gz")
    >>> scorecard.infer_rejects(found.card, found.samples, stand_in).card.model_.reject_factor
    2.0
    """
    if not 0 < factor < np.inf:
        raise DriversError(f"reject_factor must be a number above zero, not {factor:g}.")
    declined = read_like(samples.study, rejects, None)
    if not len(declined.X):
        raise DriversError(f"rejects: {Path(rejects).name} has no rows for this report.")
    accepted = sum(each.frequencies.sum() for each in samples.apart if not each.later)
    share = declined.frequencies.sum() / (declined.frequencies.sum() + accepted)
    # Training has only some of the accepted, so it gets the same part of the declined.
    weights = declined.frequencies * samples.training.frequencies.sum() / accepted
    known = card.model_.scaling.probability(card.points(declined.X))
    cards, rows = {}, [_figures(card, samples, declined, share)]
    for each in sorted({*FACTORS, float(factor)}):
        chance = each * known / (each * known + 1 - known)
        cards[each] = _refitted(card, samples, declined, weights * np.array([1 - chance, chance]))
        inferred = {"factor": each, "declined_rate": np.average(chance, weights=weights)}
        rows.append(_figures(cards[each], samples, declined, share) | inferred)
    chosen = cards[factor]
    chosen.model_ = chosen.model_.changed(reject_factor=factor)
    table, name = pd.DataFrame(rows), Path(rejects).name
    return Inference(chosen, factor, table, name, len(declined.X), share)


def _refitted(
    card: Scorecard, samples: Samples, declined: Sample, weights: np.ndarray
) -> Scorecard:
    """Known outcomes alone chose the variables, so their decisions stand."""
    training, model = samples.training, card.model_
    copies = [
        replace(
            declined,
            y=pd.Series(name, declined.X.index, name=training.y.name),
            events=np.full(len(declined.X), event, float),
            weights=weights[event] / model.class_factors[event],  # sampled as the accepted were
        )
        for event, name in enumerate(training.classes)
    ]
    everyone = joined("Training", [training, *copies])
    if rate := card.population_rate:  # which is the accepted applicants'
        accepted = training.frequencies.sum()
        rate = (rate * accepted + weights[1].sum()) / (accepted + weights.sum())
    others = [name for name in model.columns if name not in model.names]
    design = clone(card).set_params(include=model.names, exclude=others, population_rate=rate)
    inferred = np.arange(len(everyone.X)) >= len(training.X)
    new = fit(design, replace(samples, training=everyone), inferred=inferred)
    new.set_params(include=card.include, exclude=card.exclude, population_rate=card.population_rate)
    new.unlimited_ = card.unlimited_
    ivs = {each.variable: each.iv for each in new.model_.selection}
    log = sorted((d.changed(iv=ivs[d.variable]) for d in model.selection), key=lambda d: -d.iv)
    new.model_ = new.model_.changed(rules=model.rules, selection=log)
    return new


def _figures(card: Scorecard, samples: Samples, declined: Sample, share: float) -> dict[str, float]:
    """With the cut-off that would accept as many of all applicants as were accepted."""
    known = Judged.of(card, samples.main or samples.training, samples.weight_kind).known
    scores, weights = card.points(declined.X), declined.frequencies / declined.frequencies.sum()
    everyone = np.r_[known.values, scores]
    shares = np.r_[(1 - share) * known.weights / known.weights.sum(), share * weights]
    cutoff = np.quantile(everyone, share, weights=shares, method="inverted_cdf")
    chances, taken = card.model_.scaling.probability(everyone), everyone > cutoff
    return {
        "factor": np.nan,
        "declined_rate": weights @ card.model_.scaling.probability(scores),
        "declined_score": weights @ scores,
        "declined_taken": weights @ (scores > cutoff),
        "taken_rate": (shares * chances) @ taken / (shares @ taken or np.nan),
        "gini": metrics.gini(known).value,
    }
