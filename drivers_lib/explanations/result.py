"""Everything that the report computes: the cases, and a sample for the overall picture."""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pandas as pd

from drivers_lib.core.bundle import example_data
from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError, check_choice, listing
from drivers_lib.core.estimate import Z
from drivers_lib.core.games import Game
from drivers_lib.data.codebook import Codebook, Entry, Kind
from drivers_lib.data.study import Study, load_study
from drivers_lib.explanations.background import Explanation, background_games, explain
from drivers_lib.explanations.cases import profiles
from drivers_lib.explanations.fitted import AnyModel
from drivers_lib.explanations.inputs import Output, checked, representative
from drivers_lib.explanations.patterns import average_steps, pattern
from drivers_lib.explanations.players import Grouping, Players
from drivers_lib.explanations.refit import explain_refit, refit_games
from drivers_lib.explanations.subject import Subject, fit_model

MOST_IN_LATTICE = 4
MOST_FOR_LATTICES = 3_000_000  # predictions, unless the model is additive and so quick
MOST_SAMPLED = 2_000
SAMPLE, TREE_SAMPLE = 200, 1_000  # rows explained for the overall figures
CASE_BUDGET, SAMPLE_BUDGET = 50_000, 2_000  # predictions for each row explained


@dataclass(frozen=True, repr=False)
class ExplainedModel(Displayed):
    """What `analyse` found. `local` and `overall` are what `explain` returns.

    >>> from drivers_lib import explanations
    >>> explanations.example().local.values.shape
    (3, 3)
    """

    _overview = "explanations.sections.overall:importance"

    subject: Subject  # with groups, its study has one column for each
    local: Explanation  # of the cases
    overall: Explanation  # of a sample of the rows
    weights: np.ndarray  # of that sample
    importance: pd.DataFrame  # by predictor, largest first
    steps: dict[str, pd.DataFrame]  # by predictor, the mean contribution of each value or band
    games: list[Game]  # of the cases, if their lattices are small enough to draw
    leaders: list[str]  # the first by importance, and those that it is not clearly ahead of
    background_rows: int
    made_up: bool  # the cases are profiles, not rows of the data
    asked: bool  # for cases; in a batch, a client may have none of them
    unseen: pd.DataFrame  # the cases' categories that the study lacks, by column; else NaN

    def reasons(self, row: int) -> pd.Series:
        """The contributions of the case at that position, the largest first."""
        return self.local.values.iloc[row].sort_values(key=abs, ascending=False, kind="stable")


