"""The saved model: what predicting needs, and no training row."""

import re
from typing import Self

import numpy as np
import pandas as pd
from pydantic import PositiveFloat, model_validator
from scipy.special import expit

from drivers_lib.components.spectra import SpectralStep, preprocessed
from drivers_lib.core.documents import Document, Record
from drivers_lib.core.errors import DriversError, listing
from drivers_lib.core.moments import Moments, fill_gaps
from drivers_lib.data.choices import flags
from drivers_lib.data.codes import as_number, holds
from drivers_lib.data.labels import key

Matrix = tuple[tuple[float, ...], ...]
UNLIKE, UNSEEN, MISSING = "unlike the training data", "unseen category", "missing values"


class Input(Record):
    """How one predictor is read from a file."""

    name: str
    column: str | None = None  # if it is a choice in a multiple-choice column
    choice: str | None = None
    recipe: str | None = None  # in words, if the report made it from other columns
    unit: str | None = None
    missing_codes: tuple[float | str, ...] | None = None
    steps: dict[str, float] | None = None  # a scale's numbers, by the keys of its words and codes
    levels: dict[str, str] | None = None  # categories, by themselves and their labels' keys

    @property
    def is_text(self) -> bool:
        return bool(self.choice or self.steps) or self.levels is not None

    def read(self, column: pd.Series) -> pd.Series:
        is_numbers = column.dtype.kind in "biuf"
        column = column.astype(float if is_numbers and not self.is_text else "category")
        column = column.mask(holds(column, self.missing_codes or ()))
        if self.choice:
            return flags(column, [self.choice])[self.choice]
        if self.levels is not None or column.dtype == float:
            return column
        numbers = {value: self._number(value) for value in column.dropna().unique()}
        return column.astype(object).map(numbers).astype(float)

    def _number(self, value: object) -> float:
        bare = re.sub(r"^(\d+) ?[-–=:(] ?\D.*", r"\1", str(value))  # "5 - Excellent"
        steps = self.steps or {}
        number = steps.get(str(key(value)), steps.get(str(key(bare)), as_number(value)))
        if number is None:
            raise DriversError(f"Column {self.name!r} holds {value!r}, where a number is needed.")
        return number

    def categories(self, column: pd.Series) -> pd.Series:
        """Each row's level: "" if it has none, and NaN if the model does not know it."""
        levels, values = self.levels or {}, column.dropna().unique()
        known = {value: levels.get(str(value), levels.get(str(key(value)))) for value in values}
        return column.astype(object).map(known).astype(object).where(column.notna(), "")


class Term(Record):
    input: str
    level: str | None = None  # the category that it flags; "" for no answer
    mean: float
    coefficient: float


class Space(Record):
    """Where the training rows lie, in some of the terms, centred and divided by `scale`."""

    terms: tuple[int, ...]
    scale: tuple[PositiveFloat, ...]
    rotation: Matrix  # (K, terms): gives scores that are uncorrelated, with variance 1
    loadings: Matrix  # (K, terms)
    covariance: Matrix | None = None  # in the data's units, to estimate missing values
    t2_limit: PositiveFloat = 1
    q_limit: PositiveFloat = 1

    def distances(self, centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Hotelling's T², within the components; and Q, the squares that they leave over."""
        Z, shape = centred / self.scale, (len(self.rotation), len(self.terms))
        scores = Z @ np.reshape(self.rotation, shape).T
        left = Z - scores @ np.reshape(self.loadings, shape)
        return (scores**2).sum(axis=1), (left**2).sum(axis=1)


class SavedModel(Document):
    """A report's model.json. `SavedModel.load(path)` opens one.

    >>> from drivers_lib import components
    >>> result = components.example()
    >>> list(components.final_model(result).model.predict(result.study.X))
    ['prediction', 'low', 'high', 't2', 'q', 'flag']
    """

    FORMAT = "drivers-lib components"

    target: str
    method: str
    classes: tuple[str, str] | None = None  # the other, and the one whose chance is predicted
    log_odds: bool = False
    margin: float | None = None  # half the width of a 95% interval
    inputs: tuple[Input, ...]
    preprocess: tuple[SpectralStep, ...] = ()
    intercept: float
    terms: tuple[Term, ...]
    space: Space

    @model_validator(mode="after")
    def _check(self) -> Self:
        space, count = self.space, len(self.terms)
        rows = [space.scale, *space.rotation, *space.loadings, *(space.covariance or ())]
        if (
            {term.input for term in self.terms} != {each.name for each in self.inputs}
            or not set(space.terms) <= set(range(count))
            or {len(row) for row in rows} != {len(space.terms)}
            or any(len(it.reference or ()) != count for it in self.preprocess if it.kind == "msc")
        ):
            raise ValueError("its inputs, terms, preprocess and space do not fit each other")
        return self

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """For rows as a file has them: `prediction`, `low`, `high`, a `flag`, and `t2` and `q` as
        shares of their limits. For two values, the prediction is a chance, with a `category`."""
        columns = {each.name: each.column or each.name for each in self.inputs}
        if absent := [name for name in columns.values() if name not in frame]:
            raise DriversError(f"The data lack the model's {listing(map(repr, absent))}.")
        read = {each.name: each.read(frame[columns[each.name]]) for each in self.inputs}
        return self.apply(pd.DataFrame(read, frame.index))

    def apply(self, frame: pd.DataFrame) -> pd.DataFrame:
        """As `predict`, for rows that have been read as the study's were."""
        X, missing, unseen = self._numbers(frame)
        if self.preprocess:
            X = preprocessed(self.preprocess, X)
        space, mean = self.space, np.array([term.mean for term in self.terms])
        centred, inside = X - mean, list(space.terms)
        if space.covariance:
            moments = Moments(np.zeros(len(inside) + 1), np.pad(space.covariance, (0, 1)))
            centred[:, inside] = fill_gaps(centred[:, inside], moments)
        centred, blank = np.nan_to_num(centred), np.isnan(X).all(axis=1)
        value = (centred + mean) @ [term.coefficient for term in self.terms] + self.intercept
        if self.classes:
            value = expit(value) if self.log_odds else value.clip(0, 1)
        table = pd.DataFrame({"prediction": value}, frame.index)
        half = np.nan if self.margin is None else self.margin
        table["low"], table["high"] = value - half, value + half
        if self.classes:
            table["category"] = pd.Categorical.from_codes((value > 0.5) * 1, pd.Index(self.classes))
        t2, q = space.distances(centred[:, inside])
        table["t2"], table["q"] = t2 / space.t2_limit, q / space.q_limit
        table.loc[blank] = np.nan
        far = (table["t2"] > 1) | (table["q"] > 1)
        reason = np.select([far, unseen, missing], [1, 2, 3])
        table["flag"] = pd.Categorical.from_codes(reason, pd.Index(["", UNLIKE, UNSEEN, MISSING]))
        return table

    def _numbers(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The terms' values; and flags for the rows with missing values, and unseen categories."""
        text = {each.name: each for each in self.inputs if each.levels is not None}
        found = pd.DataFrame(
            {k: each.categories(frame[k]) for k, each in text.items()}, frame.index
        )
        X = np.empty((len(frame), len(self.terms)), order="F")
        for place, term in enumerate(self.terms):
            if term.input in text:
                known = found[term.input].isin((text[term.input].levels or {}).values())
                X[:, place] = np.where(known, found[term.input] == term.level, np.nan)
            else:
                X[:, place] = frame[term.input]
        X[np.isinf(X)] = np.nan
        return X, np.isnan(X.sum(axis=1)), found.isna().any(axis=1).to_numpy()
