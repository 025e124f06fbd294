"""The model that a report explains: fitted here or loaded, and how well it predicts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError, check_choice
from drivers_lib.core.estimate import Z
from drivers_lib.core.inputs import as_weights, effective_size
from drivers_lib.core.metrics import auc, chance_error, rmse
from drivers_lib.core.models import MODELS, fit_weighted, stock_model
from drivers_lib.core.outcome import Family, Outcome
from drivers_lib.core.resampling import deal_folds
from drivers_lib.data.outcomes import outcome_of, worded
from drivers_lib.data.study import Study
from drivers_lib.explanations.fitted import AnyModel
from drivers_lib.explanations.inputs import Output

FOLDS = 4  # one is held out
FEWEST_ROWS, FEWEST_IN_CLASS = 40, 8
# The main score, and the level below which there is little to explain.
SCORES = {Family.LINEAR: ("r2", 0.1), Family.LOGISTIC: ("auc", 0.6)}
OUTPUTS = {Family.LINEAR: Output.AMOUNT, Family.LOGISTIC: Output.CHANCE}


@dataclass(frozen=True, repr=False)
class Subject(Displayed):
    """A model to explain, and its study, whose X holds just the model's predictors."""

    _overview = "explanations.sections.quality:quality"

    study: Study
    outcome: Outcome
    weights: np.ndarray  # averaging 1
    name: str
    estimator: BaseEstimator
    output: Output
    quality: pd.DataFrame  # this model on unseen rows comes first
    training: np.ndarray | None = None  # flags the rows that it was fitted on, unless it was loaded
    remarks: tuple[str, ...] = ()  # on how a loaded model meets these data

    @property
    def noun(self) -> str:
        return "scorecard" if self.output is Output.POINTS else "model"

    @property
    def saved(self) -> bool:
        return self.training is None

    @property
    def accuracy(self) -> tuple[pd.Series, float]:
        """The tested AUC or RMSE of this model and of any plain one, and that of guessing."""
        tested = self.quality.drop_duplicates("model").set_index("model")
        if self.outcome.two_valued:
            return tested["auc"], 0.5
        y, weights = self._tested()
        return tested["rmse"], rmse(y, np.average(y, weights=weights), weights)

    @property
    def predicts(self) -> bool:
        """Whether its test is clearly better than predictions unrelated to the outcome would do."""
        (y, weights), test = self._tested(), self.quality.iloc[0]
        if not self.outcome.two_valued:  # R² is at most the squared correlation
            return bool(test["r2"] > Z**2 / effective_size(weights))
        yes, no = effective_size(weights[y == 1]), effective_size(weights[y == 0])
        return bool(test["auc"] - 0.5 > Z * chance_error(yes, no))

    @property
    def is_weak(self) -> bool:
        field, least = SCORES[self.outcome.family]
        return bool(self.quality[field].iloc[0] < least)

    @property
    def is_matched(self) -> bool:
        """Whether a plain regression was tested too, and did as well."""
        scores = self.quality.drop_duplicates("model")[SCORES[self.outcome.family][0]].round(2)
        return bool(len(scores) > 1 and scores.iloc[0] <= scores.iloc[1])

    def _tested(self) -> tuple[np.ndarray, np.ndarray]:
        rows = slice(None) if self.training is None else ~self.training
        return self.outcome.values[rows], self.weights[rows]


def fit_model(
    study: Study,
    model: str = "boosting",
    *,
    target_category: object = None,
    output: str | None = None,
    seed: int = 0,
) -> Subject:
    """Fit a stock model on three quarters of the rows, and test it beside a plain regression.

    >>> from drivers_lib import example_data, explanations, load_study
    >>> study = load_study(example_data("call_centre.csv"), "overall", ["Q2*"])
    >>> explanations.fit_model(study, "linear").quality["rows"].tolist()
    [100, 300]
    """
    outcome, weights = weighted_outcome(study, target_category)
    X, y, units = study.X, outcome.values, OUTPUTS[outcome.family]
    training = deal_folds(len(y), FOLDS, np.random.default_rng(seed), strata=y) > 0
    plain = outcome.family.value  # each family's regression is the stock model of that name
    fits, tests = {}, []
    for name in dict.fromkeys([model, plain]):
        blank = stock_model(name, X[training], binary=outcome.two_valued, seed=seed)
        fits[name] = fit_weighted(blank, X[training], y[training], weights[training])
        guess = np.asarray(units.of(fits[name])(X))
        for sample, rows in {"Held out": ~training, "Training": training}.items():
            tests.append(tested(MODELS[name].capitalize(), sample, outcome, guess, weights, rows))
    usual = Output.LOG_ODDS if model == "logistic" else units
    fit = MODELS[model], fits[model], chosen_output(output, usual, AnyModel.of(fits[model]))
    return Subject(study, outcome, weights, *fit, pd.concat(tests, ignore_index=True), training)


def chosen_output(typed: str | None, usual: Output, fitted: AnyModel) -> Output:
    """A model with log-odds of its own can be explained in those, or by its chance."""
    choices = {"chance": Output.CHANCE, "log_odds": Output.LOG_ODDS}
    check_choice("output", typed, [*choices, None])
    if typed and (usual is Output.AMOUNT or choices[typed] not in (Output.CHANCE, fitted.output)):
        raise DriversError(f"This model gives no {typed.replace('_', '-')}: leave output out.")
    return choices[typed] if typed else usual


def weighted_outcome(
    study: Study, target_category: object, two_valued: bool | None = None
) -> tuple[Outcome, np.ndarray]:
    """The outcome and its weights, if there are enough rows. A loaded model says which kind."""
    if (rows := len(study.X)) < FEWEST_ROWS:
        raise DriversError(
            f"data needs {FEWEST_ROWS} rows with an outcome to compare a case with, not {rows}. "
            "New cases go in new_data."
        )
    if two_valued is False and study.y.dtype == float:
        outcome = worded(study, Outcome.of_numbers(study.y))
    else:
        outcome = outcome_of(study, target_category)
    if two_valued not in (None, outcome.two_valued):
        kind = "one of two values" if two_valued else "a number"
        raise DriversError(f"The model predicts {kind}, but {study.target!r} is not. Check target.")
    if outcome.two_valued and np.bincount(outcome.values.astype(int)).min() < FEWEST_IN_CLASS:
        raise DriversError(f"Each value of the target needs at least {FEWEST_IN_CLASS} rows.")
    weights = as_weights(study.weights, rows)
    return outcome, weights / weights.mean()


def tested(
    model: str,
    sample: str,
    outcome: Outcome,
    guess: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray | slice = slice(None),
) -> pd.DataFrame:
    """One line of a Subject's `quality`."""
    y, guess, weights = outcome.values[rows], guess[rows], weights[rows]
    line, error = {"model": model, "sample": sample, "rows": len(y)}, rmse(y, guess, weights)
    if outcome.two_valued:
        return pd.DataFrame([line | {"auc": auc(y, guess, weights), "brier": error**2}])
    spread = rmse(y, np.average(y, weights=weights), weights)
    return pd.DataFrame([line | {"r2": 1 - (error / spread) ** 2, "rmse": error}])