def analyse(
    subject: Subject,
    cases: pd.DataFrame | None = None,
    *,
    groups: Grouping | None = None,
    reading: str = "background",
    background_size: int = 100,
    sample_size: int | None = None,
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
        if size is not None and not 10 <= size <= MOST_SAMPLED:
            raise DriversError(f"{setting} must be from 10 to {MOST_SAMPLED:,}, not {size}.")
    if reading == "refit" and subject.output is Output.LOG_ODDS:
        subject = replace(subject, output=Output.CHANCE)  # as explain_refit gives it
    study, X, predict = subject.study, subject.study.X, subject.output.of(subject.estimator)
    players = Players.of(X, groups, study.account.columns_left_out)
    predictions, groups = checked(predict, labelled=True)(X), players.groups
    own = X[:0] if cases is None else cases.rename(index=str)
    if own.index.has_duplicates or not X.columns.isin(own.columns).all():
        raise DriversError(f"cases must have a distinct index, and the columns {listing(X)}.")
    shown = profiles(X, predictions, players) if own.empty else own[X.columns]
    choose, games = partial(_sample, X, predictions, subject.weights, seed), []
    small = len(players.names) <= MOST_IN_LATTICE
    if reading == "background":
        against = partial(
            explain, _solvable(subject) or predict, background=X, groups=groups,
            weights=subject.weights, background_size=background_size, method="quick",
            background_predictions=predictions, random_state=seed,
        )  # fmt: skip
        local = against(shown, budget=CASE_BUDGET)
        quick = local.method == "trees" and local.drawn is None
        sample, weights = choose(sample_size or (TREE_SAMPLE if quick else SAMPLE))
        overall = against(sample, budget=SAMPLE_BUDGET)
        background, shares = X, subject.weights
        if local.drawn is not None:
            background, shares = X.iloc[local.drawn], np.ones(len(local.drawn))
        cost = len(shown) * len(background) * 2 ** len(players.names)
        if small and (local.method == "closed form" or cost <= MOST_FOR_LATTICES):
            games = background_games(predict, shown, background, shares, groups)
    elif (rows := subject.training) is None:
        raise DriversError(f"A saved {subject.noun} cannot be refitted: set reading to background.")
    else:
        sample, weights = choose(sample_size or SAMPLE)
        model, both = subject.estimator, pd.concat([shown, sample])
        background, y, shares = X[rows], subject.outcome.values[rows], subject.weights[rows]
        found = explain_refit(
            model, both, background, y, groups=groups, sample_weight=shares, random_state=seed
        )
        local, overall = found.take(slice(len(shown))), found.take(slice(len(shown), None))
        games = refit_games(model, shown, background, y, shares, seed, groups) if small else []
    unseen = pd.DataFrame(index=shown.index)
    for name, column in X.select_dtypes("category").items():
        unseen[name] = shown[name].mask(shown[name].isin(column.cat.categories))
    if groups:
        book = Codebook(study.codebook | {name: Entry(name, Kind.CATEGORY) for name in groups})
        local = replace(local, X=players.table(shown, study.label))
        overall = replace(overall, X=players.table(sample, study.label))
        study = replace(study, X=players.table(X, study.label), codebook=book)
    steps = {
        name: average_steps(overall.X[name], overall.values[name], weights, study.codebook[name])
        for name in players.names
    }
    importance, leaders = _importance(study, overall, weights, steps)
    return ExplainedModel(
        replace(subject, study=study), local, overall, weights, importance, steps, games, leaders,
        len(background), made_up=own.empty, asked=cases is not None, unseen=unseen,
    )  # fmt: skip


def _solvable(subject: Subject) -> AnyModel | None:
    """The model itself, if its parts add up in the units that the report explains."""
    if subject.output is Output.POINTS:
        return None
    fitted = AnyModel.of(subject.estimator)
    return fitted if fitted.output is subject.output else None


@cache
def example() -> ExplainedModel:
    """A result to try things on: a linear model of a simulated survey of a call centre's customers.

    >>> from drivers_lib import explanations
    >>> explanations.example().importance["predictor"].tolist()
    ['Q18a', 'Q13', 'Q22']
    """
    study = load_study(example_data("call_centre.csv"), "overall", ["Q13", "Q18a", "Q22"])
    return analyse(fit_model(study, "linear"))


def _sample(
    X: pd.DataFrame, predictions: np.ndarray, weights: np.ndarray, seed: int, size: int
) -> tuple[pd.DataFrame, np.ndarray]:
    """Rows for the overall figures, and what each stands for."""
    if len(X) <= size:
        return X, weights
    drawn = representative(predictions, weights, size, np.random.default_rng(seed))
    rows, counts = np.unique(drawn, return_counts=True)
    return X.iloc[rows], counts.astype(float)


def _importance(
    study: Study, overall: Explanation, weights: np.ndarray, steps: dict[str, pd.DataFrame]
) -> tuple[pd.DataFrame, list[str]]:
    """The table and the leaders. Errors come from the sample, the background and the orders."""
    names, values = overall.values.columns, overall.values.to_numpy()
    shares = weights / weights.sum()
    size = shares @ abs(values)
    # Independent pushes on the sizes, a row each, so that a difference has its error too.
    pushes = shares[:, None] * (abs(values) - size) * np.sqrt(1 - len(shares) / len(study.X))
    if overall.shifts is not None:
        pushes = np.r_[pushes, np.einsum("n,np,npk->kp", shares, np.sign(values), overall.shifts)]
    elif overall.reading == "refit":  # every row has the same orders
        pushes = np.r_[pushes, np.diag(shares @ overall.errors.to_numpy())]
    else:
        pushes = np.r_[pushes, np.diag(np.sqrt(shares**2 @ overall.errors.to_numpy() ** 2))]
    margin = Z * np.linalg.norm(pushes - pushes[:, [size.argmax()]], axis=0) + 1e-9 * size.max()
    table = {
        "predictor": names,
        "label": names.map(study.label),
        "mean_absolute": size,
        "error": np.linalg.norm(pushes, axis=0),
        "share": size / (size.sum() or 1),
        "pattern": [
            pattern(overall.X[name], overall.values[name], steps[name], study.codebook[name]).value
            for name in names
        ],
    }
    ranked = pd.DataFrame(table).sort_values("mean_absolute", ascending=False, kind="stable")
    return ranked, ranked["predictor"][(size.max() - size <= margin)[ranked.index]].tolist()
