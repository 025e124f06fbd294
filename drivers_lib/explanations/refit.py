"""Shapley values of single predictions, where a coalition is a model fitted on it alone."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LinearRegression

from drivers_lib.core.errors import DriversError, check_choice
from drivers_lib.core.games import Game, coalitions, joining_weights
from drivers_lib.core.inputs import Rows, as_outcome, as_weights
from drivers_lib.core.models import fit_weighted
from drivers_lib.core.outcome import Outcome
from drivers_lib.explanations.background import METHODS, Explanation, Method
from drivers_lib.explanations.inputs import Output, checked, is_labelled, mix, stack
from drivers_lib.explanations.players import Grouping, Players

# Given a flag for each predictor, the predictions (n,) of the model on the flagged ones.
Worth = Callable[[np.ndarray], np.ndarray]

AFFORDABLE_FITS, AFFORDABLE_SOLVES = 2**8, 2**14
MOST_FITS = 2**16


def explain_refit(
    estimator: BaseEstimator,
    X: Rows,
    X_train: Rows,
    y_train: ArrayLike,
    *,
    groups: Grouping | None = None,
    sample_weight: ArrayLike | None = None,
    method: Method = "auto",
    orders: int = 8,
    random_state: int = 0,
) -> Explanation:
    """Split each of X's predictions among its predictors, by refitting a scikit-learn estimator.

    The model with no predictors gives the outcome's mean. A two-class classifier is explained by
    the probability of its second class, or else by its decision function. Sampling refits along
    `orders` random orders and their reverses. `LinearRegression` is solved from the moments.

    >>> from sklearn.linear_model import LinearRegression
    >>> from drivers_lib import explain_refit
    >>> copies, y = [[1, 1], [-1, -1]], [4, -4]
    >>> explain_refit(LinearRegression(), [[1, 1]], copies, y).values.to_numpy()
    array([[2., 2.]])
    """
    check_choice("method", method, METHODS)
    if orders < 2:
        raise DriversError("orders must be at least 2, to give a standard error.")
    worth, rows = _prepare(estimator, X, X_train, y_train, sample_weight, random_state, groups)
    index, names, width = rows.index, rows.columns, rows.shape[1]
    affordable = AFFORDABLE_SOLVES if _is_ols(estimator) else AFFORDABLE_FITS
    exact = method == "exact" or (method == "auto" and 2**width <= affordable)
    exact = exact or 2**width <= 2 * orders * width
    if (2**width if exact else 2 * orders * width) > MOST_FITS:
        hint = "method='sampled'" if exact else "fewer orders or predictors"
        raise DriversError(f"That would take over {MOST_FITS:,} fits. Use {hint}.")
    ends = worth(np.zeros(width, bool)), worth(np.ones(width, bool))
    if exact:
        values, errors = _all_subsets(worth, width, *ends), 0.0
    else:
        rng = np.random.default_rng(random_state)
        draws = np.array([_walk(worth, rng.permutation(width), *ends) for _ in range(orders)])
        values, errors = draws.mean(axis=0), draws.std(axis=0, ddof=1) / np.sqrt(orders)
    return Explanation(
        values=pd.DataFrame(values, index, names),
        base_value=float(ends[0][0]),
        errors=pd.DataFrame(errors, index, names),
        predictions=pd.Series(ends[1], index),
        method="exact" if exact else "sampled",
        reading="refit",
        X=rows,
    )


def refit_games(
    estimator: BaseEstimator,
    X: Rows,
    X_train: Rows,
    y: ArrayLike,
    weights: ArrayLike,
    seed: int,
    groups: Grouping | None = None,
) -> list[Game]:
    """The game behind each row's explanation: every coalition's value, for drawing its lattice."""
    worth, rows = _prepare(estimator, X, X_train, y, weights, seed, groups)
    table = {each: worth(rows.columns.isin(each)) for each in coalitions(list(rows))}
    return [{key: float(each[row]) for key, each in table.items()} for row in range(len(rows))]


def _all_subsets(worth: Worth, width: int, base: np.ndarray, full: np.ndarray) -> np.ndarray:
    """One model at a time, so that no table of 2^p predictions for each row is kept."""
    weights = joining_weights(width)
    values = np.outer(full - base, np.full(width, weights[width - 1]))
    for code in range(1, 2**width - 1):
        members, size = code >> np.arange(width) & 1 == 1, code.bit_count()
        signed = np.where(members, weights[size - 1], -weights[size])
        values = values + np.outer(worth(members) - base, signed)
    return values


def _walk(worth: Worth, places: np.ndarray, base: np.ndarray, full: np.ndarray) -> np.ndarray:
    """Gains (n, p), averaged over an order and its reverse."""
    gains = []
    for place in (places, len(places) - 1 - places):
        path = [base, *(worth(place < step) for step in range(1, len(place))), full]
        gains.append(np.diff(path, axis=0)[place].T)
    return np.mean(gains, axis=0)


def _prepare(
    estimator: BaseEstimator,
    X: Rows,
    X_train: Rows,
    y: ArrayLike,
    given: ArrayLike | None,
    seed: int,
    groups: Grouping | None,
) -> tuple[Worth, pd.DataFrame]:
    pool, rows = stack(X, X_train)
    if isinstance(X_train, pd.DataFrame):  # the order that the estimator was set up for
        pool = pool[[name for name in X_train if name in pool]]
    rows, outcome = rows[pool.columns], as_outcome(y, len(pool) - len(rows))
    if outcome.isna().any():
        raise DriversError("y_train has missing values.")
    weights = as_weights(given, len(outcome))
    players = Players.of(pool, groups)
    if _is_ols(estimator):
        worth = _from_moments(pool, outcome.to_numpy(float), weights)
    else:
        labelled, used = is_labelled(X) or is_labelled(X_train), None if given is None else weights
        worth = _from_fits(_seeded(estimator, seed), pool, outcome, used, labelled)
    return lambda members: worth(members[players.of_column]), players.table(rows)


def _seeded(estimator: BaseEstimator, seed: int) -> BaseEstimator:
    # Unseeded, two fits would differ by chance as well as by their predictors.
    unseeded = [
        name
        for name, value in estimator.get_params().items()
        if name.endswith("random_state") and value is None
    ]
    return clone(estimator).set_params(**dict.fromkeys(unseeded, seed))


def _is_ols(estimator: BaseEstimator) -> bool:
    plain = type(estimator) is LinearRegression
    return plain and estimator.fit_intercept and not estimator.positive


def _from_moments(pool: pd.DataFrame, outcome: np.ndarray, weights: np.ndarray) -> Worth:
    if pool.isna().any(axis=None) or not all(map(pd.api.types.is_numeric_dtype, pool.dtypes)):
        raise DriversError("LinearRegression needs numbers with no gaps: put it in a pipeline.")
    shares, mean = weights / weights.sum(), np.average(outcome, weights=weights)
    values = pool.to_numpy(float)
    values = values - values[-1]  # exactly zero for a constant column
    values -= shares @ values[-len(outcome) :]
    spread = np.sqrt(shares @ values[-len(outcome) :] ** 2)
    rows, train = np.split(values / np.where(spread > 0, spread, np.inf), [-len(outcome)])
    C, r = train.T @ (shares[:, None] * train), (shares * (outcome - mean)) @ train

    def worth(members: np.ndarray) -> np.ndarray:
        beta = np.zeros(len(r))
        beta[members] = np.linalg.lstsq(C[np.ix_(members, members)], r[members], rcond=1e-13)[0]
        return mean + rows @ beta

    return worth


def _from_fits(
    estimator: BaseEstimator,
    pool: pd.DataFrame,
    y: pd.Series,
    weights: np.ndarray | None,
    labelled: bool,
) -> Worth:
    count, output, amounts = len(pool) - len(y), Output.AMOUNT, y.to_numpy()
    if is_classifier(estimator):
        output = Output.CHANCE if hasattr(estimator, "predict_proba") else Output.LOG_ODDS
        amounts = Outcome.of_two(y, np.unique(y)[-1]).values
    mean = np.average(amounts, weights=weights)
    constants = count + pool[count:].notna().to_numpy().argmax(axis=0)

    def fit_and_predict(model: BaseEstimator, frame: pd.DataFrame) -> np.ndarray:
        train = frame[count:] if labelled else frame[count:].to_numpy()
        model = fit_weighted(clone(model), train, y, weights)
        return checked(output.of(model), labelled=labelled)(frame[:count])

    def worth(members: np.ndarray) -> np.ndarray:
        if not members.any() and output is not Output.LOG_ODDS:
            return np.full(count, mean)
        if members.any() and not _picks_columns(estimator):
            for model in (estimator, _narrowed(estimator, int(members.sum()))):
                with suppress(ValueError, KeyError, IndexError):
                    return fit_and_predict(model, pool.loc[:, members])
        # It needs every column, so those outside the coalition are made constant instead.
        sources = np.where(members[:, None], np.arange(len(pool)), constants[:, None])
        return fit_and_predict(estimator, mix(pool, sources))

    return worth


def _picks_columns(estimator: BaseEstimator) -> bool:
    """Whether it may refer to columns by position, so that dropping one would shift the rest."""
    return any(
        isinstance(value, ColumnTransformer)
        or (name.endswith("categorical_features") and not isinstance(value, str | None))
        for name, value in estimator.get_params().items()
    )


def _narrowed(estimator: BaseEstimator, columns: int) -> BaseEstimator:
    """A copy that asks for no more components than there are columns."""
    counts = {
        name: min(value, columns)
        for name, value in estimator.get_params().items()
        if name.endswith("n_components") and isinstance(value, int)
    }
    return clone(estimator).set_params(**counts)
