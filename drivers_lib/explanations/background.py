"""Shapley values of single predictions, against a background (Lundberg and Lee, 2017)."""

from dataclasses import dataclass, replace
from typing import Literal, Self, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError, check_choice
from drivers_lib.core.games import Game, coalitions
from drivers_lib.core.inputs import Rows, as_weights
from drivers_lib.explanations.additive import additive_terms
from drivers_lib.explanations.inputs import Predict, checked, is_labelled, mix, stack
from drivers_lib.explanations.pairs import Mixer

Method = Literal["auto", "exact", "sampled"]
METHODS = get_args(Method)

AFFORDABLE = 50_000_000  # predictions that "auto" will spend on an exact answer
MOST_PREDICTIONS = 5_000_000_000
MOST_PAIRS = 20_000_000  # of a distinct row and a distinct background row
MOST_EXACT_PLAYERS = 22
MOST_PREDICTORS = 2_000


@dataclass(frozen=True)
class Explanation(Displayed):
    """Each row of `values` adds up to its prediction less `base_value`."""

    _overview = "explanations.sections.figures:overview"

    values: pd.DataFrame
    base_value: float
    errors: pd.DataFrame  # standard errors from sampling the orders; zero where exact
    predictions: pd.Series
    method: Literal["closed form", "exact", "sampled"]
    reading: Literal["background", "refit"]
    X: pd.DataFrame  # the rows explained

    def take(self, rows: slice | list[int]) -> Self:
        """The explanation of some rows, by position."""
        tables = {name: getattr(self, name) for name in ("values", "errors", "predictions", "X")}
        return replace(self, **{name: table.iloc[rows] for name, table in tables.items()})


def explain(
    predict: Predict,
    X: Rows,
    background: Rows,
    *,
    weights: ArrayLike | None = None,
    method: Method = "auto",
    budget: int = 20_000,
    random_state: int = 0,
) -> Explanation:
    """Split each of X's predictions among its predictors.

    A coalition is worth the mean prediction with its predictors taken from the row, and the others
    from the background rows, all of which count, by their `weights`. `predict` takes a table like
    X and returns a number for each row. Pass a linear model's or a scorecard's own method
    (`model.predict`, `model.decision_function`, `scorecard.points`) to get the closed form.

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
    model = checked(predict, labelled=is_labelled(X) or is_labelled(background))
    predictions = model(pool)
    terms = None if method == "sampled" else additive_terms(predict, model, pool, predictions)
    if terms is None:
        mixer = Mixer(model, pool, predictions)
        values, variances, sampled = _by_pairs(mixer, rows, shares, method, budget, random_state)
    else:
        values = terms[:rows] - shares @ terms[rows:]
        variances, sampled = np.zeros(values.shape), False
    return Explanation(
        values=pd.DataFrame(values, index, pool.columns, copy=False),
        base_value=float(shares @ predictions[rows:]),
        errors=pd.DataFrame(np.sqrt(variances), index, pool.columns, copy=False),
        predictions=pd.Series(predictions[:rows], index),
        method="sampled" if sampled else "exact" if terms is None else "closed form",
        reading="background",
        X=own,
    )


def background_games(
    predict: Predict, X: pd.DataFrame, background: pd.DataFrame, weights: ArrayLike
) -> list[Game]:
    """The game behind each row's explanation: every coalition's value, for drawing its lattice."""
    pool, others = stack(X, background)[0], len(X) + np.arange(len(background))

    def worth(row: int, coalition: frozenset) -> float:
        sources = np.where(pool.columns.isin(coalition)[:, None], row, others)
        return np.average(np.asarray(predict(mix(pool, sources)), float), weights=np.ravel(weights))

    return [{each: worth(row, each) for each in coalitions(list(X))} for row in range(len(X))]


def _by_pairs(
    mixer: Mixer, count: int, shares: np.ndarray, method: Method, budget: int, seed: int
) -> tuple[np.ndarray, np.ndarray, bool]:
    """Values and variances of the pool's first `count` rows, and whether any were sampled."""
    rows, which_row = mixer.distinct(slice(count))
    others, which_other = mixer.distinct(slice(count, None))
    share = np.bincount(others[which_other], shares)
    others = others[share[others] > 0]
    most_exact, orders = _plan(mixer, rows, others, method, budget)
    values, variances = np.zeros((2, count, mixer.width))
    rng, sampled = np.random.default_rng(seed), False
    for pairs in mixer.pairs(rows, others):
        cells, weight = (pairs.rows[:, None], pairs.players), share[pairs.others, None]
        if pairs.players.shape[1] <= most_exact:
            gains = mixer.exact(pairs)
        else:
            gains, noise = mixer.sampled(pairs, orders, rng)
            np.add.at(variances, cells, weight**2 * noise)
            sampled = True
        np.add.at(values, cells, weight * gains)
    return values[rows[which_row]], variances[rows[which_row]], sampled


def _plan(
    mixer: Mixer, rows: np.ndarray, others: np.ndarray, method: Method, budget: int
) -> tuple[int, int]:
    """The most differences that a pair may have and be exact; and the orders for the others."""
    if mixer.width > MOST_PREDICTORS:
        raise DriversError(f"Only a linear model can have over {MOST_PREDICTORS:,} predictors.")
    smaller = "Explain fewer rows, or use a sample of the background; 100 rows are usually enough."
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
