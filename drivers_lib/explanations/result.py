"""Everything that the report computes: the cases, and a sample for the overall picture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError, check_choice
from drivers_lib.core.games import Game
from drivers_lib.data.numerals import plain
from drivers_lib.data.selection import for_another_file
from drivers_lib.data.study import Study
from drivers_lib.explanations.background import Explanation, Method, background_game, explain
from drivers_lib.explanations.cases import chosen_rows, own_rows, profiles, read_new
from drivers_lib.explanations.refit import explain_refit, refit_games
from drivers_lib.explanations.subject import Subject, fit_subject, load_subject, with_constants
from drivers_lib.show.numbers import number

MOST_IN_LATTICE = 4
MOST_SAMPLED = 2_000
CASE_BUDGET, SAMPLE_BUDGET = 50_000, 2_000  # predictions for each row explained


@dataclass(frozen=True)
class Analysis:
    study: Study
    subject: Subject
    cases: pd.DataFrame  # indexed by name
    made_up: bool  # the cases are profiles, not rows of the data
    asked: bool  # for rows or new cases; in a batch, a client may have none of them
    local: Explanation  # of the cases
    games: list[Game]  # of the cases, if their lattices are small enough to draw
    sample: pd.DataFrame
    overall: Explanation  # of the sample
    importance: pd.DataFrame  # by predictor, largest first
    background_rows: int

    def describe(self, column: str, value: Any) -> str:
        """A predictor's value, in words."""
        if pd.isna(value):
            return "missing"
        label = self.study.value_label(column, value)
        unlabelled = isinstance(value, float) and label == plain(value)
        return number(value) if unlabelled else label


def analyse(
    study: Study,
    *,
    model: str = "boosting",
    scorecard: str | Path | None = None,
    target_category: object = None,
    reading: str = "background",
    rows: Sequence[Any] = (),
    id_column: str | None = None,
    everyone: Study | None = None,
    new_data: str | Path | None = None,
    background_size: int = 100,
    sample_size: int = 200,
    seed: int = 0,
    **new_data_format: Any,
) -> Analysis:
    """`rows` are those of `new_data`, or of `everyone`: the study with its rows of no outcome."""
    check_choice("reading", reading, ("background", "refit"))
    for setting, size in {"background_size": background_size, "sample_size": sample_size}.items():
        if not 10 <= size <= MOST_SAMPLED:
            raise DriversError(f"{setting} must be from 10 to {MOST_SAMPLED:,}, not {size}.")
    refit = reading == "refit"
    if scorecard and refit:
        raise DriversError("A saved scorecard cannot be refitted: set reading to background.")
    if scorecard:
        subject = load_subject(study, scorecard)
        labels = subject.estimator.model_.labels | study.labels.columns
        study = replace(study, labels=replace(study.labels, columns=labels))
    else:
        subject = fit_subject(study, model, target_category, refit=refit, seed=seed)
    X, rng = subject.X, np.random.default_rng(seed)
    predictions = np.asarray(subject.predict(X))
    cases = X.iloc[:0]
    if asked := bool(rows or new_data):
        source = replace(study, X=X) if new_data else with_constants(everyone or study, list(X))
        cases = _chosen(source, rows, id_column, new_data, new_data_format)[X.columns]
    if made_up := cases.empty:
        cases = profiles(X, predictions)
    picked, weights = _representative(predictions, subject.weights, sample_size, rng)
    sample = X.iloc[picked]
    if refit:
        used = int(subject.training.sum())
        local, overall, games = _by_refit(subject, cases, sample, seed)
    else:
        size = len(X) if subject.additive else background_size
        others, shares = _representative(predictions, subject.weights, size, rng)
        used = len(others)
        local, overall, games = _by_background(subject, cases, sample, others, shares, seed)
    importance = _importance(study, sample, overall.values, weights)
    parts = (local, games, sample, overall, importance, used)
    return Analysis(study, subject, cases, made_up, asked, *parts)


def _chosen(
    study: Study,
    rows: Sequence[Any],
    id_column: str | None,
    new_data: str | Path | None,
    reading: dict[str, Any],
) -> pd.DataFrame:
    """The cases that were asked for. In a batch, a client may have none."""
    spec, table, noun = study.spec, study.X.join(study.kept), "Row"
    if new_data:
        spec = replace(spec, sheet=None, header_row=None, **reading)
        spec = for_another_file(spec, new_data)
        table, noun = read_new(spec, study), "New row"
    if spec.for_each and rows and not (rows := own_rows(rows, table, id_column, spec)):
        return table.iloc[:0]
    return chosen_rows(table, rows, id_column, study.label(id_column) if id_column else noun)


def _by_background(
    subject: Subject,
    cases: pd.DataFrame,
    sample: pd.DataFrame,
    others: np.ndarray,
    weights: np.ndarray,
    seed: int,
) -> tuple[Explanation, Explanation, list[Game]]:
    predict, background = subject.predict, subject.X.iloc[others]
    method: Method = "auto" if subject.additive else "sampled"  # still exact where that is cheaper
    local, overall = (
        explain(predict, X, background, weights=weights, method=method, budget=n, random_state=seed)
        for X, n in [(cases, CASE_BUDGET), (sample, SAMPLE_BUDGET)]
    )
    drawn = range(len(cases) if cases.shape[1] <= MOST_IN_LATTICE else 0)
    games = [background_game(predict, cases.iloc[[i]], background, weights=weights) for i in drawn]
    return local, overall, games


def _by_refit(
    subject: Subject, cases: pd.DataFrame, sample: pd.DataFrame, seed: int
) -> tuple[Explanation, Explanation, list[Game]]:
    rows = subject.training
    data = subject.X[rows], subject.y[rows]
    options: dict[str, Any] = {"sample_weight": subject.weights[rows], "random_state": seed}
    both = explain_refit(subject.estimator, pd.concat([cases, sample]), *data, **options)
    local, overall = (
        replace(
            both,
            values=both.values.iloc[part],
            errors=both.errors.iloc[part],
            predictions=both.predictions.iloc[part],
        )
        for part in (slice(len(cases)), slice(len(cases), None))
    )
    small = cases.shape[1] <= MOST_IN_LATTICE
    return local, overall, refit_games(subject.estimator, cases, *data, **options) if small else []


def _representative(
    predictions: np.ndarray, weights: np.ndarray, size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Rows at equal steps of weight through the sorted predictions, and what each stands for."""
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    order = np.lexsort([rng.random(len(weights)), predictions])
    marks = (np.arange(size) + rng.random()) / size * weights.sum()
    rows, counts = np.unique(order[weights[order].cumsum().searchsorted(marks)], return_counts=True)
    return rows, counts.astype(float)


def _importance(
    study: Study, sample: pd.DataFrame, values: pd.DataFrame, weights: np.ndarray
) -> pd.DataFrame:
    size = np.average(values.abs(), axis=0, weights=weights)
    table = {
        "predictor": list(values),
        "label": [study.label(name) for name in values],
        "mean_absolute": size,
        "share": size / (size.sum() or 1),
        "pattern": [_pattern(sample[name], values[name]) for name in values],
    }
    return pd.DataFrame(table).sort_values("mean_absolute", ascending=False, kind="stable")


def _pattern(column: pd.Series, contributions: pd.Series) -> str:
    if np.ptp(contributions) == 0:
        return "no effect"
    if not pd.api.types.is_numeric_dtype(column):
        return "by category"
    trend = pd.DataFrame(np.c_[column.rank(), contributions]).corr().iloc[0, 1]
    return "raises it" if trend > 0.5 else "lowers it" if trend < -0.5 else "no steady direction"
