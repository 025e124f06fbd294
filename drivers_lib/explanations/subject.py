"""The model that a report explains: fitted here or loaded, and how well it predicts."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.core.inputs import as_weights
from drivers_lib.core.metrics import auc, rmse
from drivers_lib.core.models import MODELS, fit_weighted, stock_model
from drivers_lib.core.resampling import deal_folds
from drivers_lib.data.codes import without_unused
from drivers_lib.data.outcomes import outcome_of
from drivers_lib.data.selection import select_rows
from drivers_lib.data.study import Study
from drivers_lib.explanations.inputs import Predict
from drivers_lib.show.numbers import number

FOLDS = 4  # one is held out
FEWEST_ROWS, FEWEST_IN_CLASS = 40, 8


@dataclass(frozen=True)
class Scale:
    """What the predictions measure, and how to write them."""

    name: str
    format: str
    meaning: str = ""  # a sentence, where the unit is not the target's own

    @property
    def percent(self) -> bool:
        return self.format.endswith("%")

    def level(self, value: float) -> str:
        return number(value, self.format)

    def change(self, value: float, sign: str = "+") -> str:
        return number(value, sign + self.format).replace("%", " pp")


@dataclass(frozen=True)
class Subject:
    name: str
    estimator: Any
    predict: Predict
    additive: bool
    scale: Scale
    X: pd.DataFrame
    y: np.ndarray
    weights: np.ndarray  # averaging 1
    training: np.ndarray  # flags the rows that the model was fitted on; none for a saved one
    quality: pd.DataFrame  # this model on unseen rows comes first

    @property
    def saved(self) -> bool:
        return not self.training.any()


def fit_subject(
    study: Study, model: str, target_category: object, *, refit: bool, seed: int
) -> Subject:
    y, weights, event = _outcome(study, target_category)
    X, binary = study.X, bool(event)
    order = np.random.default_rng(seed)
    training = deal_folds(len(y), FOLDS, order, strata=y) > 0
    fits, quality = {}, []
    for name in dict.fromkeys([model, "logistic" if binary else "linear"]):
        blank = stock_model(name, X[training], binary=binary, seed=seed)
        fits[name] = fit_weighted(blank, X[training], y[training], weights[training])
        guess = fits[name].predict_proba(X)[:, 1] if binary else fits[name].predict(X)
        for sample, rows in {"Held out": ~training, "Training": training}.items():
            measures = _measures(y[rows], guess[rows], weights[rows], binary)
            quality.append({"model": MODELS[name].capitalize(), "sample": sample} | measures)
    fit, additive = fits[model], model in ("linear", "logistic") and not refit
    if not binary:
        digits = int(np.clip(2 - np.floor(np.log10(2 * y.std())), 0, 12))
        predict, scale = fit.predict, Scale(study.label(study.target), f",.{digits}f")
    elif additive:
        meaning = f"Predictions are the log-odds of {event}: 0 is a chance of 50%, and 1 of 73%."
        predict, scale = fit.decision_function, Scale(f"Log-odds of {event}", ".2f", meaning)
    else:
        meaning = f"Predictions are the chance of {event}; moves are in percentage points (pp)."
        predict = lambda X: fit.predict_proba(X)[:, 1]  # noqa: E731
        scale = Scale(f"Chance of {event}", ".1%", meaning)
    parts = (X, y, weights, training, pd.DataFrame(quality))
    return Subject(MODELS[model], fit, predict, additive, scale, *parts)


def text_columns(scorecard: str | Path | None) -> list[str]:
    """The columns that a scorecard reads as categories, so that its `01` is not loaded as 1."""
    variables = _load(scorecard).model_.variables if scorecard else ()
    return [variable.name for variable in variables if variable.bins.holds == "text"]


def load_subject(study: Study, path: str | Path) -> Subject:
    card = _load(path)
    model = card.model_
    if not model.names:
        raise DriversError("The scorecard has no variables, so there is nothing to explain.")
    study = with_constants(study, model.names)
    if absent := [name for name in model.names if name not in study.X]:
        raise DriversError(f"predictors must include the scorecard's {listing(map(repr, absent))}.")
    y, weights, event = _outcome(study, model.target_category)
    X = study.X[model.names]
    measures = _measures(y, model.scaling.probability(card.points(X)), weights, True)
    quality = pd.DataFrame([{"model": "Scorecard", "sample": study.account.file} | measures])
    parts = (X, y, weights, np.zeros(len(y), bool), quality)
    meaning = f"Predictions are scores, in points. A higher score makes {event} less likely."
    return Subject("scorecard", card, card.points, True, Scale("Score", ",.1f", meaning), *parts)


def with_constants(study: Study, names: list[str]) -> Study:
    """A study drops a predictor that its filter holds to one value, but a saved model needs it."""
    constant = [name for name in names if name in study.account.conditions and name not in study.X]
    if not constant:
        return study
    columns = select_rows(study.spec).frame.loc[study.X.index, constant]
    return replace(study, X=study.X.join(columns.apply(without_unused)))


def _load(path: str | Path) -> Any:
    from drivers_lib.scorecard.estimator import Scorecard  # slow to import, and seldom needed

    return Scorecard.load(path)


def _outcome(study: Study, target_category: object) -> tuple[np.ndarray, np.ndarray, str]:
    """The outcome as numbers, the weights, and for a two-valued outcome the event in words."""
    if (rows := len(study.y)) < FEWEST_ROWS:
        raise DriversError(
            f"data needs {FEWEST_ROWS} rows with an outcome to compare a case with, not {rows}. "
            "New cases go in new_data."
        )
    outcome = outcome_of(study, target_category)
    y, event = outcome.values, f"“{outcome.label}”" if outcome.two_valued else ""
    if event and min(y.sum(), (1 - y).sum()) < FEWEST_IN_CLASS:
        raise DriversError(f"Each value of the target needs at least {FEWEST_IN_CLASS} rows.")
    weights = as_weights(study.weights, rows)
    return y, weights / weights.mean(), event


def _measures(y: np.ndarray, guess: np.ndarray, weights: np.ndarray, binary: bool) -> dict:
    error = rmse(y, guess, weights)
    if binary:
        return {"rows": len(y), "auc": auc(y, guess, weights), "brier": error**2}
    spread = rmse(y, np.average(y, weights=weights), weights)
    return {"rows": len(y), "r2": 1 - (error / spread) ** 2, "rmse": error}
