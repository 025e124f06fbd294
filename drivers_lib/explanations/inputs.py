"""The rows to explain, their background, and what the model says of them."""

from collections.abc import Callable, Iterator
from enum import Enum

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn import preprocessing
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.core.inputs import Rows

Predict = Callable[..., ArrayLike]  # of a DataFrame or an array, whichever the user gave
Model = Callable[[pd.DataFrame], np.ndarray]
BATCH_CELLS = 500_000  # rows × columns sent to the model at once
# Each output of these depends on one input column.
COLUMNWISE = (
    SelectorMixin,
    SimpleImputer,
    preprocessing.KBinsDiscretizer,
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.OneHotEncoder,
    preprocessing.OrdinalEncoder,
    preprocessing.RobustScaler,
    preprocessing.SplineTransformer,
    preprocessing.StandardScaler,
    preprocessing.TargetEncoder,
)


class Output(Enum):
    """What an estimator's predictions are in, and its method that gives them."""

    AMOUNT = "predict"
    CHANCE = "predict_proba"
    LOG_ODDS = "decision_function"  # or another classifier's margin
    POINTS = "points"

    def of(self, estimator: BaseEstimator) -> Predict:
        method = getattr(estimator, self.value)
        return (lambda X: method(X)[:, 1]) if self is Output.CHANCE else method


def stack(X: Rows, background: Rows) -> tuple[pd.DataFrame, pd.DataFrame]:
    """X's rows above the background's, with one type for each column; and X's rows alone."""
    rows, others = _frame(X, "X"), _frame(background, "The background")
    if is_labelled(X) and is_labelled(background):
        if absent := [name for name in rows if name not in others]:
            raise DriversError(f"The background lacks {listing(map(repr, absent))}.")
        others = others[rows.columns]
    elif rows.shape[1] != others.shape[1]:
        widths = f"{rows.shape[1]} columns, but the background has {others.shape[1]}"
        raise DriversError(f"X has {widths}.")
    names = rows.columns if is_labelled(X) else others.columns
    rows, others = rows.set_axis(names, axis=1), others.set_axis(names, axis=1)
    for name in names[rows.dtypes != others.dtypes]:
        rows[name], others[name] = _alike(rows[name], others[name])
    # The copy joins columns of one type into a block, which `mix` can then read in place.
    return pd.concat([rows, others], ignore_index=True).copy(), rows


def mix(pool: pd.DataFrame, sources: np.ndarray) -> pd.DataFrame:
    """Made-up rows: column j takes its values from the pool's rows `sources[j]`."""
    if (pool.dtypes == np.float64).all():  # one block, which the model need not copy
        values = np.take_along_axis(pool.to_numpy().T, sources, axis=1)
        return pd.DataFrame(values.T, columns=pool.columns, copy=False)
    columns = zip(pool.items(), sources, strict=True)
    return pd.DataFrame({name: column.array.take(rows) for (name, column), rows in columns})


def blend(
    pool: pd.DataFrame, own: np.ndarray, rows: np.ndarray, others: np.ndarray
) -> pd.DataFrame:
    """m mixtures of each of k pairs of rows, in which `own` (p, k, m) flags the first's values."""
    if (pool.dtypes == np.float64).all():  # with no index for each cell
        cells, flags = pool.to_numpy()[:, None], np.moveaxis(own, 0, 2).copy()  # as trees read it
        values = np.where(flags, cells[rows], cells[others]).reshape(-1, len(own))
        return pd.DataFrame(values, columns=pool.columns, copy=False)
    return mix(pool, np.where(own, rows[:, None], others[:, None]).reshape(len(own), -1))


def value_codes(pool: pd.DataFrame) -> np.ndarray:
    """(p, n): the first row that holds exactly the same value. A gap equals a gap."""
    codes = [pd.factorize(column, use_na_sentinel=False)[0] for _, column in pool.items()]
    return np.array([first_places(code)[code] for code in codes], dtype=np.int32)


def first_places(codes: np.ndarray) -> np.ndarray:
    """Where each code first appears, given codes that count up from 0 in order of appearance."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def is_columnwise(step: object) -> bool:
    if isinstance(step, Pipeline):
        return all(is_columnwise(part) for _, part in step.steps)
    if isinstance(step, ColumnTransformer):
        parts = [step.remainder, *(part for _, part, _ in step.transformers)]
        return all(map(is_columnwise, parts))
    return isinstance(step, COLUMNWISE) or step in ("passthrough", "drop", None)


def is_labelled(data: Rows) -> bool:
    return isinstance(data, pd.DataFrame | pd.Series)


def checked(predict: Predict, *, labelled: bool) -> Model:
    """`predict`, fed the kind of table that the user gave, and held to one number per row."""

    def batch(frame: pd.DataFrame) -> np.ndarray:
        output = np.asarray(predict(frame if labelled else frame.to_numpy()))
        if output.shape not in ((len(frame),), (len(frame), 1)) or output.dtype.kind not in "biuf":
            raise DriversError(
                f"predict must return one number for each row, but gave {output.dtype} values of "
                f"shape {output.shape} for {len(frame)} rows. For a classifier, explain "
                "lambda X: model.predict_proba(X)[:, 1]."
            )
        if not np.isfinite(output).all():
            raise DriversError("predict returned a missing or infinite value.")
        return output.astype(float).ravel()

    def model(frame: pd.DataFrame) -> np.ndarray:
        parts = batches(len(frame), frame.shape[1])
        return np.concatenate([batch(frame.iloc[part]) for part in parts])

    return model


def representative(
    predictions: np.ndarray, weights: np.ndarray, size: int, rng: np.random.Generator
) -> np.ndarray:
    """Rows at equal steps of weight through the sorted predictions. A heavy one may repeat."""
    order = np.lexsort([rng.random(len(weights)), predictions])
    marks = (np.arange(size) + rng.random()) / size * weights.sum()
    return order[weights[order].cumsum().searchsorted(marks)]


def batches(items: int, cells_each: int) -> Iterator[slice]:
    """Slices of `items` that each fit in a batch, or hold just one."""
    step = max(1, BATCH_CELLS // cells_each)
    return (slice(start, min(start + step, items)) for start in range(0, items, step))


def _frame(data: Rows, what: str) -> pd.DataFrame:
    if isinstance(data, pd.Series):
        data = data.to_frame().T.infer_objects()
    frame = data if isinstance(data, pd.DataFrame) else pd.DataFrame(np.atleast_2d(data))
    if frame.empty:
        raise DriversError(f"{what} has no rows or no columns.")
    if frame.columns.has_duplicates:
        raise DriversError(f"{what} has more than one column of the same name.")
    return frame


def _alike(first: pd.Series, second: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Left to pandas, a typed-in row would turn the background's column into objects."""
    if isinstance(second.dtype, pd.CategoricalDtype):
        unseen = first[~first.isin(second.cat.categories)].dropna().unique()
        second = second.cat.add_categories(list(unseen))
        return first.astype(object).astype(second.dtype), second
    if first.isna().all():
        return second.iloc[:0].reindex(first.index), second
    return first, second
