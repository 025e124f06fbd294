"""Everything that the report computes: the cases, and a sample for the overall picture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError, check_choice
from drivers_lib.data.numerals import plain
from drivers_lib.data.study import Study
from drivers_lib.shapley.games import Game
from drivers_lib.shapley.local import Explanation, Method, background_game, explain
from drivers_lib.shapley.local_refit import explain_refit, refit_games
from drivers_lib.show.explain.subject import Subject, fit_subject, load_subject
from drivers_lib.show.numbers import number

MOST_IN_LATTICE = 4
MOST_CASES, MOST_SAMPLED = 50, 2_000
FEWEST_SHOWN = 5  # a category held by fewer rows could point to a person
CASE_BUDGET, SAMPLE_BUDGET = 50_000, 2_000  # predictions for each row explained
PROFILES = {"Low profile": 0, "Middle profile": 2, "High profile": 4}  # and their fifths


@dataclass(frozen=True)
class Analysis:
    study: Study
    subject: Subject
    cases: pd.DataFrame  # indexed by name
    made_up: bool  # the cases are profiles, not rows of the data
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
    background_size: int = 100,
    sample_size: int = 200,
    seed: int = 0,
) -> Analysis:
    check_choice("reading", reading, ("background", "refit"))
    for setting, size in {"background_size": background_size, "sample_size": sample_size}.items():
        if not 10 <= size <= MOST_SAMPLED:
            raise DriversError(f"{setting} must be from 10 to {MOST_SAMPLED:,}, not {size}.")
    refit, chosen = reading == "refit", _find_rows(study, rows, id_column)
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
    cases = X.iloc[list(chosen.values())].set_axis(list(chosen))
    if not chosen:
        cases = _profiles(X, predictions)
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
    return Analysis(study, subject, cases, not chosen, *parts)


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


def _find_rows(study: Study, rows: Sequence[Any], id_column: str | None) -> dict[str, int]:
    """Each chosen row's name in the report, and its position in the study."""
    if len(rows) > MOST_CASES:
        raise DriversError(f"rows lists {len(rows):,} rows; a report has room for {MOST_CASES}.")
    known = study.kept[id_column] if id_column else study.X.index.to_series()
    numeric, found = pd.api.types.is_numeric_dtype(known), {}
    for row in rows:
        name = f"{study.label(id_column) if id_column else 'Row'} {row}"
        places = np.flatnonzero(known == (pd.to_numeric(row, "coerce") if numeric else str(row)))
        if len(places) > 1:
            raise DriversError(f"{name} is in {len(places)} rows: id_column must tell rows apart.")
        if not len(places):
            raise DriversError(
                f"rows asks for {name}, which is not in the file, has no outcome or is filtered "
                "out." + ("" if id_column else " Count as a spreadsheet does, or set id_column.")
            )
        found[name] = int(places[0])
    return found


def _profiles(X: pd.DataFrame, predictions: np.ndarray) -> pd.DataFrame:
    """Made-up rows: each predictor's typical value in a fifth of the rows, by prediction."""
    fifths = np.array_split(np.argsort(predictions, kind="stable"), 5)
    typical = {
        name: pd.array([_typical(column.iloc[fifths[i]]) for i in PROFILES.values()], column.dtype)
        for name, column in X.items()
    }
    return pd.DataFrame(typical, index=list(PROFILES))


def _typical(column: pd.Series) -> Any:
    if pd.api.types.is_numeric_dtype(column):
        answered = column.count() >= len(column) / 2
        return column.quantile(0.5, interpolation="lower") if answered else np.nan
    counts = column.value_counts(dropna=False, sort=False)
    return counts.idxmax() if counts.max() >= FEWEST_SHOWN else np.nan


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
