"""Everything that the report computes: the cases, and a sample for the overall picture."""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pandas as pd

from drivers_lib.core.bundle import example_data
from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError, check_choice, listing
from drivers_lib.core.games import Game
from drivers_lib.data.study import Study, load_study
from drivers_lib.explanations.background import Explanation, Method, background_games, explain
from drivers_lib.explanations.cases import profiles
from drivers_lib.explanations.inputs import Output
from drivers_lib.explanations.patterns import average_steps, pattern
from drivers_lib.explanations.refit import explain_refit, refit_games
from drivers_lib.explanations.subject import Subject, fit_model

MOST_IN_LATTICE = 4
MOST_SAMPLED = 2_000
CASE_BUDGET, SAMPLE_BUDGET = 50_000, 2_000  # predictions for each row explained


@dataclass(frozen=True, repr=False)
class ExplainedModel(Displayed):
    """What `analyse` found. `local` and `overall` are what `explain` returns.

    >>> from drivers_lib import explanations
    >>> explanations.example().local.values.shape
    (3, 3)
    """

    _overview = "explanations.sections.overall:importance"

    subject: Subject
    local: Explanation  # of the cases
    overall: Explanation  # of a sample of the rows
    importance: pd.DataFrame  # by predictor, largest first
    steps: dict[str, pd.DataFrame]  # by predictor, the mean contribution of each value or band
    games: list[Game]  # of the cases, if their lattices are small enough to draw
    background_rows: int
    made_up: bool  # the cases are profiles, not rows of the data
    asked: bool  # for cases; in a batch, a client may have none of them

    def reasons(self, row: int) -> pd.Series:
        """The contributions of the case at that position, the largest first."""
        return self.local.values.iloc[row].sort_values(key=abs, ascending=False, kind="stable")


def analyse(
    subject: Subject,
    cases: pd.DataFrame | None = None,
    *,
    reading: str = "background",
    background_size: int = 100,
    sample_size: int = 200,
    seed: int = 0,
) -> ExplainedModel:
    """Explain the cases, or else three made-up profiles, and a sample of the study's rows.

    >>> from drivers_lib import explanations
    >>> subject = explanations.example().subject
    >>> explanations.analyse(subject, subject.study.X[:2], reading="refit").local.method
    'exact'
    """
    check_choice("reading", reading, ("background", "refit"))
    for setting, size in {"background_size": background_size, "sample_size": sample_size}.items():
        if not 10 <= size <= MOST_SAMPLED:
            raise DriversError(f"{setting} must be from 10 to {MOST_SAMPLED:,}, not {size}.")
    if reading == "refit" and subject.output is Output.LOG_ODDS:
        subject = replace(subject, output=Output.CHANCE)  # as explain_refit gives it
    X, predict = subject.study.X, subject.output.of(subject.estimator)
    predictions, rng = np.asarray(predict(X)), np.random.default_rng(seed)
    own = X[:0] if cases is None else cases.rename(index=str)
    if own.index.has_duplicates or not X.columns.isin(own.columns).all():
        raise DriversError(f"cases must have a distinct index, and the columns {listing(X)}.")
    shown = profiles(X, predictions) if own.empty else own[X.columns]
    picked, weights = _representative(predictions, subject.weights, sample_size, rng)
    sample, small = X.iloc[picked], X.shape[1] <= MOST_IN_LATTICE
    if reading == "background":
        size = len(X) if subject.additive else background_size
        others, shares = _representative(predictions, subject.weights, size, rng)
        background = X.iloc[others]
        method: Method = "auto" if subject.additive else "sampled"  # exact where that is cheaper
        against = partial(explain, weights=shares, method=method, random_state=seed)
        local = against(predict, shown, background, budget=CASE_BUDGET)
        overall = against(predict, sample, background, budget=SAMPLE_BUDGET)
        games = background_games(predict, shown, background, shares) if small else []
    elif (rows := subject.training) is None:
        raise DriversError("A saved scorecard cannot be refitted: set reading to background.")
    else:
        model, both = subject.estimator, pd.concat([shown, sample])
        background, y, shares = X[rows], subject.outcome.values[rows], subject.weights[rows]
        found = explain_refit(model, both, background, y, sample_weight=shares, random_state=seed)
        local, overall = found.take(slice(len(shown))), found.take(slice(len(shown), None))
        games = refit_games(model, shown, background, y, shares, seed) if small else []
    steps = {
        name: average_steps(
            sample[name], overall.values[name], weights, subject.study.codebook[name]
        )
        for name in X.columns
    }
    importance = _importance(subject.study, overall, weights, steps)
    made_up, asked = own.empty, cases is not None
    return ExplainedModel(
        subject, local, overall, importance, steps, games, len(background), made_up, asked
    )


@cache
def example() -> ExplainedModel:
    """A result to try things on: a linear model of a simulated survey of a call centre's customers.

    >>> from drivers_lib import explanations
    >>> explanations.example().importance["predictor"].tolist()
    ['Q18a', 'Q13', 'Q22']
    """
    study = load_study(example_data("call_centre.csv"), "overall", ["Q13", "Q18a", "Q22"])
    return analyse(fit_model(study, "linear"))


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
    study: Study, overall: Explanation, weights: np.ndarray, steps: dict[str, pd.DataFrame]
) -> pd.DataFrame:
    names, size = overall.values.columns, np.average(overall.values.abs(), axis=0, weights=weights)
    table = {
        "predictor": names,
        "label": names.map(study.label),
        "mean_absolute": size,
        "share": size / (size.sum() or 1),
        "pattern": [
            pattern(overall.X[name], overall.values[name], steps[name], study.codebook[name]).value
            for name in names
        ],
    }
    return pd.DataFrame(table).sort_values("mean_absolute", ascending=False, kind="stable")
