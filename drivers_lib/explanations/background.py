"""Shapley values of single predictions, against a background (Lundberg and Lee, 2017)."""

from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Literal, Self, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError, check_choice
from drivers_lib.core.games import Game, coalitions
from drivers_lib.core.inputs import Rows, as_weights
from drivers_lib.explanations.additive import additive_terms
from drivers_lib.explanations.fitted import AnyModel
from drivers_lib.explanations.inputs import (
    Model,
    Output,
    Predict,
    checked,
    is_labelled,
    mix,
    representative,
    stack,
)
from drivers_lib.explanations.pairs import Mixer
from drivers_lib.explanations.players import Grouping, Players
from drivers_lib.explanations.trees import Forest

Method = Literal["auto", "exact", "quick", "sampled"]
METHODS = get_args(Method)

AFFORDABLE = 50_000_000  # predictions that "auto" will spend on an exact answer
MOST_PREDICTIONS = 5_000_000_000
MOST_PAIRS = 20_000_000  # of a distinct row and a distinct background row
MOST_EXACT_PLAYERS = 22
MOST_PREDICTORS = 2_000
CONTRASTS = 10  # independent measures of the error from drawing the background
OUTPUT_NAMES = {Output.CHANCE: "chance", Output.LOG_ODDS: "log-odds"}


@dataclass(frozen=True)
class Explanation(Displayed):
    """Each row of `values` adds up to its prediction less `base_value`."""

    _overview = "explanations.sections.figures:overview"

    values: pd.DataFrame
    base_value: float
    errors: pd.DataFrame  # standard errors of sampling orders and background rows; 0 where exact
    predictions: pd.Series
    method: Literal["closed form", "trees", "exact", "sampled"]
    reading: Literal["background", "refit"]
    X: pd.DataFrame  # the rows explained, with a column for each group
    output: str = "prediction"  # or a classifier's "chance" or "log-odds"
    drawn: np.ndarray | None = None  # the background rows' positions, unless all were used
    # (n, p, k): how other draws would move the values. Their squares add up to that variance.
    shifts: np.ndarray | None = None

    def take(self, rows: slice | list[int]) -> Self:
        """The explanation of some rows, by position."""
        tables = {name: getattr(self, name) for name in ("values", "errors", "predictions", "X")}
        shifts = None if self.shifts is None else self.shifts[rows]
        return replace(self, shifts=shifts, **{k: table.iloc[rows] for k, table in tables.items()})

    def to_shap(self) -> Any:
        """A `shap.Explanation`, for shap's plots. It needs shap to be installed."""
        return import_module("shap").Explanation(
            self.values.to_numpy(),
            base_values=np.full(len(self.X), self.base_value),
            data=self.X.to_numpy(),
            feature_names=list(map(str, self.values.columns)),
        )


