"""What a model predicts: its numbers, its family, and which of two values is the yes."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError, listing

MOST_STEPS_OF_SCALE = 25


class Family(StrEnum):
    LINEAR = "linear"
    LOGISTIC = "logistic"
    ORDINAL = "ordinal"


@dataclass(frozen=True)
class Outcome:
    values: np.ndarray  # of two values, 1 for the yes and 0 for the other; NaN where missing
    family: Family
    yes: object = None  # as the data have it; None for a number
    question: str = ""  # the column's label
    answer: str = ""  # the yes's
    steps: tuple[object, ...] = ()  # ordered categories, if the values are their places from 0

    @classmethod
    def of_numbers(cls, y: pd.Series) -> Self:
        numbers = pd.to_numeric(y if y.dtype.kind in "biuf" else y.astype(object), errors="coerce")
        values = numbers.to_numpy(float)
        if (odd := ~np.isfinite(values)).any():
            raise DriversError(
                "The target must be finite numbers or have two values, but holds "
                f"{listing(map(repr, y[odd].unique().tolist()))}: recode it, or list what "
                "is no answer in missing_codes."
            )
        return cls(values, Family.LINEAR)

    @classmethod
    def of_levels(cls, y: pd.Series) -> Self:
        """Numbers, or ordered categories. Those that are rising numbers stay numbers."""
        if (count := y.nunique()) > MOST_STEPS_OF_SCALE:
            raise DriversError(
                f"The target has {count:,} distinct values, and the limit for the family 'ordinal' "
                f"is {MOST_STEPS_OF_SCALE}: use the family 'linear', or put the values in bands."
            )
        if isinstance(y.dtype, pd.CategoricalDtype) and y.dtype.ordered:
            steps = y.cat.categories
            if steps.dtype.kind not in "iuf" or not steps.is_monotonic_increasing:
                return cls(y.cat.codes.to_numpy(float), Family.ORDINAL, steps=tuple(steps))
        return replace(cls.of_numbers(y), family=Family.ORDINAL)

    @classmethod
    def of_two(cls, y: pd.Series, yes: object = None) -> Self:
        """The yes may be left out only for 0 and 1, or booleans: anything else would be a guess."""
        values = list(y.dropna().unique())
        shown = listing(sorted(map(str, values)))
        if len(values) != 2:
            why = "Only binary classification is supported" if values[1:] else "It has one class"
            raise DriversError(f"The target must have two values, but holds {shown}. {why}.")
        if yes is None:
            if not all(value in (0, 1) for value in values):
                raise DriversError(f"The target holds {shown}: set target_category to one of them.")
            yes = 1
        typed = str(yes).strip().casefold()
        matches = [value for value in values if value == yes] or [
            value for value in values if str(value).strip().casefold().removesuffix(".0") == typed
        ]
        if len(matches) != 1:
            raise DriversError(f"target_category is {yes!r}, but the target holds {shown}.")
        return cls(np.where(y.isna(), np.nan, y.isin(matches)), Family.LOGISTIC, matches[0])

    @property
    def two_valued(self) -> bool:
        return self.yes is not None

    @property
    def label(self) -> str:
        """Such as "Overall rating", "Status: bad" or "Renew? Yes"."""
        if self.answer.casefold() in ("", "selected", "checked", "mentioned"):
            return self.question
        separator = " " if self.question.endswith(("?", ":")) else ": "
        return f"{self.question}{separator}{self.answer}"
