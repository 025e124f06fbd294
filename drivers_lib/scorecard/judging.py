"""Judging a scorecard on its samples, or on any held-out rows."""

from collections.abc import Sequence
from functools import cache

import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from drivers_lib.core.bundle import example_data
from drivers_lib.core.errors import DriversError
from drivers_lib.data.study import load_study
from drivers_lib.scorecard.estimator import Scorecard
from drivers_lib.scorecard.judged import Judged
from drivers_lib.scorecard.result import Validation
from drivers_lib.scorecard.rows import rows_of
from drivers_lib.scorecard.samples import Samples, split
from drivers_lib.scorecard.setup import fit


def validate(
    card: Scorecard,
    data: Samples | pd.DataFrame,
    y: str | ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    *,
    weight_kind: str | None = None,
    grades: int | Sequence[float] | None = None,
    cutoffs: Sequence[float] = (),
) -> Validation:
    """Judge a scorecard on the samples that it was fitted with, or on a DataFrame of held-out rows.

    For a DataFrame, `y` is the outcomes or their column, by default the model's target; and
    `weight_kind` and `grades` are by default those of the fit.

    >>> from drivers_lib import scorecard
    >>> card, rows = scorecard.example().card, scorecard.example().samples.main
    >>> scorecard.validate(card, rows.X, rows.y, cutoffs=[500, 520]).cutoffs["cutoff"].tolist()
    [500, 520]
    """
    check_is_fitted(card)
    model, grades = card.model_, card.grades if grades is None else grades
    if not isinstance(data, Samples):
        main = Judged.of(card, rows_of(model, data, y, sample_weight, "Hold-out"), weight_kind)
        if not main.known.has_both_outcomes:
            raise DriversError("validate needs both outcomes in y. Without them, use monitor.")
        origin = "The training sample's figures come from the model."
        training = Judged.of_training(model)
        return Validation(card, training, (main,), main, grades, cutoffs, origin=origin)
    if y is not None or sample_weight is not None or weight_kind:
        raise DriversError("Samples have their own y, sample_weight and weight_kind.")
    if (model.outcomes.events(data.training.y, "The study") != data.training.events).any():
        raise DriversError(f"Split the samples with target_category={model.target_category!r}.")
    judged = {s: Judged.of(card, s, data.weight_kind) for s in (data.training, *data.held_out)}
    (training, *others), main = judged.values(), judged[data.main or data.training]
    found = card, training, tuple(others), main, grades, cutoffs
    study = data.study
    rules = tuple(f"{study.label(c)} is {rule}" for c, rule in study.account.conditions.items())
    return Validation(
        *found,
        origin=data.origin,
        labels=study.labels,
        samples=data,
        conditions=rules,
        rows=tuple(data.apart),
        weight_kind=data.weight_kind,
    )


@cache
def example() -> Validation:
    """A result to try things on: five predictors of the German credit data.

    >>> from drivers_lib import scorecard
    >>> scorecard.example().sizes["count"].tolist()
    [700.0, 300.0]
    """
    predictors = ["checking_account", "duration", "credit_history", "savings", "residence"]
    study = load_study(example_data("german_credit.csv.gz"), "risk", predictors, ratings=False)
    samples = split(study, "bad")
    return validate(fit(Scorecard(), samples), samples)