def explain(
    predict: Predict | BaseEstimator,
    X: Rows,
    background: Rows,
    *,
    groups: Grouping | None = None,
    weights: ArrayLike | None = None,
    background_size: int | None = None,
    background_predictions: ArrayLike | None = None,
    method: Method = "auto",
    budget: int = 20_000,
    random_state: int = 0,
) -> Explanation:
    """Split each of X's predictions among its predictors.

    A coalition is worth the mean prediction with its predictors taken from the row, and the others
    from the background rows, all of which count, by their `weights`. `predict` is a fitted model,
    or a function that takes a table like X and returns a number for each row. Forests, boosted
    trees, linear models and a scorecard's `points` are solved exactly, from their own structure.
    A boosted or logistic classifier is explained in log-odds, and any other by its chance.

    `groups` makes several columns one player: `{"region": ["region_*"]}`. Where every background
    row would be slow, `background_size` draws that many, and the errors include that draw.
    `background_predictions`, in the units explained, saves predicting those rows at each call.
    `method="quick"` uses a model's structure if it can, and otherwise keeps to the budget.
    Sampling spends about `budget` predictions on a row, but at least two orders and their reverses
    on each background row.

    >>> from drivers_lib import explain
    >>> explain(lambda X: X[:, 0] * X[:, 1], [[2, 3]], [[0, 0]]).values.to_numpy()
    array([[3., 3.]])
    """
    check_choice("method", method, METHODS)
    pool, own = stack(X, background)
    rows, index, others = len(own), own.index, len(pool) - len(own)
    if weights is not None and np.shape(weights) != (others,):
        raise DriversError(f"weights must hold one number for each of {others:,} background rows.")
    amounts = as_weights(weights, others)
    shares = amounts / amounts.sum()
    if background_size is not None and background_size < 2:
        raise DriversError("background_size must be at least 2, to give a standard error.")
    players, labelled = Players.of(pool, groups), is_labelled(X) or is_labelled(background)
    fitted = None if callable(predict) else AnyModel.of(predict)
    predict = fitted.output.of(fitted) if fitted else predict
    model, forest, terms = checked(predict, labelled=labelled), None, None
    if fitted and method != "sampled":
        forest = Forest.of(fitted, model, pool, players, labelled)
    if not forest or (background_size and not forest.is_cheap(others)):
        predictions = _predict_pool(model, pool, rows, background_predictions)
    if not forest and method != "sampled":
        terms = additive_terms(predict, model, pool, predictions)
    chosen, drawn, contrasts = rows + np.arange(others), None, np.zeros((others, 0))
    cheap = forest.is_cheap(others) if forest else terms is not None
    if background_size and background_size < others and not cheap:
        rng = np.random.default_rng([random_state, 1])  # apart from any that chose X
        drawn = representative(predictions[rows:], shares, background_size, rng)
        chosen, shares = rows + drawn, np.full(len(drawn), 1 / len(drawn))
        contrasts = _contrasts(len(drawn), len(set(drawn)) / others)
    shape, sampled = (rows, len(players.names)), False
    variances, shifts = np.zeros(shape), np.zeros((*shape, contrasts.shape[1]))
    if forest:
        values, base = forest.solve(np.arange(rows), chosen, shares)
        predictions = base + values.sum(axis=1)
        for k, signs in enumerate(contrasts.T):
            shifts[..., k] = forest.solve(np.arange(rows), chosen[signs != 0], signs[signs != 0])[0]
    elif terms is not None:
        values, base = terms[:rows] - shares @ terms[rows:], shares @ predictions[chosen]
        values = values @ np.eye(shape[1])[players.of_column] if groups else values
    else:
        kept, base = np.r_[:rows, chosen], shares @ predictions[chosen]
        mixer = Mixer(model, pool.take(kept), predictions[kept], players.of_column)
        sums, variances, sampled = _by_pairs(
            mixer, rows, np.c_[shares, contrasts], method, budget, random_state
        )
        values, shifts = sums[..., 0], sums[..., 1:]
    if drawn is not None:  # the shifts hold the orders' noise too
        variances = np.maximum(variances, (shifts**2).sum(axis=2))
    by_pairs: Literal["sampled", "exact"] = "sampled" if sampled else "exact"
    return Explanation(
        values=pd.DataFrame(values, index, players.names, copy=False),
        base_value=float(base),
        errors=pd.DataFrame(np.sqrt(variances), index, players.names, copy=False),
        predictions=pd.Series(predictions[:rows], index),
        method="trees" if forest else by_pairs if terms is None else "closed form",
        reading="background",
        X=players.table(own),
        output=OUTPUT_NAMES.get(fitted.output, "prediction") if fitted else "prediction",
        drawn=drawn,
        shifts=None if drawn is None else shifts,
    )


def _predict_pool(
    model: Model, pool: pd.DataFrame, rows: int, background: ArrayLike | None
) -> np.ndarray:
    if background is None:
        return model(pool)
    known, others = np.asarray(background, float), len(pool) - rows
    if known.shape != (others,) or not np.isfinite(known).all():
        raise DriversError(
            f"background_predictions must hold a finite number for each of {others:,} "
            "background rows, with none missing."
        )
    return np.r_[model(pool.iloc[:rows]), known]


def _contrasts(size: int, fraction: float) -> np.ndarray:
    """Weights (size, k) that set each drawn row against its neighbour in the order of the draw."""
    pairs = np.arange(size // 2)
    signs = np.zeros((size, min(CONTRASTS, len(pairs))))
    signs[2 * pairs, pairs % CONTRASTS], signs[2 * pairs + 1, pairs % CONTRASTS] = 1, -1
    return signs * np.sqrt(1 - fraction) / size


def background_games(
    predict: Predict,
    X: pd.DataFrame,
    background: pd.DataFrame,
    weights: ArrayLike,
    groups: Grouping | None = None,
) -> list[Game]:
    """The game behind each row's explanation: every coalition's value, for drawing its lattice."""
    pool, others = stack(X, background)[0], len(X) + np.arange(len(background))
    players = Players.of(pool, groups)

    def worth(row: int, coalition: frozenset) -> float:
        sources = np.where(players.names.isin(coalition)[players.of_column, None], row, others)
        return np.average(np.asarray(predict(mix(pool, sources)), float), weights=np.ravel(weights))

    every = list(coalitions(list(players.names)))
    return [{each: worth(row, each) for each in every} for row in range(len(X))]


def _by_pairs(
    mixer: Mixer, count: int, weights: np.ndarray, method: Method, budget: int, seed: int
) -> tuple[np.ndarray, np.ndarray, bool]:
    """Values (n, p, k) of the pool's first `count` rows, by each of the background's `weights`.

    Also the variances of the first of those, and whether any were sampled.
    """
    rows, which_row = mixer.distinct(slice(count))
    others, which_other = mixer.distinct(slice(count, None))
    merged = np.zeros((len(mixer.pool), weights.shape[1]))
    np.add.at(merged, others[which_other], weights)
    others = others[merged[others, 0] > 0]
    most_exact, orders = _plan(mixer, rows, others, method, budget)
    values = np.zeros((weights.shape[1], count, mixer.width))
    variances, rng, sampled = np.zeros((count, mixer.width)), np.random.default_rng(seed), False
    for pairs in mixer.pairs(rows, others):
        cells, weight = (pairs.rows[:, None], pairs.players), merged[pairs.others].T[..., None]
        if pairs.players.shape[1] <= most_exact:
            gains = mixer.exact(pairs)
        else:
            gains, noise = mixer.sampled(pairs, orders, rng)
            np.add.at(variances, cells, weight[0] ** 2 * noise)
            sampled = True
        for total, each in zip(values, weight, strict=True):
            np.add.at(total, cells, each * gains)
    return np.moveaxis(values, 0, 2)[rows[which_row]], variances[rows[which_row]], sampled


def _plan(
    mixer: Mixer, rows: np.ndarray, others: np.ndarray, method: Method, budget: int
) -> tuple[int, int]:
    """The most differences that a pair may have and be exact; and the orders for the others."""
    if mixer.width > MOST_PREDICTORS:
        raise DriversError(f"Only a linear model can have over {MOST_PREDICTORS:,} predictors.")
    smaller = "Explain fewer rows, or set background_size; 100 rows are usually enough."
    if len(rows) * len(others) > MOST_PAIRS:
        raise DriversError(f"{len(rows):,} × {len(others):,} pairs of rows are too many. {smaller}")
    tally = np.zeros(mixer.width + 1)
    for pairs in mixer.pairs(rows, others):
        tally[pairs.players.shape[1]] += len(pairs.rows)
    size = np.flatnonzero(tally)
    tally, widest = tally[size], int(size.max(initial=0))
    full, walk = 2.0 ** np.minimum(size, 64) - 2, 2 * (size - 1)
    orders = max(2, int(budget * len(rows) / max(float(tally @ walk), 1)))
    affordable = tally @ full <= AFFORDABLE and widest <= MOST_EXACT_PLAYERS
    if method == "exact" or (method == "auto" and affordable):
        if widest > MOST_EXACT_PLAYERS:
            raise DriversError(
                f"Exact values are limited to {MOST_EXACT_PLAYERS} predictors that vary, and here "
                f"are {widest}. Use method='sampled'."
            )
        exact = size > 0
    else:
        exact = (full <= orders * walk) & (size <= MOST_EXACT_PLAYERS)
    if (cost := tally @ np.where(exact, full, orders * walk)) > MOST_PREDICTIONS:
        hint = "Use method='sampled'." if method == "exact" else smaller
        raise DriversError(f"That would take {cost:,.0f} predictions. {hint}")
    return int(size[exact].max(initial=0)), orders
